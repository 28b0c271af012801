"""What every `Runner` must do."""

import asyncio
import json
import os
import pwd
import shlex
from contextlib import ExitStack
from dataclasses import replace

import pytest

from easytask_tui.definitions.catalogue import CommandWait, FileWait
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, UpstreamValues
from easytask_tui.engine.model.files import Listing
from easytask_tui.engine.rules.sensors import for_a_runner
from easytask_tui.runners.runner import Found
from tests.runners.rigs import RIGS
from tests.support.cluster import Broker, Machine
from tests.support.machine import need_root
from tests.support.ssh_host import ssh_host  # noqa: F401
from tests.support.waiting import eventually
from tests.support.workspaces import counted, gated, is_running


@pytest.fixture(scope="module")
def compiled_agents(tmp_path_factory):
    """One folder for all the SSH hosts here, so that the agent is compiled once."""
    return tmp_path_factory.mktemp("agents")


@pytest.fixture(scope="module")
def shared_worker(tmp_path_factory):
    """A worker takes longer to start than most of these tests take to run. Each test is a workspace of its own."""
    folder = tmp_path_factory.mktemp("worker")
    with ExitStack() as undo:
        undo.callback((broker := Broker(folder)).kill)
        undo.callback((machine := Machine(folder, broker.url, "DB", forks=True)).clear_away)
        yield machine.start()
    assert "Traceback" not in machine.log.read_text()


@pytest.fixture
def worker(shared_worker):
    yield shared_worker
    shared_worker.clear_commands()


@pytest.fixture(params=RIGS)
def unopened(request, make_workspace):
    return RIGS[request.param](make_workspace(), request.getfixturevalue)


@pytest.fixture
async def rig(unopened):
    unopened.restart()
    yield unopened
    unopened.runner.close()


async def start_a_tree(rig):
    """Three processes: one has left the session, and ignores TERM."""
    stubborn = shlex.quote("trap '' TERM; echo $$ >> tree.ran; sleep 600")
    launch = rig.start(f"(setsid bash -c {stubborn} &); sleep 600 & echo $! >> tree.ran; {gated('tree')}")
    await rig.began(launch)
    await eventually(lambda: len(set(rig.site.starts("tree"))) == 3, "the whole tree")
    return launch


def is_tree_gone(rig):
    return not any(map(is_running, rig.site.starts("tree")))


async def test_an_attempt_is_accepted_begins_and_ends_with_its_code_output_and_values(rig):
    launch = rig.start('echo out é; echo err >&2; echo rows=7 >> "$EASYTASK_OUTPUT"; exit 3')
    assert rig.reports == []
    end = await rig.ended(launch)
    assert rig.kinds(launch) == [Accepted, Began, Ended]
    assert (end.how, end.exit_code, end.values) == (Ending.EXITED, 3, {"rows": "7"})
    assert rig.report(launch, Began).at <= end.at
    assert 0 <= end.cpu_seconds < 1
    assert 1 << 20 < end.peak_memory_bytes < 1 << 30
    assert (rig.files(launch).stdout.read_text(), rig.files(launch).stderr.read_text()) == (
        "out é\n",
        "err\n",
    )


async def test_output_arrives_while_it_runs(rig):
    stdout = rig.files(rig.start(f"echo first; {gated('x')}")).stdout
    await eventually(lambda: stdout.exists() and stdout.read_text() == "first\n")


async def test_a_command_gets_its_profile_values_and_named_file(rig):
    (rig.place.root / "profiles").mkdir()
    (rig.place.root / "profiles" / "shop.sh").write_text("export GREETING=hello")
    fields = {
        "profile": "shop",
        "stdout": "x.log",
        "env": {"ROWS": "${V:a.rows}"},
        "values": {"V:a.rows": "7"},
    }
    await rig.ended(rig.start("echo $GREETING $ROWS $EASYTASK_RUN_DATE $EASYTASK_ATTEMPT", **fields))
    assert (rig.site.root / "x.log").read_text() == "hello 7 20260309 2\n"


async def test_a_secret_is_read_on_its_host_and_masked(rig):
    (rig.site.root / "key").write_text("correct-horse\n")
    launch = rig.start('echo "$KEY ${#KEY}"', secrets={"KEY": "file:key"})
    await rig.ended(launch)
    assert rig.files(launch).stdout.read_text() == "*** 13\n"


