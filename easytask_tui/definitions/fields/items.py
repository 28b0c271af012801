"""The syntax of `for_each`, and of a published list. Each function raises `BadValue`."""

import json
import re
from collections.abc import Iterable

from easytask_tui.config import placeholders
from easytask_tui.config.validation import values
from easytask_tui.config.validation.limits import MAX_NESTING
from easytask_tui.config.validation.problems import BadValue

_FORMS = 'Give a list, as in ["eu", "us"], or one published value, as in "${V:list.parts}".'
_TOO_DEEP = f"is nested too deeply, past the limit of {MAX_NESTING} levels"
_WORD = re.compile(r"\S+", re.ASCII)  # a no-break space is part of a name
_STARTS_AS_JSON = re.compile(r"""\s*[\[{](\s*["'\[{]|\s*\n|\s*\Z|[^\]}\n]*,)""")


def for_each(value: object) -> tuple[str, ...] | str:
    """The items, or the placeholder of the value that has them."""
    if isinstance(value, list):
        return _as_texts(value)
    written = value.strip() if isinstance(value, str) else ""
    if [f"${{V:{name}.{key}}}" for name, key in placeholders.values_named(written)] != [written]:
        raise BadValue(f"is {values.shown(value)}", _FORMS)
    return written


def items_in(published: str, *, is_lines: bool = False) -> tuple[str, ...]:
    """Those of a JSON array. Or else its words or, if it came through `key<<END`, its lines."""
    start = published.lstrip()[:1]
    lines = [line.removesuffix("\r") for line in published.split("\n") if line.strip()]
    if start not in ("[", "{"):
        return _as_texts(lines if is_lines else _WORD.findall(published))
    try:
        whole = _read_json(published)
    except json.JSONDecodeError as error:
        # `jq -c` gives a value on each line, and a file's name may start with a bracket.
        if is_lines and (not _STARTS_AS_JSON.match(published) or all(map(_is_json, lines))):
            return _as_texts(lines)
        fault = f"starts with {start} and is not JSON: {error.msg} at character {error.pos + 1}"
        raise BadValue(fault, _FORMS) from None
    if not isinstance(whole, list):
        raise BadValue("is a JSON object, not an array", _FORMS)
    return _as_texts(whole)


class _Number(str):
    """It stays as it was written: 1.10 is not 1.1."""


def _read_json(text: str) -> object:
    """An object is a tuple of its pairs, so that a repeated key is not lost."""
    try:
        return json.loads(text, parse_float=_Number, parse_int=_Number, object_pairs_hook=tuple)
    except RecursionError:
        raise BadValue(_TOO_DEEP, _FORMS) from None


def _is_json(text: str) -> bool:
    try:
        _read_json(text)
    except json.JSONDecodeError:
        return False
    return True


def _as_texts(items: Iterable[object]) -> tuple[str, ...]:
    texts = (str(each) if isinstance(each, str) else _as_json(each, depth=0) for each in items)
    return tuple(map(values.text, texts))


def _as_json(value: object, depth: int) -> str:
    if depth > MAX_NESTING:
        raise BadValue(_TOO_DEEP, _FORMS)
    if isinstance(value, list):
        return f"[{','.join(_as_json(each, depth + 1) for each in value)}]"
    if isinstance(value, dict | tuple):
        pairs = value.items() if isinstance(value, dict) else value
        return f"{{{','.join(f'{_as_json(key, depth)}:{_as_json(each, depth + 1)}' for key, each in pairs)}}}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
