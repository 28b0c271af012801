"""Making an alert plain text for a chat service, and short enough for it."""

import re
from collections.abc import Callable

_INVISIBLE = "\N{ZERO WIDTH SPACE}"
# A mention, but not the @ of a mail address; and a Markdown link, or the line that defines one.
_MENTION_OR_LINK = re.compile(
    r"(?<![^\W_])@(?=\S)|@(?=(?:everyone|here|all|channel|room)\b)|\](?=[(:])", re.IGNORECASE
)
_TAG = re.compile(r"<(?=[!@#/\w])")
_GAP = "\n…\n"
_LEAST_ROOM = 100


def without_markup(text: str, *, escapes_tags: bool) -> str:
    """The result looks the same, and mentions no one. `escapes_tags` is for a service that is sent `&lt;`."""
    text = _MENTION_OR_LINK.sub(rf"\g<0>{_INVISIBLE}", text)
    return text if escapes_tags else _TAG.sub(f"<{_INVISIBLE}", text)


def converted(text: str, form: str) -> str:
    """As Apprise escapes it for a service that takes Markdown or HTML."""
    from apprise import NotifyFormat, conversion

    convert: Callable[[str, str, str], str] = conversion.convert_between
    return convert(NotifyFormat.TEXT, form, text)


def fitted(body: str, room: int, size_as_sent: Callable[[str], int]) -> str:
    """Cuts out the middle: the cause comes first, and the last output and what to do come last."""
    kept, text = len(body), body
    while (size := size_as_sent(text)) > room >= _LEAST_ROOM:
        kept = min(kept - 1, kept * room // size)
        head = kept // 3
        text = body[:head] + _GAP + body[len(body) - (kept - head) :]
    return text
