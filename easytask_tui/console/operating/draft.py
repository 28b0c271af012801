"""An event that is not sent yet, and the parts of it that an operator can type."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, NamedTuple

from easytask_tui.console.clock import Clock
from easytask_tui.definitions.moments import parse_moment
from easytask_tui.engine.model.batches import MOST_PARALLEL
from easytask_tui.engine.model.events import OPTIONS, Remedy, Verb, parse_run_date
from easytask_tui.store.problems import ProblemRecord

LONGEST_TEXT = 4000
BYPASS_OPTIONS = ("next", "always", "undo")  # with none of them, it is for the run that is shown
_DATE_HINT = "YYYYMMDD; ↑ and ↓ step a day."


class Field(NamedTuple):
    option: str
    key: str
    label: str
    blank: str  # what leaving it blank means
    hint: str
    read: Callable[[str, Clock], Any] = lambda text, _: text  # raises ValueError

    @property
    def is_a_date(self) -> bool:
        return self.read is _run_date

    @property
    def is_a_first_date(self) -> bool:
        return self.is_a_date and self.option == "from"


def _run_date(text: str, _: Clock) -> str:
    return parse_run_date(text).isoformat()


def _until(text: str, clock: Clock) -> str:
    """Made absolute, so that what the question shows is what is sent."""
    if (moment := parse_moment(text, clock.now(), clock.zone)) <= clock.now():
        raise ValueError("that time has passed")
    return clock.local(moment).isoformat(" ", "seconds")


def _names(text: str, _: Clock) -> list[str]:
    return text.replace(",", " ").split()


def _count(text: str, _: Clock) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MOST_PARALLEL):
        raise ValueError(f"write a number from 1 to {MOST_PARALLEL:,}")
    return int(text)


FIELDS = (
    Field("cmd", "e", "command", "", "It runs under bash, in the workspace."),
    Field("name", "m", "name", "", "What to call it in the grid."),
    Field("queues", "h", "hosts", "this machine", "Names, with commas between.", _names),
    Field("host", "h", "host", "", "As in run_on_host; this machine is localhost."),
    Field("until", "u", "until", "released", "Such as 06:00, 2h or 2027-01-04T06:00.", _until),
    Field("run_date", "d", "run date", "as above", _DATE_HINT, _run_date),
    Field("from", "f", "first date", "", _DATE_HINT, _run_date),
    Field("to", "t", "last date", "", _DATE_HINT, _run_date),
    Field("parallel", "p", "at once", "its max_runs", "How many dates run side by side.", _count),
    Field(
        "except", "x", "except", "nothing", "What downstream leaves as it is, with commas between.", _names
    ),
    Field("repeat", "P", "repeat", "nothing", "Type the name of each step that is to start again.", _names),
    Field("note", "c", "note", "none", "Kept with the event, under your name."),
)


_FIRST_OF_MANY = Field(
    "from", "f", "first date", "only the run above; set it to redo a range of dates", _DATE_HINT, _run_date
)
_HELD_FROM = Field("from", "f", "from", "now", "Such as 23:00, 2h or 2027-01-04T23:00.", _until)


@dataclass(frozen=True)
class EventDraft:
    verb: Verb
    names: Sequence[str] = ()
    options: Mapping[str, Any] = field(default_factory=dict)  # as `Sender.send` takes them
    run_ids: Mapping[str, int] = field(default_factory=dict)  # what the screen showed for each name
    is_exact: bool = False  # these exact runs were picked, so the event must not mean "today" or "now"
    parameters: Sequence[Field] = ()  # of the job that it would force or backfill; their label is their name
    problems: Sequence[ProblemRecord] = ()  # what is acknowledged
    may_repeat: bool = False  # it would meet a step that is not repeatable

    def given(self, **options: Any) -> "EventDraft":
        """An option that is blank, or that the event does not take, is left out."""
        takes = OPTIONS[self.verb] | {"note"}
        merged = {**self.options, **options}
        return replace(
            self, options={name: value for name, value in merged.items() if value and name in takes}
        )

    def filled(self, field: Field, value: Any) -> "EventDraft":
        if field.option == "params":
            params = {**self.options.get("params", {}), field.label: value}
            value = {name: each for name, each in params.items() if each}
        if field is _FIRST_OF_MANY:
            others = {"run_date": None} if value else {"to": None, "parallel": None}
            return self.given(**{field.option: value, **others})
        return self.given(**{field.option: value})

    @property
    def is_a_rerun_of_dates(self) -> bool:
        return self.verb is Verb.RERUN_TASK and "from" in self.options

    @property
    def run_date(self) -> date | None:
        return date.fromisoformat(self.options["run_date"]) if "run_date" in self.options else None

    @property
    def bypass_choice(self) -> str | None:
        return next((option for option in BYPASS_OPTIONS if option in self.options), None)

    def bypassing(self, choice: str | None) -> "EventDraft":
        chosen = self.given(**{option: option == choice for option in BYPASS_OPTIONS})
        return chosen.given(run_date=None) if choice else chosen

    @property
    def loads_files(self) -> bool:
        return self.verb is Verb.ENABLE_TASK or self.verb.startswith("REFRESH")

    @property
    def is_on_a_host(self) -> bool:
        return "host" in OPTIONS[self.verb] and not self.names and "all" not in self.options

    @property
    def fields(self) -> list[Field]:
        takes = OPTIONS[self.verb] | {"note"}
        if not self.is_on_a_host:
            takes -= {"host"}
        if self.bypass_choice or self.is_a_rerun_of_dates:
            takes -= {"run_date"}
        elif self.verb is Verb.RERUN_TASK:
            takes -= {"to", "parallel"}
        if not self.may_repeat:
            takes -= {"repeat"}
        if "downstream" not in self.options and "except" not in self.options:
            takes -= {"except"}
        found = [each for each in (*self.parameters, *FIELDS) if each.option in takes]
        own_start = {Verb.RERUN_TASK: _FIRST_OF_MANY, Verb.HOLD: _HELD_FROM}.get(self.verb)
        return [own_start if own_start and each.option == "from" else each for each in found]

    @property
    def missing(self) -> Field | None:
        """The first field that must be filled before it can be sent."""
        is_a_note = self.verb is Verb.NOTE
        needed = (each for each in self.fields if not each.blank or (is_a_note and each.option == "note"))
        return next((each for each in needed if not self.text_of(each)), None)

    def text_of(self, field: Field) -> str:
        value = self.options.get(field.option, "")
        if isinstance(value, dict):
            return str(value.get(field.label, ""))
        return ", ".join(value) if isinstance(value, list) else str(value)


def drafts_of(remedies: Iterable[Remedy]) -> list[EventDraft]:
    """Remedies that differ only in their target and its run make one draft."""
    alike: dict[object, list[Remedy]] = {}
    for remedy in remedies:
        options = {name: name == "run_id" or value for name, value in remedy.options.items()}
        alike.setdefault((remedy.verb, *sorted(options.items())), []).append(remedy)
    return [_draft_of(these) for these in alike.values()]


def _draft_of(remedies: Sequence[Remedy]) -> EventDraft:
    named = {remedy.target: remedy.options for remedy in remedies if remedy.target}
    run_ids = {name: int(options["run_id"]) for name, options in named.items() if "run_id" in options}
    draft = EventDraft(remedies[0].verb, list(named), run_ids=run_ids, is_exact=bool(run_ids))
    # The steps to repeat must be typed, so an offer never fills them in.
    draft = draft.given(**{**remedies[0].options, "run_id": None, "repeat": None})
    return draft.given(run_date=draft.run_date and draft.run_date.isoformat())
