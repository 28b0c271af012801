"""Random moves. As with workspaces, each game draws only a few kinds."""

from typing import NamedTuple

from tests.referee.driver import event_options
from tests.referee.editing import find
from tests.referee.timetable import DAY
from tests.referee.workspaces import CAN_SAY_RENAMED, draw_features

KINDS = {
    "rerun": 8,
    "redo": 3,
    "force": 8,
    "mark": 3,
    "bypass": 2,
    "terminate": 2,
    "freeze": 3,
    "hold": 2,
    "disable": 2,
    "backfill": 3,
    "acknowledge": 1,
    "restart": 2,
    "takeover": 2,
    "outage": 3,
    "edit": 3,
    "reshape": 2,
    "rename": 1,
    "aside": 1,
}
# Moves that a feature of the workspace needs, to come into play.
CALLS_FOR = {
    "files": ("file", "file"),
    "lines": ("line", "line"),
    "approvals": ("answer", "edit"),
    "once": ("rerun", "force", "backfill"),
    "four eyes": ("answer", "force", "rerun"),
    "ids": ("rename",),
    "params": ("force",),
    "joins": ("force",),
    "catchup": ("outage",),
    "items": ("rerun", "force"),
    "exit codes": ("rerun", "force"),
    "past": ("rerun",),
    "calls": ("rerun", "terminate"),
    "many runs": ("backfill",),
    "windows": ("rerun", "backfill"),
    "teams": ("rerun",),
    "watermarks": ("backfill", "rerun"),
}
CAN_RERUN_A_FILE = "file" in event_options()["RERUN_TASK"]
CAN_RERUN_STALE = "stale" in event_options()["RERUN_TASK"]
FILES = ("a.csv", "a.csv", "b.csv", "c.csv", "d.txt")


class Move(NamedTuple):
    name: str
    arguments: tuple
    options: dict

    def make(self, game):
        getattr(game, self.name)(*self.arguments, **self.options)

    def __str__(self):
        options = (f"{name}={value!r}" for name, value in self.options.items())
        return f"game.{self.name}({', '.join([*map(repr, self.arguments), *options])})".replace("'", '"')


def move(name, /, *arguments, **options):
    return Move(name, arguments, {key: value for key, value in options.items() if value is not False})


