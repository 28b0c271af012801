"""The same driver for a real `easytask serve`, with real commands and files, which is often killed with SIGKILL.

A command notes what it was given, and then waits until the game says how it ends. So between two moves the
scheduler comes to rest, and what it has stored since the last move is one turn for the judge.
"""

import json
import os
import re
import shutil
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.service import transport
from easytask_tui.store.reader import Reader
from tests.referee import facts
from tests.referee.driver import History, InvalidWorkspace
from tests.referee.excuses import Fault
from tests.support.forking import Forked, easytask

CHANCE_OF_A_KILL = 0.15
PATIENCE, PATIENCE_WITH_FILES, POLL = 30, 4, 0.02
COMMAND = """#!/bin/bash
me=commands/$EASYTASK_RUN_ID.$EASYTASK_ATTEMPT
mkfifo $me.pipe || touch commands/twice
exec 3<>$me.pipe
{ env; echo "TEXT=$0"; } > $me.new && mv $me.new $me.got
read -t 600 -u 3 code values || exit 99
printf "$values" >> "$EASYTASK_OUTPUT"
exit $code
"""


def late_evening_zone():
    """Where the day's triggers are past, and the day lasts for a whole game."""
    while datetime.now(UTC).minute in (57, 58, 59, 0):
        time.sleep(10)
    ahead = (23 - datetime.now(UTC).hour + 11) % 24 - 11
    return f"Etc/GMT{-ahead:+}"


