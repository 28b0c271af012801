"""The `e` key, on a real terminal."""

import os
import shlex
import signal
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.authoring.editor_commands import editor_command
from easytask_tui.service.presence import Mode, probe
from tests.support.waiting import until
from tests.support.workspaces import EASYTASK, counted, is_running

JOBS = f"""\
{{"name": "tick", "cmd": "{counted("tick")}", "every": "1s"}}
{{"name": "report", "cmd": "echo old"}}
"""
# Each typed line takes the place of the one that it was opened at. As nano does, it suspends itself by
# stopping its whole process group; and on a hang-up, it keeps what was typed.
EDITOR = f"""\
#!{sys.executable}
import os, select, signal, sys
line, file = int(sys.argv[1]), sys.argv[2]
lines = open(file).readlines()

def rescue(*_):
    open(file + ".save", "w").writelines(lines)
    os._exit(1)

def ask():
    print(f"at line {{line}}: ", end="", flush=True)
    while not select.select([0], [], [], 0.05)[0]:  # input() can sleep through a signal
        pass
    return os.read(0, 4096).decode().strip() or rescue()

signal.signal(signal.SIGHUP, rescue)
open(file + ".pid", "w").write(str(os.getpid()))
try:
    while (typed := ask()) != "done":
        if typed == "suspend":
            os.kill(0, signal.SIGSTOP)
        else:
            lines[line - 1] = typed + "\\n"
            print("took it")
except OSError:
    rescue()
open(file, "w").writelines(lines)
"""
NEW = '{"name": "report", "cmd": "echo new"}'


@pytest.fixture
def desk_with(make_workspace, terminal, tmp_path):
    return partial(open_editor, make_workspace(), terminal, tmp_path)


@pytest.fixture
def desk(desk_with):
    return desk_with(EASYTASK)


def open_editor(place, terminal, tmp_path, easytask):
    """A console in a shell, with the editor open on "report"."""
    (file := place.root / "jobs" / "all.json").write_text(JOBS)
    (editor := tmp_path / "nano").write_text(EDITOR)
    editor.chmod(0o700)
    screen = terminal(
        ["bash", "--norc", "--noprofile", "-i"], PS1="$ ", HISTFILE="/dev/null", VISUAL=str(editor)
    )
    screen.type(shlex.join([*easytask, "-C", str(place.root)]) + "\n")
    screen.sees("scheduler here")
    screen.sees("report", "IDLE")
    file.write_text("// This moves it from the line that was loaded.\n" + JOBS)
    screen.type("/report\ref")  # on the grid, the key that is typed ahead would freeze it
    screen.sees("at line 3:")
    screen.type("\x15")  # or it may have reached the editor
    return place, screen, file


def goes_on_scheduling(place):
    started = len(place.starts("tick"))
    return until(lambda: len(place.starts("tick")) > started + 1)


def loaded_command(place):
    return place.read(lambda reader: reader.definition("report")).document["cmd"]


def test_an_edit_is_checked_fixed_shown_and_loaded(desk):
    place, screen, _ = desk
    assert goes_on_scheduling(place)
    screen.type(NEW.replace("cmd", "cmnd") + "\ndone\n")
    screen.sees("The files have 1 error")
    screen.sees('Did you mean "cmd"?')
    screen.type("e")
    until(
        lambda: (
            screen.lines() and screen.received.count(b"took it") + 2 == screen.received.count(b"at line 3:")
        )
    )
    screen.type(f"{NEW}\ndone\n")
    screen.sees('+ cmd: "echo new"')
    assert loaded_command(place) == "echo old"
    screen.type("y")
    screen.sees("changed report")
    assert loaded_command(place) == "echo new" and not place.row("report").frozen
    assert probe(place.workspace).mode is Mode.EMBEDDED


def test_ctrl_c_ends_only_the_editor(desk):
    place, screen, _ = desk
    screen.type("\x03")
    screen.sees("nano ended with signal 2")
    screen.sees("Nothing differs from what is loaded")
    assert probe(place.workspace).mode is Mode.EMBEDDED


@pytest.mark.parametrize("keys", ["\x1a", "suspend\n"], ids=["ctrl-z", "sigstop"])
def test_suspending_the_editor_hands_over_and_fg_goes_back_to_it(desk, keys):
    place, screen, _ = desk
    screen.type(f"{NEW}\n")
    screen.sees("took it")
    screen.type(keys)
    screen.sees("Stopped")
    assert probe(place.workspace).mode is Mode.SERVICE and goes_on_scheduling(place)
    screen.type("fg\ndone\n")
    screen.sees('+ cmd: "echo new"')


def test_with_no_one_to_hand_over_to_the_editor_goes_on_and_the_reason_is_told(desk_with):
    script = "from easytask_tui.cli.main import main; from easytask_tui.service.starting import detach; "
    script += "detach.sys = type('Gone', (), {'executable': '/nowhere'}); main()"
    place, screen, _ = desk_with([sys.executable, "-c", script])
    screen.type("suspend\ndone\n")
    screen.sees("No background scheduler could start")
    screen.type("q")
    screen.sees("Nothing differs from what is loaded")
    assert probe(place.workspace).mode is Mode.EMBEDDED
    place.cli("stop")


@pytest.mark.parametrize("ending", ["hang-up", "SIGTERM", "hang-up while suspended"])
def test_ending_the_console_loses_neither_the_schedule_nor_the_typing(desk, ending):
    place, screen, file = desk
    console, editor = probe(place.workspace).pid, int(Path(f"{file}.pid").read_text())
    screen.type(f"{NEW}\n")
    screen.sees("took it")
    if "suspended" in ending:
        screen.type("\x1a")
        screen.sees("Stopped")
    psutil.Process(console).send_signal(signal.SIGTERM) if ending == "SIGTERM" else screen.hang_up()
    until(lambda: screen.lines() and not is_running(console) and not is_running(editor))
    assert NEW in Path(f"{file}.save").read_text()
    assert probe(place.workspace).mode is Mode.SERVICE and goes_on_scheduling(place)


@pytest.mark.parametrize(
    ("named", "arguments"),
    [
        ("vi", ["+12", "/a b/{x}.json"]),
        ("vim.tiny", ["+12", "/a b/{x}.json"]),
        ("emacs -nw", ["-nw", "+12", "/a b/{x}.json"]),
        ("code", ["--wait", "--goto", "/a b/{x}.json:12"]),
        ("hx", ["/a b/{x}.json:12"]),
        ("ed", ["/a b/{x}.json"]),
    ],
)
def test_each_editor_is_told_the_line_in_its_own_way(monkeypatch, tmp_path, named, arguments):
    (tmp_path / named.split()[0]).touch(0o700)
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path), "VISUAL": " ", "EDITOR": named})
    assert editor_command(Path("/a b/{x}.json"), 12) == [named.split()[0], *arguments]


@pytest.mark.parametrize(
    ("named", "said"), [("no-such-editor -w", "no editor called"), ("vi '", "not a command")]
)
def test_an_editor_that_cannot_run_is_refused(monkeypatch, named, said):
    monkeypatch.setenv("VISUAL", named)
    with pytest.raises(WorkspaceError, match=said):
        editor_command(Path("/a.json"), 1)


async def test_an_escape_sequence_in_a_files_name_stays_text(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": "true"})
    async with console(place.workspace) as seat:
        (place.root / "jobs" / "odd\x1b[2J.json").write_text("{")
        await seat.press("u")
        await seat.sees("The files have 1 error")
        await seat.sees("odd", "[2J.json")
        assert "\x1b" not in seat.text()
