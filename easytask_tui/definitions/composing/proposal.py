"""A new task or group, from the answers to a form. The loader itself judges it."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from easytask_tui.config.validation.problems import BadValue, Problem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.lookup import Calendars
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.checking.drafts import Draft, Drafts
from easytask_tui.definitions.checking.schedules import days_of, run_days_of, schedule_of
from easytask_tui.definitions.composing.candidates import CandidateChecker, Verdict
from easytask_tui.definitions.composing.survey import Survey
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.fields.glossary import typed
from easytask_tui.definitions.loader import load_drafts
from easytask_tui.definitions.reading.json_reader import read_json
from easytask_tui.schedule.calendars import Calendar, why_excluded
from easytask_tui.schedule.days import Days, Instant
from easytask_tui.schedule.ordinals import LONGEST, WEEKDAYS
from easytask_tui.schedule.run_days import ALL_DAYS
from easytask_tui.schedule.triggers import Schedule

Sort: TypeAlias = Literal["task", "member", "group"]

_SCHEDULE = ("when", "days", "timezone", "calendar")
QUESTIONS: dict[Sort, tuple[str, ...]] = {  # but for "when", "days" and "more", each is the name of a field
    "task": ("name", "cmd", *_SCHEDULE, "description", "params", "more"),
    "member": (
        "name",
        "cmd",
        "task_group",
        "dependency",
        "days",
        "description",
        "for_each",
        "approval",
        "more",
    ),
    "group": ("name", *_SCHEDULE, "dependency", "description", "params", "more"),
}
# The form's answers are loaded without the other files, so these could not be checked.
_NAMING_OTHERS = {
    "after",
    "dependency",
    "depends_on",
    "flow",
    "success_when",
    "task_group",
    "tasks",
    "teardown_of",
    "wait_for",
}
_DAYS_FORM = (
    'Write "mon-fri", "sat, sun", a mask such as 1111100, "last friday of every month", or a calendar.'
)


class Remark(NamedTuple):
    message: str
    remedy: str = ""
    is_error: bool = True


class Trigger(NamedTuple):
    at: Instant
    skipped_for: str | None


class Proposal:
    def __init__(self, survey: Survey, sort: Sort, answers: Mapping[str, str]) -> None:
        self._survey, self.sort = survey, sort
        self._answers = {key: answers[key].strip() for key in QUESTIONS[sort] if answers.get(key, "").strip()}
        self.remarks: dict[str, Remark] = {}  # by question
        self._given = {key: self._more() if key == "more" else [self._field(key)] for key in self._answers}
        self.fields: dict[str, Any] = {field: value for each in self._given.values() for field, value in each}
        self.name = self._answers.get("name", "")
        self.group = self._find_group() if sort == "member" else None
        self._check_name()
        draft = self._load()
        self._own_days = run_days_of(draft, Calendars(survey.calendars)) if self.group else ALL_DAYS
        self.judge = CandidateChecker(survey, draft, {})
        self.verdict = self._judge_dependency()
        self._check_after(draft)
        self.schedule, self._calendars = self._schedule_of(self.group if sort == "member" else draft)

    @property
    def full_name(self) -> str:
        return f"{self.group.name}/{self.name}" if self.group else self.name

    @property
    def first_error(self) -> str | None:
        errors = {key for key, remark in self.remarks.items() if remark.is_error}
        return next((key for key in QUESTIONS[self.sort] if key in errors), None)

    def triggers_after(self, instant: Instant) -> Iterator[Trigger]:
        """Its own, or for a member, its group's."""
        while self.schedule and (firing := self.schedule.next_after(instant)):
            instant, zone = firing.at, self.schedule.days.zone
            excluded = why_excluded(self._calendars, instant, firing.run_date, zone)
            yield Trigger(instant, excluded if firing.run_date in self._own_days else "not one of its days")

    def _field(self, question: str) -> tuple[str, Any]:
        answer = self._answers[question]
        if question == "when":
            return ("cron", _parts(answer)) if ";" in answer else (_trigger_key(answer), answer)
        if question == "days":
            mask = answer if answer.isdigit() else _mask_of(answer)
            if mask is None and Calendars(self._survey.calendars).find(answer):
                return "run_calendar", answer
            if not LONGEST.keys().isdisjoint(answer.lower().split()):
                return "ordinal_day", _parts(answer) if ";" in answer else answer
            if mask is None:
                self.remarks["days"] = Remark(f"{quoted(answer)} names no days.", _DAYS_FORM)
            return "day_of_week", mask or answer
        if question == "for_each" and not answer.startswith("${"):
            return question, self._words(question)
        if question == "params":
            pairs = (word.partition("=") for word in self._words(question))
            return question, {name: default if equals else None for name, equals, default in pairs}
        if question == "calendar" and "," in answer:
            return question, [name.strip() for name in answer.split(",") if name.strip()]
        return question, answer

    def _more(self) -> list[tuple[str, Any]]:
        fields = []
        for field, _, text in (word.partition("=") for word in self._words("more")):
            if not text or field in QUESTIONS[self.sort]:
                fault = "has a line of its own" if text else "has no value"
                self.remarks["more"] = Remark(f"{quoted(field)} {fault}.", "Write others as FIELD=VALUE.")
            elif field in _NAMING_OTHERS:
                self.remarks["more"] = Remark(
                    f"{quoted(field)} cannot be given here.", "Save it, and then edit it."
                )
            elif text.startswith(("{", "[")):
                try:
                    fields.append((field, json.loads(text)))
                except (ValueError, RecursionError):
                    remedy = """Put it in single quotes, as in pool='{"db": 2}'."""
                    self.remarks["more"] = Remark(f"The value of {quoted(field)} is not JSON.", remedy)
            else:
                fields.append((field, typed(field, text)))
        return fields

    def _words(self, question: str) -> list[str]:
        try:
            return shlex.split(self._answers[question])
        except ValueError:
            self.remarks[question] = Remark("A quote is not closed.", "Close it, or put \\ before it.")
            return []

    def _find_group(self) -> Draft | None:
        directory, named = self._survey.directory, self._answers.get("task_group", "")
        if (group := directory.groups.get(named)) is None:
            directory.renew_suggestions()
            remedy = directory.suggestion(named, directory.groups, otherwise="Make the group first.")
            message = f"No group is called {quoted(named)}." if named else "It needs a group."
            self.remarks["task_group"] = Remark(message, remedy if named else "")
        return group

    def _check_name(self) -> None:
        if not self.name:
            self.remarks["name"] = Remark("It needs a name.")
        elif (self.group or self.sort != "member") and (taken := self._survey.find(self.full_name)):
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
        problems: list[Problem] = []
        drafts, holder = Drafts(problems), None
        if self.sort == "member":  # a stand-in for its group, whose defaults may give it a command
            defaults = self.group.written.get("defaults") if self.group else None
            drafts.add({"name": "group", "defaults": defaults}, Source("group", 1), "group")
            holder = drafts.all[0]
        drafts.add(read_json("", text), Source("", 1), "group" if self.sort == "group" else "task", holder)
        draft = drafts.all[-1]
        questions = dict(enumerate(own, 2))
        for problem in load_drafts(
            drafts.all, self._survey.settings, self._survey.calendars, problems
        ).problems:
            message, _, remedy = problem.message.partition("\n  ")
            if problem.file or 'has no "name"' in message or "has no tasks" in message:
                continue
            if questions.get(problem.line or 0) == "when" and "after" in draft.values:
                continue  # what it names is in other files
            if question := questions.get(problem.line or 0):
                message = message.removeprefix(f"{draft.title}: ").replace(draft.title, "It", 1)
                self.remarks.setdefault(question, Remark(message, remedy, problem.severity == "error"))
            else:
                self.remarks.setdefault("cmd", Remark("It needs a command."))
        draft.group = self.group
        return draft

    def _judge_dependency(self) -> Verdict:
        if "dependency" not in self._answers or "task_group" in self.remarks:
            return Verdict()
        verdict = self.judge.judge_text(self._answers["dependency"])
        if fault := verdict.fault:
            self.remarks["dependency"] = Remark(f"{fault.kind}: {fault.message}", fault.remedy)
        elif verdict.warning:
            self.remarks["dependency"] = Remark(verdict.warning, is_error=False)
        return verdict

    def _check_after(self, draft: Draft) -> None:
        for name in names(draft.values.get("after")):
            try:
                self._survey.scope.followed(draft, name)
            except BadValue as bad:
                self.remarks.setdefault("when", Remark(f"{quoted(name)} {bad.fault}.", bad.remedy))
        if "after" in self.fields and "dependency" in self.fields:
            self.remarks["dependency"] = Remark(
                "It runs after something already.", 'Join the two under "When".'
            )

    def _schedule_of(self, job: Draft | None) -> tuple[Schedule | None, tuple[Calendar, ...]]:
        if job is None or any(key in self.remarks and self.remarks[key].is_error for key in _SCHEDULE):
            return None, ()
        settings = self._survey.settings
        calendars, days = (
            Calendars(self._survey.calendars),
            days_of(job, Days(settings.zone, settings.day_starts)),
        )
        return schedule_of(job, days, calendars), calendars.all_of(job.values.get("calendar", ()))


