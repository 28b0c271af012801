import os
import signal
import subprocess

import psutil
import pytest

from tests.support.play import after, group, single, task
from tests.support.waiting import until

LOAD = after(
    "S:count",
    cmd='echo "$EASYTASK_ITEM $region $ROWS ${E:YYYY-MM-DD -1d} ${E:HH:MM} $FROM_PROFILE $PWD"; cat "$EASYTASK_VALUES"',
    for_each=["a", "b"],
    env={"ROWS": "${V:count.rows}"},
    profile="db",
    cwd="profiles",
)
ETL = group(
    "etl", {"params": {"region": {"default": "eu", "choices": ["eu", "us"]}}}, count=task(), load=LOAD
)


def with_a_profile(place, text):
    (place.root / "profiles").mkdir()
    (place.root / "profiles" / "db").write_text(text)
    return place


def test_a_task_gets_what_a_run_would_give_it_and_nothing_is_stored(make_workspace):
    place = with_a_profile(make_workspace(ETL), "FROM_PROFILE=yes\n")
    given = ["-d", "20270104", "--at", "03:15", "-p", "region=us", "--item", "b", "--value", "count.rows=1 2"]
    done = place.cli("try", "load", *given)
    assert done.stdout.splitlines() == [
        f"b us 1 2 2027-01-03 03:15 yes {place.root}/profiles",
        '{"count": {"rows": "1 2"}}',
    ]
    assert done.stderr == "etl/load[b] exited with 0, which counts as SUCCESS\n"
    assert not place.workspace.state_dir.exists()


def test_its_variables_are_those_of_a_real_attempt(make_workspace):
    cmd = "env | grep -Ev '^EASYTASK_(RUN_ID|OUTPUT|VALUES)=' | sort > $$.env"
    job = single("job", cmd=cmd, env={"B": "${E:A}/x"}, profile="db", params={"region": "eu"})
    place = with_a_profile(make_workspace(job, settings="[env]\nSHARED = 's'"), "A=1\n")
    place.cli("try", "job")
    place.cli("run", "job")
    tried, real = (path.read_text() for path in place.root.glob("*.env"))
    assert tried == real
    assert "B=1/x\n" in tried


@pytest.mark.parametrize(("code", "state"), [(7, "FAILED"), (3, "SKIPPED"), (4, "SUCCESS")])
def test_it_exits_with_the_commands_code_after_one_attempt(make_workspace, code, state):
    cmd = f"echo $$ >> job.ran; echo oops >&2; echo rows=5 >> $EASYTASK_OUTPUT; exit {code}"
    place = make_workspace(
        single("job", cmd=cmd, retry_attempts=2, skip_exit_code=3, success_exit_codes=[0, 4])
    )
    done = place.cli("try", "job", exits=code)
    assert done.stderr.splitlines() == [
        "oops",
        "published rows=5",
        f"job exited with {code}, which counts as {state}",
    ]
    assert len(place.starts("job")) == 1


def test_secrets_are_masked_in_the_output_and_by_print(make_workspace):
    secrets = {"KEY": "file:key", "PIN": "file:pin"}
    job = single(
        "job", cmd="touch ran; echo $KEY $DB_PASSWORD", secrets=secrets, profile="db", stdout="out.log"
    )
    place = with_a_profile(
        make_workspace(job), "echo hello\nDB_PASSWORD=hunter2hunter2\nNOTE=$'two\\nlines'\n"
    )
    (place.root / "key").write_text("open sesame\n")
    (place.root / "pin").write_text("12\n")

    shown = place.json("try", "job", "--print")
    assert (shown["command"], shown["folder"]) == (job["cmd"], str(place.root))
    variables = shown["variables"]
    assert [variables[name] for name in ("KEY", "PIN", "DB_PASSWORD", "NOTE")] == [
        "***",
        "***",
        "***",
        "two\nlines",
    ]
    assert not (place.root / "ran").exists()
    assert not (place.root / "out.log").exists()

    assert place.cli("try", "job").stdout == "hello\n*** ***\n"


def test_large_output_comes_whole(make_workspace):
    place = make_workspace(single("job", cmd="seq 600000"))
    assert place.cli("try", "job").stdout.split() == [str(each) for each in range(1, 600001)]


def test_only_the_command_of_a_task_that_waits_is_run(make_workspace):
    place = make_workspace(
        single("job", cmd="echo $EASYTASK_FILE", wait_for={"file": "in/*.csv"}, approval="Go?")
    )
    assert place.cli("try", "job", "--file", "/data/a.csv").stdout == "/data/a.csv\n"


def test_a_task_of_another_host_needs_here(make_workspace):
    place = make_workspace(
        single("job", cmd="echo ran", run_on_host="db1"), settings='[hosts.db1]\nssh = "db1"'
    )
    assert "--here" in place.cli("try", "job", exits=1).stderr
    assert place.cli("try", "job", "--here").stdout == "ran\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["etl"], "`try` takes one task: count and load"),
        (["load", "--value", "count.rows=1"], 'Give one with --item, such as "a"'),
        (["load[a]"], "Give --value count.rows=TEXT"),
        (["load[a]", "--value", "cont.rows=1"], '"cont", which is no other member'),
        (["load[a]", "--value", "count.rows=1"], 'cannot start: there is no profile "db"'),
        (["load[a]", "--value", "count.rows=1", "--print"], 'cannot start: there is no profile "db"'),
        (["count", "--item", "a"], "takes no item"),
        (["count", "--file", "a.csv"], "takes no --file"),
        (["count", "-p", "region=asia"], "the parameter region"),
        (["feed"], "Give --file PATH"),
        (["sensor"], 'has no "cmd" to try'),
    ],
)
def test_what_is_missing_or_would_be_ignored_is_named(make_workspace, arguments, message):
    place = make_workspace(ETL, single("feed", on_file="in/*.csv"), {"name": "sensor", "wait_for": "S:etl"})
    assert message in place.cli("try", *arguments, exits=1).stderr


def test_its_time_limit_applies(make_workspace):
    place = make_workspace(single("job", cmd="sleep 600", max_run_time="1s"))
    assert "max_run_time" in place.cli("try", "job", exits=124).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, None])
def test_the_command_ends_when_try_is_stopped_or_its_reader_goes(make_workspace, tmp_path, number):
    place = make_workspace(single("job", cmd="while echo $$; do sleep 0.05; done"))
    (temporary := tmp_path / "temporary").mkdir()
    child = place.spawn(
        "try", "job", stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(temporary)}, bufsize=0
    )
    with child.stdout:
        pid = int(child.stdout.readline())
        if number:
            child.send_signal(number)
            child.stdout.read()
    until(lambda: child.poll() is not None, "try to end")
    assert child.returncode == (130 if number else 1)
    assert not psutil.pid_exists(pid)
    assert not any(temporary.iterdir())


def test_a_task_that_is_not_repeatable_is_tried_only_when_named_twice(make_workspace):
    place = make_workspace(single("post", cmd="echo posted", repeatable=False))
    refused = place.cli("try", "post", exits=1)
    assert (refused.stdout, "--repeat post" in refused.stderr) == ("", True)
    assert place.cli("try", "post", "--repeat", "post").stdout == "posted\n"
