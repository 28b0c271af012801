import textwrap
from collections.abc import Iterable

WIDTH = 130


def paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def bullets(items: Iterable[str]) -> str:
    return "\n".join(paragraph(f"- {item}", "  ") for item in items)
