"""What is known about one row beyond the grid. Reading it may be slow, so it is done in a thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rich.text import Text

from easytask_tui.console.detail import source as sources
from easytask_tui.console.operating.subject import Subject
from easytask_tui.definitions.catalogue import Document, Source
from easytask_tui.definitions.fields.glossary import VARIABLE_MAPS
from easytask_tui.definitions.names import bare
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.runners.files import Stream
from easytask_tui.runners.merged_log import LogPosition
from easytask_tui.service.reading.reads import Reads
from easytask_tui.service.tail import BYTES_READ, LINES_KEPT, OutputLine, drawn_lines
from easytask_tui.store.records import DefinitionRecord, RunRecord

_CHANGES_SHOWN = 30


@dataclass(frozen=True)
class RowFacts:
    row: Row
    shown_task: Row | None = None  # whose output and attempts these are: for a group, a member
    output: Sequence[OutputLine] = ()
    attempts: Sequence[Attempt] = ()
    changes: Sequence[JournalEntry] = ()
    fields: Document = field(default_factory=dict)
    source: Source | None = None
    other_run: RunRecord | None = None  # set if the output is not from the run that the row shows


class FactReader:
    """Caches what it read last, so that reading again is cheap, however large the group or the output."""

    def __init__(self, reads: Reads) -> None:
        self._reads = reads
        self._definition: DefinitionRecord | None = None
        self._members: dict[str, Document] = {}
        # The attempt's key, how far its output went, and the last lines of that.
        self._tail: tuple[str, LogPosition, list[OutputLine]] | None = None

    def facts(self, row: Row, shown_task: Row | None) -> RowFacts:
        reads = self._reads
        attempts = reads.attempts(shown_task.run_id) if shown_task and shown_task.run_id else []
        changes = reads.story(row.name, _CHANGES_SHOWN)
        output = self._output(shown_task)
        return RowFacts(row, shown_task, output, attempts, changes, *self._defined(row))

    def facts_in_other_run(self, subject: Subject) -> RowFacts:
        """With the output that the logs screen would open on."""
        row, shown_task = subject.rows[0], None
        if found := sources.find(self._reads, subject):
            run, key = found.run, found.attempts[-1].key if found.attempts else None
            shown_task = row._replace(name=run.name, state=run.state, run_id=run.run_id, attempt_key=key)
        elif row.kind == "task":
            shown_task = row._replace(run_id=None, attempt_key=None)
        other_run = self._reads.run(subject.run_id) if subject.run_id else None
        return replace(self.facts(row, shown_task), other_run=other_run)

    def renewed(self, known: RowFacts) -> RowFacts:
        """Output and the loaded definition can change while the row does not."""
        fields, source = self._defined(known.row)
        return replace(known, output=self._output(known.shown_task), fields=fields, source=source)

    def _output(self, shown_task: Row | None) -> Sequence[OutputLine]:
        if shown_task is None or (key := shown_task.attempt_key) is None:
            return ()
        seen, lines = self._tail[1:] if self._tail and self._tail[0] == key else (None, [])
        try:
            if found := self._reads.last_lines(key, LINES_KEPT, BYTES_READ, seen):
                lines = drawn_lines(found[1])
                self._tail = key, found[0], lines
        except OSError as error:
            return [OutputLine(Stream.STDERR, None, Text(f"This cannot be read: {error.strerror}."))]
        return lines

    def _defined(self, row: Row) -> tuple[Document, Source | None]:
        if self._definition is None or self._definition.version != self._reads.version(row.job):
            self._definition = self._reads.definition(row.job)
            members = self._definition.document.get("tasks", ()) if self._definition else ()
            self._members = {str(member["name"]): member for member in members}
        if self._definition is None:
            return {}, None
        document, source = self._definition.document, self._definition.sources.get(row.defined_as)
        if not row.is_member:
            return {key: value for key, value in document.items() if key != "tasks"}, source
        own, defaults = self._members.get(bare(row.defined_as), {}), document.get("defaults", {})
        fields = own | {key: value for key, value in defaults.items() if key not in own}
        for key in VARIABLE_MAPS:
            if isinstance(own.get(key), dict) and isinstance(defaults.get(key), dict):
                fields[key] = defaults[key] | own[key]
        return fields, source
