"""The syntax of `for_each`, and of a published list. Each function raises `BadValue`."""

import json

from easytask_tui.config import placeholders
from easytask_tui.config.validation import values
from easytask_tui.config.validation.problems import BadValue

_FORMS = 'Give a list, as in ["eu", "us"], or one published value, as in "${V:list.parts}".'


def for_each(value: object) -> tuple[str, ...] | str:
    """The distinct items, or the placeholder of the value that has them."""
    if isinstance(value, list):
        return _distinct(value)
    written = value.strip() if isinstance(value, str) else ""
    if [f"${{V:{name}.{key}}}" for name, key in placeholders.values_named(written)] != [written]:
        raise BadValue(f"is {values.shown(value)}", _FORMS)
    return written


def items_in(published: str) -> tuple[str, ...]:
    """Those of a JSON array, or else the words."""
    if not published.lstrip().startswith("["):
        return _distinct(list(published.split()))
    try:
        # A number stays as it was written: 1.10 is not 1.1.
        as_written = json.loads(published, parse_float=str, parse_int=str)
        pairs = zip(as_written, json.loads(published), strict=True)
        return _distinct([text if isinstance(text, str) else whole for text, whole in pairs])
    except json.JSONDecodeError as error:
        raise BadValue(
            f"starts with [ and is not JSON: {error.msg} at character {error.pos + 1}", _FORMS
        ) from None
    except BadValue:
        raise
    except (RecursionError, ValueError):
        raise BadValue("is nested too deeply, or has too long a number", _FORMS) from None


def _distinct(items: list[object]) -> tuple[str, ...]:
    texts = (
        each if isinstance(each, str) else json.dumps(each, ensure_ascii=False, separators=(",", ":"))
        for each in items
    )
    return tuple(dict.fromkeys(map(values.text, texts)))
