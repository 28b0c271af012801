"""A job as AutoSys has it."""

from dataclasses import dataclass, field
from functools import cached_property

from easytask_tui.config.validation.wording import quoted
from easytask_tui.importers.jil.syntax import unquoted
from easytask_tui.importers.report import Outcome

_TYPES = {"": "CMD", "C": "CMD", "B": "BOX", "F": "FW"}
USUAL_SECONDS = 47.0  # no round number, so that a chain does not end just as another job is due
_FLAGS = {
    **dict.fromkeys(("1", "y", "yes", "true"), True),
    **dict.fromkeys(("", "0", "-1", "n", "no", "false"), False),
}


@dataclass(eq=False)
class JilJob:
    name: str
    outcome: Outcome
    attributes: dict[str, str] = field(default_factory=dict)  # as written
    lines: list[str] = field(default_factory=list)
    box: "JilJob | None" = None
    children: list["JilJob"] = field(default_factory=list)
    new_name: str = ""  # without its group's
    seconds: float = USUAL_SECONDS  # that it takes
    is_timed: bool = False  # those are real, and no guess

    def __getitem__(self, key: str) -> str:
        return unquoted(self.attributes.get(key, "")).strip()

    @property
    def kind(self) -> str:
        return _TYPES.get(written := self["job_type"].upper(), written)

    @property
    def is_box(self) -> bool:
        return self.kind == "BOX"

    @cached_property
    def boxes(self) -> list["JilJob"]:
        """The boxes that this job is in, innermost first."""
        return [self.box, *self.box.boxes] if self.box else []

    @property
    def top(self) -> "JilJob":
        return self.boxes[-1] if self.box else self

    @property
    def section(self) -> str:
        """For an inner box. Empty for a top one."""
        return "/".join(each.new_name for each in [self, *self.boxes][-2::-1])

    @cached_property
    def subtree(self) -> list["JilJob"]:
        """This job, and every job inside it."""
        return [self, *(each for child in self.children for each in child.subtree)]

    @cached_property
    def tasks(self) -> list["JilJob"]:
        return [each for each in self.subtree if not each.is_box]

    def differs(self, how: str) -> None:
        self.outcome.differences.append(how)

    def starts_otherwise(self, how: str) -> None:
        self.outcome.timing.append(how)

    def remark(self, what: str) -> None:
        self.outcome.remarks.append(what)

    def needs_hand(self, why: str) -> None:
        self.outcome.obstacles.append(why)

    def is_on(self, key: str) -> bool:
        """Unlike `flag`, it takes any unknown value as true."""
        return _FLAGS.get(self[key].lower(), True)

    def flag(self, key: str) -> bool:
        if self[key].lower() not in _FLAGS:
            self.cannot_read(key)
        return _FLAGS.get(self[key].lower(), False)

    def number(self, key: str) -> int:
        if (text := self[key] or "0").isdecimal() and len(text) < 16:
            return int(text)
        self.cannot_read(key)
        return 0

    def cannot_read(self, key: str) -> None:
        self.needs_hand(f"Its {key}, {quoted(self[key])}, cannot be read.")