async def test_a_profiles_password_is_published_without_its_value_and_read_again_from_the_profile(rig):
    (profile := rig.place.root / "db.sh").write_text("echo noise; PGPASSWORD=hunter22")
    end = await rig.ended(rig.start("echo url=//$PGPASSWORD@db > $EASYTASK_OUTPUT", profile="db.sh"))
    assert (end.values, "hunter22" in repr(end)) == ({"url": "//***@db"}, False)
    fields = {"env": {"URL": "${V:a.url}"}, "values": {"V:a.url": end.unmasked["url"]}}
    await rig.ended(later := rig.start("echo $URL | tee -a got", **fields))
    assert rig.files(later).stdout.read_text() == "//***@db\n"

    profile.write_text("PGPASSWORD=changed-since")
    end = await rig.ended(rig.start("echo $URL >> got", **fields))
    assert (end.how, "not the value that was published" in end.detail) == (Ending.REJECTED, True)
    assert (rig.site.root / "got").read_text() == "//hunter22@db\n"


async def test_it_runs_as_the_user_named(rig):
    need_root("running as another user")
    launch = rig.start("id -u", run_as_user="nobody", cwd="/")
    await rig.ended(launch)
    assert int(rig.files(launch).stdout.read_text()) == pwd.getpwnam("nobody").pw_uid


async def test_a_file_sensor_ends_with_the_file_that_it_found(rig):
    launch = rig.start("", wait_for=FileWait("*.csv", 0.1))
    await rig.began(launch)
    (rig.site.root / "a.csv").touch()
    assert (await rig.ended(launch)).values == {"file": f"{rig.site.root}/a.csv"}


async def test_the_watcher_serves_sensors_and_triggers_and_stops_each_by_itself(rig):
    (rig.site.root / "empty.a").touch()
    (rig.site.root / "place.sh").write_text("PLACE=far")
    sensors = [
        rig.start("", wait_for=FileWait("*.a", 0, min_size=1)),
        rig.start("", wait_for=FileWait("${E:PLACE}/b", 0), profile=f"{rig.site.root}/place.sh"),
        rig.start("", wait_for=FileWait("never", 0)),
    ]
    first = Listing.of(await rig.ended(rig.start("", wait_for=FileWait("*.csv", 0, differs_from=""))))
    trigger = rig.start("", wait_for=FileWait("*.csv", 0, differs_from=first.digest))
    for each in (*sensors, trigger):
        await rig.began(each)
    assert first.files == []
    rig.runner.stop(sensors[2].key)
    assert (await rig.ended(sensors[2])).how is Ending.STOPPED

    name = 'it\'s "a" $(touch no) ${E:HOME} *\n\udcff.csv'
    (rig.site.root / "far").mkdir()
    for each in (name, "far/b", "full.a"):
        (rig.site.root / each).write_text("x")
    assert [file.name for file in Listing.of(await rig.ended(trigger)).files] == [name]
    found = [(await rig.ended(each)).values["file"] for each in sensors[:2]]
    assert found == [f"{rig.site.root}/full.a", f"{rig.site.root}/far/b"]
    for path, count in ((name, 1), ("*.csv", 0)):
        rig.runner.launch(
            look := replace(rig.decide("", wait_for=FileWait("${E:EASYTASK_FILE}", is_path=True)), file=path)
        )
        assert len(Listing.of(await rig.ended(look)).files) == count


async def test_a_wait_for_a_command_tries_until_it_succeeds(rig):
    tries = CommandWait('set -e; echo 1 >> x.ran; [ $(wc -l < x.ran) = "${E:TRIES}" ]; exit 0 # done', 0.01)
    launch = rig.decide("", wait_for=tries, env={"TRIES": "3"})
    rig.runner.launch(replace(launch, task=for_a_runner(launch.task, 60)))
    assert ((await rig.ended(launch)).exit_code, len(rig.site.starts("x"))) == (0, 3)


async def test_what_cannot_be_set_up_is_rejected_with_the_reason(rig):
    for field, value in {"cwd": "/no/such/folder", "run_as_user": "no-such-user"}.items():
        end = await rig.ended(rig.start(counted("x"), **{field: value}))
        assert (end.how, value in end.detail) == (Ending.REJECTED, True)
    assert rig.site.starts("x") == []


async def test_a_time_limit_ends_it(rig):
    assert (await rig.ended(rig.start("sleep 600", max_run_time=0.2))).how is Ending.TIMED_OUT


