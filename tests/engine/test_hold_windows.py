"""`hold --from`."""

import pytest

from tests.support.play import instant, single


@pytest.fixture
def game(play):
    begun = play(single("job", trigger_times="09:30, 10:00"), stored=True)
    begun.send("HOLD", "job", since=instant("10:00"), until=instant("12:00"))
    return begun


@pytest.mark.parametrize("restarts_at", [None, "09:45", "10:01", "12:30"])
def test_it_defers_only_what_falls_within_it(game, restarts_at):
    game.until("09:30")
    game.exits("job")
    if restarts_at:
        game.until(min(restarts_at, "11:00"))
        game.restart(restarts_at)
    if restarts_at != "12:30":
        game.until("11:59")
        assert not game.running()
        assert "held from" in game.row("job").reason
        game.until("12:00")
    assert game.running()
    assert not game.engine.holds_set


def test_it_stands_beside_another_hold_and_a_release_lifts_that_first(game):
    game.send("HOLD", "job")
    assert "still to be held from" in game.send("RELEASE", "job").reason
    game.until("09:30")
    game.exits("job")
    game.until("10:30")
    game.send("HOLD", "job", until=instant("11:00"))
    game.until("11:30")
    assert not game.running()
    game.send("RELEASE", "job")
    assert game.running()


def test_a_release_cancels_one_that_has_not_begun(game):
    assert game.send("RELEASE", "job").reason.startswith("cancelled")
    assert "before it begins" in game.refusal("HOLD", "job", since=instant("11:00"), until=instant("10:00"))
    assert not game.engine.holds_set


def test_the_row_shows_it_ahead_and_when_the_deferred_run_will_start(game):
    assert "to be held from" in str(game.row("job").marks)
    game.until("09:30")
    game.exits("job")
    assert game.row("job").next_at == instant("12:00")
