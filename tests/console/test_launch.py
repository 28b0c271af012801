"""The real command, on a real terminal."""

import re
import shlex
import shutil
import signal
import sys
import termios

import psutil
import pytest

from easytask_tui.service.presence import Mode, SchedulerStatus, probe
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import EASYTASK, counted, gated, is_running

TASKS = [{"name": name, "cmd": gated(name)} for name in ("first", "fixer")]


def test_keys_typed_ahead_run_and_terminate_the_right_task(make_workspace, terminal):
    place = make_workspace(*TASKS)
    screen = terminal(place.command())
    screen.sees("fixer", "IDLE")
    screen.type("/fixer\rry")  # in one burst, and with letters that are also actions
    screen.sees("fixer", "RUNNING")
    (pid,) = until(lambda: place.starts("fixer"))
    screen.type("xy")
    screen.sees("fixer", "TERMINATED")
    assert not is_running(pid)
    screen.type("qs")
    assert screen.exit_code() == 0
    assert [each.event for each in place.events() if each.origin == "console"] == [
        "FORCE_RUN_TASK",
        "TERMINATE_TASK",
    ]
    assert probe(place.workspace).status is SchedulerStatus.STOPPED


def test_a_console_whose_state_is_deleted_says_so_and_ends(make_workspace, terminal):
    place = make_workspace(*TASKS)
    screen = terminal(place.command())
    screen.sees("scheduler here")
    shutil.rmtree(place.workspace.state_dir)
    assert screen.exit_code() == 1
    screen.sees("the scheduler has stopped, because")
    assert not place.workspace.state_dir.exists()


def test_it_draws_on_the_terminal_when_stderr_is_redirected(make_workspace, terminal):
    place = make_workspace(*TASKS)
    screen = terminal(["sh", "-c", 'exec "$@" 2>/dev/null', "sh", *place.command()])
    screen.sees("scheduler here")
    screen.type("qs")
    assert screen.exit_code() == 0


@pytest.mark.parametrize("ending", ["hang-up", "SIGTERM"])
def test_a_console_that_is_ended_from_outside_keeps_scheduling(make_workspace, terminal, ending):
    place = make_workspace(*TASKS)
    screen = terminal(place.command())
    screen.sees("scheduler here")
    screen.hang_up() if ending == "hang-up" else screen.process.terminate()
    assert screen.exit_code() == 0
    assert probe(place.workspace).mode is Mode.SERVICE


@pytest.mark.parametrize("ending", ["q", "\x03", "\x11", signal.SIGTERM, signal.SIGHUP, None])
def test_the_demo_leaves_nothing_however_it_ends(terminal, tmp_path, ending):
    screen = terminal([*EASYTASK, "demo"], TMPDIR=str(tmp_path))
    screen.sees("nightly-etl", " R ")
    if ending is None:
        screen.hang_up()
    elif isinstance(ending, str):
        screen.type(ending)
    else:
        screen.process.send_signal(ending)
    assert screen.exit_code() == 0
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("variables", "forbidden"),
    [({"NO_COLOR": "1"}, r"[349][0-8]|10[0-7]"), ({"TERM": "xterm"}, r"[34]8")],
)
def test_it_sends_no_colour_that_the_terminal_lacks(make_workspace, terminal, variables, forbidden):
    place = make_workspace(*({"name": f"t{number}", "cmd": "exit 1"} for number in range(30)))
    screen = terminal(place.command(), **variables)
    screen.sees("t0", "I  IDLE")
    screen.type("ry")
    screen.sees("t0", "F  FAILED")
    screen.type("qs")
    assert screen.exit_code() == 0
    codes = {
        code
        for each in re.findall(rb"\x1b\[([0-9;]*)m", screen.received)
        for code in each.decode().split(";")
    }
    assert "1" in codes and not [code for code in codes if re.fullmatch(forbidden, code)]