async def test_launching_again_runs_nothing_again(rig):
    launch = rig.start(gated("x"))
    rig.runner.launch(launch)
    await rig.began(launch)
    rig.runner.launch(launch)
    rig.site.open_gate("x")
    await rig.ended(launch)
    assert (len(rig.site.starts("x")), rig.kinds(launch)) == (1, [Accepted, Began, Ended])


async def test_a_stop_is_reported_once_no_process_is_left(rig):
    launch = await start_a_tree(rig)
    rig.runner.stop(launch.key)
    assert (await rig.ended(launch)).how is Ending.STOPPED
    assert is_tree_gone(rig)


async def test_a_stop_at_any_moment_ends_the_attempt_once(rig):
    await rig.ended(rig.start("true"))
    launches = []
    for moment in range(30):
        launches.append(rig.start(gated("x")))
        await asyncio.sleep(moment**2 * 0.00005)
        rig.runner.stop(launches[-1].key)
    for launch in launches:
        assert (await rig.ended(launch)).how is Ending.STOPPED
    assert [rig.kinds(launch).count(Ended) for launch in launches] == [1] * 30
    assert not any(map(is_running, rig.site.starts("x")))


async def test_a_running_attempt_is_adopted(rig):
    launch = rig.start(f"{gated('x')}; exit 3")
    await rig.began(launch)
    rig.restart()
    assert rig.adopt(launch) in (Found.RUNNING, Found.ELSEWHERE)
    rig.site.open_gate("x")
    assert ((await rig.ended(launch)).exit_code, len(rig.site.starts("x"))) == (3, 1)


async def test_what_ended_meanwhile_is_collected(rig):
    launch = rig.start(f"{gated('x')}; exit 3")
    await rig.began(launch)
    newest = max(rig.site.workspace.logs.glob("*/*.status"), key=os.path.getmtime)
    rig.runner.close()
    rig.site.open_gate("x")
    await eventually(lambda: '"end"' in newest.read_text(), "it to end")
    assert rig.report(launch, Ended) is None
    rig.restart()
    assert rig.adopt(launch) in (Found.ENDED, Found.ELSEWHERE)
    assert ((await rig.ended(launch)).exit_code, len(rig.site.starts("x"))) == (3, 1)


async def test_what_was_decided_and_never_started_is_started_when_adopted(rig):
    launch = rig.decide("exit 3")
    assert rig.adopt(launch) in (Found.UNSTARTED, Found.ELSEWHERE)
    assert (await rig.ended(launch)).exit_code == 3


async def test_an_adopted_attempt_that_is_stopped_at_once_never_starts(rig):
    launch = rig.decide(counted("x"))
    rig.adopt(launch)
    rig.runner.stop(launch.key)
    await rig.ended(rig.start("true"))
    assert (await rig.ended(launch)).how is Ending.STOPPED
    assert (rig.kinds(launch), rig.site.starts("x")) == ([Ended], [])


async def test_an_earlier_schedulers_attempt_is_stopped_without_being_adopted(rig):
    launch = await start_a_tree(rig)
    rig.restart()
    rig.runner.stop(launch.key)
    await eventually(lambda: is_tree_gone(rig))


async def test_what_is_left_of_a_forgotten_attempt_is_stopped(rig):
    rig.runner.forget((await start_a_tree(rig)).key)
    await eventually(lambda: is_tree_gone(rig))


async def test_a_key_that_is_unknown_or_over_is_ignored(rig):
    over = rig.start("true")
    await rig.ended(over)
    launch = rig.start(gated("x"))
    await rig.began(launch)
    for key in (over.key, "2026-03-09/99.1.abc"):
        rig.runner.stop(key)
        rig.runner.forget(key)
    rig.site.open_gate("x")
    assert (await rig.ended(launch)).how is Ending.EXITED
    assert len(rig.reports) == 6


async def test_a_command_reads_upstream_values_of_any_size_from_a_file(rig):
    results = [f"{number:4096}" for number in range(5000)]
    upstream = (
        UpstreamValues("load", {"out": json.dumps(results)}, is_collected=True),
        UpstreamValues("list", {"parts": '["é"]'}, is_collected=False),
    )
    rig.runner.launch(launch := replace(rig.decide("cp $EASYTASK_VALUES got"), upstream=upstream))
    assert (await rig.ended(launch)).exit_code == 0
    got = json.loads((rig.site.root / "got").read_text())
    assert got == {"load": {"out": results}, "list": {"parts": '["é"]'}}
