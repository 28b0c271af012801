"""What the soak runs, and what the lines that its commands write must show."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.rows import Row
from easytask_tui.store.problems import ProblemRecord

STEADY = [f"steady-{number}" for number in range(4)]  # no event touches them, so each run must be whole
DISTURBED = [f"disturbed-{number}" for number in range(2)]  # any event may
LEADER, FOLLOWER = "leader", "follower"  # the second depends on the first
TICK = "tick"  # every trigger must run, however late
FORCED = "forced"  # once for each accepted event
FILED = "filed"  # once for each file
FANNED = "fanned"  # its middle step runs once for each item
DOWNSTREAM = "downstream"  # it follows a disturbed group, so that reruns have somewhere to go
LINKED = [LEADER, FOLLOWER, DISTURBED[0], DOWNSTREAM]  # their runs are kept for days, whatever `keep` says
HOSTS = ["over-ssh", "on-worker"]  # each has a steady group of that name
MEMBERS = [f"t{number}" for number in range(25)]
ITEMS = list("abcdef")

_WHO = "$EASYTASK_TASK${EASYTASK_ITEM:+[$EASYTASK_ITEM]} $EASYTASK_RUN_ID $EASYTASK_ATTEMPT"
_MINUTE = "${E:YYYYMMDD}${E:HHMM}"
_FAILS_ONCE = "code=$((EASYTASK_ATTEMPT == 1 && EASYTASK_RUN_ID % 17 == 0 ? 1 + EASYTASK_RUN_ID % 50 : 0))"
_UNDONE_BY = {
    Verb.FREEZE_TASK: Verb.UNFREEZE_TASK,
    Verb.DISABLE_TASK: Verb.ENABLE_TASK,
    Verb.HOLD: Verb.RELEASE,
}
_ON_A_RUN = [Verb.FORCE_RUN_TASK, Verb.TERMINATE_TASK, Verb.RERUN_TASK, Verb.MODIFY_TASK_STATUS, Verb.NOTE]


class Line(NamedTuple):
    """A command writes one as it starts, and one with its exit code as it ends."""

    task: str
    run_id: int
    attempt: int
    about: str  # the minute of its trigger, or its file
    exit_code: int | None


class Recorded(NamedTuple):
    """An attempt as the store has it."""

    ending: Ending | None
    exit_code: int | None
    began: bool


def read_trace(folder: Path) -> list[Line]:
    return [
        Line(task, int(run_id), int(attempt), about, None if code == "start" else int(code))
        for task, run_id, attempt, about, code in map(str.split, (folder / "trace").read_text().splitlines())
    ]


def random_events(
    rng: random.Random, task_runs: Sequence[int]
) -> list[tuple[Verb, list[str], dict[str, Any]]]:
    """A few, which leave nothing held. `task_runs` are recent ones of the disturbed groups."""
    roll, group = rng.random(), rng.choice(DISTURBED)
    target = [rng.choice([group, f"{group}/{rng.choice(MEMBERS)}"])]
    verb = rng.choice(_ON_A_RUN)
    options: dict[Verb, dict[str, Any]] = {
        Verb.MODIFY_TASK_STATUS: {"status": rng.choice(["SUCCESS", "FAILED", "SKIPPED", "ACTIVE"])},
        Verb.NOTE: {"note": "seen"},
        Verb.RERUN_TASK: {"downstream": rng.random() < 0.5},
        Verb.FORCE_RUN_TASK: {"alone": rng.random() < 0.2},
    }
    event = (verb, target, options.get(verb, {}))
    if roll > 0.9 and task_runs:
        return [(Verb.RERUN_TASK, [], {"run_id": rng.choice(task_runs), **options[Verb.RERUN_TASK]})]
    if roll < 0.02:
        return [(Verb.REFRESH_GRAPH, [], {})]
    if roll < 0.3:
        return [(Verb.FORCE_RUN_TASK, [FORCED], {})]
    if roll < 0.45:
        pause = rng.choice(list(_UNDONE_BY))
        return [(pause, target, {}), event, (_UNDONE_BY[pause], target, {})]
    return [event]


def _task(
    name: str, sleep: float = 0, about: str = _MINUTE, then: str = "echo done", **fields: Any
) -> dict[str, Any]:
    steps = [
        f'echo "{_WHO} {about} start" >> "$TRACE"',
        _FAILS_ONCE,
        *([f"sleep {sleep}"] if sleep else []),
        f'echo "{_WHO} {about} $code" >> "$TRACE"',
    ]
    return {"name": name, "cmd": "; ".join([*steps, then, "exit $code"]), "retry_attempts": 1, **fields}


class Jobs:
    def __init__(self, rng: random.Random) -> None:
        self._needs = {
            group: {name: rng.sample(MEMBERS[:place], min(place, 2)) for place, name in enumerate(members)}
            for groups, members in ((STEADY + DISTURBED, MEMBERS), (HOSTS, MEMBERS[:5]))
            for group in groups
        }
        self.version = 0  # of every definition

    def documents(self, *, scheduled: bool) -> list[dict[str, Any]]:
        def every(step: str, **fields: Any) -> dict[str, Any]:
            return {"every": step, **fields} if scheduled else {}

        groups = [
            {
                "name": group,
                **every("1s", on_overlap="queue" if place % 2 else "skip"),
                "defaults": {
                    "run_on_host": group if group in HOSTS else None,
                    "task_accept_expiry_time": "1h",
                },
                "tasks": [_task(name, 0.2 * (name == "t12"), depends_on=needs[name]) for name in needs],
            }
            for place, (group, needs) in enumerate(self._needs.items())
        ]
        fanned = [
            _task("list", then=f"echo 'items={' '.join(ITEMS)}' >> $EASYTASK_OUTPUT"),
            _task("each", depends_on="list", for_each="${V:list.items}", max_parallel=3),
            _task("join", depends_on="each"),
        ]
        jobs = [
            *groups,
            {"name": FANNED, **every("2s"), "tasks": fanned},
            {"name": DOWNSTREAM, "dependency": f"S:{DISTURBED[0]}", "tasks": [_task("report")]},
            _task(FILED, about="$(basename $EASYTASK_FILE)", on_file={"file": "in/*", "stable_for": "1s"}),
            {"name": LEADER, **every("5s"), "tasks": [_task("lead")]},
            {"name": FOLLOWER, "dependency": f"S:{LEADER}", "tasks": [_task("follow")]},
            _task(TICK, **every("1s", catchup="all")),
            _task(FORCED, retry_attempts=0),
        ]
        return [job | {"description": f"version {self.version}"} for job in jobs]

    def faults(
        self, trace: Sequence[Line], recorded: Mapping[tuple[int, int], Recorded], forced: int, files: int
    ) -> Iterator[str]:
        yield from _against_the_store(trace, recorded)
        by_job = defaultdict(list)
        for line in trace:
            by_job[line.task.partition("/")[0]].append(line)
        for group in STEADY + HOSTS:
            yield from _runs_are_whole(group, self._needs[group], by_job[group])
        done = {job: [line for line in lines if line.exit_code == 0] for job, lines in by_job.items()}
        minutes = Counter(line.about for line in done[TICK])
        for minute in sorted(minutes)[1:-1]:
            yield from _expect(f"triggers of {minute}", minutes[minute], 60)
        yield from _expect("forced runs", sum(line.exit_code is None for line in by_job[FORCED]), forced)
        by_file = Counter(line.about for line in done.get(FILED, ()))
        for number in range(files):
            yield from _expect(f"file {number}", by_file[str(number)], 1)
        steps = Counter(line.task for line in done[FANNED])
        for step in ("join", *(f"each[{item}]" for item in ITEMS)):
            yield from _expect(f"{FANNED}/{step}", steps[f"{FANNED}/{step}"], steps[f"{FANNED}/list"])
        yield from _expect("runs opened by another", len(done.get(FOLLOWER, ())), len(done.get(LEADER, ())))


def silent_gaps(
    trace: Sequence[Line], rows: Sequence[Row], problems: Sequence[ProblemRecord]
) -> Iterator[str]:
    """What is bad or stale at the end must be in an open problem, and so must each failure that no one repaired."""
    troubled = {problem.job for problem in problems}
    for row in rows:
        if (row.state in BAD - {State.BLOCKED} or row.stale) and row.job not in troubled:
            yield f"silent: {row.name} is {'stale' if row.stale else row.state.name}, with no open problem"
    failed = sum(line.task == FORCED and bool(line.exit_code) for line in trace)
    told = sum(problem.count for problem in problems if problem.name == FORCED)
    if told != failed:
        yield f"silent: {FORCED} failed {failed} times, and its problem counts {told}"


def _expect(what: str, ran: int, due: int) -> Iterator[str]:
    if ran != due:
        yield f"{'doubled' if ran > due else 'lost'}: {what}: {ran} ran, where {due} should"


def _against_the_store(trace: Sequence[Line], recorded: Mapping[tuple[int, int], Recorded]) -> Iterator[str]:
    starts = Counter((line.run_id, line.attempt) for line in trace if line.exit_code is None)
    codes = {(line.run_id, line.attempt): line.exit_code for line in trace}
    for attempt in starts.keys() - recorded.keys():
        yield f"unrecorded: attempt {attempt} ran"
    for attempt, stored in recorded.items():
        if stored.ending is not Ending.STOPPED or starts[attempt]:
            yield from _expect(f"attempt {attempt}", starts[attempt], 1)
        if stored.ending is not Ending.STOPPED and stored[:2] != (Ending.EXITED, codes.get(attempt)):
            yield f"misrecorded: attempt {attempt} exited {codes.get(attempt)}, and is stored as {stored}"
    latest: dict[str, tuple[int, int]] = {}
    for line in trace:
        if line.exit_code is None:
            latest[line.task] = line.run_id, line.attempt
        elif latest.get(line.task) != (line.run_id, line.attempt):
            yield f"overlapped: {line} ended after another attempt had started"


def _runs_are_whole(group: str, needs: Mapping[str, list[str]], lines: Sequence[Line]) -> Iterator[str]:
    """From the lines alone: in each run, every member succeeds once, after all that it needs."""
    succeeded: Counter[str] = Counter()
    for line in lines:
        name = line.task.partition("/")[2]
        if line.exit_code == 0:
            succeeded[name] += 1
        elif line.exit_code is None and not needs[name] and line.attempt == 1 and succeeded:
            yield from (fault for each in needs for fault in _expect(f"{group}/{each}", succeeded[each], 1))
            succeeded.clear()
        elif line.exit_code is None and not all(succeeded[each] for each in needs[name]):
            yield f"early: {line} started before all that it needs had succeeded"
    yield from (fault for each in needs for fault in _expect(f"{group}/{each}", succeeded[each], 1))
