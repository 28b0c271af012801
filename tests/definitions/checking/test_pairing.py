import pytest

from tests.definitions.documents import group

EVENING, MORNING = {"trigger_times": "18:00"}, {"trigger_times": "06:00"}


@pytest.fixture(params=["dependency", "sensor"])
def warnings(request, load):
    def warnings(upstream, dependent):
        if request.param == "sensor":
            report = group("report", dependent, a={"wait_for": "S:eod/a"})
        else:
            report = group("report", dependent | {"dependency": "S:eod"}, a={})
        loaded = load([group("eod", upstream, a={}), report])
        assert loaded.catalogue
        return [problem.message for problem in loaded.problems]

    return warnings


@pytest.mark.parametrize(
    ("upstream", "dependent", "words"),
    [
        (EVENING, MORNING, "waits for its run of Wed 18:00"),
        (MORNING | {"day_of_week": "1111100"}, EVENING, "Sat 18:00, on a day when"),
        (EVENING | {"day_of_week": "1111100"}, MORNING | {"lookback": "1d"}, "Sun 06:00, on a day when"),
        (EVENING, {"trigger_times": "06:00, 12:00", "lookback": "13h"}, "12:00, before"),
        ({"cron": "0 5 1-28 * *"}, MORNING, "counts as SKIPPED"),
        (MORNING, {"trigger_times": "06:30", "timezone": "Europe/London"}, "waits for its run of"),
    ],
)
def test_a_pairing_that_waits_or_finds_nothing_is_pointed_out(warnings, upstream, dependent, words):
    (message,) = warnings(upstream, dependent)
    assert all(part in message for part in (words, '"eod"', '"day_starts"', '"lookback"'))


@pytest.mark.parametrize(
    ("upstream", "dependent"),
    [
        (MORNING, EVENING),
        (MORNING, MORNING),
        (EVENING, MORNING | {"day_starts": "12:00"}),
        (EVENING, MORNING | {"lookback": "12h"}),
        ({"every": "1m"}, {"every": "15s"}),
        ({}, MORNING),
        (EVENING, {}),
    ],
)
def test_a_pairing_with_a_run_that_has_triggered_is_not(warnings, upstream, dependent):
    assert warnings(upstream, dependent) == []