def test_it_asks_for_no_move_of_the_mouse_and_turns_the_mouse_off(make_workspace, terminal):
    screen = terminal(make_workspace(*TASKS).command("watch"))
    screen.sees("read-only")
    screen.type("q")
    assert screen.exit_code() == 0
    modes = dict(re.findall(rb"\x1b\[\?(100[0236])([hl])", screen.received))
    assert modes == {b"1000": b"l", b"1002": b"l", b"1006": b"l"}


@pytest.mark.parametrize(("key", "title"), [("?", "Help: keys"), ("a", "in all, newest first")])
def test_a_covered_grid_is_not_sent_again_and_again_yet_stays_true(make_workspace, terminal, key, title):
    place = make_workspace(*TASKS)
    scheduler = place.serve()
    screen = terminal(place.command("watch"))
    screen.sees("fixer", "IDLE")
    screen.type(key)
    screen.sees(title)

    def bytes_for_a_tick():
        header, before = screen.lines()[0], len(screen.received)
        until(lambda: screen.lines()[0] != header)
        return len(screen.received) - before

    until(lambda: all(bytes_for_a_tick() < 500 for _ in range(2)), "the clock alone to be sent")
    send(place, "FREEZE_TASK", "fixer")
    scheduler.kill()
    screen.sees("○ no scheduler")
    screen.type(key)
    screen.sees("No scheduler since")
    screen.sees("fixer", "O  FREEZE")


@pytest.mark.parametrize("kind", ["embedded", "attached", "watch"])
def test_a_terminal_that_goes_with_no_signal_ends_the_console(make_workspace, terminal, kind):
    place = make_workspace(*TASKS)
    if kind != "embedded":
        place.serve()
    screen = terminal(place.command(*["watch"] * (kind == "watch")), controlling=False)
    screen.sees("● scheduler")
    screen.hang_up()
    assert screen.exit_code() == 0
    assert probe(place.workspace).mode is Mode.SERVICE


def test_a_stalled_terminal_delays_no_job_and_no_hand_over(make_workspace, terminal):
    place = make_workspace({"name": "tick", "cmd": counted("tick"), "every": "1s"})
    screen = terminal(place.command())
    screen.sees("scheduler here")
    screen.flow(termios.TCOOFF)
    screen.type("?\x1b[B?" * 60)  # far more frames than are kept for it
    started = len(place.starts("tick"))
    until(lambda: len(place.starts("tick")) > started + 2)
    screen.process.terminate()
    until(lambda: probe(place.workspace).mode is Mode.SERVICE)
    assert screen.exit_code() == 0


def test_a_terminal_that_reads_again_is_drawn_afresh(make_workspace, terminal):
    place = make_workspace(*TASKS)
    screen = terminal([sys.executable, "-c", ALWAYS_BEHIND, "-C", place.root])
    screen.sees("scheduler here")
    screen.flow(termios.TCOOFF)
    screen.type("fjf")
    place.wait_for("fixer", "FREEZE")
    screen.flow(termios.TCOON)
    screen.sees("first", "O  FREEZE")
    screen.sees("fixer", "O  FREEZE")


ALWAYS_BEHIND = """
from easytask_tui.cli.main import main
from easytask_tui.console.lifetime import terminal
terminal._MOST_BEHIND = 100
main()
"""


def in_a_shell(place, terminal):
    screen = terminal(["bash", "--norc", "--noprofile", "-i"], PS1="$ ", HISTFILE="/dev/null")
    screen.type(shlex.join(place.command()) + "\n")
    screen.sees("scheduler here")
    return screen, psutil.Process(probe(place.workspace).pid)


@pytest.mark.parametrize("how", ["key", "signal"])
def test_suspending_hands_over_first_and_fg_comes_back_attached(make_workspace, terminal, how):
    place = make_workspace(*TASKS)
    screen, console = in_a_shell(place, terminal)
    screen.type("\x1a") if how == "key" else console.send_signal(signal.SIGTSTP)
    until(lambda: screen.lines() and console.status() == psutil.STATUS_STOPPED)
    assert probe(place.workspace).mode is Mode.SERVICE
    send(place, "FORCE_RUN_TASK", "fixer")
    screen.type("bg; echo in the $((1 + 1))nd rank\n")
    screen.sees("in the 2nd rank")
    screen.type("clear; fg\n")
    screen.sees("scheduler attached")
    screen.sees("first", "I  IDLE")
    screen.sees("fixer", "R  RUNNING")
    screen.type("f")
    screen.sees("first", "O  FREEZE")
    screen.type("q")
    until(lambda: screen.lines() and not is_running(console.pid))


