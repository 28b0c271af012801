"""`easytask calendars`: what the calendars hold, as a reload would read them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any

import typer

from easytask_tui.cli.context import workspace_of
from easytask_tui.cli.output import Exit, Format, Output, print_records, tell
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import WorkspaceError

if TYPE_CHECKING:
    from easytask_tui.config.validation.problems import FileProblem
    from easytask_tui.schedule.calendars import Calendar

app = typer.Typer(help="Calendars: which there are, and their dates.", no_args_is_help=True)


@app.command("list")
def list_calendars(context: typer.Context, output: Output = Format.TABLE) -> None:
    """List the calendars in calendars/, and the built-in ones that jobs name."""
    from easytask_tui.config.settings import read_settings
    from easytask_tui.definitions.calendars.folder import read_calendars
    from easytask_tui.definitions.calendars.lookup import Calendars
    from easytask_tui.definitions.loader import read_drafts

    workspace, problems = workspace_of(context), list["FileProblem"]()
    settings = read_settings(workspace)
    calendars = Calendars(read_calendars(workspace, settings, problems))
    names = {name.lower(): name for name in calendars.data}
    users = defaultdict[str, dict[str, None]](dict)
    for draft in read_drafts(workspace, settings).drafts:
        for _, name in draft.calendar_names + (draft.defaults.calendar_names if draft.defaults else []):
            names.setdefault(name.lower(), name.upper())
            users[name.lower()][draft.full_name] = None
    records = []
    for calendar in calendars.all_of(names[key] for key in sorted(names)):
        used_by = list(users[calendar.name.lower()])
        summary = _summary(calendar, has_a_file=calendar.name in calendars.data)
        records.append(summary | {"used_by": len(used_by) if output is Format.TABLE else used_by})
    empty = "There is no file in calendars/, and no job names a built-in calendar such as US_HOLIDAYS."
    print_records(records, output, ["name", "source", "first", "last", "weekend", "used_by"], empty)
    _report(problems)


@app.command()
def show(
    context: typer.Context,
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A file in calendars/, or a built-in calendar.")
    ],
    year: Annotated[
        int | None,
        typer.Option(
            min=1900,
            max=2999,
            metavar="Y",
            help="Default: every year of a file; this year if it is built in.",
        ),
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """List each holiday and blackout that counts."""
    from easytask_tui.config.settings import read_settings
    from easytask_tui.definitions.calendars.folder import read_calendars
    from easytask_tui.definitions.calendars.lookup import Calendars

    workspace, problems = workspace_of(context), list["FileProblem"]()
    settings = read_settings(workspace)
    calendars = Calendars(read_calendars(workspace, settings, problems, only={name.lower()}))
    _report(problems)
    if (calendar := calendars.find(name)) is None:
        every = Calendars(read_calendars(workspace, settings, []))
        raise WorkspaceError(f"there is no calendar {quoted(name)}.\n  {every.remedy_for(name)}")
    years = {year} if year else _years_in_its_file(calendar)
    if calendar.built_in and not year:
        years.add(datetime.now(settings.zone).year)
    records = sorted(_entries(calendar, years), key=lambda record: record["date"])
    columns = ["date", *(("from", "until") if calendar.blackouts else ()), "reason"]
    print_records(records, output, columns, f"It has no dates{f' in {year}' if year else ''}.")


def _report(problems: list["FileProblem"]) -> None:
    for problem in problems:
        tell(problem.labelled)
    if any(problem.severity == "error" for problem in problems):
        raise typer.Exit(Exit.FAILED)


def _summary(calendar: "Calendar", *, has_a_file: bool) -> dict[str, Any]:
    from easytask_tui.schedule.run_days import show_weekdays

    first, last = calendar.bounds
    has_ends = not calendar.built_in and first <= last
    sources = {"built in": calendar.built_in, "file": has_a_file}
    return {
        "name": calendar.name,
        "source": " and ".join(source for source, applies in sources.items() if applies),
        "first": first.isoformat() if has_ends else None,
        "last": last.isoformat() if has_ends else None,
        "weekend": show_weekdays(calendar.built_in.weekend) if calendar.built_in else None,
    }


def _years_in_its_file(calendar: "Calendar") -> set[int]:
    spans = (*calendar.holidays, *calendar.blackouts)
    return {year for start, end, _ in spans for year in range(start.year, end.year + 1)}


def _entries(calendar: "Calendar", years: set[int]) -> Iterator[dict[str, str]]:
    """A record for each day of a holiday, and one for each blackout."""
    for year in years:
        days = (date(year, 1, 1) + timedelta(number) for number in range(366))
        for day in days:
            if day.year == year and (reason := calendar.holiday_on(day)) is not None:
                yield {"date": day.isoformat(), "reason": reason}
    for start, end, reason in calendar.blackouts:
        if not years.isdisjoint(range(start.year, end.year + 1)):
            times = {"from": start.isoformat(), "until": end.isoformat()}
            yield {"date": start.date().isoformat(), "reason": reason, **times}
