import fcntl
import termios

import psutil
import pytest

from easytask_tui.engine.model.attempts import Ending
from easytask_tui.runners import processes
from tests.support.waiting import eventually


async def test_output_is_there_as_it_comes(host):
    attempt = host.start("printf working; sleep 600", stdout="named.log")
    await attempt.says("working")
    await eventually(lambda: host.read("named.log") == "working")


async def test_named_files_have_the_same_bytes_appended_before_the_end_is_reported(host):
    host.write("named.log", "old\n")
    attempt = await host.run("head -c 5000000 /dev/urandom", stdout="named.log")
    assert attempt.files.stdout.stat().st_size == 5_000_000
    assert (host.root / "named.log").read_bytes() == b"old\n" + attempt.files.stdout.read_bytes()


async def test_reopening_a_stream_truncates_nothing(host):
    assert (await host.run("echo a >&2; echo b > /dev/stderr")).stderr == "a\nb\n"


@pytest.mark.parametrize("profile", [None, "empty"])
async def test_one_file_for_both_streams_has_the_exact_order(host, profile):
    host.write("profiles/empty")
    cmd = "for n in {1..200}; do echo $n >&$((n % 2 + 1)); done"
    attempt = await host.run(cmd, stdout="both", stderr="./both", profile=profile)
    assert host.read("both").split() == attempt.stdout.split() == [str(n) for n in range(1, 201)]


async def test_a_background_child_outlives_the_attempt_and_is_still_heard(host, monkeypatch):
    monkeypatch.setattr("easytask_tui.runners.supervisor_pool._KEPT_FOR", 0.01)
    attempt = await host.run("(until [ -e go ]; do sleep 0.02; done; echo late) & echo early")
    assert (attempt.end.exit_code, attempt.stdout) == (0, "early\n")
    host.write("go")
    await attempt.says("late")
    await eventually(lambda: not processes.is_alive(attempt.status["supervisor"]))


async def test_a_child_that_never_stops_writing_does_not_hold_up_the_end(host):
    assert (await host.run("while :; do echo more; done & exit 4")).end.exit_code == 4


async def test_a_named_file_that_could_not_be_written_is_no_success(host):
    attempt = host.start("until [ -e go ]; do sleep 0.02; done; seq 5000", stdout="named.log")
    await attempt.began()
    host.write("named.log", "x" * 100_000)
    supervisor = psutil.Process(processes.pid_of(attempt.status["supervisor"]))
    supervisor.rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))
    host.write("go")
    assert (await attempt.ended()).how is Ending.OUTPUT_FAILED
    assert "named.log is incomplete" in attempt.end.detail


async def test_a_full_disk_holds_the_command_up_and_loses_nothing(host, log_disk):
    attempt = host.start("until [ -e go ]; do sleep 0.02; done; seq 80000; exit 3")
    began = await attempt.began()
    log_disk.fill()
    host.write("go")
    with open(f"/proc/{began.pid}/fd/1", "rb") as pipe:
        await eventually(lambda: waiting_in(pipe) > 32_000)
    log_disk.free()
    assert (await attempt.ended()).exit_code == 3
    assert attempt.stdout.split() == [str(number) for number in range(1, 80_001)]


def waiting_in(pipe):
    return memoryview(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4))).cast("i")[0]
