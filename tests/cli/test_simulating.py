import shutil
from datetime import UTC, datetime, timedelta

from tests.support.play import after, group, single, task
from tests.support.waiting import until
from tests.test_samples import SAMPLES

UTC_SETTINGS = 'timezone = "UTC"'
A_DAY = ["--from", "2027-01-04", "--to", "1d"]


def test_a_real_run_and_its_simulation_agree(make_workspace):
    members = {
        "fetch": task(cmd="echo rows=5 >> $EASYTASK_OUTPUT"),
        "watch": after("D:fetch"),
        "big": after("V:fetch.rows > 10"),
        "small": after("V:fetch.rows <= 10"),
        "flaky": after("S:fetch", cmd="false", retry_attempts=1),
        "join": task(depends_on=["big", "small"], run_if="none_failed"),
        "publish": after("S:join and S:flaky"),
        "page": after("F:flaky and S:join"),
        "tidy": task(teardown_of="fetch", depends_on=["publish", "page"]),
    }
    after_job = group("after", {"dependency": "F:job"}, note=task())
    place = make_workspace(
        group("job", {"trigger_times": "09:00"}, **members), after_job, settings=UTC_SETTINGS
    )
    simulated = place.json("simulate", *A_DAY, "--fail", "flaky", "--value", "fetch.rows=5")
    assert not place.workspace.state_dir.exists()
    place.serve()
    place.cli("events", "force-run", "job")
    place.wait_for("after", "SUCCESS")
    real = place.json("scheduler", "task-statuses")

    assert {each["name"]: each["state"] for each in simulated} == {
        each["name"]: each["state"] for each in real
    }
    order = ["job/fetch", "job/small", "job/join", "job/page", "job/tidy", "after/note"]
    for records in (real, simulated):
        by_name = {each["name"]: each for each in records}
        assert {name for name, each in by_name.items() if not each["started_at"]} == {
            "job/big",
            "job/publish",
        }
        times = [
            datetime.fromisoformat(by_name[name][key])
            for name in order
            for key in ("started_at", "finished_at")
        ]
        assert times == sorted(times)


def test_the_timetable_says_why_each_trigger_was_skipped(make_workspace):
    place = make_workspace(single("x", cron="0 9,10 * * *", calendar="US_HOLIDAYS"), settings=UTC_SETTINGS)
    table = place.cli(
        "simulate", "--from", "2027-01-17", "--to", "2d", "--duration", "x=90m"
    ).stdout.splitlines()
    assert "Sun 2027-01-17  09:00" in table[1] and "10:30:00" in table[1]
    assert ("overlap" in table[2], "Martin Luther King" in table[3], len(table)) == (True, True, 5)


def test_a_task_that_would_outlast_its_limit_times_out(make_workspace):
    place = make_workspace(
        single("x", cron="@daily", max_run_time="1h", retry_attempts=1), settings=UTC_SETTINGS
    )
    (run,) = place.json("simulate", *A_DAY, "--duration", "x=2h")
    assert (run["state"], run["finished_at"]) == ("FAILED", "2027-01-04T02:00:00+00:00")


def test_a_simulation_knows_the_usual_times(make_workspace):
    place = make_workspace(single("x", cron="@daily", cmd="true"), settings=UTC_SETTINGS)
    place.cli("run", "x")
    (run,) = place.json("simulate", *A_DAY)
    took = datetime.fromisoformat(run["finished_at"]) - datetime.fromisoformat(run["started_at"])
    assert took == timedelta(seconds=place.row("x").record.usual)


def test_mistakes_are_named(make_workspace):
    place = make_workspace(single("fetch"))
    assert "fetch" in place.cli("simulate", *A_DAY, "--fail", "fecth", exits=1).stderr
    assert "--duration" in place.cli("simulate", *A_DAY, "--duration", "fetch", exits=2).stderr
    assert "--from" in place.cli("simulate", "--from", "03/04/2027", "--to", "1d", exits=2).stderr


def test_the_market_sample_crosses_midnight_and_skips_thanksgiving(make_workspace):
    place = make_workspace()
    shutil.copytree(SAMPLES / "end-of-day", place.root, dirs_exist_ok=True)
    runs = place.json("simulate", "--from", "2027-11-24T12:00", "--to", "4d", "--duration", "price-book=7h")
    assert [(run["run_date"], run["state"]) for run in runs if run["name"] == "morning-report"] == [
        ("2027-11-24", "SUCCESS"),
        ("2027-11-25", "SKIPPED"),
        ("2027-11-26", "SUCCESS"),
    ]
    assert next(run["started_at"] for run in runs if run["name"].endswith("settle")).startswith(
        "2027-11-25T01:00"
    )


def test_upcoming_follows_the_live_state_and_reaches_rare_triggers(make_workspace):
    later = f"{datetime.now(UTC) + timedelta(hours=6):%H:%M}"
    jobs = [single(name, trigger_times=later) for name in ("x", "off")]
    place = make_workspace(*jobs, single("leap", cron="0 0 29 2 *"), settings=UTC_SETTINGS)
    assert {run["name"] for run in place.json("scheduler", "upcoming")} == {"x", "off", "leap"}
    place.serve()
    place.cli("events", "disable", "off")
    assert [run["name"] for run in place.json("scheduler", "upcoming", "--within", "7h")] == ["x", "leap"]


def test_upcoming_says_when_its_list_is_cut_short(make_workspace):
    place = make_workspace(single("often", every="10m"))
    assert "only the first 5." in place.cli("scheduler", "upcoming", "-n", "5").stderr
    assert "only the first" not in place.cli("scheduler", "upcoming").stderr


def test_a_backfill_from_the_command_line(make_workspace):
    place = make_workspace(single("x", trigger_times="09:00", cmd="echo ${E:YYYYMMDD}-${E:HHMM} >> dates"))
    place.serve()
    place.cli("events", "backfill", "x", "--from", "20240228", "--to", "20240301")
    until(lambda: [run.state.name for run in place.runs("x")] == ["SUCCESS"] * 3)
    assert (place.root / "dates").read_text().split() == ["20240228-0900", "20240229-0900", "20240301-0900"]
