"""From what a user typed to the full name that they meant. Every command imports this, so it stays light."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import count

from easytask_tui.config.validation.wording import nearest, quoted
from easytask_tui.config.workspace import WorkspaceError

_CANDIDATES_SHOWN = 10


class UnknownName(WorkspaceError):
    """The text names nothing, or more than one thing."""


class NoSuchName(UnknownName):
    def __init__(self, text: str, suggestion: str) -> None:
        super().__init__(f"No group or task is called {quoted(text)}.{suggestion}")
        self.text, self.suggestion = text, suggestion


class Names:
    def __init__(self, entries: Iterable[tuple[str, str | None]]) -> None:
        """Each entry is a full name and its id."""
        self._full: set[str] = set()
        self._by_bare_name: dict[str, list[str]] = {}
        self._by_id: dict[str, list[str]] = {}
        for full_name, identifier in entries:
            self._full.add(full_name)
            self._by_bare_name.setdefault(bare(full_name), []).append(full_name)
            if identifier is not None:
                self._by_id.setdefault(identifier, []).append(full_name)

    def knows(self, text: str) -> bool:
        return text in self._full or text in self._by_bare_name or text in self._by_id

    def resolve(self, text: str) -> str:
        if text in self._full:
            return text
        matches = self._by_bare_name.get(text) or self._by_id.get(text)
        if not matches and section_in(text):
            raise NoSuchName(text, " Only events and `status` take a section; name one of its members.")
        if not matches:
            raise NoSuchName(text, self._suggestion(text))
        if len(matches) > 1:
            raise UnknownName(f"{quoted(text)} could be {_listed(matches)}. Give the full name.")
        return matches[0]

    def resolve_with_item(self, text: str) -> str:
        """The text may also name an item, as in `load[apac]`. Whether a run has that item is not known here."""
        member, item = split_item(text)
        if item is None or text in self._by_id or "/" not in (full_name := self.resolve(member)):
            return self.resolve(text)
        return name_of_item(full_name, item)

    def starting_with(self, text: str) -> list[str]:
        """Full names or, if none fits, the bare names that are unique."""
        unique = (name for name, full_names in self._by_bare_name.items() if len(full_names) == 1)
        full_names = [name for name in self._full if name.startswith(text)]
        return sorted(full_names or (name for name in unique if name.startswith(text)))

    def _suggestion(self, text: str) -> str:
        if "/" in text and (full_name := nearest(text, self._full)):
            return f" Did you mean {quoted(full_name)}?"
        bare_name = nearest(text.rpartition("/")[2], self._by_bare_name)
        return f" Did you mean {_listed(self._by_bare_name[bare_name])}?" if bare_name else ""


def name_of_item(member: str, item: str) -> str:
    return f"{member}[{item}]"


def split_item(name: str) -> tuple[str, str | None]:
    """An item is any text, but no other name has a bracket."""
    member, bracket, rest = name.partition("[")
    return (member, rest[:-1]) if bracket and rest.endswith("]") else (name, None)


def label_of_item(item: str) -> str:
    """For people to read. A JSON object goes by its `name`, if it has one."""
    with suppress(ValueError, RecursionError):
        name = json.loads(item).get("name") if item.startswith("{") else None
        if isinstance(name, str | int) and not isinstance(name, bool) and name != "":
            return str(name)
    return item


def item_meant(typed: str, items: Collection[str]) -> str:
    """An item can also be named by its label, if no other has that."""
    with_that_label = [] if typed in items else [each for each in items if label_of_item(each) == typed]
    return with_that_label[0] if len(with_that_label) == 1 else typed


def labelled(full_name: str) -> str:
    """The same for a full name, which may be an item's."""
    member, item = split_item(full_name)
    return full_name if item is None else name_of_item(member, label_of_item(item))


def bare(full_name: str) -> str:
    """Without its group. An item may have slashes of its own."""
    return full_name.partition("/")[2] or full_name


def numbered(name: str) -> Iterator[str]:
    """`backup`, `backup-2`, `backup-3` and so on, from which to take the first that is free."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _listed(full_names: list[str]) -> str:
    shown = [quoted(name) for name in full_names[:_CANDIDATES_SHOWN]]
    if others := len(full_names) - len(shown):
        shown.append(f"{others:,} more")
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} or {shown[-1]}"


def section_in(target: str) -> tuple[str, str] | None:
    """The group and the section of a target such as `EOD/FEES/`."""
    group, _, section = target.partition("/")
    return (group, section[:-1]) if section.endswith("/") and section[:-1] else None


def is_within(section: str | None, outer: str) -> bool:
    return f"{section or ''}/".startswith(f"{outer}/")
