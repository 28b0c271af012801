"""What a question says: the action, its targets, and what will follow."""

from collections.abc import Collection, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from easytask_tui.config.validation.wording import printable
from easytask_tui.console.keys import key_for
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.operating.draft import EventDraft
from easytask_tui.console.operating.preview import PreviewText
from easytask_tui.console.operating.targets import ResolvedTarget
from easytask_tui.console.rows.problems import in_words
from easytask_tui.console.text import lines_of, one_line, shortened
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model import holds
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.service.on_disk import OnDisk

_TARGETS_SHOWN = 500
_STARTING = {Verb.FORCE_RUN_TASK, Verb.RERUN_TASK, Verb.BACKFILL}
_REFRESH_ONE = ("refresh", "Loads only this from the files. What is running is not changed.")
_WORDS = {
    Verb.FORCE_RUN_TASK: ("force run", "Starts now. It ignores the schedule, the dependency and any freeze."),
    Verb.RERUN_TASK: (
        "rerun",
        "Runs it again, with what follows it in its group; for a group, its failed and stale members.",
    ),
    Verb.TERMINATE_TASK: ("terminate", "Stops what runs and cancels what waits. Nothing is retried."),
    Verb.FREEZE_TASK: ("freeze", "Nothing starts for the rest of that day. What is running continues."),
    Verb.UNFREEZE_TASK: ("unfreeze", "What the freeze stopped still needs a force run or a trigger."),
    Verb.MODIFY_TASK_STATUS: ("mark", "Dependents follow. What has already run does not run again."),
    Verb.BYPASS_TASK: (
        "bypass",
        "Skips the command, and counts as a success. Later tasks still run.",
    ),
    Verb.DISABLE_TASK: ("disable", "Off until it is enabled. What needs its success is blocked."),
    Verb.ENABLE_TASK: ("enable", "Loads its definition from the files, and turns it on."),
    Verb.HOLD: ("hold", "Nothing starts until the release, and nothing is skipped."),
    Verb.RELEASE: ("release", "What was held starts now."),
    Verb.BACKFILL: ("backfill", "Makes a run for each trigger of those dates, the oldest first."),
    Verb.APPROVE_TASK: ("approve", "It goes on, in this run only. The audit trail names you."),
    Verb.REJECT_TASK: ("reject", "It is TERMINATED, and what needs it is blocked. A rerun asks again."),
    Verb.ACKNOWLEDGE: (
        "acknowledge",
        "It leaves the list, and its reminders stop. Nothing runs or changes state.",
    ),
    Verb.ACCEPT_CLOCK: ("accept", "Scheduling resumes from now. No trigger that has run fires again."),
    Verb.NOTE: ("put a note on", "The grid shows it, with your name."),
    Verb.REFRESH_TASK_DEFINITION: _REFRESH_ONE,
    Verb.REFRESH_TASK_GROUP_DEFINITION: _REFRESH_ONE,
    Verb.REFRESH_GRAPH: ("load", "Loads definitions, calendars and settings. What is running continues."),
    Verb.REFRESH_CALENDAR: ("refresh", "Loads the calendars, and leaves the definitions as they are."),
    Verb.ADHOC_TASK: ("run", "Runs once, now, as the workspace's owner."),
}
_WHOLES = {
    Verb.REFRESH_GRAPH: "the files",
    Verb.REFRESH_CALENDAR: "the calendars",
    Verb.ADHOC_TASK: "this command",
    Verb.ACCEPT_CLOCK: "the clock",
}


def action_label(draft: EventDraft) -> str:
    if draft.verb is Verb.NOTE:
        return "save the note"
    if "undo" in draft.options:
        return "undo the bypass"
    return f"{_WORDS[draft.verb][0]} {draft.options.get('status', '')}".rstrip()


def instead(offer: EventDraft) -> str:
    """The label of the key that takes an offer."""
    return (
        f"{action_label(offer)} on {offer.run_date}" if offer.run_date else f"{action_label(offer)} instead"
    )


def title(draft: EventDraft, targets: Sequence[ResolvedTarget]) -> str:
    if targets:
        subject = (
            shortened(labelled(targets[0].row.name), 44) if len(targets) == 1 else f"these {len(targets):,}"
        )
    elif draft.problems:
        subject = "this problem" if len(draft.problems) == 1 else f"these {len(draft.problems):,} problems"
    elif draft.is_on_a_host:
        subject = f"host {shortened(host, 44)}" if (host := draft.options.get("host")) else "a host"
    else:
        subject = _WHOLES.get(draft.verb, "everything")
    if "undo" in draft.options:
        return f"Undo the bypass of {subject}?"
    how = " alone" if "alone" in draft.options else f" {draft.options.get('status', '')}".rstrip()
    return f"{_WORDS[draft.verb][0].capitalize()} {subject}{how}?"


