"""How a change is written into JSON."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from easytask_tui.definitions.editing import brackets
from easytask_tui.definitions.editing.splices import Splice, indentation, newline
from easytask_tui.definitions.reader import Array, Object


def replace(text: str, holder: Object, key: str, value: Any) -> Iterable[Splice]:
    span = holder.spans[key]
    written = _written(value, spread="\n" in text[span.value : span.end])
    return [Splice(span.value, span.end, written.replace("\n", newline(text) + indentation(text, span.key)))]


def add_field(text: str, holder: Object, after: int, key: str, value: Any) -> Iterable[Splice]:
    return brackets.insert(text, holder, after, lambda _: f"{_written(key)}: {_written(value)}")


def add_item(text: str, holder: Array, after: int, value: Any) -> Iterable[Splice]:
    return brackets.insert(text, holder, after, lambda spread: _written(value, spread))


def remove(text: str, holder: Object | Array, doomed: Collection[int]) -> Iterable[Splice]:
    return brackets.remove(text, holder, doomed)


def document(text: str, value: Any) -> str:
    """One more value for the top of a file that has this text."""
    return _written(value, spread=True) + "\n"


def _written(value: Any, spread: bool = False) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2 if spread else None)
