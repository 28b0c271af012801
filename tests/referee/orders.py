"""The holds, freezes, disabling and bypasses that operators have ordered, from the events that were accepted."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from math import inf

from tests.referee.ledger import Run


@dataclass(eq=False)
class Order:
    kind: str  # "hold", "freeze", "disable" or "bypass"
    job: str | None
    member: str | None
    since: float
    turn: int
    until: float = inf
    host: str | None = None
    dates: tuple = ()  # of a freeze: the first is certain
    run: Run | None = None
    is_certain: bool = True  # False once an event has come that may or may not have lifted it
    always: bool = False
    opens: float = 0  # of a hold that is a window

    def covers(self, job, member):
        return self.job in (None, job) and self.member in (None, member)


class Orders:
    def __init__(self, ledger):
        self._ledger = ledger
        self.all = []
        self._active = {}  # what each definition said when it was last loaded

    def in_force(self, kind):
        return [
            each for each in self.all if each.kind == kind and each.opens <= self._ledger.now < each.until
        ]

    def between(self, kind, job, start, end):
        return [
            each
            for each in self.all
            if (each.kind, each.job) == (kind, job) and each.since <= end and start <= each.until
        ]

    def was_disabled(self, job, start, end):
        """The whole job, at any time between those."""
        return any(not each.member for each in self.between("disable", job, start, end))

    def on(self, kind, step):
        """Those in force that cover it."""
        host = self._ledger.loaded_task(step).get("run_on_host")
        found = [each for each in self.in_force(kind) if each.covers(step.run.job.name, step.member)]
        return [each for each in found if each.host in (None, host)]

    def freezes_of(self, job, day, run=None):
        """All that there have been for that work."""
        freezes = (each for each in self.all if (each.kind, each.job) == ("freeze", job))
        return [each for each in freezes if day in each.dates or (run and each.run is run)]

    def read_definitions(self):
        for job in self._ledger.jobs.values():
            members = job.tasks.items() if job.is_group else ()
            for member, fields in (None, job), *members:
                active = fields.get("active", True)
                if self._active.get((job.name, member), True) != active:
                    self._lift("disable", job.name, member)
                    if not active:
                        self._add("disable", job.name, member)
                self._active[job.name, member] = active
        for order in self.all:
            job = self._ledger.jobs.get(order.job)
            if order.job and not (job and order.member in (None, *job.tasks)):
                order.is_certain = False

    def hear(self, sent):
        body, job, member = sent.body, sent.job, sent.member
        match sent.name:
            case "HOLD":
                opens = _moment(body["from"]) if "from" in body else 0
                for each in self._holds_on((job, member, body.get("host"))):
                    each.until = sent.at if each.opens == opens else each.until
                self._add(
                    "hold", job, member, host=body.get("host"), until=_moment(body.get("until")), opens=opens
                )
            case "RELEASE":
                self._release((job, member, body.get("host")))
            case "DISABLE_TASK":
                self._add("disable", job, member)
            case "ENABLE_TASK":
                self._lift("disable", job, member)
            case "FREEZE_TASK":
                self._freeze(sent)
            case "UNFREEZE_TASK":
                today = self._ledger.every_version(job)[-1].timetable.date_of(sent.at)
                day = _date(body.get("run_date", today))
                for each in self.in_force("freeze"):
                    is_past = each.dates and (
                        day == today >= each.dates[0] or max(day, each.dates[0]) < today
                    )
                    is_meant = each.run or day in each.dates or is_past
                    each.is_certain &= not (each.job == job and is_meant)
            case "BYPASS_TASK" if body.get("undo"):
                for each in self.in_force("bypass"):
                    each.is_certain &= each.job != job
            case "BYPASS_TASK":
                self._add("bypass", job, member, always=bool(body.get("always")))

    def _holds_on(self, scope):
        holds = (each for each in self.all if each.kind == "hold" and each.until > self._ledger.now)
        return sorted(
            (each for each in holds if (each.job, each.member, each.host) == scope),
            key=lambda each: each.opens,
        )

    def _release(self, scope):
        held = {(each.job, each.member, each.host) for each in self.in_force("hold")}
        for each in held if not any(scope) and held and scope not in held else [scope]:
            for first in self._holds_on(each)[:1]:
                first.until = self._ledger.now
        for each in self.in_force("hold"):
            each.is_certain &= not (scope[0] and scope[1] is None and each.job == scope[0] and each.member)

    def _freeze(self, sent):
        ledger, body = self._ledger, sent.body
        if "run_id" in body or "at" in body:
            run = sent.run or ledger.runs.get(body.get("run_id"))
            self._add("freeze", sent.job, sent.member, run=run)
            return
        today = ledger.every_version(sent.job)[-1].timetable.date_of(sent.at)
        dates = [_date(body["run_date"]) if "run_date" in body else today]
        if dates == [today]:
            # It also means the runs that are open, and those that an open upstream run will give.
            followed = ledger.above(sent.job) if ledger.every_version(sent.job)[-1].is_follower else ()
            runs = (run for job in (sent.job, *followed) for run in ledger.runs_of[job])
            dates += [
                run.date
                for run in runs
                if not run.is_finished and not run.backfill and (run.forced or not run.asked_at)
            ]
        dates += map(date.fromisoformat, re.findall(r"\d{4}-\d\d-\d\d", sent.reason))
        self._add("freeze", sent.job, sent.member, dates=tuple(dates))

    def _add(self, kind, job, member, **details):
        self.all.append(Order(kind, job, member, self._ledger.now, self._ledger.turn, **details))

    def _lift(self, kind, job, member):
        for each in self.in_force(kind):
            if (each.job, each.member) == (job, member):
                each.until = self._ledger.now


def _moment(text):
    return datetime.fromisoformat(text).timestamp() if text else inf


def _date(text):
    return date.fromisoformat(str(text))