def body(
    live: Live,
    look: Look,
    draft: EventDraft,
    targets: Sequence[ResolvedTarget],
    preface: str,
    files: OnDisk,
    preview: PreviewText,
) -> RenderableType:
    # One target takes a line, and says which run is meant. A list of them would push the summary out of view.
    named = _targets(look, targets)
    first, later = (named, []) if len(targets) == 1 else ([], named)
    parts: list[Sequence[RenderableType]] = [
        [Text(one_line(preface), look.warning)] if preface else [],
        _unloaded(live, look, draft, targets),
        [*first, *preview.summary],
        later,
        _problems(look, draft),
        [Text(line, look.strong) for line in lines_of(draft.options["cmd"])]
        if "cmd" in draft.options
        else [],
        _lifted(live, draft),
        _differences(look, draft, files),
        preview.effects,
        [Text(_consequence(draft), look.muted)],
    ]
    return Group(*[line for part in parts if part for line in (Text(), *part)][1:])


def _unloaded(live: Live, look: Look, draft: EventDraft, targets: Sequence[ResolvedTarget]) -> list[Text]:
    """Whoever has just fixed a file expects the fixed command to run."""
    if draft.verb not in _STARTING:
        return []
    if live.file_errors:
        news = f"The files have errors ({key_for('problems')}), so this runs what was loaded before."
    elif jobs := sorted({target.row.job for target in targets} & live.unloaded.keys()):
        news = f"Edits to {some(jobs)} are not loaded. To use them, cancel and press {key_for('refresh')}."
    else:
        return []
    return [Text(one_line(news), look.warning)]


def _consequence(draft: EventDraft) -> str:
    if "alone" in draft.options:
        return "Starts now, outside its group's run. Nothing else follows from it."
    if "undo" in draft.options:
        return "It will run as usual. Runs that were already bypassed do not change."
    if draft.verb is Verb.RERUN_TASK and "downstream" in draft.options:
        return "Runs it again, and then everything downstream, in any group: in order, once each."
    if draft.is_a_rerun_of_dates:
        return "Runs all of it again in each of those runs, the oldest first."
    if draft.verb is Verb.FREEZE_TASK and draft.is_exact and not draft.run_date:
        return "Nothing more starts in that run until it is unfrozen. What is running continues."
    if draft.options.get("status") == "ACTIVE":
        return "Clears its result, so that it runs again when its dependency holds."
    return _WORDS[draft.verb][1]


def _targets(look: Look, targets: Sequence[ResolvedTarget]) -> list[RenderableType]:
    table = Table.grid(padding=(0, 2))
    table.add_column(overflow="fold")
    table.add_column(no_wrap=True)
    table.add_column()
    for row, state, _, run, *_ in targets[:_TARGETS_SHOWN]:
        table.add_row(
            Text(printable(labelled(row.name)), look.strong), look.badge(state) if state else "", Text(run)
        )
    if len(targets) > _TARGETS_SHOWN:
        table.add_row(Text(f"and {len(targets) - _TARGETS_SHOWN:,} more", look.muted))
    return [table] if targets else []


def _problems(look: Look, draft: EventDraft) -> list[Text]:
    lines = [
        Text.assemble((printable(labelled(each.name)), look.strong), "  ", in_words(each))
        for each in draft.problems[:_TARGETS_SHOWN]
    ]
    if len(draft.problems) > _TARGETS_SHOWN:
        lines.append(Text(f"and {len(draft.problems) - _TARGETS_SHOWN:,} more", look.muted))
    if any(each.kind is ProblemKind.ALERT for each in draft.problems):
        lines.append(
            Text("That notifier's undelivered alerts are dismissed, and will not be sent.", look.warning)
        )
    return lines


def _lifted(live: Live, draft: EventDraft) -> list[Text]:
    """With no hold on everything, releasing everything lifts each of the others."""
    if draft.verb is not Verb.RELEASE or "all" not in draft.options or not live.presence:
        return []
    known = live.presence.holds
    scopes = [holds.ALL] if holds.ALL in known else known
    return [Text(one_line(f"{scope}: {known[scope]}")) for scope in scopes] or [Text("Nothing is held.")]


def _differences(look: Look, draft: EventDraft, files: OnDisk) -> list[Text]:
    if not draft.loads_files or draft.verb is Verb.REFRESH_CALENDAR:
        return []
    lines = _about(set(draft.names), files) if draft.names else files.details
    if not lines and draft.verb is Verb.REFRESH_GRAPH:
        return [Text("Nothing differs from what is loaded.")]
    styles = {"- ": look.bad, "+ ": look.good}
    return [
        Text(f"  {printable(line)}", styles[line[:2]])
        if line[:2] in styles
        else Text(printable(line), look.strong)
        for line in lines
    ]


def _about(names: Collection[str], files: OnDisk) -> list[str]:
    about = zip(files.details, files.subjects, strict=False)
    return [line for line, name in about if name in names or name.partition("/")[0] in names]
