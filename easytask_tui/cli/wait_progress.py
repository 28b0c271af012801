"""`--wait`: following the runs that a backfill or a rerun has asked for, to their end."""

import sys
import time
from collections.abc import Sequence

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from easytask_tui.cli.context import place_of, reads_of
from easytask_tui.cli.output import Exit, tell
from easytask_tui.engine.model.events import Answer
from easytask_tui.service.presence import probe
from easytask_tui.store.batches import BatchProgress

_POLL = 0.1
_QUIET_POLLS = 50  # with no progress, after which it looks whether the scheduler is there
_FAILURES_SHOWN = 10


def wait_for(context: typer.Context, answers: Sequence[Answer]) -> None:
    """Exits with 1 unless every run has succeeded on current input."""
    reads = reads_of(context, follows=True)
    run_ids = [each.run_id for each in answers if each.accepted and each.run_id]
    if not run_ids:
        return
    batches = reads.batches_of(run_ids)
    columns = BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    last, quiet, is_away = None, 0, False
    with Progress(*columns, console=Console(stderr=True), disable=not sys.stderr.isatty()) as bar:
        line = bar.add_task("")
        try:
            while last is None or last.ended < last.total:
                time.sleep(_POLL)
                now = reads.progress_of(batches, run_ids)
                bar.update(line, completed=now.ended, total=now.total, description=_in_words(now))
                if bar.disable and (last is None or _in_words(now) != _in_words(last)):
                    tell(_in_words(now))
                quiet = quiet + 1 if now == last else 0
                last = now
                if (quiet + 1) % _QUIET_POLLS == 0:
                    was_away, is_away = is_away, not probe(place_of(context)).is_alive
                    if is_away != was_away:
                        tell(
                            "No scheduler is running. This goes on when one does."
                            if is_away
                            else "It is back."
                        )
        except KeyboardInterrupt:
            tell(
                "No longer waiting. The runs go on; to cancel them, use `easytask events terminate --all-runs`."
            )
            raise
    for run in last.not_well[:_FAILURES_SHOWN]:
        tell(f"{run.job} of {run.run_date} is {run.state}: see `easytask why --run {run.id}`")
    if last.not_well:
        raise typer.Exit(Exit.FAILED)


def _in_words(progress: BatchProgress) -> str:
    failed = f", of which {len(progress.not_well):,} did not succeed" if progress.not_well else ""
    return f"{progress.ended:,} of {progress.total:,} ended{failed}"
