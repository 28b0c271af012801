"""A definition that has been read. A faulty one keeps its valid fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from easytask_tui.config.validation.problems import FileProblem, Severity, with_remedy
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Source

Role: TypeAlias = Literal["group", "task", "defaults"]


@dataclass(slots=True, eq=False)
class Draft:
    role: Role
    source: Source
    fields: Mapping[str, Any] = field(default_factory=dict)  # the object as it was read, if it is kept
    is_nested: bool = False
    name: str | None = None  # even an invalid name, so that references to it are not errors too
    written: dict[str, Any] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    # Keys that are bad or misspelt. They have been reported, so they must not be reported as missing too.
    faulty: frozenset[str] = frozenset()
    lines: dict[str, int] = field(default_factory=dict)  # of each key
    files: Mapping[str, str] | None = None  # of the keys that it has inherited
    label: str | None = None  # in place of its usual title
    group: "Draft | None" = None
    members: list["Draft"] = field(default_factory=list)
    defaults: "Draft | None" = None

    @property
    def title(self) -> str:
        if self.label:
            return self.label
        if self.role == "defaults" and self.group:
            return f"the defaults of {self.group.title}"
        return f"a {self.role}" if self.name is None else f"{self.role} {quoted(self.name)}"

    @property
    def full_name(self) -> str:
        return f"{self.group.name}/{self.name}" if self.group else self.name or ""

    @property
    def id_key(self) -> str:
        return "gid" if self.role == "group" else "tid"

    @property
    def id(self) -> str | None:
        return self.values.get(self.id_key)

    @property
    def is_sensor(self) -> bool:
        """A sensor only waits. It does not take a `cmd` from its group's defaults."""
        return "wait_for" in self.values and not self.mentions("cmd")

    @property
    def env(self) -> dict[str, str]:
        """Its variables, with those of its group's defaults. For a call, its `with`."""
        return (
            self.values.get("with", {})
            if self.mentions("call")
            else self._variables("env", unless_in="secrets")
        )

    @property
    def env_key(self) -> str:
        return "with" if self.mentions("call") else "env"

    @property
    def secrets(self) -> dict[str, str]:
        return self._variables("secrets", unless_in="env")

    def _variables(self, key: str, unless_in: str) -> dict[str, str]:
        """A member's own variable wins over its group's, in whichever field each is."""
        if key not in self._inherited:
            return dict(self.values.get(key, ()))
        own_other = self.values.get(unless_in, ())
        inherited = {name: text for name, text in self._inherited[key].items() if name not in own_other}
        return {**inherited, **self.values.get(key, {})}

    @property
    def _inherited(self) -> Mapping[str, Any]:
        return self.group.defaults.values if self.group and self.group.defaults else {}

    @property
    def calendar_names(self) -> list[tuple[str, str]]:
        """Each calendar's name, after the key that it is written under."""
        return [(key, name) for key in ("calendar", "run_calendar") for name in self.values.get(key, ())]

    def value_or_default(self, key: str) -> Any:
        return self.values.get(key, self._inherited.get(key))

    def let_go(self) -> None:
        """Drops its members and defaults, which refer back to it. With no cycle, memory is freed at once."""
        self.members, self.defaults = [], None

    def mentions(self, key: str) -> bool:
        return key in self.values or key in self.faulty

    def line_of(self, key: str) -> int:
        return self.lines.get(key, self.source.line)

    def place_of(self, key: str) -> Source:
        return Source((self.files or {}).get(key, self.source.file), self.line_of(key))

    def where(self, key: str) -> str:
        """As `file:line`, for a message."""
        return "{}:{}".format(*self.place_of(key))

    def set_place(self, key: str, place: Source) -> None:
        self.files, self.lines[key] = {**(self.files or {}), key: place.file}, place.line

    def problem(self, key: str, fault: str, remedy: str, severity: Severity = "error") -> FileProblem:
        return FileProblem(severity, *self.place_of(key), with_remedy(fault, remedy))
