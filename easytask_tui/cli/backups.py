"""Taking a backup of the store, and going back to one."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.context import workspace_of
from easytask_tui.cli.output import tell

if TYPE_CHECKING:
    from easytask_tui.service.backups import Restored

app = typer.Typer()


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write it.", readable=False)],
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it is an earlier backup.")] = False,
) -> None:
    """Write a consistent copy of the store. The scheduler may go on running."""
    from easytask_tui.service.backups import back_up

    if str(file) == "-":
        raise typer.BadParameter("a backup cannot go to standard output; name a file")
    target = file.expanduser().resolve()
    back_up(workspace_of(context), target, replace=force)
    tell(f"Wrote {target} ({target.stat().st_size / 1e6:,.1f} MB). Definition files and logs are not in it.")


@app.command()
def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `backup` wrote.")],
) -> None:
    """Go back to a backup, with the scheduler stopped. The present store is kept aside."""
    from easytask_tui.service import backups

    tell("\n".join(_report(backups.restore(workspace_of(context), file.expanduser().resolve()))))


@app.command()
def move_store(
    context: typer.Context,
    to_sqlite: Annotated[bool, typer.Option("--to-sqlite", help="Back from PostgreSQL.")] = False,
) -> None:
    """Move a stopped workspace's store to the PostgreSQL that its settings name."""
    from easytask_tui.service import moving

    workspace = workspace_of(context)
    if to_sqlite:
        moving.to_sqlite(workspace)
        tell("The store is now in SQLite. Remove `store` from easytask.toml, and start the scheduler.")
    else:
        tell(
            f"The store is now {moving.to_postgres(workspace)}. Start the scheduler, and it adopts what is running."
        )


def _report(restored: "Restored") -> Iterator[str]:
    yield f"Restored the store as of {restored.as_of}."
    if restored.aside:
        yield f"The one that was here is now {restored.aside}."
    runs, triggers = restored.written_off
    yield from _section(
        "Unfinished in the backup, and now TERMINATED, since they may have run:",
        [f"{run.job.name}, {run.run_date}" for run in runs],
    )
    yield from _section("Triggers since the backup, which will not be run:", _counts(triggers))
    yield from _section("Files that the backup does not know, which will not be run:", restored.unknown_files)
    if restored.work_since:
        started, events = restored.work_since
        yield from _section("Runs that did start since the backup, and are not in it:", _counts(started))
        yield from _section("Events since the backup, which are undone:", _counts(Counter(events)))
    else:
        yield "\nWhat ran, and what was disabled, frozen or held since the backup, is not known."
    yield from _of_hosts(restored)
    yield "\nTo look before anything starts: `easytask serve --detach --held`. Reopen any console that is open."


def _of_hosts(restored: "Restored") -> Iterator[str]:
    survey = restored.survey
    yield from _section(
        "Running on hosts in the backup. The scheduler adopts each, or takes the result that its host kept:",
        _counts(Counter(restored.on_hosts.values())),
    )
    yield from _section(
        "Started on hosts since the backup:",
        [f"{host}: {line}" for host, counts in sorted(survey.started.items()) for line in _counts(counts)],
    )
    yield from _section(
        "Still on a host, and not in the backup. The task does not start there again until this has ended:",
        [f"{host}: {name}" for key, (host, name) in survey.running.items() if key not in restored.on_hosts],
    )
    yield from _section(
        "Hosts that could not be asked. Their attempts are unreachable until they answer:",
        [f"{host}: {cause}" for host, cause in survey.silent.items()],
    )


def _counts(counts: dict[str, int]) -> list[str]:
    return [f"{name}: {count:,}" for name, count in counts.items()]


def _section(heading: str, lines: Collection[str]) -> Iterator[str]:
    if lines:
        yield f"\n{heading}"
        yield from (f"  {line}" for line in lines)
