"""Finds the templates of a workspace. `extends` may name one in any file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.reading.json_reader import Array, Object

KEY = "templates"


class Template(NamedTuple):
    name: str | None
    fields: Any  # an object, unless it is written wrongly
    source: Source


class Templates:
    """Most workspaces have none, so the files are searched only when one is asked for."""

    def __init__(self, read: Callable[[], Iterable[tuple[Source, Any]]] = tuple) -> None:
        """`read` gives what each file holds."""
        self._read = read

    @cached_property
    def by_name(self) -> dict[str, Template]:
        """Of two with one name, the first."""
        found = [each for source, value in self._read() for each in _in_a_file(value, source)]
        return {each.name: each for each in reversed(found) if each.name and isinstance(each.fields, dict)}


def _in_a_file(value: Any, source: Source) -> Iterator[Template]:
    if isinstance(value, list):
        for each in value:
            yield from _in_a_file(each, source)
    elif isinstance(value, dict) and "name" not in value:
        yield from listed(value.get(KEY) or [], source)


def listed(value: Any, source: Source) -> Iterator[Template]:
    """They are a list of objects with names, or one object whose keys are the names."""
    if isinstance(value, Mapping):
        for name, fields in value.items():
            line = value.line_of(name) if isinstance(value, Object) else source.line
            yield Template(name, fields, Source(source.file, line))
        return
    for index, fields in enumerate(value if isinstance(value, list) else [value]):
        name = fields.get("name") if isinstance(fields, dict) else None
        line = value.line_of(index) if isinstance(value, Array) else source.line
        yield Template(str(name) if isinstance(name, str | int) else None, fields, Source(source.file, line))
