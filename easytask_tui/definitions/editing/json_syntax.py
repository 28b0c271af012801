"""How a change is written into JSON."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from easytask_tui.definitions.editing import brackets
from easytask_tui.definitions.editing.splices import Splice, indentation, newline, starts_line
from easytask_tui.definitions.reading.json_reader import Array, Object


def replace(text: str, holder: Object, key: str, value: Any) -> Iterable[Splice]:
    span = holder.spans[key]
    written = _written(
        value, spread="\n" in text[span.value : span.end] or (key == "tasks" and starts_line(text, span.key))
    )
    if "\n" in written:  # only then, since these searches are slow in a file of one long line
        written = written.replace("\n", newline(text) + indentation(text, span.key))
    return [Splice(span.value, span.end, written)]


def add_fields(text: str, holder: Object, after: int, fields: Mapping[str, Any]) -> Iterable[Splice]:
    def written(has_own_line: bool) -> list[str]:
        return [
            f"{_written(key)}: {_written(value, has_own_line and key == 'tasks')}"
            for key, value in fields.items()
        ]

    return brackets.insert(text, holder, after, written)


def add_items(text: str, holder: Array, values: Sequence[Any]) -> Iterable[Splice]:
    is_spread = any("\n" in text[start:end] for start, end in holder.items_at[-1:])
    return brackets.insert(
        text,
        holder,
        len(holder) - 1,
        lambda has_own_line: [_written(each, has_own_line and is_spread) for each in values],
    )


def remove(text: str, holder: Object | Array, unwanted: Collection[int]) -> Iterable[Splice]:
    return brackets.remove(text, holder, unwanted)


def documents(text: str, values: Sequence[Any]) -> str:
    """More values for the top of a file that has this text."""
    return "".join(_written(value, spread=True) + "\n" for value in values)


def _written(value: Any, spread: bool = False) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2 if spread else None)
