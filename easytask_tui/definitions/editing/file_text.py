"""One file's text as it is edited. After each change it is read again, and must say just what was meant.

Each change is made twice: to the text, as splices that leave comments and layout alone, and to a plain copy of
the values. If the new text does not parse to that copy, the change is refused. That happens, for example, when
a field of a YAML anchor is set, since its aliases would change too.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from easytask_tui.config.validation.problems import InvalidDefinitions, error
from easytask_tui.definitions.editing import json_syntax, yaml_syntax
from easytask_tui.definitions.editing.saving import Rewrite
from easytask_tui.definitions.editing.splices import Splice, newline, spliced
from easytask_tui.definitions.reading.files import is_yaml, parse
from easytask_tui.definitions.reading.json_reader import Array, Object, PastALimit
from easytask_tui.definitions.reading.yaml_reader import YamlObject

# The keys and indexes that lead to a value, from the list of those at the top of the file.
Route: TypeAlias = tuple[str | int, ...]


class FileText(Rewrite):
    """Each method makes any number of changes in one pass. Of their routes, none may lie within another."""

    def __init__(self, path: Path, name: str, original: str | None) -> None:
        super().__init__(path, name, original, original or "")
        self.values = parse(name, self.text)
        self._syntax = yaml_syntax if is_yaml(name) else json_syntax

    def at(self, route: Route) -> Any:
        return _at(self.values, route)

    def routes(self) -> dict[int, Route]:
        """To each object, by its `id`."""
        return dict(_routes(self.values, ()))

    def differences(self, route: Route, value: Any) -> Iterator[tuple[Route, Any]]:
        """The least that must be set, or removed (None), for this field to have this value."""
        holder, key = self.at(route[:-1]), route[-1]
        old, span = holder.get(key), holder.own_spans.get(key)
        is_written_here = span and not self.text.startswith("*", span.value)
        if (
            isinstance(old, dict)
            and isinstance(value, dict)
            and is_written_here
            and old.keys() & value.keys()
        ):
            for inner_key in old | value:
                yield from self.differences((*route, inner_key), value.get(inner_key))
        elif (value is None and key in holder) or _meaning(old) != _meaning(value):
            yield route, value

    def set(self, values: Mapping[Route, Any]) -> None:
        meant, splices = plain(self.values), list[Splice]()
        added: dict[Route, dict[str, Any]] = {}
        for route, value in values.items():
            holder, key = self.at(route[:-1]), str(route[-1])
            _at(meant, route[:-1])[key] = value
            if key in holder.own_spans:
                splices += self._syntax.replace(self.text, holder, key, value)
            else:
                added.setdefault(route[:-1], {})[key] = value
        # The innermost first, for an object may end just where the one that holds it does.
        for route in sorted(added, key=len, reverse=True):
            keys = list(self.at(route).own_spans)
            after = len(keys) - 1
            if len(keys) > 1 and keys[-1] == "tasks":  # new fields go above it
                after -= 1
            splices += self._syntax.add_fields(self.text, self.at(route), after, added[route])
        self._change(splices, meant, values)

    def append(self, additions: Mapping[Route, Sequence[Any]]) -> None:
        meant, splices = plain(self.values), list[Splice]()
        for route in sorted(additions, key=len, reverse=True):
            _at(meant, route).extend(additions[route])
            if route:
                splices += self._syntax.add_items(self.text, self.at(route), additions[route])
            else:
                added = self._syntax.documents(self.text, additions[route])
                if self.text[-1:] not in "\r\n\ufeff":  # its last line is not ended
                    added = "\n" + added
                splices.append(
                    Splice(len(self.text), len(self.text), added.replace("\n", newline(self.text)))
                )
        self._change(splices, meant, additions)

    def remove(self, routes: Sequence[Route]) -> None:
        # What a merge key brings cannot be taken away, but a blank field is the same as none.
        if merged := dict.fromkeys(filter(self._is_merged, routes)):
            self.set(merged)
        steps: dict[Route, list[Any]] = {}
        for route in routes:
            if route not in merged:
                steps.setdefault(route[:-1], []).append(route[-1])
        if not steps:
            return
        meant, splices = plain(self.values), list[Splice]()
        for holder, copy, unwanted in [(self.at(way), _at(meant, way), last) for way, last in steps.items()]:
            places = map(list(holder.own_spans).index, unwanted) if isinstance(holder, Object) else unwanted
            splices += self._syntax.remove(self.text, holder, set(places))
            for step in sorted(unwanted, reverse=True):
                del copy[step]
        self._change(splices, meant, routes)

    def _is_merged(self, route: Route) -> bool:
        return isinstance(holder := self.at(route[:-1]), YamlObject) and route[-1] in holder.merged

    def _change(self, splices: Iterable[Splice], meant: list[Any], routes: Iterable[Route]) -> None:
        text = spliced(self.text, splices)
        try:
            values = parse(self.name, text)
        except PastALimit:
            raise
        except InvalidDefinitions:
            raise self._refusal(next(iter(routes))) from None
        if [*filter(None, map(_meaning, values))] != [*filter(None, map(_meaning, meant))]:
            raise self._refusal(next(iter(routes)))
        self.text, self.values = text, values

    def _refusal(self, route: Route) -> InvalidDefinitions:
        holder = self.at(route[:-1])
        is_there = route and (not isinstance(holder, Object) or route[-1] in holder)
        line = holder.line_of(route[-1]) if is_there else holder.lines.number(holder.start)
        fault = "this cannot be changed without changing something else"
        if is_yaml(self.name) and "*" in self.text and "&" in self.text:
            fault += ": it is shared through a YAML anchor (&) and its aliases (*)"
        return InvalidDefinitions([error(self.name, line, fault, "Make the change in an editor.")])


def plain(value: Any) -> Any:
    """A deep copy, without the file's positions."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def _meaning(value: Any) -> Any:
    """A value in a form to compare. Types are ignored, since YAML's bare text has none."""
    if isinstance(value, dict):
        return {key: _meaning(each) for key, each in value.items()} or None
    if isinstance(value, list):
        return [*map(_meaning, value)] or None
    return value if value is None or isinstance(value, str) else json.dumps(value)


def _at(value: Any, route: Route) -> Any:
    for step in route:
        value = value[step]
    return value


def _routes(value: Any, route: Route) -> Iterator[tuple[int, Route]]:
    if isinstance(value, Object):
        yield id(value), route
    for step, each in value.items() if isinstance(value, Object) else enumerate(value):
        if isinstance(each, Object | Array):
            yield from _routes(each, (*route, step))
