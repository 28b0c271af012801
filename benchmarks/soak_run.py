"""One scheduler under load, random events and SIGKILL."""

import json
import multiprocessing
import random
import sys
import threading
import time
from collections import Counter, deque
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from sqlalchemy import func, select

from benchmarks import soak_faults, soak_jobs
from benchmarks.processes import wait_until
from benchmarks.product import define
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.runs import HELD, OPEN
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import probe
from easytask_tui.service.transport import NoAnswer, NoScheduler
from easytask_tui.store.database import Location, NoStore
from easytask_tui.store.problems import open_problems
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import ATTEMPT, DEFINITION, JOURNAL, LINK, RUN, TASK_RUN
from tests.support.cluster import Broker
from tests.support.ssh_host import SshHost

KEEP = 30  # seconds, so that pruning runs throughout
LONGEST_LIFE = 1.2
BETWEEN_EVENTS = 0.1
# Open files and history follow the load, so they have more room. A leak would dwarf it.
MOST_GROWTH = {"memory": 0.05, "open_files": 0.5, "history": 0.5}

_RUNS = select(RUN.c.id).where(RUN.c.job.in_(soak_jobs.LINKED))
_TASK_RUNS = select(TASK_RUN.c.id).where(TASK_RUN.c.run_id.in_(_RUNS))
_HISTORY = [
    select(func.count()).select_from(table).where(~is_kept).scalar_subquery()
    for table, is_kept in (
        (RUN, RUN.c.id.in_(_RUNS)),
        (TASK_RUN, TASK_RUN.c.run_id.in_(_RUNS)),
        (ATTEMPT, ATTEMPT.c.task_run_id.in_(_TASK_RUNS)),
        (JOURNAL, func.coalesce(JOURNAL.c.run_id, 0).in_(_RUNS.union_all(_TASK_RUNS))),
        (DEFINITION, DEFINITION.c.job.in_(soak_jobs.LINKED)),
    )
]


class Sample(NamedTuple):
    """Of the scheduler with its fork server."""

    memory: float  # MiB
    open_files: int
    history: int  # rows of the store that pruning may delete, once they are old enough


class Operator:
    """Edits definitions, drops files, and sends random events, each with the same key until it has an answer."""

    def __init__(self, workspace: Workspace, jobs: soak_jobs.Jobs, rng: random.Random) -> None:
        self._root, self.sender, self._jobs, self._rng = workspace.root, Sender(workspace, "cli"), jobs, rng
        self.task_runs: list[int] = []  # recent ones of the disturbed groups
        self.files = 0
        self.troubles: tuple[type[Exception], ...] = NoScheduler, NoAnswer  # after which it sends again
        self._unanswered: deque[tuple[Verb, list[str], dict[str, Any]]] = deque()
        self.accepted: Counter[tuple[str, ...]] = Counter()
        self.answered = 0

    def act(self) -> None:
        if not self._unanswered:
            self._unanswered += soak_jobs.random_events(self._rng, self.task_runs)
            if self._unanswered[0][0] is Verb.REFRESH_GRAPH:
                self.redefine(scheduled=True)
            # A file that is there before the first load does not count as new.
            if self.answered and self._rng.random() < 0.1:
                (self._root / "in" / str(self.files)).write_text("rows")
                self.files += 1
        self.send_next()

    def redefine(self, *, scheduled: bool) -> None:
        self._jobs.version += 1
        (self._root / "next.json").write_text(json.dumps(self._jobs.documents(scheduled=scheduled)))
        (self._root / "next.json").replace(self._root / "jobs/jobs.json")

    def send_next(self) -> bool:
        """Says whether more are left."""
        if self._unanswered:
            verb, targets, options = self._unanswered[0]
            if verb is Verb.REFRESH_GRAPH:
                options = {"accept_files": True}
            with suppress(*self.troubles):
                (answer,) = self.sender.send(verb, targets, key=str(self.answered), **options)
                self._unanswered.popleft()
                self.accepted[verb, *targets] += answer.accepted
                self.answered += 1
        return bool(self._unanswered)