def _parts(answer: str) -> list[str]:
    return [part.strip() for part in answer.split(";") if part.strip()] or [answer]


def _trigger_key(answer: str) -> str:
    """The ways of saying when look nothing like each other."""
    if re.match(r"(not\b|[\s(])*[A-Za-z]:", answer):
        return "after"
    if (
        len(answer.split()) == 1
        and ":" not in answer.partition("${")[0]
        and re.search(r"[/*]|\.[A-Za-z]", answer)
    ):
        return "on_file"
    if ":" in answer:
        return "run_frequency" if "-" in answer else "trigger_times"
    return "every" if re.fullmatch(r"[0-9.]+ ?[a-zA-Z]+", answer) else "cron"


def _mask_of(answer: str) -> str | None:
    """From `mon-fri` or `sat, sun`. A range may run through the weekend."""
    days: set[int] = set()
    for part in re.sub(r"\s*(-|\bto\b)\s*", "-", answer.lower()).replace(",", " ").split():
        ends = [_day(word) for word in part.split("-")]
        if len(ends) > 2 or ends[0] is None or ends[-1] is None:
            return None
        days.update((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
    return "".join(str(int(day in days)) for day in range(7))


def _day(word: str) -> int | None:
    return next((day for day, name in enumerate(WEEKDAYS) if len(word) > 1 and name.startswith(word)), None)
