import pytest


def group(**fields):
    return {"name": "g", "tasks": [{"name": "t", "cmd": "true"}]} | fields


def test_a_single_task_is_a_job_of_one(load):
    job = load(
        {"name": "t", "id": 3, "cmd": "true", "every": "15s", "timezone": "US/Eastern"}
    ).catalogue.jobs["t"]
    assert (job.kind, job.id, job.days.zone.key, job.schedule.describe()) == (
        "task",
        "3",
        "US/Eastern",
        "every 15s",
    )
    assert [(task.full_name, task.tid) for task in job.tasks.values()] == [("t", "3")]


def test_members_take_what_they_lack_from_their_group(load):
    defaults = {"cmd": "run ${T:task_name}", "max_run_time": "1m", "env": {"A": "1", "B": "1"}}
    members = [{"name": "a"}, {"name": "b", "team": "own", "max_run_time": 0, "env": {"B": "2"}}]
    a, b = load(group(team="ops", defaults=defaults, tasks=members)).catalogue.tasks()
    assert (a.cmd, a.team, a.max_run_time, a.env) == ("run ${T:task_name}", "ops", 60, {"A": "1", "B": "1"})
    assert (b.team, b.max_run_time, b.env) == ("own", None, {"A": "1", "B": "2"})


@pytest.mark.parametrize(("mask", "days"), [(None, "Mon to Fri"), ("1010000", "Mon, Wed")])
def test_run_day_of_week_keeps_to_weekdays(load, mask, days):
    job = load(group(trigger_times="9:00", run_day_of_week=True, day_of_week=mask)).catalogue.jobs["g"]
    assert job.schedule.describe() == f"at 09:00 on {days} (UTC)"


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        (group(cron="@daily", every="1h"), "one trigger"),
        (group(cron="0 0 31 2 *"), "never fires"),
        (group(cron="0 0 * * sun", day_of_week="1111100"), "never fires"),
        ({"name": "g", "profile": "db"}, '"defaults"'),
        ({"name": "g", "gid": 1, "profile": "db"}, '"defaults"'),
        ([{"name": "t", "cmd": "true", "instance": each} for each in "ab"], "a workspace for each instance"),
        (
            [{"name": each, "tid": 1, "cmd": "true", "instance": each} for each in "ab"],
            "a workspace for each",
        ),
        (group(tasks=[{"name": "t", "cmd": "true", "cron": "@daily"}]), "no schedule of its own"),
    ],
)
def test_fields_that_conflict_are_refused(only_error, definition, message):
    assert message in only_error(definition)


@pytest.mark.parametrize(("mask", "warning"), [("1111111", "runs on Mon to Sun"), ("0000000", "never fires")])
def test_easytasks_own_day_masks_load_with_a_warning(load, mask, warning):
    loaded = load(group(trigger_times="9:00", run_day_of_week=True, day_of_week=mask))
    (problem,) = loaded.problems
    assert warning in problem.message
    assert bool(loaded.catalogue.jobs["g"].schedule.next_after(1_800_000_000)) is ("1" in mask)


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        (group(day_of_week="1111100"), "has no effect"),
        (group(run_frequency="00:00-00:00-30"), "runs once a day"),
        ({"name": "g", "trigger_times": "9:00"}, "has no tasks"),
    ],
)
def test_what_is_valid_but_unlikely_to_be_meant_is_a_warning(load, definition, message):
    (problem,) = load(definition).problems
    assert problem.severity == "warning"
    assert message in problem.message


def test_the_version_follows_the_fields_and_not_their_layout(load):
    def version(text):
        return load(text).catalogue.jobs["t"].version

    plain = version('{"name": "t", "cmd": "a"}')
    assert version('// moved\n{"cmd": "a",\n"name": "t", "cwd": null}') == plain
    assert version('{"name": "t", "cmd": "b"}') != plain


def test_zero_is_always_a_success_and_control_fields_may_be_defaults(members):
    defaults = {"success_exit_codes": [1, "2"], "skip_exit_code": 99, "not_before": "2:00", "section": "s"}
    task = members({"defaults": defaults}, a={})["a"]
    assert (task.success_exit_codes, task.skip_exit_code, task.not_before.hour, task.section) == (
        {0, 1, 2},
        99,
        2,
        "s",
    )


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"skip_exit_code": 0}, "from 1 to 255"),
        ({"success_exit_codes": [0, 256]}, "from 0 to 255"),
        ({"skip_exit_code": 3, "success_exit_codes": "0, 3"}, "only one of the two"),
        ({"pool": "db"}, 'unknown pool "db"'),
    ],
)
def test_exit_codes_and_pools_are_checked(only_error, fields, fault):
    assert fault in only_error({"name": "t", "cmd": "true", **fields})


@pytest.mark.parametrize(
    ("fields", "severity", "fault"),
    [
        ({"retry_backoff": 0.5}, "error", "Give a factor"),
        ({"retry_backoff": True}, "error", "Give a factor"),
        ({"retry_on": [0]}, "error", "from 1 to 255"),
        ({"retry_backoff": 2}, "warning", 'no "retry_delay"'),
        ({"retry_on": "3, 4", "skip_exit_code": 4}, "warning", "has 4 in"),
    ],
)
def test_retry_fields_that_cannot_work_are_reported(load, fields, severity, fault):
    (problem,) = load({"name": "t", "cmd": "true", "retry_attempts": 1, **fields}).problems
    assert (problem.severity, fault in problem.message) == (severity, True)


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"pool": {"db": 3}}, 'takes 3 of the pool "db", whose size is 2'),
        ({"pool": {"db": 0}}, 'takes 0 of "db"'),
        ({"pool": {"db": 1, "tape": 1}}, 'unknown pool "tape"'),
        ({"priority": "high"}, "Higher goes first"),
    ],
)
def test_a_request_that_could_never_be_met_is_an_error(load, fields, fault):
    (error,) = load({"name": "t", "cmd": "true", **fields}, pools={"db": 2}).errors
    assert fault in str(error)


@pytest.mark.parametrize(
    ("cmd", "remedy"),
    [
        ("rm -r $DIR${E:YYYYMMDD -1bd}/", "Write ${DIR}${E:YYYYMMDD -1bd}."),
        ('cat "$log_${T:task_name}"', "Write ${log_}${T:task_name}."),
        ("echo ${A}${E:HH} $A-${E:HH} $A${E:HOME} $1${E:HH} $$a${E:HH} $A${E:-x}", None),
    ],
)
def test_a_placeholder_that_would_lengthen_a_variables_name_is_a_warning(load, cmd, remedy):
    loaded = load({"name": "t", "cmd": cmd, "wait_for": {"cmd": cmd}})
    assert [each.message.endswith(remedy) for each in loaded.problems] == ([True] * 2 if remedy else [])
    assert "t" in loaded.catalogue.jobs