class Soak:
    def __init__(self, folder: Path, seed: int, fault: str | None, host: SshHost, broker: Broker) -> None:
        self._folder, self._fault, self._rng = folder, fault, random.Random(seed)
        self._jobs = soak_jobs.Jobs(self._rng)
        self._workspace = define(folder, self._jobs.documents(scheduled=True))
        self._workspace.settings_file.write_text(
            f'timezone = "UTC"\nkeep = "{KEEP}s"\nkill_grace = "1s"\nbroker = "{broker.url}"\n'
            f'[env]\nTRACE = "{folder}/trace"\n{host.settings(soak_jobs.HOSTS[0])}'
        )
        (folder / "in").mkdir()
        self._store: Location = self._workspace.database
        self._operator = Operator(self._workspace, self._jobs, random.Random(seed))
        # Each scheduler is forked with its imports done, so that kills fall in its work and not before it.
        self._processes = multiprocessing.get_context("forkserver")
        self._processes.set_forkserver_preload(["__main__", "benchmarks.soak_faults"])
        self._scheduler: multiprocessing.process.BaseProcess | None = None
        self._recorded: dict[tuple[int, int], soak_jobs.Recorded] = {}
        self._last_reading = time.monotonic()
        self._samples: list[Sample] = []
        self._kills = 0
        self._calm_lasted = 0.0

    def close(self) -> None:
        if self._scheduler:
            self._scheduler.kill()
            self._scheduler.join()

    def storm(self, kills: int) -> None:
        for _ in range(kills):
            scheduler = self._start()
            killer = threading.Timer(self._rng.uniform(0, LONGEST_LIFE), scheduler.kill)
            killer.start()
            while killer.is_alive():
                self._operator.act()
                killer.join(BETWEEN_EVENTS)
            scheduler.join()
            assert scheduler.exitcode == -9, "a scheduler ended by itself"
            self._kills += 1
            self._read_now_and_then()

    def calm(self, seconds: float, runs: int) -> None:
        scheduler, began = self._start(), time.monotonic()
        wait_until(lambda: probe(self._workspace).is_alive)
        while time.monotonic() < began + seconds or self._task_runs() < runs:
            for _ in range(10):
                self._operator.act()
                time.sleep(BETWEEN_EVENTS)
            assert scheduler.is_alive(), "a scheduler ended by itself"
            self._samples.append(self._sample(psutil.Process(scheduler.pid)))
            self._read_now_and_then()
        self._calm_lasted = time.monotonic() - began

    def wind_down(self) -> None:
        wait_until(lambda: not self._operator.send_next())
        self._operator.redefine(scheduled=False)
        assert Sender(self._workspace, "cli").send(Verb.REFRESH_GRAPH, accept_files=True)[0].accepted
        deadline = time.monotonic() + KEEP / 2
        while (self._open_runs() or self._files_run() < self._operator.files) and time.monotonic() < deadline:
            time.sleep(0.2)
        self._read_attempts()

    def verdict(self) -> list[str]:
        """Prints the figures, and returns the faults."""
        trace = soak_jobs.read_trace(self._folder)
        forced = self._operator.accepted[Verb.FORCE_RUN_TASK, soak_jobs.FORCED]
        faults = list(self._jobs.faults(trace, self._recorded, forced, self._operator.files))
        with closing(Reader(self._store)) as reader:
            faults += soak_jobs.silent_gaps(trace, reader.rows(), open_problems(reader))
        faults += [f"stuck: a run of {job} never closed" for job in self._open_runs()]
        faults += [f"logged: {line}" for line in self._errors()]
        starts = [line for line in trace if line.exit_code is None]
        print(f"{len({line.run_id for line in starts}):,} task runs, {len(starts):,} attempts")
        by_job = Counter(line.task.partition("/")[0] for line in starts)
        print(
            ", ".join(
                f"{by_job[job]:,} {job}" for job in (*soak_jobs.HOSTS, soak_jobs.FANNED, soak_jobs.FILED)
            )
        )
        print(f"{self._kills:,} SIGKILLs, {self._jobs.version:,} versions of the definitions")
        print(f"{self._operator.answered:,} events, {self._operator.accepted.total():,} accepted")
        if isinstance(self._store, Path):
            print(f"the store has {self._store.stat().st_size / 2**20:.1f} MiB")
        # The first quarter is for caches to fill. A leak raises the least; load only the rest.
        quarter = len(self._samples) // 4
        if not quarter:
            print("growth is not judged: the calm was too short")
        for figure in Sample._fields if quarter else ():
            values = [getattr(sample, figure) for sample in self._samples]
            early, late = min(values[quarter : 2 * quarter]), min(values[-quarter:])
            print(f"least {figure}: {early:.1f} in the second quarter of the calm, {late:.1f} in the last")
            if figure == "history" and self._calm_lasted / 4 < 2 * KEEP:
                print("  not judged: the calm was too short for it to reach its full size")
            elif late > early * (1 + MOST_GROWTH[figure]):
                faults.append(f"grew: {figure}, from {early:.1f} to {late:.1f}")
        return faults

    def _errors(self) -> list[str]:
        log = "".join(path.read_text() for path in self._folder.glob("**/.easytask/scheduler.log*"))
        return [line for line in log.splitlines() if " ERROR " in line]

    def _start(self) -> multiprocessing.process.BaseProcess:
        self._scheduler = self._processes.Process(target=soak_faults.serve, args=(self._folder, self._fault))
        self._scheduler.start()
        return self._scheduler

    def _sample(self, scheduler: psutil.Process) -> Sample:
        processes = [scheduler, *scheduler.children()]
        return Sample(
            sum(each.memory_info().rss for each in processes) / 2**20,
            sum(each.num_fds() for each in processes),
            sum(self._ask(select(*_HISTORY))[0]),
        )

    def _files_run(self) -> int:
        return len(
            {line.about for line in soak_jobs.read_trace(self._folder) if line.task == soak_jobs.FILED}
        )

    def _task_runs(self) -> int:
        return sum(number == 1 and each.began for (_, number), each in self._recorded.items())

    def _read_now_and_then(self) -> None:
        if time.monotonic() - self._last_reading > KEEP / 3:
            self._read_attempts()
            print(f"{self._kills:,} kills, {self._task_runs():,} task runs", file=sys.stderr)

    def _read_attempts(self) -> None:
        """What the store says, before it is pruned."""
        self._last_reading = time.monotonic()
        query = select(*ATTEMPT.c["task_run_id", "number", "ending", "exit_code", "started_at"])
        with suppress(NoStore):
            for run_id, number, ending, exit_code, started_at in self._ask(query):
                self._recorded[run_id, number] = soak_jobs.Recorded(ending, exit_code, started_at is not None)
            recent = select(TASK_RUN.c.id).where(TASK_RUN.c.full_name.startswith("disturbed"))
            self._operator.task_runs = [
                each for (each,) in self._ask(recent.order_by(TASK_RUN.c.id.desc()).limit(200))
            ]

    def _open_runs(self) -> list[str]:
        """Except those that wait for a rerun which a freeze has stopped: only a force starts that."""
        held = select(RUN.c.id).where(RUN.c.state.in_(HELD)).correlate(None)
        waiting = select(LINK.c.run_id).where(LINK.c.work.in_(held))
        query = select(RUN.c.job).where(RUN.c.stage.in_(OPEN), RUN.c.id.not_in(waiting))
        return [job for (job,) in self._ask(query)]

    def _ask(self, query: Any) -> list[Any]:
        with closing(Reader(self._store)) as reader, reader.snapshot() as connection:
            return list(connection.execute(query))
