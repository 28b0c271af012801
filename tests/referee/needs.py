"""Which upstream work a step needs, and what it finds there.

Where the manual lets more than one upstream run be meant, a need has one *choice* for each. The judge then
accuses only of what is wrong with every choice.
"""

from itertools import product
from typing import NamedTuple

from tests.referee import windows
from tests.referee.conditions import InState, takes_any
from tests.referee.definitions import jobs_in
from tests.referee.facts import BAD, FINISHED
from tests.referee.ledger import Run, Work, agree
from tests.referee.timetable import DAY, is_due_on, seconds


class Upstream(NamedTuple):
    work: Work | None  # None if the job is not due
    run: Run | None  # None if it has none yet


NOT_DUE = Upstream(None, None)


class Need(NamedTuple):
    kind: str  # "member", "job", "sensor" or "past"
    condition: object
    choices: list  # each gives an Upstream for each job of the condition
    is_certain: bool  # no run that is yet to open can be meant
    job: str = ""  # whose members the condition names, if it names them without their group

    def place(self, name):
        job, _, member = name.partition("/")
        return (self.job, name) if self.job else (job, member or None)

    def truths(self, choice, as_if_repaired=False):
        """What the condition may come to."""
        names = self.condition.names()
        found = {name: (choice[self.place(name)[0]], *self.place(name)) for name in names}
        states = [_may_count_as(*found[name], as_if_repaired) for name in names]

        def values(name):
            result = found[name][0].run.steps[name].result if name in found[name][0].run.steps else None
            if as_if_repaired and result and result.state == "FAILED":
                return result.values
            return {"exit_code": result.code, **result.values} if result else {}

        return {
            self.condition.truth(dict(zip(names, each, strict=True)), values) for each in product(*states)
        }

    def may_be_met(self, as_if_repaired=False):
        return any(True in self.truths(choice, as_if_repaired) for choice in self.choices)

    def is_met(self, as_if_repaired=False):
        return self.is_certain and all(
            self.truths(choice, as_if_repaired) == {True} for choice in self.choices
        )


def counts_as(step):
    if step.state == "FAILED" and step.result and step.result.token[0] == "tolerated":
        return "SUCCESS"
    return step.state


def _may_count_as(upstream, job, member, as_if_repaired):
    run = upstream.run
    if upstream.work is None:
        return ["SKIPPED"]
    step = run and run.steps.get(member or "")
    state = counts_as(step) if step else run.state if run else "ACTIVE"
    if run and run.steps and member and not step:  # it was added after this run opened
        return ["SKIPPED", "SUCCESS", "ACTIVE"]
    if run is None and upstream.work.job != job:  # a follower, which may never open
        return ["ACTIVE", "SKIPPED"]
    if run and _was_not_done(run):
        return ["SUCCESS"] if as_if_repaired else ["BLOCKED", "SKIPPED"]
    if as_if_repaired and state not in ("SUCCESS", "SKIPPED"):
        return ["SUCCESS"]
    if state == "SUCCESS" and step and is_a_past_handler(step):
        return ["SUCCESS", "SKIPPED"]
    if state == "FAILED" and step and step.task.get("ignore_failure"):
        return ["FAILED", "SUCCESS"]
    if state == "SKIPPED" and not (step and step.result and step.result.how in ("ran", "marked", "items")):
        return ["SKIPPED", "BLOCKED"]  # it may have been due, and not done
    if state == "BLOCKED" or (state == "FAILED" and not step and _is_only_blocked(run)):
        return [state, "ACTIVE"]  # it may start no failure handler
    if state not in FINISHED and (run is None or not run.has_begun):
        return [state] if run else ["ACTIVE", "SKIPPED"]
    return [state]


def _is_only_blocked(run):
    return not run.cancelled and {counts_as(each) for each in run.steps.values()} & BAD == {"BLOCKED"}


def _was_not_done(run):
    """A trigger that was due, and has only a record."""
    was_not_needed = run.was_queued and run.job.condition and not run.job.condition.wants_success()
    was_not_needed = was_not_needed or "not needed" in run.reason
    is_a_trigger = run.work.kind == "trigger" and run.work.job == run.job.name and not run.backfill
    return (
        is_a_trigger
        and run.state == "SKIPPED"
        and not (run.steps or run.cancelled or "marked" in run.reason or was_not_needed)
    )


def is_a_past_handler(step):
    """It ran because of a failure, which has been repaired since."""
    if step.result is None or not step.may_handle_a_failure:
        return False
    reads = (read for choices in step.result.inputs for reads in choices for read in reads)
    return step.result.how == "kept" or any(read.state in BAD for read in reads)


