"""Data goes to standard output, as a table, JSON or YAML. Messages go to standard error."""

import codecs
import csv
import io
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from enum import IntEnum, StrEnum
from typing import Annotated, Any

import typer

from easytask_tui.config.validation.wording import printable


class Exit(IntEnum):
    FAILED = 1
    NO_SCHEDULER = 3


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    YAML = "yaml"
    CSV = "csv"


Output = Annotated[
    Format, typer.Option("-o", "--output", case_sensitive=False, help="How to print the data.")
]

_STARTS_A_FORMULA = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
_COLOURS = {
    **dict.fromkeys(["SUCCESS", "ACTIVE"], "green"),
    **dict.fromkeys(["FAILED", "BLOCKED", "REJECTED", "TERMINATED"], "red"),
    **dict.fromkeys(["TRIGGER", "STARTED", "RUNNING"], "bright_blue"),
    **dict.fromkeys(["IDLE", "RESTARTING"], "yellow"),
    **dict.fromkeys(["FREEZE", "UNFREEZE"], "cyan"),
    "SKIPPED": "magenta",
    "SUCCESS (stale)": "yellow",
}


def lines_of(text: str) -> str:
    """Keeps line breaks, and makes every other control character harmless."""
    return "\n".join(map(printable, text.split("\n")))


def escape_what_cannot_be_printed() -> None:
    """For locales that are not UTF-8. The escapes are JSON's, so that JSON output stays valid."""

    def escaped(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        return json.dumps(error.object[error.start : error.end])[1:-1], error.end

    if isinstance(sys.stdout, io.TextIOWrapper) and codecs.lookup(sys.stdout.encoding).name != "utf-8":
        codecs.register_error("json_escape", escaped)
        sys.stdout.reconfigure(errors="json_escape")


def tell(message: str) -> None:
    print(lines_of(message), file=sys.stderr)


def print_data(data: Any, form: Format) -> None:
    """For data that has no table form, so `Format.TABLE` gives YAML."""
    if form is Format.CSV:
        listed = data if isinstance(data, list) else [data]
        records = [each if isinstance(each, Mapping) else {"text": each} for each in listed]
        print_csv(records, list(dict.fromkeys(key for each in records for key in each)))
    elif form is Format.JSON and isinstance(data, list) and data:
        # One record a line suits grep, and is written several times faster than indented JSON.
        print("[\n  " + ",\n  ".join(map(json.dumps, data)) + "\n]")
    elif form is Format.JSON:
        print(json.dumps(data, indent=2))
    else:
        import yaml

        print(yaml.safe_dump(json.loads(json.dumps(data)), sort_keys=False, allow_unicode=True), end="")


def print_csv(records: Iterable[Mapping[str, Any]], keys: Sequence[str]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerows([keys] if keys else [])
    writer.writerows([_csv_cell(record.get(key)) for key in keys] for record in records)


def _csv_cell(value: Any) -> str:
    """A spreadsheet would run text that starts as a formula does, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return "" if value is None else lines_of(json.dumps(value, ensure_ascii=False))
    return "'" * value.lstrip().startswith(_STARTS_A_FORMULA) + lines_of(value)


def print_records(
    records: Sequence[Mapping[str, Any]],
    form: Format,
    columns: Sequence[str],
    empty: str = "",
    zones: Mapping[str, tzinfo] | None = None,
) -> None:
    """A table has just these columns. The other forms have every key.

    `zones` gives, by its name, the zone in which a table shows the times of a record.
    """
    if form is Format.CSV and not records:
        print_csv([], columns)
    elif form is not Format.TABLE:
        print_data(records, form)
    elif records:
        _print_table(records, columns, zones or {})
    elif empty:
        tell(empty)


def state_word(record: Mapping[str, Any]) -> str:
    """Such as `SUCCESS (stale)`."""
    marks = [mark for mark in ("stale", "bypassed", "repaired") if record.get(mark)]
    return str(record["state"]) + (f" ({', '.join(marks)})" if marks else "")


def is_in_another_zone(moment: datetime) -> bool:
    return moment.utcoffset() != moment.astimezone().utcoffset()


def shown_time(iso_time: str, zone: tzinfo | None) -> str:
    """The zone is named if its clock differs from this terminal's."""
    if zone and is_in_another_zone(moment := datetime.fromisoformat(iso_time).astimezone(zone)):
        return f"{moment:%Y-%m-%d %H:%M:%S %Z}"
    return iso_time[:19].replace("T", " ")


def _print_table(
    records: Sequence[Mapping[str, Any]], columns: Sequence[str], zones: Mapping[str, tzinfo]
) -> None:
    """One line a record whatever the terminal's width, so that it suits grep and any number of rows."""
    from rich.cells import cell_len
    from rich.console import Console

    headings = [column.removesuffix("_at").replace("_", " ").upper() for column in columns]
    lines = [headings, *([_cell(column, record, zones) for column in columns] for record in records)]
    widths = [max(map(cell_len, cells)) for cells in zip(*lines, strict=True)]
    terminal = Console()
    coloured = terminal.is_terminal and not terminal.no_color
    for line in lines:
        cells = [cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        if coloured and "state" in columns:
            place = columns.index("state")
            cells[place] = typer.style(cells[place], fg=_COLOURS.get(line[place]))
        print("  ".join(cells).rstrip())


def _cell(column: str, record: Mapping[str, Any], zones: Mapping[str, tzinfo]) -> str:
    if (value := record.get(column)) is None:
        return ""
    if column == "state":
        return state_word(record)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if column in ("at", "last_seen", "since") or column.endswith("_at"):
        return shown_time(value, zones.get(record.get("name", "")))
    return printable(" ".join(str(value).split()))