@pytest.mark.parametrize("ending", ["kill", "hang-up"])
def test_a_suspended_console_can_still_be_ended(make_workspace, terminal, ending):
    place = make_workspace(*TASKS)
    screen, console = in_a_shell(place, terminal)
    screen.type("\x1a")
    screen.sees("Stopped")
    screen.type("kill %1\n") if ending == "kill" else screen.hang_up()
    until(lambda: screen.lines() and not is_running(console.pid))
    assert probe(place.workspace).mode is Mode.SERVICE


def test_a_console_that_was_stopped_without_warning_takes_the_terminal_back(make_workspace, terminal):
    place = make_workspace(*TASKS)
    screen, console = in_a_shell(place, terminal)
    console.send_signal(signal.SIGSTOP)
    screen.sees("Stopped")
    screen.type("clear; echo cleared $((1 + 1)); fg\n")
    # A frame may be drawn before it takes the terminal back, which drops any key that is waiting.
    taken_back = re.compile(rb"cleared 2.*\x1b\[\?1049h.*fixer", re.DOTALL)
    until(lambda: screen.lines() and taken_back.search(screen.received))
    screen.sees("fixer", "I  IDLE")
    screen.type("f")
    screen.sees("first", "O  FREEZE")


FAULTY = """
from easytask_tui.cli.main import main
from easytask_tui.console import app
from easytask_tui.console.rows import outline
{} = lambda *_: 1 / 0
main()
"""


@pytest.mark.parametrize(
    "part", ["app.ConsoleApp.on_mount", "outline.Outline.update", "app.ConsoleApp.do_next_problem"]
)
def test_an_error_in_the_console_never_stops_scheduling(make_workspace, terminal, part):
    place = make_workspace({"name": "tick", "cmd": counted("tick"), "every": "1s"})
    screen = terminal([sys.executable, "-c", FAULTY.format(part), "-C", place.root])
    if part.endswith("do_next_problem"):
        screen.sees("scheduler here")
        screen.type(".")
    assert screen.exit_code() == 1
    assert b"ZeroDivisionError" in screen.received and b" locals " not in screen.received
    assert probe(place.workspace).mode is Mode.SERVICE
    started = len(place.starts("tick"))
    until(lambda: len(place.starts("tick")) > started)


def test_with_no_one_to_hand_over_to_it_schedules_on_after_a_hang_up(make_workspace, terminal):
    place = make_workspace({"name": "tick", "cmd": counted("tick"), "every": "1s"})
    script = "from easytask_tui.cli.main import main; from easytask_tui.service.starting import detach; "
    script += "detach.sys = type('Gone', (), {'executable': '/nowhere'}); main()"
    screen = terminal([sys.executable, "-c", script, "-C", place.root])
    screen.sees("scheduler here")
    screen.hang_up()
    started = len(place.starts("tick"))
    until(lambda: len(place.starts("tick")) > started + 2)
    place.cli("stop")
    assert screen.exit_code() == 0


def test_a_byte_that_is_not_utf8_is_ignored(make_workspace, terminal):
    place = make_workspace({"name": "tick", "cmd": "true"})
    screen = terminal([sys.executable, "-m", "easytask_tui", "-C", place.root, "watch"])
    screen.sees("read-only")
    screen.type("\udce9a")
    screen.sees("Events")


def test_a_crash_while_reading_keys_is_a_failure(make_workspace, terminal):
    place = make_workspace({"name": "tick", "cmd": "true"})
    faulty = FAULTY.format("app.terminal.Driver.run_input_thread")
    screen = terminal([sys.executable, "-c", faulty, "-C", place.root, "watch"])
    assert screen.exit_code() == 1
    assert b"ZeroDivisionError" in screen.received