class Player:
    """It looks at the game, so that most of its moves apply."""

    def __init__(self, author, game):
        self.rng, self._author, self._game = author.rng, author, game
        self._kinds = sorted(draw_features(self.rng, KINDS, 1, 4))
        self._kinds += [kind for feature in sorted(author.features) for kind in CALLS_FOR.get(feature, ())]
        self._new_names = (f"n{number}" for number in range(1, 100))
        self.later = []  # moves that undo an order

    def moves(self):
        rng = self.rng
        if not self._game.driver.can_pass_time:
            yield from self._in_place_of_triggers()
        if rng.random() < 0.8:
            yield self._work(rng.choice(["5h", "17h", "17h", "29h"]))
        for _ in range(rng.randint(5, 15)):
            roll = rng.random()
            if roll < 0.25 and self._game.driver.live:
                yield self._end()
            elif roll < 0.4:
                yield self._work(rng.choice(["1m", "1m", "1h", "3h", "12h", "24h"]))
            elif roll < 0.47:
                yield move("wait", rng.choice(["15m", "1h", "3h", "16h"]))
            elif roll < 0.55 and self.later:
                yield self.later.pop(rng.randrange(len(self.later)))
            else:
                yield from self.draw(rng.choice(self._kinds))
            if rng.random() < 0.3:
                yield move("look")

    def _in_place_of_triggers(self):
        for name, job in list(self._game.judge.ledger.jobs.items()):
            if job.timetable.has_triggers:
                yield move(
                    "send", "BACKFILL", name, from_=self._date(-1, -1), to=self._date(0, 0), downstream=True
                )
            elif not job.is_follower and not job.pattern:
                yield move("send", "FORCE_RUN_TASK", name)

    def draw(self, kind):
        for each in getattr(self, f"_{kind}")():
            is_limited = each.name == "send" and self._author.has("teams", 0.6)
            sender = {"team": "ours"} if is_limited else {}
            if each.name == "send" and self._author.has("four eyes", 0.7):
                sender = {"person": self.rng.choice(["kim", "sam"])}
            yield each._replace(options=each.options | sender | self._about_repeats(each))

    def _about_repeats(self, sent):
        is_a_start = sent.name == "send" and sent.arguments[0] in ("RERUN_TASK", "FORCE_RUN_TASK", "BACKFILL")
        if not (is_a_start and self._author.has("once", 0.5)):
            return {}
        if sent.options.get("downstream") and self._chance(0.4):
            return {"except_": [self._target()]}
        names = [self._target() for _ in range(5)]
        return {
            "repeat": [each for each in names if "repeatable" in find(self._game.documents, each)][:1]
            or names[:1]
        }

    def _chance(self, chance):
        return self.rng.random() < chance

    def _job(self):
        """More often an early one, since more stands on it."""
        documents = self._game.documents
        return self.rng.choices(documents, [2, *[1] * (len(documents) - 1)])[0]

    def _target(self, items=False):
        job = self._job()
        if "tasks" not in job or self._chance(0.5):
            return job["name"]
        member = self.rng.choice(job["tasks"])
        item = f"[{self.rng.choice('xy')}]" if items and "for_each" in member and self._chance(0.5) else ""
        return f"{job['name']}/{member['name']}{item}"

    def _date(self, earliest, latest):
        today = next(iter(self._game.judge.ledger.jobs.values())).timetable.date_of(self._game.now)
        return f"{today + DAY * self.rng.randint(earliest, latest):%Y%m%d}"

    def _which(self):
        roll = self.rng.random()
        if roll < 0.3:
            return {"run": self.rng.choice([1, 1, 2, 3])}
        if roll < 0.38:
            return {"run_date": self._date(-1, 0)}
        if roll > 0.9:
            return {"all_runs": True}
        if roll < 0.42:
            return {"at": self.rng.choice(["07:00", "09:00"])}
        return {}

    def _work(self, duration):
        has_lists = bool(self._author.features & {"items", "values"})
        return move(
            "work",
            duration,
            slow=self._chance(0.35) and self._target(),
            failing=self._chance(0.3) and self._target(True),
            skipping=self._author.has("exit codes") and self._target(True),
            parts=has_lists and self._chance(0.6) and self.rng.choice(["", "", "x", "y z"]),
        )

    def _end(self):
        name = self.rng.choice(list(self._game.driver.live.values())).name
        how = self.rng.choice(
            ["ok"] * 8
            + ["fail"] * 4
            + ["lost", "rejected", "timeout"]
            + ["exit 3"] * 6 * ("exit codes" in self._author.features)
        )
        has_lists = self._author.features & {"items", "values"}
        return move(
            "end",
            name,
            how,
            parts=bool(has_lists) and self._chance(0.6) and self.rng.choice(["", "x", "y z"]),
        )

    def _rerun(self):
        target = self._target(True)
        file = CAN_RERUN_A_FILE and self._watches(target) and self._chance(0.2) and self.rng.choice(FILES)
        only_stale = CAN_RERUN_STALE and self._chance(0.12)
        options = {"downstream": self._chance(0.55), "file": file, "stale": only_stale}
        options["latest_definition"] = not {"edit", "reshape"}.isdisjoint(self._kinds) and self._chance(0.4)
        yield move("send", "RERUN_TASK", target, **self._which(), **options)

    def _redo(self):
        """Many runs at once."""
        first, last = sorted([self._date(-2, 0), self._date(-1, 0)])
        dates = {"from_": first, "to": last}
        options = self.rng.choice([dates, dates, {"problems": True}, dates | {"problems": True}])
        options |= {"downstream": self._chance(0.5), "parallel": self._chance(0.4) and 2}
        yield move("send", "RERUN_TASK", self._target(), **options)

    def _watches(self, target):
        return "on_file" in find(self._game.documents, target.partition("/")[0])

    def _causes_of_skips(self):
        """The members that come just before a skipped one, in the latest runs."""
        ledger = self._game.judge.ledger
        steps = (step for runs in ledger.runs_of.values() for run in runs[-1:] for step in run.steps.values())
        skipped = (step for step in steps if step.state == "SKIPPED" and step.task.condition)
        names = (f"{step.run.job.name}/{name}" for step in skipped for name in step.task.condition.names())
        return [ledger.names.present[name] for name in names]

    def _force(self):
        target = self._target(True)
        if (sources := self._causes_of_skips()) and self._chance(0.6):
            yield move("send", "FORCE_RUN_TASK", self.rng.choice(sources))
            yield move("finish")
            return
        job = find(self._game.documents, target.partition("/")[0])
        if "params" in job and self._chance(0.6):
            yield move(
                "send", "FORCE_RUN_TASK", job["name"], params={"region": self.rng.choice(["us", "us", "eu"])}
            )
        elif "on_output" in job and self._chance(0.6):
            yield move("send", "FORCE_RUN_TASK", job["name"], line=self.rng.choice("uvwz"))
        elif "on_file" in job and self._chance(0.6):
            yield move("send", "FORCE_RUN_TASK", job["name"], file=self.rng.choice(FILES))
        else:
            yield move(
                "send", "FORCE_RUN_TASK", target, **({"alone": True} if self._chance(0.1) else self._which())
            )

    def _mark(self):
        status = self.rng.choice(["SUCCESS", "SUCCESS", "FAILED", "SKIPPED", "ACTIVE"])
        yield move("send", "MODIFY_TASK_STATUS", self._target(True), status=status, **self._which())

    def _bypass(self):
        target = self._target()
        options = self.rng.choice([self._which(), self._which(), {"next": True}, {"always": True}])
        self.later += [move("send", "BYPASS_TASK", target, undo=True)] * self._chance(0.4)
        yield move("send", "BYPASS_TASK", target, **options)

    def _terminate(self):
        yield move("send", "TERMINATE_TASK", self._target(True), **self._which())

    def _freeze(self):
        target = self._target()
        which = self.rng.choice([{}, {}, self._which(), {"run_date": self._date(0, 1)}])
        self.later.append(move("send", "UNFREEZE_TASK", target, **which))
        yield move("send", "FREEZE_TASK", target, **which)

    def _hold(self):
        scope = self.rng.choice([{"target": self._target()}] * 4 + [{"all": True}, {"host": "far"}])
        self.later.append(move("send", "RELEASE", **scope))
        if self._chance(0.2):
            yield move("send", "HOLD", **scope, from_=self.rng.choice(["1h", "3h"]), until="5h")
        yield move("send", "HOLD", **scope, until=self._chance(0.2) and "2h")

    def _disable(self):
        target = self._target()
        self.later.append(move("send", "ENABLE_TASK", target))
        yield move("send", "DISABLE_TASK", target)

    def _backfill(self):
        job, (first, last) = self._job(), sorted([self._date(-2, -1), self._date(-2, 0)])
        options = {
            "downstream": self._chance(0.5),
            "parallel": self._chance(0.3) and 2,
            "missing": self._chance(0.2),
            "ignore_upstream": self._chance(0.15),
            "params": "params" in job and self._chance(0.3) and {"region": "us"},
        }
        yield move("send", "BACKFILL", job["name"], from_=first, to=last, **options)

    def _awaiting_approval(self):
        ledger = self._game.judge.ledger
        steps = (each for each in ledger.steps.values() if each.state == "ACTIVE" and "approv" in each.reason)
        names = (ledger.names.present.get(step.name, "") for step in steps)
        return [name for name in names if find(self._game.documents, name)]

    def _answer(self):
        target = self.rng.choice(self._awaiting_approval() or [self._target()])
        if self._chance(0.3) and "cmd" in find(self._game.documents, target):
            # The command changes between the approval and the start.
            self.later.append(move("send", "RELEASE", target))
            yield from (move("send", "HOLD", target), move("send", "APPROVE_TASK", target))
            yield move("change", target, cmd=f"./{next(self._new_names)}")
            return
        which = self._which() if self._chance(0.3) else {}
        yield move("send", "APPROVE_TASK" if self._chance(0.8) else "REJECT_TASK", target, **which)

    def _acknowledge(self):
        yield move("acknowledge", place=self._chance(0.7) and self.rng.randrange(2))

    def _aside(self):
        """Events that should change nothing for the jobs."""
        yield self.rng.choice(
            [
                move("send", "NOTE", self._target(), note="seen", **self._which()),
                move("send", "REFRESH_CALENDAR"),
                move("send", "REFRESH_GRAPH"),
                move("send", "REFRESH_TASK_DEFINITION", self._target()),
                move("send", "REFRESH_TASK_GROUP_DEFINITION", self._job()["name"]),
            ]
        )

    def _file(self):
        slow = self._chance(0.4) and self._game.documents[-1]["name"]
        for _ in range(self.rng.choice([1, 1, 2, 3, 4])):
            yield move("deliver" if self._chance(0.88) else "delete", self.rng.choice(FILES))
            if slow:
                yield move("finish", slow=slow)

    def _line(self):
        lines = " ".join(self.rng.sample("uvwz", self.rng.randint(0, 3)))
        yield move("lists", None if self._chance(0.15) else lines)
        yield self.rng.choice([move("wait", "6h"), self._work("6h")])

    def _restart(self):
        yield move("restart")

    def _takeover(self):
        yield move("take_over")

    def _outage(self):
        yield move("stop")
        yield move("wait", self.rng.choice(["2m", "3h", "3h", "26h"]))
        if self._game.driver.live and self._chance(0.5):
            yield self._end()
        for kind in ("file", "edit"):
            if kind in self._kinds and self._chance(0.5):
                yield from self.draw(kind)
        yield move("start")

    def _edit(self):
        """A change to one definition."""
        rng = self.rng
        name = rng.choice([self._target(), *self._awaiting_approval()[:1] * 2])
        document = find(self._game.documents, name)
        command = {"cmd": f"./{next(self._new_names)}"}
        edits = [{"active": not document.get("active", True)}]
        if "cmd" in document:
            edits += [command] * 2
        if "approval" in document:
            edits += [{"approval": "Pay 99?"} | (command if "cmd" in document else {})] * 4
        publishes = any(f"V:{each}." in str(self._game.documents) for each in (name, document["name"]))
        if "cmd" in document and "/" in name and "teardown_of" not in document and not publishes:
            as_items = (
                {"for_each": None, "max_parallel": None}
                if "for_each" in document
                else {"for_each": ["x", "y"]}
            )
            edits += [as_items | command] * (4 if "for_each" in document else 1)
        if "cmd" in document and "wait_for" in document:
            edits += [{"wait_for": None} | command]
        if "on_file" in document:
            edits += [{"on_file": "in/*"}] * 4
        if "on_output" in document:
            edits += [{"on_output": document["on_output"] | command}] * 2
        if "trigger_times" in document:
            edits += [{"trigger_times": rng.choice(["08:00", "12:00"])}]
        if "/" not in name and "params" not in document:
            edits += [{"params": {"region": "eu"}}]
        yield move("change", name, only=self._chance(0.2), **rng.choice(edits))

    def _reshape(self):
        """A job or a member comes or goes."""
        documents, job = self._game.documents, self._job()
        earlier = documents[: documents.index(job)]
        roll = self.rng.random()
        self.later += [move("send", "RERUN_TASK", job["name"], latest_definition=True)] * self._chance(0.5)
        if roll < 0.4 and len(documents) > 1:
            yield move("remove", job["name"])
        elif roll < 0.55 and len(job.get("tasks", ())) > 1:
            yield move("remove", f"{job['name']}/{job['tasks'][-1]['name']}")
        elif roll < 0.8 and "tasks" in job:
            yield move("add", self._author.member(next(self._new_names), job, earlier), to=job["name"])
        else:
            yield move("add", self._author.job(next(self._new_names), documents))

    def _rename(self):
        yield move(
            "rename", self._target(), next(self._new_names), says_so=CAN_SAY_RENAMED and self._chance(0.5)
        )
