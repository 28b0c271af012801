"""What is wrong with definitions or settings: where, what, and how to fix it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from easytask_tui.config.validation.wording import printable
from easytask_tui.config.workspace import WorkspaceError

Severity: TypeAlias = Literal["error", "warning"]
# Causes that tomllib's messages do not name, each with what the bad line then matches.
_HIDDEN_TOML_FAULTS = (
    (r"\r.", "its lines end with CR alone", "Save it with LF or CRLF line ends."),
    (r"^\s*(//|/\*|;)", "this is not a comment here", "A comment starts with #."),
    (r"^\s*```", "this is a Markdown fence", "Remove it, and keep what is between the fences."),
    (r"""^[^"'#]*\xa0""", "this has a no-break space", "Type it again. Text from web pages often has them."),
)


@dataclass(frozen=True)
class FileProblem:
    severity: Severity
    file: str
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{self._place}: {self.message}"

    @property
    def labelled(self) -> str:
        """With a warning marked as one."""
        return f"{self._place}: warning: {self.message}" if self.severity == "warning" else str(self)

    @property
    def _place(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class InvalidDefinitions(WorkspaceError):
    def __init__(self, problems: Iterable[FileProblem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))


class BadValue(ValueError):
    """The fault is worded to follow the name of the field: `"max_run_time"` + `is negative`."""

    def __init__(self, fault: str, remedy: str) -> None:
        super().__init__(with_remedy(fault, remedy))
        self.fault, self.remedy = fault, remedy


def with_remedy(fault: str, remedy: str) -> str:
    return f"{fault}.\n  {remedy}"


def error(file: str, line: int | None, fault: str, remedy: str) -> FileProblem:
    return FileProblem("error", file, line, with_remedy(fault, remedy))


def errors_among(problems: Iterable[FileProblem]) -> list[FileProblem]:
    return [problem for problem in problems if problem.severity == "error"]


def in_order(problems: Iterable[FileProblem]) -> list[FileProblem]:
    return sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line or 0))


def not_toml(file: str, text: str, cause: Exception, remedy: str) -> FileProblem:
    """tomllib gives the line only in its message, and none for a fault at the end."""
    place = re.search(r"at line (\d+)", str(cause))
    line = int(place[1]) if place else len(text.splitlines())
    written = "".join(text.split("\n")[line - 1 : line])
    for form, fault, its_remedy in _HIDDEN_TOML_FAULTS:
        if re.search(form, written):
            return error(file, line, f"this is not valid TOML: {fault}", its_remedy)
    return error(file, line, f"this is not valid TOML: {printable(str(cause))}", remedy)
