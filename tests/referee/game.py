"""One game: a workspace, and moves that the judge watches. The public methods of `Game` are the moves.

A move that does not apply, such as ending a command that is not running, does nothing. So any part of a game
is a game, which is what lets a failure shrink.
"""

from datetime import UTC, datetime

from tests.referee import editing
from tests.referee.driver import Driver
from tests.referee.excuses import Fault
from tests.referee.facts import Turn
from tests.referee.judge import Judge
from tests.referee.repairing import repair
from tests.referee.timetable import CALENDARS, seconds

LIMITS = {"max_parallel": 3, "pools": {"db": 2}}
SETTINGS = """timezone = "UTC"
max_parallel = 3
[pools]
db = 2
[hosts.far]
ssh = "far"
max_parallel = 3
[roles.payments]
"""
FILES = {"easytask.toml": SETTINGS} | {
    f"calendars/{name}.csv": "date\n" + "\n".join(map(str, dates)) for name, dates in CALENDARS.items()
}
ENDINGS = {
    "ok": ("exited", 0),
    "fail": ("exited", 1),
    "exit 3": ("exited", 3),
    "timeout": ("timed out", 143),
    "lost": ("lost", None),
    "rejected": ("rejected", None),
}
MOST_COMMANDS = 2000


class Game:
    """It starts on Monday 4 January 2027 at 06:00 UTC. At the end of a `with`, an operator repairs what is left."""

    def __init__(self, *documents, log=None, driver=Driver):
        self.judge, self._log = Judge(LIMITS), log
        self.documents = self._loaded = list(documents)
        self._tokens, self._last_look, self.takeovers = 0, None, 0
        self.driver = driver(FILES, self._hear)
        self.driver.write(self.documents)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.driver.close()
            raise
        return self

    def __exit__(self, kind, error, traceback):
        try:
            if error is None:
                repair(self)
        finally:
            self.driver.close()

    @property
    def now(self):
        return self.driver.now

    @property
    def is_running(self):
        return self.driver.is_running

    def _hear(self, fact):
        if self._log:
            self._log(self, fact)
        self.judge.hear(fact)

    # Time

    def wait(self, duration):
        """Commands that are running go on."""
        self._pass(seconds(duration), lambda: None)

    def work(self, duration, **exceptions):
        """Time passes, and each command ends as soon as it starts, as in `finish`."""
        self.finish(**exceptions)
        self._pass(seconds(duration), lambda: self.finish(**exceptions))

    def _pass(self, duration, then):
        end = self.now + duration
        for _ in range(MOST_COMMANDS):
            due = self.driver.next_due()
            if due is None or due >= end:
                self.driver.set_clock(end)
                then()
                return
            self.driver.set_clock(max(due, self.now))
            then()
        raise Fault("complete", "time does not pass", "the scheduler is always due")

    def _next_second(self):
        """No two things that people do come at one instant, nor with a trigger."""
        self.wait(2 if self.now % 60 == 59 else 1)

    # Commands

    def finish(self, slow=None, failing=None, skipping=None, parts="x y", approving=False):
        """Each command succeeds, except those of the jobs or tasks that are named."""
        for _ in range(MOST_COMMANDS):
            ready = [each for each in self.driver.live.values() if not _is_part_of(each.name, slow)]
            if ready:
                name = ready[0].name
                how = (
                    "fail"
                    if _is_part_of(name, failing)
                    else "exit 3"
                    if _is_part_of(name, skipping)
                    else "ok"
                )
                self._end(ready[0], how, parts)
            elif not (approving and self._approve_one()):
                return
        raise Fault("done once", "commands start for ever", str(ready[0].name))

    def _approve_one(self):
        ledger = self.judge.ledger
        waiting = [
            step
            for step in ledger.steps.values()
            if step.state in ("ACTIVE", "UNFREEZE") and "approv" in step.reason
        ]
        for step in waiting:
            name = ledger.names.now(step.name)
            for offer in self.offers(name, step.id):
                if offer["event"] == "APPROVE_TASK" and self._send_with_any_right(offer).accepted:
                    return True
        return False

    def end(self, name, how="ok", parts="x y"):
        """`parts` is the list that it publishes."""
        if command := next(
            (each for each in self.driver.live.values() if _is_part_of(each.name, name)), None
        ):
            self._end(command, how, parts)

    def _end(self, command, how, parts):
        self._tokens += 1
        values = {"token": f"t{self._tokens}", "parts": parts, "rows": str(len(parts.split()))}
        if command.only_waits:
            values = {"file": "/feed"}
        self.driver.end(command.key, *ENDINGS[how], values if how in ("ok", "exit 3") else {})

    # Files

    def deliver(self, name):
        self._next_second()
        self.driver.put_file(name)

    def delete(self, name):
        self._next_second()
        self.driver.remove_file(name)

    def lists(self, lines):
        """With spaces between. None makes the command fail."""
        self._next_second()
        self.driver.lines = None if lines is None else lines.split()

    # Events

    def send(self, event, target=None, run=None, team=None, person=None, **options):
        """`run` counts back from the job's latest run, which is 1. `until` is a duration, and `file` a bare name.

        With a `team`, the sender has only a role for that. A `person` has the role that approves.
        """
        if not self.is_running:
            return
        self._next_second()
        body = {"event": event, **({"target": target} if target else {})}
        body |= {name.removesuffix("_"): value for name, value in options.items()}
        if run:
            runs = self.judge.ledger.runs_of.get(self.judge.ledger.split(target)[0], [])
            if len(runs) < run:
                return
            body["run_id"] = runs[-run].id
        for key in body.keys() & {"from", "until"} if "until" in body else ():
            body[key] = datetime.fromtimestamp(self.now + seconds(body[key]), UTC).isoformat()
        if "file" in body:
            body["file"] = self.driver.path_of(body["file"])
        self.driver.send(body, **{"person": person} if person else {"team": team} if team else {})

    def post(self, body):
        self._next_second()
        return self._send_with_any_right(body)

    def _send_with_any_right(self, body):
        """What the operator may not do, an approver does who has done nothing else."""
        answer = self.driver.send(body)
        if answer.is_forbidden:
            answer = self.driver.send(body, person=f"approver {self.judge.ledger.turn}")
        return answer

    def acknowledge(self, place=None):
        """The open problem at that place in the list, or all."""
        if self.is_running:
            self._next_second()
            self.look()
            if place is None:
                self.driver.send({"event": "ACKNOWLEDGE", "all": True})
            elif place < len(self.judge.problems):
                self.driver.send({"event": "ACKNOWLEDGE", "target": str(self.judge.problems[place].id)})

    def offers(self, name, run_id):
        offers = self.driver.offers(name, run_id, from_the_store=self._tokens % 16 == 0)
        if self._log:
            print(f"why {name} --run {run_id} offers {offers}")
        return offers

    def look(self):
        if self.is_running and self._last_look != (self.now, self.judge.ledger.turn):
            self.judge.look(self.driver.look())
            self._last_look = self.now, self.judge.ledger.turn

    # The scheduler and its files

    def stop(self):
        if self.is_running:
            self.driver.stop()

    def start(self):
        if not self.is_running:
            if self.judge.ledger.jobs:
                self._next_second()
            self._keep_or_undo(self.driver.start())

    def restart(self):
        self.stop()
        self.start()

    def take_over(self):
        """The other of two machines comes to lead. They share no folders, and the game begins on the first."""
        self.stop()
        self.driver.machine = "beta" if self.driver.machine == "alpha" else "alpha"
        self.start()
        self.takeovers += 1

    def change(self, name, only=False, **fields):
        """With `only`, no other definition is refreshed."""
        self._edit(editing.with_fields(self.documents, name, fields), name if only else None)

    def add(self, document, to=None):
        self._edit(editing.with_added(self.documents, to, document))

    def remove(self, name):
        self._edit(editing.without(self.documents, name))

    def rename(self, name, new, says_so=False):
        self._edit(editing.renamed(self.documents, name, new, says_so))

    def _edit(self, documents, only=None):
        self._next_second()
        self.documents = documents
        self.driver.write(documents)
        if self.is_running:
            body = {"event": "REFRESH_GRAPH"}
            if only:
                is_group = "tasks" in (editing.find(documents, only) or {})
                body = {"event": f"REFRESH_TASK{'_GROUP' * is_group}_DEFINITION", "target": only}
            self._keep_or_undo(self.driver.send(body).accepted)

    def _keep_or_undo(self, is_loaded):
        """The files never stay unloaded, so `enable` has nothing of its own to load."""
        if is_loaded:
            self._loaded = self.documents
        else:
            self.documents = self._loaded
            self.driver.write(self.documents)


def _is_part_of(name, whole):
    return whole is not None and (name == whole or name.startswith((f"{whole}/", f"{whole}[")))


def print_fact(game, fact):
    """A `log` for a game."""
    clock = f"{datetime.fromtimestamp(fact.at, UTC):%a %H:%M:%S}"
    if not isinstance(fact, Turn):
        print(clock, fact)
        return
    if fact.event:
        print(clock, fact.event.body, "->", "" if fact.event.accepted else "REFUSED", fact.event.reason)
    for record in fact.opened:
        if record.run_id is None:
            when = f"{record.date:%a} {datetime.fromtimestamp(record.scheduled, UTC):%H:%M:%S}"
            print(
                clock,
                f"  run {record.id} of {record.name} for {when}",
                record.params or "",
                record.file or "",
            )
    for change in {each.id: each for each in fact.changes if each.state != "STARTED"}.values():
        record = game.driver.history.known.get(change.id)
        if change.state != "RUNNING" or change.reason:
            print(clock, "   ", change.id, record and record.name, change.state, change.reason)
