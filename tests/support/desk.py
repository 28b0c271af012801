"""An operator's desk: a real scheduler, the command line, and commands that keep a journal of what they did."""

import io
import json
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from datetime import UTC, datetime, timedelta
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pytest

from easytask_tui.cli.main import main
from tests.support.waiting import until

BUSY = {"TRIGGER", "STARTED", "RUNNING", "RESTARTING"}
# It is about noon there, so that no test meets midnight by chance.
ZONE = ZoneInfo(f"Etc/GMT{datetime.now(UTC).hour - 12:+d}")

STEP = """\
me="$EASYTASK_TASK${EASYTASK_ITEM:+[$EASYTASK_ITEM]}"; flag="flags/${me//\\//.}"
echo "began|$me|$note" >> journal
while [ -e "$flag.stall" -o -e "$flag.$note.stall" ]; do sleep 0.02; done
for each in "$flag.exit" "$flag.$note.exit"; do [ -e "$each" ] && exit "$(cat "$each")"; done
"""


def step(note="", then="true", **fields):
    """A task that the desk can stall or fail. Its `note`, in shell words, goes into the journal."""
    return {"cmd": f'note="{note}"\n{STEP}{then}\necho "ended|$me|$note" >> journal', **fields}


def dated(**fields):
    return step("$EASYTASK_RUN_DATE", **fields)


def job(name, fields):
    return {"name": name, **fields}


def day(offset=0):
    return f"{datetime.now(ZONE) + timedelta(days=offset):%Y%m%d}"


def clock(seconds=0):
    """The time of day so many seconds from now."""
    return f"{datetime.now(ZONE) + timedelta(seconds=seconds):%H:%M:%S}"


def soon(seconds=0):
    """A time of day that leaves room for a reload before it."""
    return clock(2.5 + seconds)


class Desk:
    def __init__(self, place):
        self.place = place
        self.root = place.root
        (self.root / "flags").mkdir()
        (self.root / "in").mkdir()
        (self.root / "journal").touch()
        self.start()

    def start(self, **options):
        self._scheduler = self.place.serve(**options)

    def stop(self):
        self._scheduler.kill()
        self._scheduler.wait()

    def restart(self):
        self.stop()
        self.start()

    def _run(self, line, exits):
        printed = io.StringIO()
        with (
            patch.object(sys, "argv", ["easytask", "-C", str(self.root), *shlex.split(line)]),
            redirect_stdout(printed),
            redirect_stderr(printed),
            pytest.raises(SystemExit) as exit_,
        ):
            main()
        assert exits in (None, exit_.value.code), f"{line}: {printed.getvalue()}"
        return printed.getvalue()

    def cli(self, line, exits=0):
        """What a command prints. A failed test shows the whole conversation."""
        printed = self._run(line, exits)
        print(f"$ {line}\n{printed}", end="")
        return printed

    def send(self, line, exits=0):
        return self.cli(f"events {line}", exits)

    def do(self, line):
        """Sends an event, and waits until nothing runs."""
        answer = self.send(line)
        self.rest()
        return answer

    def json(self, line):
        return json.loads(self._run(f"{line} -o json", 0))

    def reload(self, *definitions):
        self.place.define(*definitions)
        return self.cli("reload")

    def take_offer(self, line):
        """Pastes the command that `why` offers."""
        offer = self.json(f"why {line}")["root_cause"]["remedy"]["command"]
        return self.cli(offer.removeprefix("easytask "))

    def rows(self):
        return {row["name"]: row for row in self.json("status")}

    def shown(self, name):
        return _shown(self.rows()[name])

    def history(self, name):
        """Each run of a task, as its state, in the order of their triggers."""
        runs = [run for run in self.json(f"history {name}") if run["name"] == name]
        return [_shown(run) for run in sorted(runs, key=lambda run: (run["scheduled_at"], run["run_id"]))]

    def problems(self):
        return sorted((problem["kind"], problem["name"]) for problem in self.json("problems"))

    def sees(self, name, state):
        until(lambda: self.shown(name) == state, f"{name} to be {state}")

    def rest(self, *but):
        """Waits until nothing else runs.

        What a result starts is stored with that result, so there is no gap. But a file's run first has its file
        looked at, so wait for that with `begins`.
        """
        until(
            lambda: all(row["state"] not in BUSY or name in but for name, row in self.rows().items()),
            "the work to end",
        )

    def journal(self):
        return [tuple(line.split("|")) for line in (self.root / "journal").read_text().splitlines()]

    def began(self, name):
        """The note of each start of a task."""
        return [note for what, who, note in self.journal() if (what, who) == ("began", name)]

    def begins(self, name, times=1):
        until(lambda: len(self.began(name)) >= times, f"start {times} of {name}")

    def story(self, *names):
        """The starts and successes of these tasks, in order."""
        return [f"{who} {what}" for what, who, _ in self.journal() if who in names]

    def forget(self):
        (self.root / "journal").write_text("")

    def _flag(self, name, note, kind):
        return self.root / "flags" / ".".join(filter(None, [name.replace("/", "."), note, kind]))

    def stall(self, name, note=""):
        self._flag(name, note, "stall").touch()

    def let_go(self, name, note=""):
        self._flag(name, note, "stall").unlink()

    def fail(self, name, note="", code=1):
        self._flag(name, note, "exit").write_text(str(code))

    def mend(self, name, note=""):
        self._flag(name, note, "exit").unlink()

    def write(self, path, text):
        (self.root / path).write_text(text)


def _shown(row):
    return f"{row['state']} (stale)" if row["stale"] else row["state"]


@pytest.fixture
def open_desk(make_workspace):
    def open_(*definitions, settings=""):
        return Desk(make_workspace(*definitions, settings=f'timezone = "{ZONE.key}"\n{settings}'))

    return open_
