"""One file's text as it is edited. After each change it is read again, and must say just what was meant."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from easytask_tui.definitions.editing import json_syntax
from easytask_tui.definitions.editing.splices import Splice, newline, spliced
from easytask_tui.definitions.problems import InvalidDefinitions, error
from easytask_tui.definitions.reader import Array, Object, read_json

# The keys and indexes that lead to a value, from the list of those at the top of the file.
Route: TypeAlias = tuple[str | int, ...]


class FileText:
    def __init__(self, path: Path, name: str, original: str | None) -> None:
        """`original` is None for a file that is yet to be made."""
        self.path, self.name, self.original = path, name, original
        self.text = original or ""
        self.values = read_json(name, self.text)
        self._syntax = json_syntax

    def at(self, route: Route) -> Any:
        return _at(self.values, route)

    def routes(self) -> dict[int, Route]:
        """To each object, by its `id`."""
        return dict(_routes(self.values, ()))

    def set(self, route: Route, key: str, value: Any) -> None:
        holder: Object = self.at(route)
        meant = plain(self.values)
        _at(meant, route)[key] = value
        if key in holder.spans:
            splices = self._syntax.replace(self.text, holder, key, value)
        else:
            # A group's own fields read best above its members.
            after = len(holder.spans) - (2 if list(holder.spans)[1:][-1:] == ["tasks"] else 1)
            splices = self._syntax.add_field(self.text, holder, after, key, value)
        self._change(splices, meant, holder.line)

    def append(self, route: Route, value: Any) -> None:
        holder: Array = self.at(route)
        meant = plain(self.values)
        _at(meant, route).append(value)
        if route:
            splices = self._syntax.add_item(self.text, holder, len(holder) - 1, value)
        else:
            is_open = self.text.lstrip("\ufeff") and not self.text.endswith(("\n", "\r"))
            added = ("\n" if is_open else "") + self._syntax.document(self.text, value)
            splices = [Splice(len(self.text), len(self.text), added.replace("\n", newline(self.text)))]
        self._change(splices, meant, holder.lines.number(holder.start))

    def remove(self, routes: Iterable[Route]) -> None:
        """None of them may lie within another."""
        steps: dict[Route, list[Any]] = {}
        for route in routes:
            steps.setdefault(route[:-1], []).append(route[-1])
        meant, splices, line = plain(self.values), list[Splice](), 1
        for holder, copy, doomed in [(self.at(way), _at(meant, way), last) for way, last in steps.items()]:
            places = (
                {list(holder.spans).index(key) for key in doomed} if isinstance(holder, Object) else doomed
            )
            splices += self._syntax.remove(self.text, holder, set(places))
            line = holder.line_of(doomed[0])
            for step in sorted(doomed, reverse=True):
                del copy[step]
        self._change(splices, meant, line)

    def _change(self, splices: Iterable[Splice], meant: Any, line: int) -> None:
        text = spliced(self.text, splices)
        try:
            values = read_json(self.name, text)
        except InvalidDefinitions:
            values = None
        if values is None or values != meant:
            fault = "this cannot be changed here without changing something else"
            raise InvalidDefinitions([error(self.name, line, fault, "Make the change in an editor.")])
        self.text, self.values = text, values


def plain(value: Any) -> Any:
    """A copy that shares nothing, and has no hold on the file's positions."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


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
