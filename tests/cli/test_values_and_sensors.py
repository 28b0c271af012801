import json
import os
import shlex
import subprocess

import pytest

from tests.support.play import after, group, single, task
from tests.support.waiting import until


@pytest.mark.parametrize("profile", [None, "empty"])
def test_a_value_reaches_a_dependent_as_text(make_workspace, profile):
    value = "$(touch x); y `touch x` '\" ${E:HOME} ${V:a.v} = é"
    publish = task(cmd='cat value >> "$EASYTASK_OUTPUT"')
    read = after("S:a", env={"V": "${V:a.v}"}, cmd='printf %s "$V" > got', profile=profile)
    place = make_workspace(group(a=publish, b=read))
    (place.root / "profiles").mkdir()
    (place.root / "profiles" / "empty.sh").touch()
    (place.root / "value").write_text(f"v=stale\r\n \nv={value}\r\n")
    place.cli("run", "job")
    assert ((place.root / "got").read_text(), (place.root / "x").exists()) == (value, False)


def test_too_many_values_fail_the_task_without_a_retry(make_workspace):
    flood = f"yes {shlex.quote('k=v')} | head -c 70000 > $EASYTASK_OUTPUT"
    place = make_workspace(single("x", cmd=flood, retry_attempts=2))
    (result,) = place.json("run", "x", exits=1)
    assert (result["state"], "64 KB" in result["reason"], place.row("x").attempt) == ("FAILED", True, 1)


def test_a_file_sensor_waits_for_a_match_to_lie_still_and_publishes_it(make_workspace):
    sensor = {"wait_for": {"file": "in/feed_${E:YYYYMMDD}_*.csv", "stable_for": 1.5}}
    deliver = task(
        cmd="mkdir in; for n in $(seq 20); do echo $n >> 'in/feed_20260306_a b.csv'; sleep 0.1; done"
    )
    count = after("S:feed", env={"FEED": "${V:feed.file}"}, cmd='wc -l < "$FEED" > lines')
    place = make_workspace(group("job", {"max_parallel": 1}, feed=sensor, deliver=deliver, count=count))
    place.cli("run", "job", "-d", "20260306")
    assert (place.root / "lines").read_text() == "20\n"


def test_a_file_sensor_outlives_its_scheduler_and_can_be_terminated(make_workspace):
    place = make_workspace(
        *({"name": name, "wait_for": {"file": name, "stable_for": 0}} for name in ("x", "y"))
    )
    scheduler = place.serve()
    place.cli("events", "force-run", "x", "y")
    until(lambda: place.state("x") == place.state("y") == "RUNNING")
    scheduler.kill()
    (place.root / "x").touch()
    place.serve()
    place.wait_for("x", "SUCCESS")
    place.cli("events", "terminate", "y")
    place.wait_for("y", "TERMINATED")
    until(lambda: not list(place.claimants()), "its watcher to go")


def test_a_second_line_fails_the_task_without_a_retry_unless_it_comes_in_a_block(make_workspace):
    sql = "DELETE FROM t\nWHERE id=5"
    cut = single("cut", cmd='echo "sql=$SQL" >> $EASYTASK_OUTPUT', env={"SQL": sql}, retry_attempts=2)
    publish = task(cmd='printf "sql<<END\\n%s\\nEND\\n" "$SQL" >> $EASYTASK_OUTPUT', env={"SQL": sql})
    read = after("S:a", env={"SQL": "${V:a.sql}"}, cmd='printf %s "$SQL" > got')
    place = make_workspace(cut, group(a=publish, b=read))
    (result,) = place.json("run", "cut", exits=1)
    assert (result["state"], "line 2 of" in result["reason"], place.row("cut").attempt) == ("FAILED", True, 1)
    place.cli("run", "job")
    assert (place.root / "got").read_text() == sql


def test_a_collector_reads_large_results_from_a_file_and_is_told_if_it_asks_for_them_in_env(make_workspace):
    publish = 'printf out=%4096s "$EASYTASK_ITEM" > $EASYTASK_OUTPUT'
    place = make_workspace(
        group(
            list=task(cmd="{ echo 'files<<END'; seq -f 'part %g' 40; echo END; } >> $EASYTASK_OUTPUT"),
            load=after(
                "S:list",
                for_each="${V:list.files}",
                cmd=publish,
            ),
            aside=task(cmd="echo n=1 > $EASYTASK_OUTPUT"),
            merge=after("S:load", cmd="cp $EASYTASK_VALUES got"),
            by_env=after("S:load", env={"ALL": "${V:load.out}"}),
        )
    )
    place.cli("run", "job", exits=1)
    parts = [f"part {number}" for number in range(1, 41)]
    got = json.loads((place.root / "got").read_text())
    assert got == {"list": {"files": "\n".join(parts)}, "load": {"out": [each.rjust(4096) for each in parts]}}
    assert place.state("by_env") == "REJECTED" and "${V:load.out} has" in place.row("by_env").reason


def test_a_secret_in_a_sensors_path_is_kept_nowhere_and_its_command_gets_the_file(
    make_workspace, monkeypatch
):
    monkeypatch.setenv("VAULT", "open-sesame")
    fields = {"wait_for": {"file": "${E:KEY}/*.csv", "stable_for": 0}, "secrets": {"KEY": "env:VAULT"}}
    place = make_workspace(single("x", cmd='echo "$EASYTASK_FILE" | tee got', **fields))
    (place.root / "open-sesame").mkdir()
    (place.root / "open-sesame/a.csv").touch()
    place.cli("run", "x", env=os.environ)
    assert (place.root / "got").read_text() == f"{place.root}/open-sesame/a.csv\n"
    assert place.cli("logs", "x").stdout == f"{place.root}/***/a.csv\n"
    assert subprocess.run(["grep", "-rl", "open-sesame", place.workspace.state_dir]).returncode == 1
