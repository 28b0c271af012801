"""`easytask handover`."""

import re
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import past_moment, past_option
from easytask_tui.cli.context import now_of, place_of, reads_of
from easytask_tui.cli.output import Format, print_data
from easytask_tui.config.validation.wording import printable
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.explain.phrases import clock
from easytask_tui.service.presence import probe
from easytask_tui.service.reports import iso

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from easytask_tui.service.handover import Item

app = typer.Typer()

_TITLES = {
    "problems": "Open problems",
    "approvals": "Approvals waiting",
    "at_risk": "Deadlines at risk in the next 24 hours",
    "holds": "Holds",
    "freezes": "Freezes",
    "bypasses": "Bypasses",
    "disabled": "Disabled",
    "not_saved": "On or off, unlike in the files",
    "repairs": "Repairs and notes",
    "closed_problems": "Problems fixed or acknowledged",
}
# An underscore within a word is not markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#]|(?<![^\W_])_|_(?![^\W_])")


class HandoverFormat(StrEnum):
    TEXT = "text"
    TABLE = "table"  # the same, by the name that other commands give it
    MARKDOWN = "markdown"
    JSON = "json"
    YAML = "yaml"


@app.command()
def handover(
    context: typer.Context,
    since: Annotated[str, past_option("The start of the shift, for what was done.")] = "24h",
    output: Annotated[
        HandoverFormat, typer.Option("-o", "--output", case_sensitive=False, help="How to print it.")
    ] = HandoverFormat.TEXT,
) -> None:
    """Print what the next shift needs to know."""
    reads, now = reads_of(context), now_of(context)
    name, zone, _ = reads.about()
    start = past_moment("--since", since, zone, now)
    sections, presence = reads.engine.handover(start, now)._asdict(), probe(place_of(context))
    health = "; ".join(filter(None, [presence.status.value, presence.error, *presence.warnings]))
    if output in (HandoverFormat.JSON, HandoverFormat.YAML):
        data = {
            key: [each._asdict() | {"at": iso(each.at)} for each in items] for key, items in sections.items()
        }
        print_data({"at": iso(now), "since": iso(start), "scheduler": health, **data}, Format(output.value))
        return
    is_markdown = output is HandoverFormat.MARKDOWN
    top, heading, bullet = ("# ", "## {}\n", "- ") if is_markdown else ("", "{}:", "  ")

    def text(written: str) -> str:
        line = printable(" ".join(written.split()))
        return _MARKUP.sub(r"\\\g<0>", line) if is_markdown else line

    print(top + text(f"Handover of {name} at {clock(now, zone)} ({zone})"))
    if is_markdown:
        print()
    print(text(f"Since {clock(start, zone)}. Scheduler: {health}."))
    for key, title in _TITLES.items():
        if sections[key]:
            print(f"\n{heading.format(title)}")
            print(*(bullet + text(_line(each, zone)) for each in sections[key]), sep="\n")
    if empty := [title.lower() for key, title in _TITLES.items() if not sections[key]]:
        print(f"\nNothing under: {'; '.join(empty)}.")


def _line(item: "Item", zone: "ZoneInfo") -> str:
    when = "" if item.at is None else f"{clock(item.at, zone)} "
    return f"{when}{labelled(item.name)}: {item.text}" if item.name else f"{when}{item.text}"