class RealDriver:
    can_pass_time = False
    lines = ()
    machine = None  # a takeover is only a restart here

    def __init__(self, files, tell, rng, counts):
        self._tell, self._rng, self._counts = tell, rng, counts
        self._root = Path(tempfile.mkdtemp(prefix="referee-"))
        self._workspace = Workspace(self._root)
        for folder in ("jobs", "calendars", "in", "commands"):
            (self._root / folder).mkdir()
        for name, text in files.items():
            (self._root / name).write_text(text.partition("[hosts")[0])
        (self._root / "command").write_text(COMMAND)
        (self._root / "command").chmod(0o755)
        self.history = History(Reader(self._workspace.database))
        self.live, self._seen, self._states = {}, set(), {}
        self._scheduler, self._position = None, 0
        self._files_to_see = set()
        self._loaded = None

    def close(self):
        self._kill()
        for pipe in self._root.glob("commands/*.pipe"):
            self._say(pipe.stem, "1")
        self.history.reader.close()
        shutil.rmtree(self._root, ignore_errors=True)

    # The scheduler

    @property
    def now(self):
        return time.time()

    @property
    def is_running(self):
        return self._scheduler is not None

    def next_due(self):
        return None

    def set_clock(self, now):
        """Real time passes by itself."""

    def write(self, documents):
        self._documents = documents
        for name in re.findall(r'"\./([\w-]+)', json.dumps(documents)):
            with suppress(FileExistsError):
                (self._root / name).symlink_to("command")
        self._write(documents)

    def _write(self, documents):
        written = json.loads(json.dumps(documents))
        for each in written:
            if watched := each.get("on_file"):
                each["on_file"] = {
                    "file": watched if isinstance(watched, str) else watched["file"],
                    "stable_for": 0,
                }
        (self._root / "jobs/jobs.json").write_text(json.dumps(written))

    def start(self):
        loaded, _ = read_workspace(self._workspace)
        if not loaded.catalogue and not self._loaded:
            raise InvalidWorkspace("\n".join(map(str, loaded.errors)))
        at = self.now
        self._spawn()
        is_loaded = not transport.request(self._workspace, "/health")["problems"]
        self._loaded = self._documents if is_loaded else self._loaded
        self._finish_turn(
            at, expects_files=True, loaded=self._documents if is_loaded else None, is_a_start=True
        )
        return is_loaded

    def stop(self):
        self._kill()
        self._tell(facts.Stop(self.now))

    def _spawn(self):
        with (self._root / "serve.out").open("a") as output:
            self._scheduler = Forked(easytask, self._root, "serve", stdout=output, stderr=output)
        self._wait_for(self._is_answering, "the scheduler to start")

    def _kill(self):
        if self._scheduler:
            self._scheduler.kill()
            self._scheduler.wait()
            self._scheduler = None
            self._counts["kills"] += 1

    def _perhaps_kill(self):
        """In the middle of the work that an input has just caused."""
        if self._rng.random() < CHANCE_OF_A_KILL:
            time.sleep(self._rng.uniform(0, 0.05))
            self._replace()

    def _replace(self):
        self._kill()
        self._write(self._loaded)
        self._spawn()
        self._write(self._documents)

    def _is_answering(self):
        """A request is decided only after all that came before it is stored. This one is always refused."""
        with suppress(transport.NoScheduler, transport.NoAnswer, FileNotFoundError):
            return transport.request(
                self._workspace, "/events", {"event": "NOTE", "target": "-", "note": "-"}
            )
        return None

    def _wait_for(self, condition, what):
        give_up = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > give_up:
                raise Fault(
                    "complete",
                    "the scheduler is stuck",
                    f"gave up waiting for {what}; {[*filter(self._is_moving, self._states.values())]}",
                )
            time.sleep(POLL)

    # Inputs

    def send(self, body):
        at = self.now
        answer = transport.request(self._workspace, "/events", body)
        offer = answer.get("offer")
        offer = offer and {
            "event": offer["verb"],
            **({"target": offer["target"]} if offer["target"] else {}),
            **offer["options"],
        }
        event = facts.Event(body, answer["accepted"], answer["reason"], answer.get("run_id"), offer)
        has_loaded = event.accepted and body["event"].startswith("REFRESH")
        self._loaded = self._documents if has_loaded else self._loaded
        self._perhaps_kill()
        expects_files = body["event"] == "ENABLE_TASK"
        self._finish_turn(at, expects_files, event=event, loaded=self._documents if has_loaded else None)
        return event

    def end(self, key, how, code, values):
        at, code = self.now, code if how == "exited" else 1
        del self.live[key]
        self._say(key, f"{code} " + "".join(f"{name}={value}\\\\n" for name, value in values.items()))
        exit = facts.Exit(key, at, "exited", code, values)
        if self._scheduler:
            self._perhaps_kill()
            self._finish_turn(at, exit=exit)
        else:
            self._tell(facts.Turn(at, [], [], [], exit))

    def _say(self, key, line):
        """Says whether the command is there to hear it."""
        try:
            pipe = os.open(self._root / f"commands/{key}.pipe", os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            return False
        with open(pipe, "w") as file:
            file.write(line and f"{line}\n")
        return True

    def path_of(self, name):
        return f"{self._root}/in/{name}"

    def put_file(self, name):
        time.sleep(0.05)  # a file's own time is coarser than the clock
        at = self.now
        Path(self.path_of(name)).write_text(str(at))
        self._files_to_see.add(self.path_of(name))
        self._file_changed(at, name, True)

    def remove_file(self, name):
        at = self.now
        with suppress(FileNotFoundError):
            Path(self.path_of(name)).unlink()
            self._files_to_see.discard(self.path_of(name))
            self._file_changed(at, name, False)

    def _file_changed(self, at, name, is_there):
        self._tell(facts.FileChange(at, self.path_of(name), is_there))
        if self._scheduler:
            self._perhaps_kill()
            self._finish_turn(at, expects_files=True)

    # What an operator reads

    def look(self):
        self._finish_turn(self.now)
        return self.history.look(self.now)

    def offers(self, name, run_id, from_the_store=True):
        return self.history.offers(name, run_id, self.now)

    def _finish_turn(self, at, expects_files=False, **inputs):
        changes, opened = [], []
        give_up_on_files = time.monotonic() + PATIENCE_WITH_FILES * expects_files

        def is_at_rest():
            was_moving = any(map(self._is_moving, self._states.values()))  # before the journal says why not
            self._is_answering()
            self._position, entries = self.history.reader.journal_after(self._position)
            news = [
                facts.Change(each.run_id, each.state.name, each.reason)
                for each in entries
                if each.run_id and each.state
            ]
            changes.extend(news)
            self._states |= {each.id: each for each in news}
            opened.extend(self.history.opened_with([each.id for each in news]))
            self._files_to_see -= {each.file for each in opened}
            awaits_a_file = self._files_to_see and time.monotonic() < give_up_on_files
            return not news and not awaits_a_file and not was_moving

        self._wait_for(is_at_rest, "the scheduler to come to rest")
        if (self._root / "commands/twice").exists():
            raise Fault("done once", "an attempt was started twice", "")
        for key in [key for key in self.live if not self._say(key, "")]:
            del self.live[key]
            self._tell(facts.Turn(at, [], [], [], facts.Exit(key, at, "stopped", 143, {})))
        fresh = sorted({path.stem for path in self._root.glob("commands/*.got")} - self._seen, key=float)
        started = list(map(self._command, fresh))
        self._seen.update(fresh)
        self.live |= {each.key: each for each in started}
        if changes or started or inputs:
            self._tell(facts.Turn(at, opened, changes, started, **inputs))

    def _is_moving(self, change):
        if change.state in ("TRIGGER", "STARTED") or change.reason.startswith(("looks whether", "stopping")):
            return True
        is_a_command = change.state == "RUNNING" and not change.reason.startswith(("waits for", "calls"))
        attempts = self.history.reader.attempts(change.id) if is_a_command else []
        if not attempts or attempts[-1].ending:
            return False
        key = f"{change.id}.{attempts[-1].number}"
        has_been_told = key in self._seen and key not in self.live
        return has_been_told or not (self._root / f"commands/{key}.got").exists()

    def _command(self, key):
        lines = (self._root / f"commands/{key}.got").read_text().splitlines()
        got = dict(line.partition("=")[::2] for line in lines)
        record = self.history.known[int(got["EASYTASK_RUN_ID"])]
        item = got.get("EASYTASK_ITEM")
        job, _, member = got["EASYTASK_TASK"].partition("/")
        members = (
            each for document in self._loaded if document["name"] == job for each in document.get("tasks", ())
        )
        placeholder = next(
            (each["env"]["INPUT"] for each in members if each["name"] == member and "env" in each), None
        )
        return facts.Command(
            key=key,
            id=record.id,
            name=got["EASYTASK_TASK"].partition("[")[0] + (f"[{item}]" if item else ""),
            text=got["TEXT"],
            date=datetime.fromisoformat(got["EASYTASK_RUN_DATE"]).date(),
            scheduled=record.scheduled,
            params={"region": got["region"]} if "region" in got else {},
            item=item,
            file=got.get("EASYTASK_FILE"),
            values={placeholder[2:-1]: got["INPUT"]} if placeholder and "INPUT" in got else {},
            only_waits=False,
        )
