"""Data goes to standard output, as a table, JSON or YAML. Messages go to standard error."""

import codecs
import csv
import io
import json
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from enum import IntEnum, StrEnum
from typing import Annotated, Any

import typer

from easytask_tui.config.validation.wording import printable
from easytask_tui.definitions.names import labelled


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
_LAST_COLUMN_ROOM = 12  # of the last column, only so much has to fit a terminal; a long reason may wrap
_GAP = "  "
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
        # One record a line suits grep.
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
    text = lines_of(value)
    return f"'{text}" if value.lstrip().startswith(_STARTS_A_FORMULA) else text


def print_records(
    records: Sequence[Mapping[str, Any]],
    form: Format,
    columns: Sequence[str],
    empty: str = "",
    zones: Mapping[str, tzinfo] | None = None,
    optional: Sequence[str] = (),
) -> None:
    """A table has just these columns. The other forms have every key.

    `zones` gives, by its name, the zone in which a table shows the times of a record.
    On a terminal that is too narrow, the `optional` columns are left out, in their order, until the rest fit.
    """
    if form is Format.CSV and not records:
        print_csv([], columns)
    elif form is not Format.TABLE:
        print_data(records, form)
    elif records:
        _print_table(records, columns, zones or {}, optional)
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
    records: Sequence[Mapping[str, Any]],
    columns: Sequence[str],
    zones: Mapping[str, tzinfo],
    optional: Sequence[str],
) -> None:
    """One line a record whatever the terminal's width, so that it suits grep and any number of rows."""
    from rich.cells import cell_len
    from rich.console import Console

    table = {
        column: [_heading(column), *(_cell(column, each, zones) for each in records)] for column in columns
    }
    widths = {column: max(map(cell_len, cells)) for column, cells in table.items()}
    left_out = _columns_that_do_not_fit(widths, optional) if sys.stdout.isatty() else []
    shown = [column for column in columns if column not in left_out]
    terminal = Console()
    coloured = terminal.is_terminal and not terminal.no_color
    for line in zip(*(table[column] for column in shown), strict=True):
        cells = [
            cell + " " * (widths[column] - cell_len(cell)) for column, cell in zip(shown, line, strict=True)
        ]
        if coloured and "state" in shown:
            place = shown.index("state")
            cells[place] = typer.style(cells[place], fg=_COLOURS.get(line[place]))
        print(_GAP.join(cells).rstrip())
    if left_out:
        tell(f"No room for {', '.join(map(_heading, left_out))}.\n  To see all columns, add: | less -S")


def _columns_that_do_not_fit(widths: Mapping[str, int], optional: Sequence[str]) -> list[str]:
    *leading, last = widths.values()
    needed = sum(width + len(_GAP) for width in leading) + min(last, _LAST_COLUMN_ROOM)
    room = shutil.get_terminal_size().columns
    left_out = []
    for column in optional:
        if needed > room and column in widths:
            left_out.append(column)
            needed -= widths[column] + len(_GAP)
    return left_out


def _heading(column: str) -> str:
    return column.removesuffix("_at").replace("_", " ").upper()


def _cell(column: str, record: Mapping[str, Any], zones: Mapping[str, tzinfo]) -> str:
    if (value := record.get(column)) is None:
        return ""
    if column == "state":
        return state_word(record)
    if column == "name":
        value = labelled(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if column in ("at", "last_seen", "since") or column.endswith("_at"):
        return shown_time(value, zones.get(record.get("name", "")))
    return printable(" ".join(str(value).split()))
