"""Seeds for random tests: a few in `make test`, and several times as many in `make soak`."""

import os

import pytest

_TIMES = int(os.environ.get("EASYTASK_SEARCH", 1))


def seeds(usual, *, found=()):
    """`found` are those that once showed a fault."""
    return sorted({*range(usual * _TIMES), *found})


def seeded(usual, *, found=()):
    """Runs a test for each `seed`."""
    return lambda test: pytest.mark.seeded(pytest.mark.parametrize("seed", seeds(usual, found=found))(test))
