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
        ({"ordinal_day": "sixth monday of every month"}, "up to 5"),
        ({"ordinal_day": "24th last business day of every month"}, "up to 23"),
        ({"ordinal_day": ["first day of every year", "0th day of every month"]}, "Give a position"),
        ({"ordinal_day": "-1st day of every month"}, "Give a position"),
        ({"run_calendar": "closes"}, 'unknown calendar "closes"'),
        ({"trigger_times": None, "cron": ["0 6 * * *", "0 6 30 2 *"]}, "never fires"),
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


@pytest.mark.parametrize(
    ("document", "warning"),
    [
        (TASK | {"ordinal_day": "last day of every month", "day_starts": "12:00"}, "06:00 on 2025-02-01"),
        (TASK | {"ordinal_day": "last day of every month", "day_starts": "06:00"}, None),
        (TASK | {"run_calendar": "saturdays"}, None),
        (TASK | {"run_calendar": "saturdays", "day_of_week": "1111100"}, "never due"),
        (TASK | {"run_calendar": "saturdays", "trigger_times": None}, "no effect"),
        (group("g", {"cron": "0 6 * * 1-5"}, a={"day_of_week": "0000011"}), "never due"),
        (group("g", {"cron": "0 6 * * 1-5"}, a={"ordinal_day": "last day of every year"}), None),
    ],
)
def test_days_that_are_not_what_they_seem_are_warned_of(load, write_calendar, document, warning):
    write_calendar("saturdays", "2020-01-04\n2020-01-11\n")
    loaded = load(document)
    assert loaded.catalogue
    assert [warning in str(each) for each in loaded.problems] == [True] * bool(warning)
