import json
from datetime import date

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.dating import RunTime, task_on
from easytask_tui.definitions.differences import is_same
from tests.definitions.documents import group

BACK = "${E:YYYY-MM-DD -1bd}"
SUNDAY, MONDAY = date(2027, 1, 10), date(2027, 1, 11)
BOTH = ["IL_HOLIDAYS", "US_HOLIDAYS"]


def job_with(load, settings=None, **fields):
    loaded = load({"name": "t", "cmd": BACK, **fields}, **settings or {})
    assert loaded.problems == []
    return loaded.catalogue.jobs["t"]


@pytest.mark.parametrize(
    ("fields", "settings", "day", "before"),
    [
        ({}, {}, SUNDAY, "2027-01-08"),
        ({"calendar": "IL_HOLIDAYS"}, {}, SUNDAY, "2027-01-07"),
        ({"calendar": "IL_HOLIDAYS"}, {}, MONDAY, "2027-01-10"),
        ({"calendar": ["IL_HOLIDAYS", "EG_HOLIDAYS"]}, {}, MONDAY, "2027-01-10"),
        ({"calendar": "AE_HOLIDAYS"}, {}, date(2021, 3, 8), "2021-03-07"),  # it moved in 2022
        ({"calendar": "AE_HOLIDAYS"}, {}, MONDAY, "2027-01-08"),
        ({"calendar": BOTH, "weekend": "sun"}, {}, MONDAY, "2027-01-09"),
        ({"calendar": BOTH}, {"weekend": "sat-sun"}, MONDAY, "2027-01-08"),
        ({"weekend": "none"}, {"weekend": "sat-sun"}, MONDAY, "2027-01-10"),
        *(
            ({"weekend": form}, {}, SUNDAY, "2027-01-07")
            for form in ("Fri, Sat", ["friday", "saturday"], "fri-sat", "Friday and Saturday", "0000110")
        ),
    ],
)
def test_the_weekend_is_the_fields_else_the_settings_else_the_calendars(load, fields, settings, day, before):
    job = job_with(load, settings, **fields)
    assert task_on(job.tasks["t"], RunTime(day, 0, 0, job), job).cmd == before


def test_a_member_has_its_own_weekend_or_its_groups(load):
    members = {"a": {"cmd": BACK}, "b": {"cmd": BACK, "weekend": "sun"}}
    job = load(group("g", {"weekend": "fri, sat"}, **members)).catalogue.jobs["g"]
    assert [task_on(task, RunTime(SUNDAY, 0, 0, job), job).cmd for task in job.tasks.values()] == [
        "2027-01-07",
        "2027-01-09",
    ]


@pytest.mark.parametrize(
    "job",
    [
        {"name": "t", "cmd": BACK, "calendar": BOTH},
        {"name": "t", "cmd": "true", "calendar": BOTH, "env": {"DAY": BACK}},
        group(
            "g", {"calendar": BOTH, "cron": "@daily", "ordinal_day": "last business day of every month"}, a={}
        ),
        group("g", {"calendar": BOTH[0], "defaults": {"cwd": BACK}}, a={"calendar": BOTH[1]}),
    ],
)
def test_calendars_that_disagree_need_a_weekend_to_count_business_days(only_error, job):
    assert "IL_HOLIDAYS has Fri, Sat; US_HOLIDAYS has Sat, Sun" in only_error(job)


def test_they_need_none_only_to_skip_holidays(load):
    assert len(job_with(load, cmd="true", calendar=BOTH).calendars) == 2


@pytest.mark.parametrize(
    ("fields", "first"),
    [
        ({"ordinal_day": "first business day of every week", "calendar": "IL_HOLIDAYS"}, "01-10"),
        ({"ordinal_day": "last business day of every week", "calendar": "IL_HOLIDAYS"}, "01-07"),
        (
            {
                "ordinal_day": "last business day of every month",
                "calendar": "IL_HOLIDAYS",
                "cron": "0 6 * * 0",
            },
            "01-31",
        ),
        ({"ordinal_day": "26th business day of every month", "weekend": "sun"}, "01-30"),
    ],
)
def test_ordinal_days_follow_the_weekend(load, fields, first):
    schedule = job_with(load, **{"cron": "@daily"} | fields).schedule
    assert f"{schedule.next_after(1_799_100_000).run_date:%m-%d}" == first  # from 4 January


@pytest.mark.parametrize("weekend", ["mon-sun", "weekend", "5,6", True, "0000011 sat"])
def test_a_weekend_that_cannot_be_read_is_refused(only_error, weekend):
    assert "Name the days off" in only_error({"name": "t", "cmd": "true", "weekend": weekend})


@pytest.mark.parametrize("weekend", [["fri", "sat"], "none"])
def test_the_setting_is_stored_and_a_change_of_it_changes_the_jobs(load, weekend):
    settings = Settings(weekend=weekend, calendars={"x": {"leave_out": "half day"}})
    assert Settings.model_validate(json.loads(settings.model_dump_json())) == settings
    assert not is_same(job_with(load), job_with(load, {"weekend": weekend}))
