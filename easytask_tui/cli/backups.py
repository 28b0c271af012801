"""Taking a backup of the store, and going back to one."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import workspace_of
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
    yield "\nTo look before anything starts: `easytask serve --detach --held`. Reopen any console that is open."


def _counts(counts: dict[str, int]) -> list[str]:
    return [f"{name}: {count:,}" for name, count in counts.items()]


def _section(heading: str, lines: Collection[str]) -> Iterator[str]:
    if lines:
        yield f"\n{heading}"
        yield from (f"  {line}" for line in lines)
