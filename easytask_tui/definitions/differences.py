"""How the definitions on disk differ from those that are loaded."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from easytask_tui.config import machine_zone
from easytask_tui.config.sensitive import shown_value
from easytask_tui.config.validation.wording import printable
from easytask_tui.definitions.catalogue import Catalogue, Document, Job, calendars_named_by
from easytask_tui.definitions.renames import REPLACED, Renames, find_renames, survivors
from easytask_tui.schedule.calendars import Calendar
from easytask_tui.schedule.run_days import show_weekdays

_NAMES_SHOWN = 5
_WIDEST_VALUE = 200
_Fields: TypeAlias = Mapping[str, Any]


class _Change(NamedTuple):
    name: str
    before: _Fields | None
    after: _Fields | None
    former: str | None = None  # its full name as it is loaded, if it is renamed

    @property
    def verb(self) -> str:
        if self.former:
            return "renamed"
        if self.before is None:
            return "added"
        return "removed" if self.after is None else "changed"

    @property
    def title(self) -> str:
        return f"{self.former} to {self.name}" if self.former else self.name

    def is_about(self, name: str) -> bool:
        """Whether it is of this task or group, of a member of it, or renames its group."""
        own = [self.name, self.former] if self.former else [self.name]
        is_within = any(name in (each, each.partition("/")[0]) for each in own)
        return is_within or bool(self.former and name.partition("/")[0] in own)

    def lines(self, not_secret: tuple[str, ...]) -> Iterator[str]:
        yield f"{self.name}: renamed from {self.former}" if self.former else f"{self.name}: {self.verb}"
        before, after = _flattened(self.before or {}), _flattened(self.after or {})
        for key in before | after:
            if key != "name" and (old := before.get(key, "")) != (new := after.get(key, "")):
                start = _where_to_show_from(old, new)
                for sign, value in (("-", old), ("+", new)):
                    if value:
                        value = _masked(key, value, not_secret)
                        yield printable(f"{sign} {_excerpt(key, 0)}: {_excerpt(value, start)}")


@dataclass(frozen=True)
class Differences:
    """A group that is added or removed stands for its members."""

    _changes: list[_Change] = field(default_factory=list)
    _not_secret: tuple[str, ...] = ()
    _idle_claims: list[str] = field(default_factory=list)  # those whose new `renamed_from` does nothing

    @property
    def added(self) -> list[str]:
        return self._names("added")

    @property
    def changed(self) -> list[str]:
        """Those that are renamed are among them, by the names that are loaded."""
        return [*self._names("changed"), *self.renamed]

    @property
    def renamed(self) -> dict[str, str]:
        return {change.former: change.name for change in self._changes if change.former}

    @property
    def names(self) -> list[str]:
        """Of all that differs. What is renamed is there by both its names."""
        return [name for change in self._changes for name in (change.name, change.former) if name]

    @property
    def reached(self) -> list[str]:
        """As the audit trail has them. A change of a group's own fields is one of all its members."""
        return [name if "/" in name else f"{name}/" for name in self.names]

    @property
    def removed(self) -> list[str]:
        return self._names("removed")

    def __bool__(self) -> bool:
        return bool(self._changes)

    def within(self, name: str) -> "Differences":
        """The differences of one task, or of a group and its members."""
        claims = [each for each in self._idle_claims if name in (each, each.partition("/")[0])]
        return Differences([each for each in self._changes if each.is_about(name)], self._not_secret, claims)

    def summary(self) -> str:
        by_verb = {verb: self._names(verb) for verb in ("renamed", "added", "changed", "removed")}
        parts = [f"{verb} {_some(names)}" for verb, names in by_verb.items() if names]
        if replaced := sorted(set(self.removed).intersection(self.renamed.values())):
            parts.append(f'the earlier {_some(replaced)} is kept with "{REPLACED}" after its name')
        if self._idle_claims:
            parts.append(f'the "renamed_from" of {_some(self._idle_claims)} names nothing that is loaded')
        return "; ".join(parts) or "nothing changed"

    def details(self, limit: int = 200) -> list[str]:
        """At most `limit` lines: each name, then its fields as they were (-) and as they are (+)."""
        lines = list(
            islice((line for change in self._changes for line in change.lines(self._not_secret)), limit + 1)
        )
        if len(lines) > limit > 0:
            lines[limit - 1] = f"… and more; definitions that differ: {len(self._changes):,}"
        return lines[:limit]

    def subjects(self, limit: int = 200) -> list[str]:
        """The name that each line of the details is about."""
        names = (
            change.former or change.name for change in self._changes for _ in change.lines(self._not_secret)
        )
        return list(islice(names, limit))

    def _names(self, verb: str) -> list[str]:
        return [change.title for change in self._changes if change.verb == verb]


def compare(loaded: Catalogue, files: Catalogue) -> Differences:
    """A definition that only follows another's rename has not changed."""
    renames = find_renames(loaded.jobs, files.jobs)
    former_names = {new: old for old, new in survivors(loaded.jobs, files.jobs, renames.jobs)}
    changes: list[_Change] = []
    for name, new in files.jobs.items():
        old = loaded.jobs[former_names[name]] if name in former_names else None
        if old is None or old.kind != new.kind:
            former = old.name if old and old.name != name else None
            changes.append(_Change(name, _outline(old), _outline(new), former))
        elif not is_same(old, new):
            changes += _changes_within(old, new, renames)
    kept = set(former_names.values())
    changes += (_Change(name, _outline(old), None) for name, old in loaded.jobs.items() if name not in kept)
    return Differences(
        changes, files.not_secret, [change.name for change in changes if _claims_in_vain(change)]
    )


