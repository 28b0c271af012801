"""A new task or group, from the answers to a form. The loader itself checks it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from easytask_tui.config.validation.problems import BadValue, FileProblem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.lookup import Calendars
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.draft_reader import Drafts
from easytask_tui.definitions.checking.schedules import days_of, run_days_of, schedule_of
from easytask_tui.definitions.composing.answers import fields_of
from easytask_tui.definitions.composing.candidates import CandidateChecker, CheckResult
from easytask_tui.definitions.composing.snapshot import FilesSnapshot
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.loader import load_drafts
from easytask_tui.definitions.reading.json_reader import read_json
from easytask_tui.schedule.calendars import Calendar, why_excluded
from easytask_tui.schedule.days import Days, Instant
from easytask_tui.schedule.run_days import ALL_DAYS
from easytask_tui.schedule.triggers import Schedule

Sort: TypeAlias = Literal["task", "member", "group"]

_SCHEDULE = ("when", "days", "timezone", "calendar")
QUESTIONS: dict[Sort, tuple[str, ...]] = {  # except "when", "days" and "more", each is the name of a field
    "task": ("name", "cmd", *_SCHEDULE, "description", "params", "more"),
    "member": (
        *("name", "cmd", "task_group", "dependency", "days"),
        *("description", "for_each", "approval", "more"),
    ),
    "group": ("name", *_SCHEDULE, "dependency", "description", "params", "more"),
}


class Remark(NamedTuple):
    message: str
    remedy: str = ""
    is_error: bool = True


class ComingTrigger(NamedTuple):
    at: Instant
    skipped_for: str | None


class Proposal:
    def __init__(self, snapshot: FilesSnapshot, sort: Sort, answers: Mapping[str, str]) -> None:
        self._snapshot, self.sort = snapshot, sort
        self._answers = {key: answers[key].strip() for key in QUESTIONS[sort] if answers.get(key, "").strip()}
        self.remarks: dict[str, Remark] = {}  # by question
        self._all_calendars = Calendars(snapshot.calendars, snapshot.settings.weekend_days)
        self._given = {key: self._fields_of(key) for key in self._answers}
        self.fields: dict[str, Any] = {field: value for each in self._given.values() for field, value in each}
        self.name = self._answers.get("name", "")
        self.group = self._find_group() if sort == "member" else None
        self._check_name()
        draft = self._load()
        self._own_days = run_days_of(draft, self._all_calendars) if self.group else ALL_DAYS
        self.checker = CandidateChecker(snapshot, draft, {})
        self.dependency_result = self._check_dependency()
        self._check_after(draft)
        self.schedule, self._calendars = self._schedule_of(self.group if sort == "member" else draft)

    @property
    def full_name(self) -> str:
        return f"{self.group.name}/{self.name}" if self.group else self.name

    @property
    def first_error(self) -> str | None:
        errors = {key for key, remark in self.remarks.items() if remark.is_error}
        return next((key for key in QUESTIONS[self.sort] if key in errors), None)

    def triggers_after(self, instant: Instant) -> Iterator[ComingTrigger]:
        """For a member, these are the triggers of its group."""
        while self.schedule and (firing := self.schedule.next_after(instant)):
            instant, zone = firing.at, self.schedule.days.zone
            excluded = why_excluded(self._calendars, instant, firing.run_date, zone)
            yield ComingTrigger(
                instant, excluded if firing.run_date in self._own_days else "not one of its days"
            )

    def _fields_of(self, question: str) -> list[tuple[str, Any]]:
        try:
            return fields_of(question, self._answers[question], QUESTIONS[self.sort], self._all_calendars)
        except BadValue as bad:
            self.remarks[question] = Remark(f"{bad.fault}.", bad.remedy)
            return []

    def _find_group(self) -> Draft | None:
        directory, named = self._snapshot.directory, self._answers.get("task_group", "")
        if (group := directory.groups.get(named)) is None:
            directory.renew_suggestions()
            remedy = directory.suggestion(named, directory.groups, otherwise="Make the group first.")
            message = f"No group is called {quoted(named)}." if named else "It needs a group."
            self.remarks["task_group"] = Remark(message, remedy if named else "")
        return group

    def _check_name(self) -> None:
        if not self.name:
            self.remarks["name"] = Remark("It needs a name.")
        elif (self.group or self.sort != "member") and (taken := self._snapshot.find(self.full_name)):
            place = f"{taken.source.file}:{taken.source.line}"
            self.remarks["name"] = Remark(
                f"The name is taken by the {taken.role} at {place}.", "Choose another."
            )

    def _load(self) -> Draft:
        """As a file with one answer a line, so that the line of a problem tells which answer it is about."""
        own = {key: each for key, each in self._given.items() if key not in ("dependency", "task_group")}
        lines = (
            "".join(f"{json.dumps(key)}: {json.dumps(value)}," for key, value in each)
            for each in own.values()
        )
        text = "{\n" + "\n".join(lines) + "\n}"
        problems: list[FileProblem] = []
        drafts, holder = Drafts(problems, self._snapshot.templates), None
        if self.sort == "member":  # a stand-in for its group, whose defaults may give it a command
            defaults = self.group.written.get("defaults") if self.group else None
            drafts.add({"name": "group", "defaults": defaults}, Source("group", 1), "group")
            holder = drafts.all[0]
        drafts.add(read_json("", text), Source("", 1), "group" if self.sort == "group" else "task", holder)
        draft = drafts.all[-1]
        questions = dict(enumerate(own, 2))
        no_name = {problem for problem in problems if problem.line not in questions}  # remarked on already
        loaded = load_drafts(drafts.all, self._snapshot.settings, self._snapshot.calendars, problems)
        for problem in loaded.problems:
            if not problem.file and problem not in no_name:
                self._remark_on(problem, questions.get(problem.line or 0), draft)
        draft.group = self.group
        return draft

    def _remark_on(self, problem: FileProblem, question: str | None, draft: Draft) -> None:
        """`question` is None for a problem with a field that no answer gives."""
        is_error = problem.severity == "error"
        if question == "name" and not is_error:
            return  # a new group has no tasks yet
        if question == "when" and "after" in draft.values:
            return  # what it names is in other files
        if question is None and is_error and not draft.value_or_default("cmd"):
            self.remarks.setdefault("cmd", Remark("It needs a command."))
            return
        message, _, remedy = problem.message.partition("\n  ")
        message = message.removeprefix(f"{draft.title}: ").replace(draft.title, "It", 1)
        question = question or "more"
        if question not in self.remarks or (is_error and not self.remarks[question].is_error):
            self.remarks[question] = Remark(message, remedy, is_error)

    def _check_dependency(self) -> CheckResult:
        if "dependency" not in self._answers or "task_group" in self.remarks:
            return CheckResult()
        result = self.checker.check_text(self._answers["dependency"])
        if fault := result.fault:
            self.remarks["dependency"] = Remark(f"{fault.kind}: {fault.message}", fault.remedy)
        elif result.warning:
            self.remarks["dependency"] = Remark(result.warning, is_error=False)
        return result

    def _check_after(self, draft: Draft) -> None:
        for name in names(draft.values.get("after")):
            try:
                self._snapshot.scope.followed(draft, name)
            except BadValue as bad:
                self.remarks.setdefault("when", Remark(f"{quoted(name)} {bad.fault}.", bad.remedy))
        if "after" in self.fields and "dependency" in self.fields:
            self.remarks["dependency"] = Remark(
                "It runs after something already.", 'Join the two under "When".'
            )

    def _schedule_of(self, job: Draft | None) -> tuple[Schedule | None, tuple[Calendar, ...]]:
        if job is None or any(key in self.remarks and self.remarks[key].is_error for key in _SCHEDULE):
            return None, ()
        settings = self._snapshot.settings
        calendars, days = self._all_calendars, days_of(job, Days(settings.zone, settings.day_starts))
        return schedule_of(job, days, calendars), calendars.all_of(job.values.get("calendar", ()))
