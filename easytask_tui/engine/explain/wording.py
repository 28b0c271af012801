"""Causes and waits in words. Nothing else has words for them, and nothing reads these."""

import shlex
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Protocol, assert_never

from easytask_tui.config.sensitive import shown_values
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.names import label_of_item
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.explain.phrases import counted, file_name, some, span, when
from easytask_tui.engine.model import causes, waits
from easytask_tui.engine.model.causes import Action, Cause, FileFate, Finding, Simple, Some, Tries, Undone
from easytask_tui.engine.model.holds import HERE
from easytask_tui.engine.model.waits import Resource, Wait

_SIMPLE = {
    Simple.TRIGGERED: "triggered",
    Simple.INACTIVE: "inactive in its definition",
    Simple.REMOVED: "removed from the definitions",
    Simple.NEEDS_CHANGED: "not run: it was blocked by work that it no longer needs",
    Simple.MADE_INACTIVE: "cancelled, as a refresh made it inactive while it was queued",
    Simple.KIND_CHANGED: "its definition changed again while it was under way; a rerun takes the loaded one",
    Simple.OVERTAKEN: "still held or waiting when the next run opened",
    Simple.STOPPED: "terminated",
    Simple.NOT_RUN: "its trigger opened no run",
    Simple.WATCHER_LOST: "its watcher was lost, and looking again is harmless",
    Simple.WAIT_CHANGED: "its definition changed while it waited",
    Simple.ALL_SKIPPED: "every member was skipped",
    Simple.SECRET_IN_LIST: "its list holds a secret, which the names of its items would show",
    Simple.NO_PREVIOUS_TRIGGER: "it uses ${T:previous_trigger}, and no schedule has an earlier trigger for it",
    Simple.NO_ITEMS: "its list is empty",
    Simple.TAKEN_OUT: "no longer in its run, which was rerun with the latest definition",
    Simple.UNLISTED: "not listed since its member was cleared to run again",
    Simple.NO_MEMBERS: "it has no members",
    Simple.UNFINISHED_IN_BACKUP: "unfinished in the backup that was restored; it may have run since",
}
_FATES = {
    FileFate.ARRIVED: "opened by the {noun} {}",
    FileFate.GONE: "missed the file {}, which was gone before its turn",
    FileFate.REWRITTEN: "the file {} was rewritten before its turn; the new one gets its own run",
    FileFate.CHANGED: "the file {} changed during its own run, which opens no other; check it, and rerun if need be",
    FileFate.REPLACED: "a later file has taken the place of {}; rerun with --file PATH to say where its own is",
    FileFate.UNKNOWN: "the {noun} {} is not in the backup that was restored; whether it ran is not known",
}
_TOLD_BY_CAUSE = FINISHED | {State.FREEZE, State.PASSIVE}
_UNDONE = {
    Undone.DISABLED: "is disabled",
    Undone.NOT_LOADED: "was not loaded then",
    Undone.MISSED: "did not run",
    Undone.DROPPED: "never started",
}


class HasReason(Protocol):
    """A run, a task run, or a move of one."""

    @property
    def state(self) -> State: ...
    @property
    def cause(self) -> Cause | None: ...
    @property
    def wait(self) -> Wait | None: ...


def reason_of(it: HasReason) -> str:
    state, cause, wait = it.state, it.cause, it.wait
    if isinstance(cause, causes.InProgress):
        return _in_progress(cause, wait)
    if isinstance(wait, waits.ForForce) and state is State.UNFREEZE:
        return f"{describe(cause)}; {_waiting(wait)}"
    if wait is None or state in _TOLD_BY_CAUSE:
        return describe(cause)
    return _waiting(wait) or describe(cause)


_DOUBTS = {
    causes.Doubt.NONE: "started for this work at {}",
    causes.Doubt.ALONE: "a run alone may do work that another run does",
    causes.Doubt.SAME_DATE: "started at {} for this date, perhaps for the same work",
    causes.Doubt.TOUCHED: "a file of this name and size has had a run",
    causes.Doubt.PRUNED: "the runs of this date have been pruned",
    causes.Doubt.RESTORED: "may have run after the backup that was restored",
}


