"""The words of the detail panes."""

import json

from rich.text import Text

from easytask_tui.console.clock import Clock, duration
from easytask_tui.console.detail.facts import RowFacts
from easytask_tui.console.drawing import Hanging, state_counts
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.rows.problems import in_words
from easytask_tui.console.shown import (
    CAUSES,
    MEANINGS,
    URGENT,
    shown,
    shown_as,
)
from easytask_tui.console.text import lines_of, one_line, shortened
from easytask_tui.definitions.names import bare, labelled, split_item
from easytask_tui.definitions.states import LIVE, State
from easytask_tui.engine.explain.phrases import usage
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.runners.files import Stream

_LONGEST_VALUE = 4000
_LONGEST_RECORD = 400


def summary(row: Row, live: Live, look: Look) -> Text:
    """The full reason, which the grid may have cut, and the run that it belongs to."""
    reason = Text(one_line(row.reason), look.bad if row.state in CAUSES else "")
    parts = [reason] if reason else []
    if row.kind == "group" and row.run_date:
        tally = live.outline.tally(row.name)
        members = Text(", ").join(state_counts(tally, look))
        # A running group's reason counts its failures, which the tally repeats.
        repeats = row.state in LIVE and any(tally[each] for each in CAUSES)
        parts = [each for each in ([members] if repeats else [reason, members]) if each]
    parts += [Text(one_line(mark), look.warning) for mark in live.marks_of(row)]
    earlier = [
        Text(in_words(each, earlier=True), look.bad) for each in live.outline.problems.not_shown_by(row)
    ]
    parts = [*parts, *earlier] if row.state in URGENT else [*earlier, *parts]
    facts = (
        row.run_date and f"run of {row.run_date}",
        row.finished_at and f"ended {live.clock.moment(row.finished_at)}",
        row.next_at and f"next {live.clock.moment(row.next_at)}",
    )
    parts += [Text(fact, look.muted) for fact in facts if fact]
    parts = parts or [Text(MEANINGS[shown(row)], look.muted)]
    if item := _item_behind_its_label(row):
        parts.append(Text(shortened(one_line(item), _LONGEST_RECORD)))
    return Hanging(look.badge(shown(row)) + "  ", look.joined(parts))


def _item_behind_its_label(row: Row) -> str | None:
    return None if labelled(row.name) == row.name else split_item(row.name)[1]


def output(facts: RowFacts, look: Look) -> list[Text]:
    shown_task = facts.shown_task
    member = (
        f"{shortened(bare(labelled(shown_task.name)), 16)} "
        if shown_task and shown_task.name != facts.row.name
        else ""
    )
    labels = {
        Stream.STDOUT: Text.assemble((f"{member}out", look.muted), (" │ ", look.faint)),
        Stream.STDERR: Text.assemble((member, look.muted), ("err", look.bad), (" │ ", look.faint)),
    }
    if facts.output:
        return [Hanging(labels[line.stream], line.text) for line in facts.output]
    if shown_task is None:
        why_empty = "No member has started."
    elif member:
        why_empty = f"No output from {member.rstrip()}."
    elif shown_task.attempt_key is None:
        why_empty = "It has not started."
    else:
        why_empty = "No output yet." if shown_task.state in LIVE else "It wrote no output."
    return [Text(why_empty, look.muted)]


def attempts(facts: RowFacts, clock: Clock, look: Look) -> list[Text]:
    """The attempts, latest first, and under them the row's changes of state."""
    lines = [
        line
        for each in reversed(facts.attempts)
        for line in (_attempt(each, clock, look), *_record(each, look))
    ]
    if facts.shown_task and facts.shown_task.name != facts.row.name and lines:
        lines.insert(0, Text(one_line(bare(labelled(facts.shown_task.name))), look.muted))
    lines = lines or [Text("No attempts.", look.muted)]
    changes = [
        Hanging(
            Text.assemble(
                (f"{clock.moment(entry.at):<10} ", look.muted),
                (f"{state.name:<11}", look.ink(state)),
            ),
            Text(one_line(entry.reason), look.muted),
        )
        for entry in reversed(facts.changes)
        if entry.state and entry.state not in (State.TRIGGER, State.STARTED)
        for state in [shown_as(entry.state, entry.stale, entry.bypassed)]
    ]
    return [*lines, Text(), *changes] if changes else lines


def _attempt(attempt: Attempt, clock: Clock, look: Look) -> Text:
    label = Text.assemble(
        (f"{clock.moment(attempt.started_at or attempt.decided_at):<10} ", look.muted),
        (f"attempt {attempt.number:<2} ", look.strong),
    )
    return Hanging(label, outcome(attempt, look))


def _record(attempt: Attempt, look: Look) -> list[Text]:
    facts = {
        "used": usage(attempt.cpu_seconds, attempt.peak_memory_bytes),
        "ran": attempt.cmd,
        "with": " ".join(f"{name}={value}" for name, value in attempt.params.items()),
        "published": " ".join(f"{key}={value}" for key, value in attempt.values.items()),
    }
    return [
        Hanging(Text(f"{label:>10} ", look.muted), Text(shortened(one_line(text), _LONGEST_RECORD)))
        for label, text in facts.items()
        if text
    ]


def outcome(attempt: Attempt, look: Look) -> Text:
    if attempt.ending is None:
        result = Text(f"running, pid {attempt.pid}" if attempt.pid else "starting", look.ink(State.RUNNING))
    elif attempt.ending is Ending.EXITED:
        result = Text(f"exit {attempt.exit_code}", look.bad if attempt.exit_code else look.good)
    else:
        result = Text(attempt.ending.value, look.bad)
    after = (
        f" after {duration(attempt.finished_at - attempt.started_at)}"
        if attempt.finished_at and attempt.started_at
        else ""
    )
    where = f" on {one_line(attempt.host)}" if attempt.host else ""
    detail = f": {one_line(attempt.detail)}" if attempt.detail else ""
    return Text.assemble(result, (after + where + detail, look.muted))


def definition(facts: RowFacts, look: Look) -> list[Text]:
    """As it is loaded. An item that goes by a label comes first, and then the command."""
    fields = {key: value for key, value in facts.fields.items() if key != "name"}
    if item := _item_behind_its_label(facts.row):
        fields = {"item": item} | fields
    if facts.source:
        fields["file"] = f"{facts.source.file}:{facts.source.line}"
    width = max(map(len, fields), default=0) + 2
    lines: list[Text] = []
    for key in sorted(fields, key=lambda key: key not in ("item", "cmd")):
        value = fields[key] if isinstance(fields[key], str) else json.dumps(fields[key], ensure_ascii=False)
        value = value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}…"
        for number, line in enumerate(lines_of(value)):
            label = Text(("" if number else one_line(key)).ljust(width), look.muted)
            lines.append(Hanging(label, Text(line)))
    return lines
