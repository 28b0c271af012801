"""For tests that must sit through a silence or an outage: the product's waits for other hosts, made shorter."""

import pytest

from easytask_tui.runners.remote import outages, restored, runner, workers
from easytask_tui.runners.remote.ssh import connection
from easytask_tui.service.presence import probe
from tests.support import forking
from tests.support.waiting import until

_SILENCE = 2.5  # longer than an idle agent's pause between statuses


def _shorten(set_value):
    set_value(workers, "SILENCE", _SILENCE)
    set_value(runner, "SILENCE", _SILENCE)
    set_value(restored, "SILENCE", _SILENCE)
    set_value(connection, "_LONGEST_SILENCE", _SILENCE)
    set_value(connection, "_LONGEST_PAUSE_IF_WANTED", 0.5)
    set_value(outages, "_PROBLEM_AFTER", 0.5)


@pytest.fixture
def short_waits(monkeypatch):
    """For a scheduler in the test's own process."""
    _shorten(monkeypatch.setattr)
    monkeypatch.setattr("easytask_tui.runners.remote.broker.link._CHECK_EVERY", 0.3)


def serve_with_short_waits(place):
    """Like `place.serve()`."""
    place._children.append(child := forking.Forked(_serve, place.root))
    until(lambda: probe(place.workspace).pid == child.pid, "the scheduler")
    return child


def _serve(root):
    _shorten(setattr)
    forking.easytask(root, "serve")
