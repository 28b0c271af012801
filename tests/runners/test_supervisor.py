import os
import signal
import socket
from unittest.mock import ANY

import psutil
import pytest

from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending
from easytask_tui.runners import dispatch, processes
from easytask_tui.runners.runner import EarlierAttempt, Found
from tests.support.waiting import eventually

# Each kind of descendant leaves a file when it is asked to end.
LISTENER = """trap 'touch "$0"; exit' TERM; sleep 600 & wait"""
FAMILY = """
bash -c "$LISTENER" child &
setsid bash -c "$LISTENER" apart &
(setsid bash -c "$LISTENER" orphan &)
wait
"""


async def start_family(host, **fields):
    attempt = host.start(FAMILY, env={"LISTENER": LISTENER}, **fields)
    await eventually(lambda: [process.info["name"] for process in host.processes()].count("sleep") == 3)
    return attempt


async def test_an_attempt_is_accepted_begins_and_ends(host):
    attempt = await host.run("echo $$; exit 3")
    accepted, began, ended = attempt.reports
    assert accepted == Accepted(attempt.key, socket.gethostname())
    assert began == Began(attempt.key, began.at, int(attempt.stdout))
    assert ended == Ended(attempt.key, ended.at, Ending.EXITED, 3, cpu_seconds=ANY, peak_memory_bytes=ANY)
    assert began.at <= ended.at


async def test_values_need_no_quotes_though_the_workspace_has_a_space_in_its_path(host):
    assert " " in str(host.root)
    assert (await host.run("echo rows=3 >> $EASYTASK_OUTPUT")).end.values == {"rows": "3"}


async def test_each_command_is_recorded_with_the_identity_that_the_kernel_gives_it(host):
    for _ in range(20):  # a supervisor reads /proc only for its first
        attempt = await host.run("echo $$:$(cut -d' ' -f22 /proc/$$/stat)")
        assert attempt.status["command"] == f"{processes.boot_id()}:{attempt.stdout.strip()}"


async def test_death_by_a_signal_is_named(host):
    end = (await host.run("kill -KILL $$")).end
    assert (end.how, end.exit_code, end.detail) == (Ending.EXITED, 137, "killed by SIGKILL")


async def test_a_command_is_plain_bash_in_its_own_session_with_no_input(host):
    command = "cat; echo ready; sleep 600; true"
    attempt = host.start(command)
    pid = (await attempt.began()).pid
    await attempt.says("ready")
    supervisor = psutil.Process(pid).ppid()
    assert psutil.Process(pid).cmdline() == ["bash", "-c", command]
    assert (os.getsid(pid), os.getsid(supervisor)) == (pid, supervisor)


async def test_the_schedulers_signal_handling_and_descriptors_are_not_inherited(host):
    handler = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGCHLD])
    with open(host.root / "scheduler.lock", "w") as lock:
        os.set_inheritable(lock.fileno(), True)
        host.restart()
    signal.signal(signal.SIGHUP, handler)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    attempt = await host.run("grep -E '^Sig(Ign|Blk)' /proc/self/status; ls -l /proc/$PPID/fd/ >&2")
    assert [int(line.split()[1], 16) & 0x7FFFFFFF for line in attempt.stdout.splitlines()] == [0, 0]
    assert "/dev/null" in attempt.stderr
    assert "scheduler.lock" not in attempt.stderr


async def test_a_command_has_the_users_own_umask(host):
    umask = os.umask(0o002)
    host.restart()
    os.umask(umask)
    assert (await host.run("umask")).stdout == "0002\n"


async def test_stop_asks_every_descendant_to_end_and_waits_for_all(host):
    host.restart(kill_grace=600)
    attempt = await start_family(host)
    host.runner.stop(attempt.key)
    host.runner.stop(attempt.key)
    assert (await attempt.ended()).how is Ending.STOPPED
    assert host.processes() == []
    assert all(map(host.has, ("child", "apart", "orphan")))


async def test_what_ignores_term_is_killed_after_the_grace(host):
    host.restart(kill_grace=0.2)
    attempt = host.start("trap '' TERM; setsid sleep 600 & echo ready; wait")
    await attempt.says("ready")
    host.runner.stop(attempt.key)
    end = await attempt.ended()
    assert (end.how, end.exit_code) == (Ending.STOPPED, 137)
    assert host.processes() == []