def describe(cause: Cause | None) -> str:
    match cause:
        case None:
            return ""
        case causes.Exited(0, detail, tries):
            return _joined(detail, _tries(tries))
        case causes.Exited(code, detail, tries):
            return _joined(f"exit {code}" + (f" ({detail})" if detail else ""), _tries(tries))
        case Simple():
            return _SIMPLE[cause]
        case causes.ByOperator(action, actor, note, state):
            deed = "note" if action is Action.NOTED else action.name.lower()
            return signed(f"{deed} {state.name}" if state else deed, actor, note)
        case causes.AwaitsApproval(question, role, until, ran):
            again = f"{ran.name} already ran for this work, {when(ran.at)}" if ran else ""
            limits = f"by {role}" if role else "", f"until {when(until)}" if until else ""
            terms = "; ".join(filter(None, [again, *limits]))
            return f"waits for approval: {question}" + (f" ({terms})" if terms else "")
        case causes.AlreadyRan(doubt, at):
            return "is not repeatable, and " + _DOUBTS[doubt].format(at and when(at))
        case causes.Expired(asked):
            return f"expired, as no one answered in time: {asked.question}"
        case causes.InProgress():
            return _in_progress(cause, None)
        case causes.SkipExit(code):
            return f"exit {code}, its skip_exit_code"
        case causes.TimedOut(limit, tries):
            return _joined(f"timed out after {span(limit)}" if limit else "timed out", _tries(tries))
        case causes.GaveUp(waited, awaited, tries):
            return _joined(f"gave up after {span(waited)}: it still waits for {awaited}", _tries(tries))
        case causes.Lost(detail):
            return f"lost: {detail}"
        case causes.RunnerFault(words) | causes.Excluded(words) | causes.Detail(words):
            return words
        case causes.NotRetried(because):
            return f"not retried: {describe(because)}"
        case causes.SettledUnseen(by):
            return f"{describe(by)}, while its host was unreachable"
        case causes.NotNeeded(findings, total):
            return f"not needed: {some([found(each) for each in findings], total)}"
        case causes.RanBeforeRerun(at):
            return f"ran at {when(at)}, before the rerun"
        case causes.Blocked(needs, undone):
            return f"needs {_some(needs)}" + (", held back by disabling" if undone is Undone.DISABLED else "")
        case causes.NoValue(name, key, for_env):
            return f"{name} published no value {quoted(key)}" + (", which its env needs" if for_env else "")
        case causes.MaskedValue(name, key):
            return (
                f"the value {name}.{key} is masked, so it cannot be compared; "
                "if it holds no secret, list the variable that it came from in the not_secret setting"
            )
        case causes.NotANumber(name, key, value):
            return f"the value {name}.{key} is {quoted(value)}, which is not a number"
        case causes.BadParameter(name, value):
            has = "no value" if value is None else f"the value {quoted(value)}, which it does not take,"
            return f"its run has {has} for the parameter {name}; force a run with -p {name}=VALUE"
        case causes.SetupNeverStarted(name):
            return f"not needed: {name} never started"
        case causes.Stale(name, _, _, True):
            return f"it ran without {name}, which has succeeded since"
        case causes.Stale(name, _, by):
            return f"it ran on a result of {name} that was replaced" + (f" ({describe(by)})" if by else "")
        case causes.BadList(fault):
            return f"its list {fault}"
        case causes.TooManyItems(count, limit):
            return f"its list has {count:,} items, past the limit of {limit:,}"
        case causes.ItemsEnded(total, skipped, failed, repeats):
            once = f" ({total + repeats:,} in the list; equal items run once)" if repeats else ""
            if failed:
                labels = some(list(map(label_of_item, failed.names)), failed.total)
                return f"{failed.total:,} of {counted(total, 'item')} failed: {labels}{once}"
            return _joined(counted(total, "item") + once, f"{skipped:,} skipped" if skipped else "")
        case causes.OfFile(fate, path, is_line):
            return _FATES[fate].format(file_name(path), noun="line" if is_line else "file")
        case causes.CannotWatch(detail, is_a_command):
            what = "its on_output command failed" if is_a_command else "cannot look for its files"
            return f"{what}: {file_name(detail)}"
        case causes.CalledBy(name, task_id):
            return f"called by {name} (run {task_id})"
        case causes.Called(job, run_id, state):
            return f"called {job} (run {run_id})" + (
                "" if state is State.SUCCESS else f", which is {state.name}"
            )
        case causes.CannotCall(job, detail):
            return f"cannot call {job}: {detail}"
        case causes.StoppedByCaller(by):
            return f"stopped with its caller: {describe(by)}"
        case causes.OpenedBy(name):
            return f"opened by {name}"
        case causes.Missed(_, last, 1, noticed_after):
            return f"missed its trigger of {when(last)}, noticed {span(noticed_after)} late"
        case causes.Missed(first, last, count):
            return f"missed {count} triggers, {when(first)} to {when(last)}"
        case causes.SkippedByRestore(_, count):
            return f"missed {counted(count, 'trigger')} by a restore; whether any ran is not known"
        case causes.NotLoaded(at, needed_by):
            return f"not run: due at {when(at)}, before it was loaded; {needed_by} needs it"
        case causes.QueueGrows(since):
            return f"its queue keeps growing: runs have been waiting for their turn since {when(since)}"
        case causes.Overlapped(at):
            return f"overlap: its trigger of {when(at)} was skipped, as the last run was still running"
        case causes.Replaced(at):
            return f"replaced: its run of {when(at)} never started"
        case causes.OtherDays(days):
            return f"not due: it runs only {days}"
        case causes.NotInRetryOn(failure):
            return f"{describe(failure)}; not retried, as its retry_on does not list that"
        case causes.NeedsPrevious(run_date, at, _, undone):
            which = when(at) if at.date() == run_date else run_date
            return f"needs its previous run, of {which}, which {'was not done' if undone else 'has not succeeded'}"
        case causes.TooSlow(limit):
            return f"it has run for longer than its warn_after of {span(limit)}"
        case causes.TooQuick(limit, took):
            return f"it succeeded in {span(took)}, which is under its warn_under of {span(limit)}"
        case causes.GroupTimedOut(limit):
            return f"timed out: the group's max_run_time is {span(limit)}"
        case causes.MembersFailed(findings, total):
            return some([_member(each) for each in findings], total)
        case causes.MembersHeld(members, by):
            return f"{_some(members)}: {describe(by)}"
        case causes.SuccessWhenUnmet(expression):
            return f"its success_when does not hold: {expression}"
        case causes.Late(clock, state, upstream, to_start, member):
            if upstream:
                how = f"has not started, as {upstream} is {state.name}"
            elif member:
                how = f"has not started, as its run is {state.name}"
            elif to_start:
                how = "had not"
            else:
                how = "succeeded only later" if state is State.SUCCESS else f"is {state.name}"
            return f"{member or 'it'} was to {'start' if to_start else 'finish'} by {clock:%H:%M}, and {how}"
        case causes.BeganElsewhere(place):
            return (
                f"its run began in {place}, whose files this machine may lack. "
                "Force it to go on here, let that machine lead again, or set `shared_folders = true`"
            )
        case causes.Unreachable(name, since):
            return f"{_unreachable(since)}; {name} may still be running there"
        case causes.ClockBehind(until):
            return (
                f"the clock is behind triggers that were dealt with, up to {when(until)}, so nothing fires. "
                "Set the clock right; or, if it is right now, run `easytask events accept-clock`"
            )
        case causes.EarlierRun(_, run_date, at, state, stale):
            how = "stale" if stale and state is State.SUCCESS else state.name
            return f"earlier run of {when(at) if at.date() == run_date else run_date} is {how}"
        case _:
            assert_never(cause)


