"""How a change is written into YAML: by indentation in its block style, and as in JSON between brackets."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import yaml

from easytask_tui.definitions.editing import brackets
from easytask_tui.definitions.editing.splices import Splice, cut, line_end, line_start, newline, starts_line
from easytask_tui.definitions.reading.json_reader import Array, Object
from easytask_tui.definitions.reading.yaml_reader import YamlArray, YamlObject

_UP_TO_DASH = re.compile(r"(?:\s|\#[^\r\n]*+|&\S++)*+(?=-)")
_UP_TO_VALUE = re.compile(r"""("(?:[^"\\]|\\.)*+"|'[^']*+'|.*?)[ \t]*:([ \t]+\#[^\r\n]*)?""")
_DOCUMENT_START = re.compile(r"---[ \t]*(?:\r\n?|\n)\Z")
_ONE_LINE = 1 << 30


def replace(text: str, holder: Object, key: str, value: Any) -> Iterable[Splice]:
    span, old = holder.spans[key], holder[key]
    opening = text[span.value : span.end][:1]
    if opening == "-" and isinstance(old, list) and isinstance(value, list) and value:
        return [Splice(span.value, span.end, _new_line_at(text, span.value).join(_block(value)))]
    if not opening and _is_block(holder) and _needs_lines(value):
        return [_below(text, span.key, span.end, (f"  {line}" for line in _block(value)))]
    written = _inline(value, in_brackets=not _is_block(holder), quote=opening if opening in "'\"" else "")
    if opening and not starts_line(text, span.value) and not (_is_block(old) and opening != "*"):
        return [Splice(span.value, span.end, written)]
    head = _UP_TO_VALUE.match(text, span.key, span.end)
    if not head:  # {key}
        return [Splice(span.end, span.end, f": {written}")]
    after_colon = head.start(2) if head[2] else head.end()
    return [Splice(after_colon, span.end, f" {written}{head[2] or ''}")]


def add_fields(text: str, holder: Object, after: int, fields: Mapping[str, Any]) -> Iterable[Splice]:
    if not _is_block(holder):
        return brackets.insert(text, holder, after, lambda _: _pairs(fields))
    start, end = holder.items_at[after]
    return [_below(text, start, end, _block(fields))]


def add_items(text: str, holder: Array, values: Sequence[Any]) -> Iterable[Splice]:
    if not _is_block(holder):
        return brackets.insert(
            text, holder, len(holder) - 1, lambda _: [_inline(each, True) for each in values]
        )
    start, end = _items_with_dashes(text, holder)[-1]
    is_inline = text.startswith("{", holder.items_at[-1][0])
    return [
        _below(text, start, end, [f"- {_inline(each)}" for each in values] if is_inline else _block(values))
    ]


def remove(text: str, holder: Object | Array, unwanted: Collection[int]) -> Iterator[Splice]:
    if not isinstance(holder, YamlObject | YamlArray):  # the file's documents
        for start, end in map(holder.items_at.__getitem__, unwanted):
            yield cut(text, start, end)
            if marker := _DOCUMENT_START.match(text, line_start(text, max(start - 2, 0)), start):
                yield Splice(*marker.span())
    elif not holder.is_block:
        yield from brackets.remove(text, holder, unwanted)
    else:
        items = _items_with_dashes(text, holder) if isinstance(holder, Array) else holder.items_at
        moves_next_up = not starts_line(text, items[0][0])  # the first shares its line with a dash
        for index, (start, end) in enumerate(items):
            following = items[index + 1][0] if index + 1 < len(items) else None
            moves_next_up = (
                moves_next_up
                and index in unwanted
                and following is not None
                and text[end:following].isspace()
            )
            if index in unwanted:
                yield Splice(start, following) if moves_next_up and following else cut(text, start, end)


def documents(text: str, values: Sequence[Any]) -> str:
    """More values for the top of a file that has this text."""
    written = "".join(f"{line}\n" for value in values for line in ["---", *_block(value)])
    return written if text.strip("\ufeff \r\n") else written.removeprefix("---\n")


def _is_block(value: object) -> bool:
    return isinstance(value, YamlObject | YamlArray) and value.is_block


def _items_with_dashes(text: str, items: Array) -> list[tuple[int, int]]:
    """Where each item starts and ends, its dash included."""
    starts = [items.start, *(end for _, end in items.items_at)]
    dashes = (_UP_TO_DASH.match(text, at) for at in starts)
    return [
        (dash.end() if dash else start, end)
        for dash, (start, end) in zip(dashes, items.items_at, strict=False)
    ]


def _new_line_at(text: str, at: int) -> str:
    return newline(text) + " " * (at - line_start(text, at))


def _below(text: str, start: int, end: int, lines: Iterable[str]) -> Splice:
    at, margin = line_end(text, end), _new_line_at(text, start)
    return Splice(at, at, "".join(margin + line for line in lines))


def _block(value: Any) -> list[str]:
    """Objects take a line a field. So do lists of them; other lists stay on one line."""
    lines = []
    if isinstance(value, Mapping):
        for key, each in value.items():
            if _needs_lines(each):
                lines += [f"{_inline(key)}:", *(f"  {line}" for line in _block(each))]
            else:
                lines.append(f"{_inline(key)}: {_inline(each)}")
    else:
        for each in value:
            first, *others = _block(each) if _needs_lines(each) else [_inline(each)]
            lines += [f"- {first}", *(f"  {line}" for line in others)]
    return lines


def _needs_lines(value: Any) -> bool:
    return any(isinstance(each, dict) and each for each in (value if isinstance(value, list) else [value]))


def _pairs(fields: Mapping[str, Any]) -> list[str]:
    return [f"{_inline(key, True)}: {_inline(value, True)}" for key, value in fields.items()]


def _inline(value: Any, in_brackets: bool = False, quote: str = "") -> str:
    """On one line, in quotes wherever any reader of YAML might take it for something else."""
    if isinstance(value, dict):
        return f"{{{', '.join(_pairs(value))}}}"
    if isinstance(value, list):
        return f"[{', '.join(_inline(each, True) for each in value)}]"
    style = (quote if value.isprintable() else '"') if isinstance(value, str) else None
    listed = yaml.safe_dump(
        [value],
        default_style=style or None,
        default_flow_style=in_brackets,
        allow_unicode=True,
        width=_ONE_LINE,
    )
    return listed[1:-2] if in_brackets else listed[2:-1]
