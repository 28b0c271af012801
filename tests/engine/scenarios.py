"""What the tests of repairs share: a night that plays itself, and the ways in which one group can need another."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from tests.support.play import group, instant, task

MON, TUE, WED = (date(2027, 1, day) for day in (4, 5, 6))
HOURLY = {"cron": "0 * * * *"}
WAYS = ("follower", "scheduled", "sensor")


@pytest.fixture(params=["", "restarting"])
def start(request, play):
    """Like `play` with a store. Each test runs again with a restart after every step, which must change nothing."""

    def start(*documents, at="00:30", **settings):
        run = play(*documents, at=at, stored=True, **settings)
        if request.param:
            for name in ("ask", "ends", "until", "load"):
                setattr(run, name, _then(getattr(run, name), run.restart))
        return run

    return start


def _then(step, restart):
    def both(*arguments, **options):
        result = step(*arguments, **options)
        restart()
        return result

    return both


@pytest.fixture(params=WAYS)
def way(request):
    return request.param


@pytest.fixture(params=WAYS[1:])
def scheduled_way(request):
    return request.param


def needing(upstream, way, name, member, at="06:00", **fields):
    """A group whose one command needs the success of `upstream`, which is a member's full name."""
    schedule = at if isinstance(at, dict) else {"trigger_times": at}
    if way == "sensor":
        members = {
            f"{member}-input": {"wait_for": f"S:{upstream}"},
            member: task(depends_on=f"{member}-input"),
        }
        return group(name, schedule | fields, **members)
    needs = {"dependency": f"S:{upstream.partition('/')[0]}"}
    return group(name, needs | (schedule if way == "scheduled" else {}) | fields, **{member: task()})


def work(run, until=None, failing=(), slow=()):
    """Time passes, and each command ends at once unless it is `slow`. Both list names, or those of `ran`."""
    end = instant(until) if until else run.now
    while True:
        while quick := [each for each in run.live.values() if not _is_among(each, slow)]:
            run.exits(quick[0].task.full_name, code=int(_is_among(quick[0], failing)))
        if run.now >= end:
            return run
        due = run.engine.next_due()
        run.until(end if due is None else min(max(due, run.now), end))


def _is_among(launch, listed):
    return launch.task.name in listed or _label(launch) in listed


def _label(launch):
    day = "" if launch.run_date == MON else f"{launch.run_date:%a} "
    return f"{launch.task.name} {day}{launch.scheduled:%H:%M}"


def ran(run):
    """What has been launched since the last call: `load 03:00`, or for a date other than Monday `load Tue 03:00`."""
    count = len(run.launched())
    return [_label(launch) for launch in run.launches[len(run.launches) - count :]]


def settled(run, until=None, **how):
    """`work`, after which nothing counts as newly launched."""
    work(run, until, **how).launched()
    return run


def run_at(run, job, time):
    """The last run or record with this scheduled time."""
    return [each for each in run.runs(job) if each.scheduled_at == instant(time)][-1]


def states(run, *names):
    return [run.state(name) for name in names]


def results(run, job):
    return [each.state for each in run.runs(job)]


def stale(run):
    return {name for name, row in run.rows.items() if row.stale}


def is_green(run):
    return not stale(run) and {row.state for row in run.rows.values()} == {State.SUCCESS}