def signed(deed: str, actor: str, note: str | None) -> str:
    """`frozen by dana: disk swap`"""
    return f"{deed} by {actor}" + (f": {note}" if note else "")


def assignments(params: Mapping[str, str], not_secret: Collection[str]) -> str:
    """As they would be typed: `region=eu title='Q1 report'`"""
    return " ".join(
        f"{name}={shlex.quote(value)}" for name, value in shown_values(params, not_secret).items()
    )


def found(finding: Finding) -> str:
    name, state = finding.name, finding.state
    if finding.key is not None:
        return f"{name}.{finding.key} is {quoted(finding.value or '')}"
    if finding.ignored:
        return f"{name} failed, which is ignored"
    if finding.undone and state is State.SKIPPED:
        return f"{name} {_UNDONE[finding.undone]}"
    return (
        f"{name} was not due" if state is State.SKIPPED and not finding.has_run else f"{name} is {state.name}"
    )


def _member(finding: Finding) -> str:
    return f"{finding.name} {'did not run' if finding.state is State.SKIPPED else finding.state.name.lower()}"


def _waiting(wait: Wait) -> str:
    match wait:
        case waits.ForDependency(names):
            return f"waits for {_some(names)}" if names else ""
        case waits.ForSlot():
            return _for_slot(wait)
        case waits.ForGroup():
            return "waits for its group's dependency"
        case waits.ForPast():
            return "waits for its previous run to succeed"
        case waits.ForTurn():
            return "waits for the run before it"
        case waits.ForTime(until, None):
            return f"not before {when(until)}"
        case waits.ForTime(_, failure, delay):
            return describe(failure) + (f"; tries again after {span(delay)}" if delay else "")
        case waits.ForHold(_, reason):
            return reason
        case waits.ForApproval():
            return describe(wait.asked)
        case waits.ForItems(total):
            return f"runs {counted(total, 'item')}"
        case waits.ForCall(job, run_id):
            return f"calls {job} (run {run_id})"
        case waits.ForMember():
            return "waits for its member to start again"
        case waits.ForForce():
            return "its moment has passed, so it runs only if forced"
        case waits.ForFile() | waits.ForTasks() | waits.ForCommand():
            return f"waits for {waits.awaited_by(wait)}"
        case _:
            assert_never(wait)


