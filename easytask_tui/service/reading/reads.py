"""The one interface through which the console and the commands read."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from easytask_tui.definitions.names import Names
from easytask_tui.service.reading import grid, hosts, masked, output
from easytask_tui.service.reading.here import Here
from easytask_tui.service.reading.output import AttemptOutput
from easytask_tui.service.reading.read import Read
from easytask_tui.service.server import Place, Server
from easytask_tui.store import audit, batches, past, problems, zones
from easytask_tui.store.hosts import recent_workers
from easytask_tui.store.reader import Reader

if TYPE_CHECKING:
    from easytask_tui.service.reading.engine_reads import EngineReads


class Reads(output.OutputReads):
    """Each blocks, so in a console it is for a thread. Each raises `NoStore` until a scheduler has run."""

    about = Read(masked.about)
    hosts = Read(hosts.read_hosts)
    workers = Read(recent_workers)
    deliveries = Read(Reader.deliveries)

    # The grid, and what is loaded
    first_rows = Read(grid.first_rows)
    grid_news = Read(grid.grid_news)
    rows = Read(Reader.rows)
    row = Read(Reader.row)
    full_name = Read(Reader.full_name)
    names_and_ids = Read(Reader.names_and_ids)
    version = Read(Reader.version)
    definition = Read(masked.definition)
    zones_of = Read(zones.job_zones)
    days_of = Read(masked.days_of)

    # Runs
    run = Read(masked.run)
    runs = Read(masked.runs)
    open_runs = Read(masked.open_runs)
    members_of = Read(masked.members_of)
    items_of = Read(masked.items_of)
    attempts = Read(Reader.attempts)
    attempts_of_many = Read(audit.attempts)
    is_closed = Read(Reader.is_closed)
    jobs_with_several_running = Read(Reader.jobs_with_several_running)
    batches_of = Read(batches.batches_of)
    progress_of = Read(batches.progress_of)
    head = Read(past.head)
    last_head = Read(past.last)
    heads_beside = Read(past.beside)
    names_in = Read(past.names)
    results = Read(past.results)
    in_runs = Read(past.in_runs)

    # Problems
    open_problems = Read(problems.open_problems)
    problems_open_at = Read(problems.open_at)
    runs_of_problem = Read(problems.runs_in_words)
    ids_named_by = Read(problems.ids_named_by)

    # The journal
    story = Read(Reader.story)
    story_until = Read(past.story_until)
    journal_beginning = Read(past.beginning)
    journal_end = Read(Reader.journal_end)
    journal_after = Read(Reader.journal_after)
    last_change = Read(past.last_change)
    mark_at = Read(past.mark_at)
    step = Read(past.step)
    shown_at = Read(past.shown_at)

    # The audit trail
    event = Read(Reader.event)
    events = Read(audit.events)
    events_beside = Read(Reader.events_beside)
    audited_name = Read(audit.full_name)

    # Output
    switches = Read(Reader.switches)
    last_lines = Read(output.last_lines)
    has_ended = Read(output.has_ended)
    scheduler_log = Read(output.scheduler_log)

    @cached_property
    def engine(self) -> "EngineReads":
        """The reads that need the engine or whole definitions, which are slow to import."""
        from easytask_tui.service.reading.engine_reads import EngineReads

        return EngineReads(self.form)

    def names(self) -> Names:
        return Names(self.names_and_ids())

    def output(self, key: str) -> AttemptOutput:
        """It is empty until it is measured."""
        return AttemptOutput(partial(self.output_sizes, key), partial(self.output_part, key))

    def close(self) -> None:
        """It can be used again, and then sees a store that has been replaced."""
        self.form.close()


def open_reads(place: Place, tell_of_outages: Callable[[str], None] | None = None) -> Reads:
    """With `tell_of_outages`, a read waits for a connection that is lost to come back."""
    if isinstance(place, Server):
        from easytask_tui.service.reading.remote import Remote

        return Reads(Remote(place, tell_of_outages))
    return Reads(Here(place))
