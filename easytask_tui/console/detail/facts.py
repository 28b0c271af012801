"""What is known about one row beyond the grid. Reading it may be slow, so it is done in a thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from easytask_tui.config.workspace import Workspace
from easytask_tui.console.detail import source as sources
from easytask_tui.console.operating.subject import Subject
from easytask_tui.definitions.catalogue import Document, Source
from easytask_tui.definitions.fields.glossary import VARIABLE_MAPS
from easytask_tui.definitions.names import bare
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.service.tail import OutputLine, OutputTail
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import DefinitionRecord, RunRecord

_CHANGES_SHOWN = 30


@dataclass(frozen=True)
class Facts:
    row: Row
    shown_task: Row | None = None  # whose output and attempts these are: for a group, a member
    output: Sequence[OutputLine] = ()
    attempts: Sequence[Attempt] = ()
    changes: Sequence[JournalEntry] = ()
    fields: Document = field(default_factory=dict)
    source: Source | None = None
    other_run: RunRecord | None = None  # set if the output is not from the run that the row shows
    not_secret: Sequence[str] = ()  # the setting


class FactReader:
    """Caches what it read last, so that reading again is cheap, however large the group or the output."""

    def __init__(self, workspace: Workspace, reader: Reader) -> None:
        self._logs, self._reader = workspace.logs, reader
        self._definition: DefinitionRecord | None = None
        self._members: dict[str, Document] = {}
        self._tails: dict[str, OutputTail] = {}

    def facts(self, row: Row, shown_task: Row | None) -> Facts:
        reader = self._reader
        attempts = reader.attempts(shown_task.run_id) if shown_task and shown_task.run_id else []
        changes = reader.story(row.name, _CHANGES_SHOWN)
        not_secret = (reader.scheduler().settings or {}).get("not_secret", ())
        output = self._output(shown_task)
        return Facts(row, shown_task, output, attempts, changes, *self._defined(row), not_secret=not_secret)

    def facts_in_other_run(self, subject: Subject) -> Facts:
        """With the output that the logs screen would open on."""
        row, shown_task = subject.rows[0], None
        if found := sources.find(self._reader, subject):
            run, key = found.run, found.attempts[-1].key if found.attempts else None
            shown_task = row._replace(name=run.name, state=run.state, run_id=run.run_id, attempt_key=key)
        elif row.kind == "task":
            shown_task = row._replace(run_id=None, attempt_key=None)
        other_run = self._reader.run(subject.run_id) if subject.run_id else None
        return replace(self.facts(row, shown_task), other_run=other_run)

    def renewed(self, known: Facts) -> Facts:
        """Output and the loaded definition can change while the row does not."""
        fields, source = self._defined(known.row)
        return replace(known, output=self._output(known.shown_task), fields=fields, source=source)

    def _output(self, shown_task: Row | None) -> Sequence[OutputLine]:
        if shown_task is None or (key := shown_task.attempt_key) is None:
            return ()
        if key not in self._tails:
            self._tails = {key: OutputTail(AttemptFiles(self._logs, key))}
        return self._tails[key].lines()

    def _defined(self, row: Row) -> tuple[Document, Source | None]:
        if self._definition is None or self._definition.version != self._reader.version(row.job):
            self._definition = self._reader.definition(row.job)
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