class Needs:
    def __init__(self, ledger):
        self._ledger = ledger

    def of_step(self, step):
        run, task = step.run, step.task
        found = [self.of_run(run), self.of_member(step), self._of_sensor(step)]
        found += [
            part
            for need in found
            if need and need.kind != "member"
            for part in self._in_its_window(run, need)
        ]
        if task.get("depends_on_past") and self._ledger.loaded_task(step).get("depends_on_past"):
            found.append(self._of_the_past(step))
        return [need for need in found if need] if run.work.kind != "alone" else []

    def _in_its_window(self, run, need):
        for condition, work in windows.certain_parts(self._ledger, run, need.condition):
            (job,) = jobs_in(condition)
            yield Need(need.kind, condition, [{job: each} for each in self._runs_for(job, work)], True)

    def still_open(self, step, needs):
        """Which earlier run, or which side of an `or`, counts for an item was settled when its member began."""
        if step.item is None or step.run.steps[step.member].began_in == self._ledger.turn:
            return needs
        return [need for need in needs if need.kind != "past" and not takes_any(need.condition)]

    def of_member(self, step):
        run = step.run
        if step.task.condition:
            return Need(
                "member", step.task.condition, [{run.job.name: Upstream(run.work, run)}], True, run.job.name
            )
        return None

    def of_run(self, run):
        return run.job.condition and self._between_jobs("job", run.job.condition, run)

    def _of_sensor(self, step):
        awaited = step.task.awaited
        if awaited and awaited == self._ledger.loaded_task(step).awaited:
            return self._between_jobs("sensor", awaited, step.run)
        return None

    def _between_jobs(self, kind, condition, run):
        jobs = jobs_in(condition)
        found = [self._meant(run, job, kind) for job in jobs]
        choices = [dict(zip(jobs, each, strict=True)) for each in product(*(options for options, _ in found))]
        is_rescheduled = any(self._ledger.has_changed(job, lambda it: it.timetable.text) for job in jobs)
        if kind == "job" and run.opener and not (takes_any(condition) or is_rescheduled):
            choices = [each for each in choices if not _stands_in_for_a_trigger(each, run)] or [
                dict.fromkeys(jobs, Upstream(run.work, None))
            ]
        return Need(kind, condition, choices, all(is_certain for _, is_certain in found))

    def _meant(self, run, job, kind):
        """The upstream runs that may be meant, and whether it is certain that no other is."""
        ledger = self._ledger
        if length := windows.length_for(run.job):  # any run of it may decide
            runs = (
                each
                for each in ledger.runs_of[job]
                if run.date - DAY * (1 + length // 86400) <= each.date <= run.date
            )
            early = (Upstream(Work(each, run.date, "trigger", 0, ()), None) for each in ledger.sources(job))
            return [*(Upstream(each.work, each) for each in runs), *early, NOT_DUE], False
        upstream = ledger.every_version(job)[-1]
        in_doubt = ledger.is_in_doubt(job) or job not in ledger.jobs
        in_doubt |= run.opener is not None and run.is_by_hand
        if run.opener and run.job.followed == [job] and not in_doubt:
            # On a day that is not its own, two forces may be for different work.
            is_on_another_day = run.work.kind == "by hand" and run.root.job.timetable.has_triggers
            own = [Upstream(run.work, run.opener)] if is_on_another_day else []
            return list(dict.fromkeys([*self._runs_for(job, run.work), *own])), True
        if (
            upstream.timetable.has_triggers
            and not in_doubt
            and not run.job.is_follower
            and not run.work.params
        ):
            return self._by_the_clock(run, upstream)

        lookback = DAY * bool(run.job.get("lookback") or run.root.job.get("lookback"))
        runs = [each for each in ledger.runs_of[job] if run.date - lookback <= each.date <= run.date]
        runs = [each for each in runs if not each.is_aside and self._may_serve(each, run, kind)]
        options = [
            option
            for work in dict.fromkeys(each.work for each in runs)
            for option in self._runs_for(job, work)
        ]
        if in_doubt:
            options += [
                Upstream(each.work, each) for each in runs if Upstream(each.work, each) not in options
            ]
        works = self._works_of_the_day(job, run.date)
        if works is None or in_doubt or lookback or run.work.params:
            return [*options, Upstream(run.work, None)], False
        for work in works:
            options += [] if any(each.work == work for each in options) else [Upstream(work, None)]
        return options or [NOT_DUE], bool(works)

    def _may_serve(self, upstream, run, kind):
        if not upstream.work.params:
            return agree(upstream, run) or not run.job.is_follower or kind == "sensor"
        return agree(upstream, run) and bool(run.work.params)

    def _works_of_the_day(self, job, day):
        """None if they cannot be known in advance."""
        source = self._ledger.every_version(self._ledger.sources(job)[0])[-1]
        if not source.timetable.has_triggers:
            return None
        return [Work(source.name, day, "trigger", at, ()) for at in source.timetable.triggers(day)]

    def _by_the_clock(self, run, upstream):
        timetable, options = upstream.timetable, []
        own_times = {run.scheduled, run.work.which if run.work.kind == "trigger" else run.scheduled}
        for own_time in sorted(own_times):
            today = [(run.date, at) for at in timetable.triggers(run.date)]
            lookback = seconds(run.job.get("lookback"))
            recent = timetable.between(own_time - lookback - 1, own_time) if lookback else today
            earlier = [each for each in recent if each[1] <= own_time]
            later = [each for each in today if each[1] > own_time]
            same_day = [each for each in today if each[1] <= own_time]  # a lookback may still reach these
            for day, at in earlier[-1:] or [*same_day[-1:], *later[:1]]:
                options += self._runs_for(upstream.name, Work(upstream.name, day, "trigger", at, ()))
            if not earlier and not later:
                forced = self._runs_for(upstream.name, Work(upstream.name, run.date, "by hand", None, ()))
                options += [NOT_DUE, *(each for each in forced if each.run)]
        # Another run may count for a trigger that did not run, if it overlapped.
        dates = {run.date, *(each.work.date for each in options if each.work)}
        dates.add(timetable.date_of(run.due - seconds(run.job.get("lookback"))))
        others = [each for each in self._ledger.runs_of[upstream.name] if each.date in dates]
        meant = (each for each in others if any(each.work == option.work for option in options))
        if any(
            each.state == "SKIPPED" and (not each.has_begun or run.job.get("lookback"))
            for each in (*meant, *filter(None, runs_in(options)))
        ):
            options += [Upstream(each.work, each) for each in others if each.work.kind == "trigger"]
        if run.forced:
            kinds = ("ahead",) if all(runs_in(options)) else ("ahead", "trigger")  # it uses what there is
            options += [Upstream(each.work, each) for each in others if each.work.kind in kinds]
        return options, not (run.forced and len(timetable.triggers(run.date)) > 1)

    def _runs_for(self, job, work):
        """The newest counts. But if it has not begun, the one before it may still."""
        found = []
        for run in self._ledger.runs_for(job, work)[::-1]:
            found.append(Upstream(work, run))
            if run.has_begun:
                break
        return found or [Upstream(work, None)]

    def _of_the_past(self, step):
        ledger, run = self._ledger, step.run
        job = run.job.name
        if ledger.is_in_doubt(job) or run.work.params or run.work.kind not in ("trigger", "file"):
            return None
        earlier = [each for each in ledger.runs_of[job] if not each.is_aside and not each.work.params]
        earlier = [each for each in earlier if self._place_in_line(each) < self._place_in_line(run)]
        earlier = [
            each for each in earlier if each.work != run.work and is_due_on(step.task.fields, each.date)
        ]
        if not earlier:
            return None
        previous = max(earlier, key=self._place_in_line)
        options = self._runs_for(job, previous.work)
        steps = [each.run.steps.get(step.member) for each in options]
        if previous.work.kind != run.work.kind or any(not each or each.state == "SKIPPED" for each in steps):
            return None
        if run.work.kind == "trigger" and self._trigger_before(step) != previous.work.which:
            return None
        return Need("past", InState("S", step.member), [{job: each} for each in options], True, job)

    def _place_in_line(self, run):
        """Files and lines that were found together share a time, and keep the order of their first runs."""
        return run.date, run.scheduled, self._ledger.runs_for(run.job.name, run.work)[0].id

    def _trigger_before(self, step):
        work = step.run.work
        timetable = self._ledger.every_version(work.job)[-1].timetable
        before = timetable.between(work.which - 8 * 86400, work.which - 1)
        return max((at for day, at in before if is_due_on(step.task.fields, day)), default=None)


def runs_in(options):
    return [each.run for each in options]


def _stands_in_for_a_trigger(choice, run):
    kinds = {each.work.kind for each in choice.values() if each.work}
    return {"ahead", "trigger"} <= kinds and run.work.kind == "trigger"
