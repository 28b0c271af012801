"""`easytask import`: bringing jobs over from elsewhere."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from easytask_tui.cli.arguments import label_of, text_of, workspace_of
from easytask_tui.cli.output import Format, Output, print_records, tell
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.names import numbered
from easytask_tui.engine.explain.phrases import counted

if TYPE_CHECKING:
    from easytask_tui.config.settings import Settings

app = typer.Typer(help="Bring jobs over from elsewhere.", no_args_is_help=True)


@app.command()
def crontab(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A crontab, or - for standard input.")],
    system: Annotated[
        bool, typer.Option("--system", help="It has a user column, as /etc/crontab has.")
    ] = False,
    host: Annotated[str | None, typer.Option(help="The host that its jobs run on.")] = None,
    inactive: Annotated[bool, typer.Option("--inactive", help="Import them switched off.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Write a crontab's jobs into a new file under jobs/, and list whatever cannot carry over."""
    from easytask_tui.config.validation.problems import InvalidDefinitions, errors_among
    from easytask_tui.definitions.crontab.converting import convert
    from easytask_tui.definitions.crontab.reading import read_crontab
    from easytask_tui.definitions.loader import read_workspace

    workspace = workspace_of(context)
    loaded, settings = read_workspace(workspace)
    if loaded.catalogue is None:
        tell("Nothing was imported, since the names already in use cannot be told until these are mended:")
        raise InvalidDefinitions(loaded.problems)
    label = label_of(file)
    shared = {"run_on_host": host, "active": False if inactive else None, **_crons_clock(settings)}
    existing = (job.document for job in loaded.catalogue.jobs.values())
    done = convert(label, read_crontab(label, text_of(file), system=system), settings, existing, shared)
    for problem in done.problems:
        tell(str(problem))
    if errors_among(done.problems):
        raise WorkspaceError("Nothing was imported.")

    records = [{"line": line, **document} for line, document in zip(done.lines, done.documents, strict=True)]
    print_records(records, output, ["line", "name", "cron", "cmd"], "There was nothing new to import.")
    if records:
        path = _write(workspace, "crontab" if file == "-" else Path(file).name, done.documents)
        lines = ", ".join(map(str, done.lines))
        tell(
            f"{label}: line{'s' * (len(records) > 1)} {lines}: runs do not overlap here, as they could under cron.\n"
            '  A trigger that finds the last run at work is skipped; "on_overlap": "queue" keeps it waiting.\n'
            f"Wrote {counted(len(records), 'task')} to {path}. Take them out of cron before you load them with "
            "`easytask events refresh-graph`, or they will run twice."
        )


def _crons_clock(settings: "Settings") -> dict[str, str]:
    """Cron goes by the machine's zone and its midnight, whatever the workspace's defaults are."""
    from easytask_tui.config.settings import Settings

    machine = Settings()
    zone = (
        {} if settings.timezone is None or settings.zone == machine.zone else {"timezone": str(machine.zone)}
    )
    return zone | ({} if settings.day_starts == machine.day_starts else {"day_starts": "00:00"})


def _write(workspace: Workspace, source: str, documents: list[dict[str, Any]]) -> Path:
    from easytask_tui.definitions.editing import saving

    folder = workspace.root / "jobs"
    folder.mkdir(mode=0o755, exist_ok=True)
    stem = re.sub(r"[^\w-]+", "-", source).strip("-") or "crontab"
    paths = (folder / f"{name}.json" for name in numbered(stem))
    path = next(path for path in paths if not path.exists() and not path.is_symlink())
    path.touch(0o640, exist_ok=False)  # crontabs are private, and their variables often hold passwords
    text = json.dumps(documents, indent=2, ensure_ascii=False) + "\n"
    saving.write([saving.Rewrite(path, f"jobs/{path.name}", "", text)])
    return path