def _for_slot(wait: waits.ForSlot) -> str:
    name, size = wait.name, wait.size
    match wait.resource:
        case Resource.OWN_ATTEMPT:
            return "waits for its other attempt to end"
        case Resource.PAST:
            return "waits for its previous run to end"
        case Resource.PLACE:
            return f"waits, as its run began in {name}; force it to go on with this machine's files"
        case Resource.FILE:
            return "looks whether its file is still there"
        case Resource.SCHEDULER:
            return "waits for a scheduler"
        case Resource.POOL:
            slots = f"{wait.amount} slots" if wait.amount > 1 else "a slot"
            return f"waits for {slots}: the size of the pool {name} is {size}"
        case Resource.GROUP:
            return f"waits for a slot: its group's max_parallel is {size}"
        case Resource.MEMBER:
            return f"waits for a slot: its member's max_parallel is {size}"
        case Resource.HOST:
            where = "" if name == HERE else f" on {name}"
            return f"waits for a slot{where}: the max_parallel setting is {size}"
    return ""


def _in_progress(cause: causes.InProgress, wait: Wait | None) -> str:
    silence = _unreachable(cause.unreachable_since)
    if cause.stopping:
        stopping = f"stopping: {describe(cause.stopping)}"
        return f"{silence}; {stopping}; terminate it again to settle it" if silence else stopping
    if cause.waits_for_disk:
        return _joined(silence, "waits for disk space, as its output is large")
    if cause.sent_to:
        return _joined(
            silence, f"waits for {'a connection to' if cause.over_ssh else 'a worker on'} {cause.sent_to}"
        )
    doing = _waiting(wait) if wait else _tries(cause.tries)
    return _joined(silence, doing) if silence else doing


def _unreachable(since: datetime | None) -> str:
    return f"unreachable since {when(since)}" if since else ""


def _tries(tries: Tries | None) -> str:
    return f"attempt {tries.number} of {tries.allowed}" if tries else ""


def _some(names: Some) -> str:
    return names.names[0] if names.total == 1 else some(names.names, names.total)


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
