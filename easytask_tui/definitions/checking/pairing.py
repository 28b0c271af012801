"""Checks how the triggers of a job pair with those of the jobs that it needs.

A run needs its upstream's latest run of the same day, or one within its `lookback`. So a job at 08:00 that needs
one at 22:00 waits until 22:00, which is seldom meant. This finds such gaps by trying a sample of the triggers.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Catalogue, Job, by_job, expression_in
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.schedules import START_OF_2025
from easytask_tui.definitions.expression import names
from easytask_tui.schedule.cron import Cron
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY
from easytask_tui.schedule.triggers import AnyOf, Every, Schedule, Trigger

# Schedules repeat, so a sample of the dependent's firings shows how they pair.
_FIRINGS_SAMPLED = 64
MOST_IN_A_WINDOW = 2000  # each is an input of every member
_START_OF_JULY = START_OF_2025 + 181 * DAY


class _Gap(NamedTuple):
    at: Instant
    upstream_at: Instant | None  # its next trigger in that day


def pairing_problems(catalogue: Catalogue, drafts: Mapping[str, Draft]) -> Iterator[FileProblem]:
    for job in catalogue.jobs.values():
        if job.lookback_runs == "all":
            yield from islice(_window_problems(catalogue, job, drafts[job.name]), 1)
            continue
        if not (job.schedule and job.upstreams):
            continue
        for name, (draft, key) in _mentions(drafts[job.name]).items():
            upstream = catalogue.jobs[name].schedule
            gap = upstream and _first_gap(job.schedule, upstream, job.lookback)
            # Whoever has set both of the fields that pair runs means it to wait.
            means_to_wait = job.lookback and drafts[job.name].values.get("day_starts") is not None
            if gap and not (gap.upstream_at and means_to_wait):
                remedy = (
                    'If the run before is the one meant, set "day_starts" so that the two fall in one day, '
                    'or give the group a "lookback" that reaches it.'
                )
                yield draft.problem(
                    key, f"{draft.title} {_words(gap, job.schedule, name)}", remedy, "warning"
                )


def _window_problems(catalogue: Catalogue, job: Job, draft: Draft) -> Iterator[FileProblem]:
    if not (job.lookback and job.schedule and job.upstreams):
        needed = {"lookback": job.lookback, "trigger": job.schedule, "dependency": job.upstreams}
        lacks = next(word for word, value in needed.items() if not value)
        remedy = (
            'It takes all three, as in "trigger_times": "00:00", "dependency": "S:hourly", "lookback": "24h".'
        )
        yield draft.problem("lookback_runs", f'{draft.title} has "lookback_runs", but no {lacks}', remedy)
        return
    for name in job.upstreams:
        schedules = list(_schedules_behind(catalogue, name))
        if not schedules:
            continue
        for end in _sample_of(job.schedule):
            count = sum(each.count(end - job.lookback, end) for each in schedules)
            if count > MOST_IN_A_WINDOW:
                fault = f"{draft.title} needs {count:,} runs of {quoted(name)}, past the limit of {MOST_IN_A_WINDOW:,}"
                yield draft.problem(
                    "lookback", fault, "Shorten it, or add a job between that needs an hour's runs."
                )
            elif count == 0:
                when = f"{job.days.local(end):%a %H:%M}"
                fault = f"{draft.title} triggers at times such as {when}, when {quoted(name)} has no trigger"
                fault += ' within its "lookback" and so counts as SKIPPED'
                yield draft.problem("lookback", fault, "The window leaves out its very start.", "warning")


def _schedules_behind(catalogue: Catalogue, name: str) -> Iterator[Schedule]:
    """Its own, or those of the jobs that it follows, however far up."""
    found = [name]
    for job in filter(None, map(catalogue.jobs.get, found)):
        if job.schedule:
            yield job.schedule
        found += (each for each in job.needed if job.is_follower and each not in found)


def _sample_of(schedule: Schedule) -> Iterator[Instant]:
    moment: Instant = START_OF_2025
    for _ in range(_FIRINGS_SAMPLED):
        if (firing := schedule.next_after(moment)) is None:
            return
        yield (moment := firing.at)


def _mentions(job: Draft) -> dict[str, tuple[Draft, str]]:
    """Where each upstream job is first named."""
    places = dict.fromkeys(names(job.values.get("dependency")), (job, "dependency"))
    for task in job.members or [job]:
        for name in by_job(expression_in(task.values.get("wait_for"))):
            places.setdefault(name, (task, "wait_for"))
    return places


def _words(gap: _Gap, schedule: Schedule, upstream: str) -> str:
    when = f"triggers at times such as {schedule.days.local(gap.at):%a %H:%M}"
    if gap.upstream_at is None:
        return f"{when}, on a day when {quoted(upstream)} has no trigger and so counts as SKIPPED"
    later = f"{schedule.days.local(gap.upstream_at):%a %H:%M}"
    return f"{when}, before {quoted(upstream)} has that day, and so waits for its run of {later}"


@lru_cache(maxsize=4096)
def _first_gap(dependent: Schedule, upstream: Schedule, lookback: float | None) -> _Gap | None:
    days = dependent.days
    is_weekly = all(each.run_days.is_weekly and _is_weekly(each.trigger) for each in (dependent, upstream))
    # The difference between two zones may change in summer.
    starts = [START_OF_2025] if days.zone == upstream.days.zone else [START_OF_2025, _START_OF_JULY]
    for start in starts:
        paired_until: Instant = start
        for _ in range(_FIRINGS_SAMPLED):
            firing = dependent.next_after(paired_until)
            if firing is None or (is_weekly and firing.at > start + 8 * DAY):
                break
            last, day_ends = upstream.last_until(firing.at), days.end_of(firing.run_date)
            if last and last.at >= days.start_of(firing.run_date):
                paired_until = max(firing.at, day_ends - 1)
            elif last and lookback and firing.at <= last.at + lookback:
                paired_until = last.at + lookback
            else:
                later = upstream.next_after(firing.at)
                return _Gap(firing.at, later.at if later and later.at < day_ends else None)
    return None


def _is_weekly(trigger: Trigger) -> bool:
    if isinstance(trigger, AnyOf):
        return all(map(_is_weekly, trigger.triggers))
    if isinstance(trigger, Cron):
        return len(trigger.month_days) == 31 and len(trigger.months) == 12
    return not isinstance(trigger, Every) or DAY % trigger.step == 0
