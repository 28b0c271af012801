from collections.abc import Callable, Iterator
from pathlib import Path

from reference import commands, fields, keys, settings

DOCS = Path(__file__).parent.parent / "docs"
PAGES: dict[str, Callable[[], Iterator[str]]] = {
    "fields.md": fields.blocks,
    "settings.md": settings.blocks,
    "cli.md": commands.blocks,
    "keys.md": keys.blocks,
}


def render(name: str) -> str:
    return "\n\n".join(["<!-- Written by `make docs`. Do not edit. -->", *PAGES[name]()]) + "\n"
