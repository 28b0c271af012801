"""A top box becomes a group, an inner box a section, and any other top job a single task."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Catalogue, Document
from easytask_tui.definitions.expression import And, Expression, InState, Not, show
from easytask_tui.definitions.states import State
from easytask_tui.importers.jil import notes
from easytask_tui.importers.jil.commands import task_fields, without_blanks
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.links import Links, joined
from easytask_tui.importers.jil.needs import EstateNeeds
from easytask_tui.importers.jil.nights import Nights
from easytask_tui.importers.jil.pools import Pools
from easytask_tui.importers.jil.times import DAY, clock, deadlines, mask, timing_of
from easytask_tui.importers.naming import FreeNames, valid_name
from easytask_tui.schedule.run_days import EVERY_DAY

_MINUTES = {"term_run_time": "max_run_time", "max_run_alarm": "warn_after", "min_run_alarm": "warn_under"}


@dataclass(eq=False)
class Definition:
    job: JilJob  # the JIL job that it was made for
    fields: Document
    members: list["Definition"] = field(default_factory=list)


class JilConverter:
    def __init__(self, needs: EstateNeeds, settings: Settings, existing: Catalogue, turn: int | None) -> None:
        jobs = self._jobs = needs.estate.jobs
        self._needs, self._zone = needs, settings.zone
        self._names = FreeNames(name for name in jobs if valid_name(name) == name)
        for job in jobs.values():
            job.new_name = job.name
            if valid_name(job.name) != job.name:
                job.new_name = self._names.take(valid_name(job.name))
                job.remark(f"It is called {job.new_name}, since {quoted(job.name)} is not a name here.")
        self._pools = Pools(needs)
        for job in jobs.values():
            job.outcome.name = f"{job.top.new_name}/{job.new_name}" if job.box else job.new_name
            notes.on_attributes(job)
            self._pools.add(job)
        self._timings = {job: timing_of(job, needs) for job in jobs.values()}
        self._links = Links(jobs, self._timings, self._pools, existing)
        self._waits = {job: self._links.waits_of(job) for job in jobs.values()}
        self._nights = Nights(self._timings, self._waits, settings.zone, turn)
        self.day_starts, self.guards = clock(self._nights.turn), self._pools.guards

    def definitions(self) -> list[Definition]:
        tops = [self._top(job) for job in self._jobs.values() if not job.box]
        groups, ended = {each.job: each for each in tops}, set[JilJob]()
        while boxes := self._links.ends - ended:  # the success of one box may need that of a box inside it
            for box in sorted(boxes, key=lambda each: each.name):
                fields = {"name": box.new_name, "section": box.section, "cmd": "true"}
                fields["dependency"] = show(self._links.success_of(box, box))
                groups[box.top].members.append(Definition(box, fields))
            ended |= boxes
        return tops

    def _top(self, top: JilJob) -> Definition:
        timing, waits = self._timings[top], self._waits[top]
        minutes = self._nights.lookback_of(top)
        lookback = minutes and (f"{minutes}m" if minutes % 60 else f"{minutes // 60}h")
        notes.on_handlers(top)
        notes.after_a_failure(top, self._waits)
        weekdays, run_calendars, excluded = self._days_of([top])
        has_a_window = any(job["run_window"] and job.flag("date_conditions") for job in top.subtree)
        has_times_and_condition = bool(timing.starts and waits.outside)
        as_dependency = has_times_and_condition and top.is_box and waits.only_groups
        schedule = {
            **(timing.trigger() if timing.starts else {"after": _all(waits.outside)}),
            "day_of_week": mask(weekdays),
            "run_calendar": next(iter(run_calendars), None),
            "calendar": next(iter(excluded), None),
            "timezone": timing.zone,
            "day_starts": clock(self._nights.turn_of(top)),
            "catchup": "latest" if timing.starts and not has_a_window else None,
            "dependency": _all(waits.outside) if as_dependency else None,
            "lookback": lookback,
        }
        if not timing.starts and not waits.outside and timing.limits_days:
            top.needs_hand("It has days to run on, and neither a start time nor a condition.")
        if not timing.starts and timing.limits_days:
            notes.on_guessed_run_times(top, waits)
        start_conditions = waits.outside if has_times_and_condition and not as_dependency else []
        # Only a group has a lookback, and only a member can be held back, or wait twice.
        is_held_back = (
            timing.window_opens is not None
            or top.flag("auto_hold")
            or (start_conditions and top.kind != "CMD")
        )
        if not (top.is_box or lookback or is_held_back):
            fields = self._described(top) | schedule | {"wait_for": _all(start_conditions)} | self._task(top)
            return Definition(top, without_blanks(fields))
        fields = self._described(top) | schedule
        if top.is_box:
            fields |= self._limits(top) | {
                "success_when": self._success_when(top),
                "pool": self._pools.taken.get(top),
            }
        for box in (each for each in top.subtree[1:] if each.is_box):
            self._check_inner_box(box)
        return Definition(
            top,
            without_blanks(fields),
            [each for job in top.tasks for each in self._member(job, start_conditions)],
        )

    def _member(self, job: JilJob, start_conditions: list[Expression]) -> list[Definition]:
        inside, outside = list[Expression](), list[Expression]()
        follows = set[JilJob]()
        for each in (job, *job.boxes):
            if each in follows:  # it comes after a job that has waited for this box's condition
                break
            inside += self._waits[each].inside
            outside += self._waits[each].outside if each.box else start_conditions
            follows |= self._waits[each].follows
        fields = self._described(job) | {"section": job.box.section if job.box else None}
        fields |= self._member_times(job)
        may_hold_it = [job, *job.boxes[:-1]]  # a top box's auto_hold is left out
        if any(each.flag("auto_hold") for each in may_hold_it):
            fields["approval"] = f"Start {job.new_name}?"
            job.starts_otherwise("For auto_hold it waits for `easytask events approve`.")
        first = []
        if outside and job.kind != "CMD":
            name = self._names.take(f"{job.new_name}.condition")
            waiting = {
                "name": name,
                "section": fields["section"],
                "dependency": _all(inside),
                "wait_for": _all(outside),
            }
            first.append(Definition(job, without_blanks(waiting)))
            inside, outside = [InState(State.SUCCESS.value, name)], []
        fields |= {"dependency": _all(inside), "wait_for": _all(outside)} | self._task(job)
        return [*first, Definition(job, without_blanks(fields))]

    def _days_of(self, jobs: Sequence[JilJob]) -> tuple[frozenset[int], list[str], list[str]]:
        """What all of them allow, as run dates: days of the week, run calendars and holiday calendars."""
        weekdays, calendars = EVERY_DAY, (list[str](), list[str]())
        for job in jobs:
            timing, later = self._timings[job], self._nights.days_later(job)
            weekdays &= {(day - later) % 7 for day in timing.weekdays}
            for found, name in zip(calendars, (timing.run_calendar, timing.exclude_calendar), strict=True):
                if name and (moved := self._needs.calendar(job, name, later)) and moved not in found:
                    found.append(moved)
        return weekdays, *calendars

    def _member_times(self, job: JilJob) -> Document:
        below_the_top = [job, *job.boxes][:-1]
        top, levels = self._timings[job.top], [self._timings[each] for each in below_the_top]
        weekdays, run_calendars, excluded = self._days_of(below_the_top)
        if len(run_calendars) > 1:
            job.needs_hand("It and an inner box have different run calendars, and a date must be in both.")
        opening = self._nights.opening_of(job.top)

        def after_opening(start: int) -> int:
            return (start - opening) % DAY

        earliest = []
        for timing in (*levels, top):
            starts = timing.starts if timing is not top else []
            if starts and (timing.zone or self._zone.key) != (top.zone or self._zone.key):
                job.needs_hand("Its start time is in another time zone than its top box's.")
            if starts and len(top.starts) > 1:
                job.needs_hand("It has start times of its own, in a box that starts more than once a day.")
            elif len(starts) > 1:
                job.starts_otherwise(
                    "Of its start times it takes the first after its box starts, as it runs once in each run."
                )
            if starts:
                earliest.append(min(starts, key=after_opening))
            if timing.window_opens is not None:
                earliest.append(timing.window_opens)
        not_before = max(earliest, key=after_opening, default=None)
        has_passed = not_before is not None and 0 < opening - not_before <= DAY // 2
        if has_passed and any(each.starts for each in levels):
            job.needs_hand(
                "Its start time has passed when its box starts, so AutoSys waits until the next day."
            )
        if weekdays != EVERY_DAY or run_calendars or excluded:
            job.starts_otherwise("On other days than its own it is SKIPPED, and its group ends without it.")
        return {
            "not_before": None if not_before is None else clock(not_before),
            "day_of_week": mask(weekdays),
            "run_calendar": run_calendars,
            "calendar": excluded,
        }

    def _described(self, job: JilJob) -> Document:
        description = job["description"].encode(errors="replace").decode()
        return {
            "name": job.new_name,
            "description": description,
            "team": job["application"],
            "instance": job["group"],
        }

    def _task(self, job: JilJob) -> Document:
        retries, pools = job.number("n_retrys"), self._pools.taken.get(job)
        if job.number("term_run_time"):
            retried = ", and is retried" if retries else ""
            job.starts_otherwise(f"At its term_run_time it is FAILED, not TERMINATED{retried}.")
        # AutoSys takes the lowest number first.
        priority = -job.number("priority") if pools else None
        fields = {"retry_attempts": retries, "pool": pools, "priority": priority}
        running = task_fields(job, self._needs)
        patience = self._patience(job) if running["run_on_host"] else None
        return running | {"task_accept_expiry_time": patience} | fields | self._limits(job)

    def _patience(self, job: JilJob) -> str | None:
        """AutoSys starts a job when its machine is back, but only within its window."""
        timing = self._timings[job]
        if timing.window_closes is None:
            return "7d" if timing.window_opens is None else None
        left = min((timing.window_closes - start) % DAY for start in timing.starts)
        return f"{left}m" if left else "30s"

    def _limits(self, job: JilJob) -> Document:
        minutes = {new_key: f"{job.number(key)}m" for key, new_key in _MINUTES.items() if job.number(key)}
        return minutes | deadlines(job, self._timings[job])

    def _success_when(self, box: JilJob) -> str | None:
        success, failure = (
            self._links.override(box, key, box) if box[key] else None
            for key in ("box_success", "box_failure")
        )
        if success or failure:
            box.starts_otherwise(
                "Its box_success or box_failure is judged when nothing more can start, not at once."
            )
        if box.number("n_retrys"):
            box.differs("Its n_retrys is left out: a group is not retried, only its members.")
        if box.flag("auto_hold"):
            box.differs("Its auto_hold is left out: it holds a job only when the job's box starts.")
        parts = [success] if success else []
        if failure:
            parts.append(Not(failure))
        return _all(parts)

    def _check_inner_box(self, box: JilJob) -> None:
        if lost := [
            key
            for key in (*_MINUTES, "must_start_times", "must_complete_times", "n_retrys")
            if box.is_on(key)
        ]:
            box.differs(f"It is a section, which has no {' or '.join(lost)}.")
        for key in filter(box.__getitem__, ("box_success", "box_failure")):
            self._links.override(box, key, box)
            box.differs(f"Its {key} counts for what depends on it. The group fails if any member does.")


def _all(parts: list[Expression]) -> str | None:
    return show(joined(And, parts)) if parts else None