async def test_a_suspended_command_is_woken_to_end(host):
    host.restart(kill_grace=600)
    attempt = host.start("trap 'exit 5' TERM; kill -STOP $$")
    pid = (await attempt.began()).pid
    await eventually(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
    host.runner.stop(attempt.key)
    assert (await attempt.ended()).exit_code == 5


async def test_a_timeout_kills_in_a_python_without_pidfds(host, monkeypatch):
    monkeypatch.setattr(
        dispatch, "_PROGRAM", f"import os; vars(os).pop('pidfd_open', 0); {dispatch._PROGRAM}"
    )
    host.restart(kill_grace=0.1)
    attempt = await host.run("trap '' TERM; setsid sleep 600 & sleep 600", max_run_time=0.3)
    assert (attempt.end.how, host.processes()) == (Ending.TIMED_OUT, [])


async def test_a_command_starts_in_a_python_whose_posix_spawn_makes_no_session(host, monkeypatch):
    refuse = "import os\ndef refuse(*_, **__): raise NotImplementedError\nos.posix_spawn = refuse\n"
    monkeypatch.setattr(dispatch, "_PROGRAM", refuse + dispatch._PROGRAM)
    host.restart()
    attempt = await host.run("[ $(cut -d' ' -f6 /proc/$$/stat) = $$ ] && echo out; echo err >&2; exit 3")
    assert (attempt.end.exit_code, attempt.stdout, attempt.stderr) == (3, "out\n", "err\n")


@pytest.mark.parametrize("killed", [["supervisor"], ["supervisor", "command"]])
@pytest.mark.usefixtures("quick_poll")
async def test_the_file_of_values_does_not_outlast_an_attempt_whose_supervisor_was_killed(host, killed):
    attempt = host.start("echo $EASYTASK_OUTPUT; until [ -e go ]; do sleep 0.02; done")
    await attempt.began()
    await attempt.says("\n")
    assert os.path.exists(path := attempt.stdout.strip())
    await attempt.kill(*killed)
    host.write("go")
    assert (await attempt.ended()).how is Ending.LOST
    assert not os.path.exists(path)


async def test_a_timeout_holds_while_no_scheduler_runs(host):
    attempt = host.start("sleep 600", max_run_time=0.5)
    await attempt.began()
    host.runner.close()
    assert (await eventually(lambda: attempt.status.get("end")))["how"] == "timed out"
    assert host.processes() == []


async def test_a_shutdown_is_a_loss_and_not_an_operators_stop(host):
    attempt = host.start("sleep 600")
    await attempt.began()
    for role in ("supervisor", "command"):
        processes.send(attempt.status[role], signal.SIGTERM)
    assert (await attempt.ended()).how is Ending.LOST
    assert "shutdown" in attempt.end.detail


@pytest.mark.usefixtures("quick_poll")
async def test_a_command_outlives_its_supervisor_and_is_heard_to_its_end(host):
    attempt = host.start("echo ran >> runs; until [ -e go ]; do sleep 0.02; done; seq 50000", stdout="named")
    await attempt.began()
    await attempt.kill("supervisor")
    host.write("go")
    assert (await attempt.ended()).how is Ending.LOST
    assert attempt.stdout.split() == host.read("named").split() == [str(n) for n in range(1, 50_001)]
    assert host.read("runs") == "ran\n"


async def test_a_command_that_its_supervisor_had_no_time_to_name_is_still_found(host):
    attempt = await start_family(host)
    host.runner.close()
    await eventually(lambda: "command" in attempt.status)
    command = attempt.status["command"]
    await attempt.kill("supervisor")
    attempt.files.status.write_text(attempt.files.status.read_text().rpartition("\n")[0])
    assert "command" not in attempt.status
    host.restart()
    assert host.runner.adopt(attempt.launch, EarlierAttempt()) is Found.RUNNING
    host.runner.stop(attempt.key)
    assert (await attempt.ended()).how is Ending.STOPPED
    assert attempt.status["command"] == command
    assert host.processes() == []


@pytest.mark.parametrize("how", [Ending.STOPPED, Ending.TIMED_OUT])
@pytest.mark.usefixtures("quick_poll")
async def test_a_command_without_its_supervisor_can_still_be_ended(host, how):
    attempt = await start_family(host, max_run_time=2 if how is Ending.TIMED_OUT else None)
    await attempt.kill("supervisor")
    if how is Ending.STOPPED:
        host.runner.stop(attempt.key)
    assert (await attempt.ended()).how is how
    assert host.processes() == []


async def test_the_end_is_recorded_once_the_disk_has_room(host, log_disk):
    attempt = host.start("until [ -e go ]; do sleep 0.02; done; exit 3")
    await attempt.began()
    with attempt.files.status.open("ab") as file:  # so that the next line needs a new block
        file.write(b" " * (-(file.tell() + 10) % os.sysconf("SC_PAGESIZE")))
    log_disk.fill()
    host.write("go")
    await eventually(lambda: attempt.files.status.stat().st_size % os.sysconf("SC_PAGESIZE") == 0)
    assert "end" not in attempt.status
    log_disk.free()
    assert (await attempt.ended()).exit_code == 3
