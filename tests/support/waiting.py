"""Waiting for a condition, never for a fixed time."""

import asyncio
import time

import pytest

PATIENCE = 60
POLL = 0.02


def until(condition, what="the condition", patience=PATIENCE):
    """The condition's first true value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"gave up waiting for {what}")
        time.sleep(POLL)
    return value


async def eventually(condition, what="the condition"):
    """`until`, for tests whose subject runs on their own event loop."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"gave up waiting for {what}")
        await asyncio.sleep(POLL)
    return value
