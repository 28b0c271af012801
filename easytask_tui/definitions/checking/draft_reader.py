"""Makes drafts of what files hold, and checks each field on its own.

A file may hold one definition, a list of them, or `{"groups": [...], "tasks": [...]}`. Nothing says whether a
definition is a group or a task, so its keys decide: `{"name": "a", "tasks": [...]}` is a group, and
`{"name": "a", "cmd": "true"}` is a task. A bad field is reported and noted in `Draft.faulty`, and reading goes on.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from sys import intern
from typing import Any

from easytask_tui.config.settings import Table
from easytask_tui.config.validation import values
from easytask_tui.config.validation.fields import Fields, validate
from easytask_tui.config.validation.limits import MAX_NESTING
from easytask_tui.config.validation.problems import FileProblem, error
from easytask_tui.config.validation.values import is_blank, shown
from easytask_tui.config.validation.wording import did_you_mean, quoted
from easytask_tui.config.workspace import SETTINGS_FILE
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.checking.draft import Draft, Role
from easytask_tui.definitions.checking.hints import Hint, hint_for
from easytask_tui.definitions.checking.inheriting import inherit
from easytask_tui.definitions.checking.templates import KEY, Template, Templates, listed
from easytask_tui.definitions.fields.models import DefaultFields, GroupFields, TaskFields
from easytask_tui.definitions.reading.files import is_yaml
from easytask_tui.definitions.reading.json_reader import Array, Object

WRAPPER = "non_mandatory_fields"
SCHEMA = "$schema"  # for editors
_MODELS: dict[Role, type[Fields]] = {"group": GroupFields, "task": TaskFields, "defaults": DefaultFields}
_KEYS = {role: frozenset(model.model_fields) for role, model in _MODELS.items()}
EXTENDS = "extends"
_NOT_IN_TEMPLATES = frozenset({"name", "tid", "gid", "renamed_from", "task_group"})
_CONTAINERS = (Object, Array)
_NO_FIELDS: Mapping[str, Any] = {}
_GROUP_KEYS = _KEYS["group"]
_TASK_KEYS = _KEYS["task"]
_GROUP_ONLY, _TASK_ONLY = _GROUP_KEYS - _TASK_KEYS, _TASK_KEYS - _GROUP_KEYS
_ALL_KEYS = _GROUP_KEYS | _TASK_KEYS | {"id", WRAPPER}


class Drafts:
    """Gathers the definitions in what files hold, whichever shape they have."""

    def __init__(
        self,
        problems: list[FileProblem],
        templates: Templates | None = None,
        *,
        keep_fields: bool = True,
        inherits: bool = True,
    ) -> None:
        """`keep_fields` keeps the objects as they were read, for editing. That doubles the memory.

        Without `inherits`, a draft has only what is written in it.
        """
        self._keep_fields, self._inherits = keep_fields, inherits
        self.all: list[Draft] = []  # in file order, nested members included
        self.templates: list[Template] = []
        self.shape_problems: list[FileProblem] = []  # where definitions were expected, and none was read
        self._problems, self._templates = problems, templates or Templates()
        self._bases: dict[tuple[str, Role], Draft | None] = {}  # None while it is being filled
        self._depth = 0  # of templates that are being filled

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
            self._add_definition(value, source, role or _role_of(self._with_its_templates(value)), group)

    def _add_collection(self, collection: Mapping[str, Any], source: Source) -> None:
        self._report_repeats(collection, "the file", source.file)
        for key, value in collection.items():
            place = Source(source.file, collection.line_of(key)) if isinstance(collection, Object) else source
            if key == SCHEMA or key.startswith("x-"):  # "x-" keys hold YAML anchors
                continue
            if key == KEY:
                for template in listed(value or [], place):
                    self._add_template(template)
            elif key not in ("groups", "tasks"):
                fault = f"the file has the unknown key {quoted(key)} beside its lists of definitions"
                self.shape_problems.append(
                    error(*place, fault, 'Only "groups", "tasks" and "templates" belong here.')
                )
            elif not is_blank(value):
                self.add(value, place, "group" if key == "groups" else "task")

    def _add_template(self, template: Template) -> None:
        """It is checked even if nothing extends it."""
        self.templates.append(template)
        if not (template.name and isinstance(template.fields, dict)):
            remedy = 'A template is an object with a name, as in {"name": "careful", "retry_attempts": 2}.'
            found = 'a template has no "name"' if isinstance(template.fields, dict) else "this is no template"
            self.shape_problems.append(error(*template.source, found, remedy))
        elif (first := self._templates.by_name.get(template.name, template)).source != template.source:
            place = "{}:{}".format(*first.source)
            fault = f"the name of template {quoted(template.name)} is used twice: the first is at {place}"
            self.shape_problems.append(error(*template.source, fault, "Rename or remove one."))
        else:
            self._base(template, _role_of(self._with_its_templates(template.fields)))

    def _base(self, template: Template, role: Role) -> Draft | None:
        """A template as a draft of this role. None if it is extended while it is being filled."""
        key = template.name or "", role
        if key not in self._bases:
            self._bases[key] = None
            base = Draft(role, template.source, label=f"template {quoted(key[0])}")
            self._depth += 1
            self._complete(base, template.fields)
            self._depth -= 1
            for own in _NOT_IN_TEMPLATES.intersection(base.written):
                if own != "name":
                    fault = f"{base.title}: {quoted(own)} cannot be in a template"
                    self._report(base, own, fault, "Give it to what extends the template.")
                base.values.pop(own, None)
            base.faulty -= _NOT_IN_TEMPLATES
            self._bases[key] = base
        return self._bases[key]

    def _with_its_templates(self, fields: Mapping[str, Any]) -> Mapping[str, Any]:
        """Unchecked, and only to tell a group from a task."""
        layers = [unwrapped(fields)]
        if not layers[0].get(EXTENDS):
            return fields
        names = set[str]()
        for layer in layers:
            for name in {str(each) for each in values.listed(layer.get(EXTENDS) or [])} - names:
                names.add(name)
                if template := self._templates.by_name.get(name):
                    layers.append(unwrapped(template.fields))
        return {key: value for layer in reversed(layers) for key, value in layer.items()}

    def _extend(self, draft: Draft) -> None:
        """Of several templates, a later one wins."""
        del draft.written[EXTENDS]
        for name in reversed(draft.values.pop(EXTENDS)):
            extends = f"{draft.title} extends {quoted(name)}"
            if (template := self._templates.by_name.get(name)) is None:
                remedy = (
                    did_you_mean(name, self._templates.by_name) or 'Define it under "templates", in any file.'
                )
                self._report(draft, EXTENDS, f"{extends}, which is no template", remedy)
            elif self._depth > MAX_NESTING:
                fault = f"{extends}, past the limit of {MAX_NESTING} levels"
                self._report(draft, EXTENDS, fault, "Merge some of these templates.")
            elif (base := self._base(template, draft.role)) is None:
                self._report(draft, EXTENDS, f"{extends}, which leads back to it", "Remove one of these.")
            else:
                inherit(draft, base)
                continue
            draft.faulty |= {"cmd"}  # it may have been in the template

    def _complete(self, draft: Draft, fields: Mapping[str, Any]) -> None:
        self._fill(draft, fields)
        if "defaults" in draft.values:
            draft.defaults = Draft("defaults", draft.place_of("defaults"), group=draft)
            self._fill(draft.defaults, draft.values["defaults"])
        if self._inherits and EXTENDS in draft.values:
            self._extend(draft)

    def of_settings(self, defaults: Table) -> Draft:
        draft = Draft("defaults", Source(SETTINGS_FILE, 1), lines=dict(defaults.lines), label="[defaults]")
        self._fill(draft, defaults)
        return draft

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
        self._complete(draft, fields)
        if not draft.mentions("name"):
            self._report(draft, "name", f'{draft.title} has no "name"', 'Add one, as in "name": "backup".')
        if "tasks" in draft.values:
            self.add(draft.values["tasks"], draft.place_of("tasks") if draft.files else source, "task", draft)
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
                has_hashes = is_yaml(draft.source.file) or draft.source.file == SETTINGS_FILE
                advice = f"A comment starts with {'#' if has_hashes else '//'}."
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
    return only_tasks or "groups" in fields or KEY in fields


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