def _claims_in_vain(change: _Change) -> bool:
    claim = (change.after or {}).get("renamed_from")
    return not change.former and claim not in (None, (change.before or {}).get("renamed_from"))


def is_same(old: Job, new: Job) -> bool:
    """Whether the two behave alike, wherever they were written."""
    return old is new or _what_decides(old) == _what_decides(new)


def _what_decides(job: Job) -> tuple[object, ...]:
    return job.version, job.days, job.weekend, job.named_calendars


def _changes_within(old: Job, new: Job, renames: Renames) -> Iterator[_Change]:
    moves = renames.members.get(old.name, {})
    document = renames.of_document(old.document) if renames else old.document
    before, after = _own_fields(document), _own_fields(new.document)
    # Both by the names that they have in their own versions.
    old_members = dict(zip(_members(old.document), map(dict, document.get("tasks", ())), strict=True))
    new_members = _members(new.document)
    pairs = dict(survivors(old_members, new_members, moves))
    old_order = [pairs[name] for name in old_members if name in pairs]
    if old_order != (new_order := list(pairs.values())):
        before["order of tasks"], after["order of tasks"] = old_order, new_order
    if old.days != new.days:
        for fields, job in ((before, old), (after, new)):
            fields |= {
                "timezone": machine_zone.name_of(job.days.zone),
                "day_starts": job.days.starts.isoformat(),
            }
    if old.weekend != new.weekend:  # it may come from the settings
        for fields, job in ((before, old), (after, new)):
            if job.weekend is not None:
                fields.setdefault("weekend", show_weekdays(job.weekend))
    _note_calendars(calendars_named_by(old), calendars_named_by(new), before, after)
    if old.name != new.name:
        yield _Change(new.name, before, after, old.name)
    elif before != after:
        yield _Change(new.name, before, after)

    former_names = {name: former for former, name in pairs.items()}
    for name, now in new_members.items():
        full_name = f"{new.name}/{name}"
        if (former := former_names.get(name)) is None:
            yield _Change(full_name, None, now)
            continue
        was = old_members[former]
        _note_calendars(calendars_named_by(old.tasks[former]), calendars_named_by(new.tasks[name]), was, now)
        if former != name:
            yield _Change(full_name, was, now, f"{old.name}/{former}")
        elif was != now:
            yield _Change(full_name, was, now)
    yield from (
        _Change(f"{new.name}/{name}", was, None) for name, was in old_members.items() if name not in pairs
    )


def _note_calendars(
    old: Iterable[Calendar], new: Iterable[Calendar], before: dict[str, Any], after: dict[str, Any]
) -> None:
    """Adds, as if they were fields, the entries that a calendar has lost or gained."""
    by_name = {calendar.name: calendar for calendar in old}
    for now in new:
        if (was := by_name.get(now.name, now)) != now:
            for fields, mine, other in ((before, was, now), (after, now, was)):
                if only_mine := sorted(_entries(mine) - _entries(other)):
                    fields[f"calendar {now.name}"] = only_mine


def _entries(calendar: Calendar) -> set[str]:
    return {
        f"{start}{'' if end == start else f' to {end}'} {reason}".rstrip()
        for start, end, reason in (*calendar.holidays, *calendar.blackouts)
    }


def _own_fields(document: Document) -> dict[str, Any]:
    return {key: value for key, value in document.items() if key != "tasks"}


def _members(document: Document) -> dict[str, dict[str, Any]]:
    return {str(member["name"]): dict(member) for member in document.get("tasks", ())}


def _outline(job: Job | None) -> _Fields | None:
    if job is None:
        return None
    return _own_fields(job.document) | ({"tasks": list(job.tasks)} if job.kind == "group" else {})


def _flattened(fields: _Fields, prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = json.dumps(value, ensure_ascii=False)
    return flat


def _masked(key: str, value: str, not_secret: tuple[str, ...]) -> str:
    *holders, name = key.split(".")
    if "env" not in holders:
        return value
    return json.dumps(shown_value(name, json.loads(value), not_secret), ensure_ascii=False)


def _where_to_show_from(old: str, new: str) -> int:
    """Two long values are cut so that their first difference is shown."""
    shorter = min(len(old), len(new))
    first_difference = next((index for index in range(shorter) if old[index] != new[index]), shorter)
    return first_difference - _WIDEST_VALUE // 4 if first_difference > _WIDEST_VALUE * 3 // 4 else 0


def _excerpt(value: str, start: int) -> str:
    end = start + _WIDEST_VALUE
    return ("…" if start else "") + value[start:end] + ("…" if len(value) > end else "")


def _some(names: list[str]) -> str:
    shown = ", ".join(_excerpt(name, 0) for name in names[:_NAMES_SHOWN])
    return f"{shown} and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else shown
