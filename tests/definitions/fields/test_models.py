import pytest


def task(**fields):
    return {"name": "t", "cmd": "true"} | fields


@pytest.mark.parametrize(
    ("key", "written", "meaning"),
    [
        ("name", "कार्य_1.a-b", "कार्य_1.a-b"),
        ("tid", 7, "7"),
        ("tid", 7.0, "7"),
        ("active", "False", False),
        ("retry_attempts", "2", 2),
        ("retry_delay", "1h30m", 5400),
        ("max_run_time", "90", 90),
        ("max_run_time", 0, None),
        ("env", {"N": 1, "ON": True, "EMPTY": ""}, {"N": "1", "ON": "true", "EMPTY": ""}),
        ("cmd", "echo ${E:HH:MM} ${E:HOME} ${E:-x} ${X}", "echo ${E:HH:MM} ${E:HOME} ${E:-x} ${X}"),
    ],
)
def test_a_value_means_what_it_looks_like(load, key, written, meaning):
    (loaded,) = load(task(**{key: written})).catalogue.tasks()
    assert getattr(loaded, key) == meaning


@pytest.mark.parametrize(
    ("key", "written", "fault"),
    [
        ("name", "..", "only dots"),
        ("name", "a/b", 'cannot hold "/"'),
        ("cmd", "a\0b", "a NUL"),
        ("description", "\ud800", "surrogate"),
        ("cmd", ["ls", "-l"], "not text"),
        ("cmd", "echo ${E:YYYY-MM-DD-1d}", "unknown placeholder"),
        ("stdout", "${E:YYYYMMDD -1h}.log", "unknown placeholder"),
        ("cmd", "echo ${P:stdout}", "only in an alert"),
        ("env", {"A-B": "c"}, "cannot name a variable"),
        ("env", {"A": 3.10}, "double quotes"),
        ("env", ["A=b"], "Give an object"),
        ("active", "maybe", "not true or false"),
        ("retry_attempts", 1.5, "whole number"),
        ("retry_attempts", True, "whole number"),
        ("max_run_time", True, "not a duration"),
        ("max_run_time", float("nan"), "not a duration"),
        ("max_run_time", -1, "negative"),
        ("max_run_time", 1e300, "past the limit"),
        ("task_accept_expiry_time", 0, "is zero"),
        ("every", 0.5, "whole number of seconds"),
        ("timezone", "Europe/Londn", 'Did you mean "Europe/London"'),
        ("timezone", "America", "unknown time zone"),
        ("timezone", "../UTC", "unknown time zone"),
        ("day_of_week", "11111", "seven digits"),
        ("trigger_times", "9:00, 24:00", '"24:00", which is not a time'),
        ("run_frequency", "09:00-17:00-0", "1 or more"),
        ("cron", "* * * * * *", "six fields"),
        ("must_finish_by", "26:00", "time"),
    ],
)
def test_a_bad_value_is_one_error_that_names_its_field(only_error, key, written, fault):
    message = only_error(task(**{key: written}))
    assert f'"{key}"' in message
    assert fault in message
    assert "\n  " in message


@pytest.mark.parametrize("written", ["14:00, 9:00", "(09:00, 14:00)", ["9:00", "14:00:00"]])
def test_trigger_times_have_several_forms(load, written):
    assert (
        load(task(trigger_times=written)).catalogue.jobs["t"].schedule.describe() == "at 09:00, 14:00 (UTC)"
    )
