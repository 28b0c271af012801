"""Definitions that have been read, each checked on its own. A faulty draft keeps its valid fields."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from sys import intern
from typing import Any, Literal, TypeAlias

from easytask_tui.config.validation.fields import Fields, validate
from easytask_tui.config.validation.problems import Problem, Severity, error, with_remedy
from easytask_tui.config.validation.values import is_blank, shown
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.checking.hints import Hint, hint_for
from easytask_tui.definitions.fields.models import DefaultFields, GroupFields, TaskFields
from easytask_tui.definitions.reading.files import is_yaml
from easytask_tui.definitions.reading.json_reader import Array, Object

Role: TypeAlias = Literal["group", "task", "defaults"]

WRAPPER = "non_mandatory_fields"
SCHEMA = "$schema"  # for editors
_MODELS: dict[Role, type[Fields]] = {"group": GroupFields, "task": TaskFields, "defaults": DefaultFields}
_KEYS = {role: frozenset(model.model_fields) for role, model in _MODELS.items()}
_CONTAINERS = (Object, Array)
_NO_FIELDS: Mapping[str, Any] = {}
_GROUP_KEYS = _KEYS["group"]
_TASK_KEYS = _KEYS["task"]
_GROUP_ONLY, _TASK_ONLY = _GROUP_KEYS - _TASK_KEYS, _TASK_KEYS - _GROUP_KEYS
_ALL_KEYS = _GROUP_KEYS | _TASK_KEYS | {"id", WRAPPER}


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
    group: "Draft | None" = None
    members: list["Draft"] = field(default_factory=list)
    defaults: "Draft | None" = None

    @property
    def title(self) -> str:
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
        return self._variables("env", unless_in="secrets")

    @property
    def secrets(self) -> dict[str, str]:
        return self._variables("secrets", unless_in="env")

    def _variables(self, key: str, unless_in: str) -> dict[str, str]:
        """A member's own variable wins over its group's, in whichever field each is."""
        own_other = self.values.get(unless_in, ())
        inherited = {
            name: text for name, text in self._inherited.get(key, {}).items() if name not in own_other
        }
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

    def mentions(self, key: str) -> bool:
        return key in self.values or key in self.faulty

    def line_of(self, key: str) -> int:
        return self.lines.get(key, self.source.line)

    def problem(self, key: str, fault: str, remedy: str, severity: Severity = "error") -> Problem:
        return Problem(severity, self.source.file, self.line_of(key), with_remedy(fault, remedy))


class Drafts:
    """Gathers the definitions in what files hold, whichever shape they have."""

    def __init__(self, problems: list[Problem], *, keep_fields: bool = True) -> None:
        """`keep_fields` keeps the objects as they were read, for editing. That doubles the memory."""
        self._keep_fields = keep_fields
        self.all: list[Draft] = []  # in file order, nested members included
        self.shape_problems: list[Problem] = []  # where definitions were expected, and none was read
        self._problems = problems

    def add(self, value: Any, source: Source, role: Role | None = None, group: Draft | None = None) -> None:
        if isinstance(value, list):
            for index, item in enumerate(value):
                place = Source(source.file, value.line_of(index)) if isinstance(value, Array) else source
                self.add(item, place, role, group)
        elif not isinstance(value, dict):
            fault = f"found {shown(value)} where a {role or 'group or task'} should be"
            remedy = 'A definition is an object, as in {"name": "hello", "cmd": "echo hello"}.'
            self.shape_problems.append(error(*source, fault, remedy))
        elif role is None and is_collection(value):
            self._add_collection(value, source)
        else:
            self._add_definition(value, source, role or _role_of(value), group)

    def _add_collection(self, collection: Mapping[str, Any], source: Source) -> None:
        self._report_repeats(collection, "the file", source.file)
        for key, value in collection.items():
            place = Source(source.file, collection.line_of(key)) if isinstance(collection, Object) else source
            if key == SCHEMA or key.startswith("x-"):  # "x-" keys hold YAML anchors
                continue
            if key not in ("groups", "tasks"):
                fault = f"the file has the unknown key {quoted(key)} beside its lists of definitions"
                self.shape_problems.append(error(*place, fault, 'Only "groups" and "tasks" belong here.'))
            elif not is_blank(value):
                self.add(value, place, "group" if key == "groups" else "task")

    def _add_definition(
        self, fields: dict[str, Any], source: Source, role: Role, group: Draft | None
    ) -> None:
        draft = Draft(
            role,
            source,
            fields if self._keep_fields else _NO_FIELDS,
            is_nested=group is not None,
            group=group,
        )
        self.all.append(draft)
        self._fill(draft, fields)
        if not draft.mentions("name"):
            self._report(draft, "name", f'{draft.title} has no "name"', 'Add one, as in "name": "backup".')
        if "defaults" in draft.values:
            draft.defaults = Draft("defaults", Source(source.file, draft.line_of("defaults")), group=draft)
            self._fill(draft.defaults, draft.values["defaults"])
        if "tasks" in draft.values:
            self.add(draft.values["tasks"], source, "task", draft)
            draft.written["tasks"] = draft.values["tasks"] = ()  # they are drafts now

    def _fill(self, draft: Draft, fields: Mapping[str, Any]) -> None:
        wrapped = fields.get(WRAPPER)
        holders = [fields, wrapped] if isinstance(wrapped, dict) else [fields]
        name = fields.get("name") or holders[-1].get("name")
        draft.name = str(name) if isinstance(name, str | int) and not is_blank(name) else None
        for holder in holders:
            self._take(draft, holder, skip=WRAPPER if holder is fields and len(holders) > 1 else None)
        draft.values, faults = validate(_MODELS[draft.role], draft.written)
        for key, inner_key, fault, remedy in faults:
            draft.faulty |= {key}
            inner = draft.written[key]
            inside = isinstance(inner, Object) and inner_key in inner
            line = inner.line_of(inner_key) if inside else draft.line_of(key)
            self._problems.append(error(draft.source.file, line, f"{draft.title}: {fault}", remedy))
        for holder in holders:
            if isinstance(holder, Object) and holder.repeats:
                self._report_repeats(holder, draft.title, draft.source.file)
        for key, value in draft.written.items():
            if isinstance(value, _CONTAINERS) and key not in ("tasks", "defaults"):  # those are drafts
                for inner in _objects_in(value):
                    self._report_repeats(inner, draft.title, draft.source.file)

    def _take(self, draft: Draft, holder: Mapping[str, Any], skip: str | None) -> None:
        known = _KEYS[draft.role]
        for written_key, value in holder.items():
            has_no_items = written_key == "for_each" and value == [] and draft.role == "task"
            is_left_out = written_key in _ALL_KEYS and is_blank(value) and not has_no_items
            if written_key in (skip, SCHEMA) or is_left_out:
                continue
            key = draft.id_key if written_key == "id" else intern(written_key)
            if isinstance(holder, Object) and written_key in holder.spans:
                draft.lines[key] = holder.line_of(written_key)
            if key in draft.written:
                self._report(draft, key, f"{draft.title} gives {quoted(key)} twice", "Keep one of the two.")
            elif key in known:
                draft.written[key] = value
            else:
                self._refuse_key(draft, key)

    def _refuse_key(self, draft: Draft, key: str) -> None:
        has = f"{draft.title}: {quoted(key)}"
        draft.faulty |= {key}
        if key == WRAPPER:
            self._report(draft, key, f"{has} is not an object of fields", "Put the fields beside the name.")
        elif key not in _ALL_KEYS:
            guess, advice = _hint_for(key)
            draft.faulty |= {guess or key}
            if not (guess or advice):
                advice = f"A comment starts with {'#' if is_yaml(draft.source.file) else '//'}."
            remedy = f"Did you mean {quoted(guess)}? {advice}".rstrip() if guess else f"Remove it. {advice}"
            self._report(draft, key, f"{has} is an unknown key", remedy)
        elif draft.role == "defaults":
            self._report(draft, key, f"{has} cannot have a default", "Give it to a task, or to the group.")
        elif draft.role == "group":
            remedy = 'Move it to a task, or into the group\'s "defaults" if it is for all of them.'
            self._report(draft, key, f"{has} is a field of tasks, not of groups", remedy)
        else:
            self._report(draft, key, f"{has} is a field of groups, not of tasks", "Move it to a group.")

    def _report(self, draft: Draft, key: str, fault: str, remedy: str) -> None:
        self._problems.append(draft.problem(key, fault, remedy))

    def _report_repeats(self, holder: object, title: str, file: str) -> None:
        if isinstance(holder, Object):
            for key, line in holder.repeats:
                remedy = f"Keep either this one or the one on line {holder.line_of(key)}."
                self._problems.append(error(file, line, f"{title} gives {quoted(key)} twice", remedy))


def _objects_in(value: Object | Array) -> Iterator[Object]:
    if isinstance(value, Object):
        yield value
    for inner in value.values() if isinstance(value, Object) else value:
        if isinstance(inner, _CONTAINERS):
            yield from _objects_in(inner)


def unwrapped(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """The fields, with those in `non_mandatory_fields` beside them."""
    wrapped = fields.get(WRAPPER)
    return {**fields, **wrapped} if isinstance(wrapped, dict) else fields


def is_collection(fields: Mapping[str, Any]) -> bool:
    """`{"groups": [...], "tasks": [...]}`, and not a group that has tasks and lacks a name."""
    if "name" in fields:
        return False
    others = fields.keys() - {"tasks"}
    only_tasks = "tasks" in fields and others.isdisjoint(_ALL_KEYS) and "name" not in _guesses(others)
    return only_tasks or "groups" in fields


def _role_of(fields: Mapping[str, Any]) -> Role:
    given = unwrapped(fields)
    filled = {key for key, value in given.items() if not is_blank(value)}
    if "tasks" in filled or (fields.get("tasks") == [] and filled.isdisjoint(("cmd", "wait_for"))):
        return "group"
    if "gid" in filled and filled.isdisjoint(("cmd", "wait_for", "tid")):
        return "group"
    # An export may give a group every field of a task, left blank.
    keys = set(given) if filled.isdisjoint(_GROUP_ONLY) else filled
    if not keys.isdisjoint(_TASK_ONLY):
        return "task"
    # With "command" for "cmd", either role gives an error, and the advice for a task is more useful.
    return "task" if keys.isdisjoint(_GROUP_ONLY) and _guesses(keys - _ALL_KEYS) & _TASK_ONLY else "group"


def _guesses(unknown_keys: Iterable[str]) -> set[str | None]:
    return {_hint_for(key).field for key in unknown_keys}


@lru_cache(maxsize=1024)
def _hint_for(unknown_key: str) -> Hint:
    return hint_for(unknown_key, _ALL_KEYS) or Hint(None)
