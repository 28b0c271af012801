from datetime import time

import pytest

from tests.definitions.documents import group

TASK = {"name": "t", "cmd": "true", "trigger_times": "06:00"}


def test_day_starts_defaults_to_the_setting(load):
    jobs = load([TASK, TASK | {"name": "u", "day_starts": "00:00"}], day_starts="12:00").catalogue.jobs
    assert [job.schedule.days.starts for job in jobs.values()] == [time(12), time(0)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [(None, "none"), (False, "none"), (True, "all"), ("true", "all"), ("Latest", "latest")],
)
def test_catchup_is_a_word_or_a_flag(load, written, meant):
    assert load(TASK | {"catchup": written}).catalogue.jobs["t"].catchup == meant


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"ordinal_day": "sixth monday of every month"}, "first to fifth"),
        ({"ordinal_day": "last day of every month", "day_of_week": "1111100"}, "Keep one"),
        (
            {"ordinal_day": "last day of every month", "trigger_times": None, "cron": "0 0 1 * *"},
            "never fires",
        ),
        ({"day_starts": "24:00"}, "not a time of day"),
        ({"on_overlap": "kill"}, '"skip" or "queue"'),
        ({"catchup": "some"}, '"latest"'),
    ],
)
def test_a_bad_schedule_is_one_error(only_error, fields, fault):
    assert fault in only_error(TASK | fields)


@pytest.mark.parametrize("fields", [{"day_starts": "12:00"}, {"catchup": True}, {"on_overlap": "queue"}])
def test_a_member_has_no_schedule(only_error, fields):
    assert "no schedule of its own" in only_error(group("g", a=fields))
