"""The engine on a virtual clock, with the test standing in for every command."""

from datetime import UTC, datetime

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.loader import load_documents
from easytask_tui.definitions.names import bare
from easytask_tui.definitions.states import FINISHED, LIVE
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, Launch
from easytask_tui.engine.model.changes import Changes
from easytask_tui.engine.model.events import Event, Verb, Which, parse_time
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.runs import Origin
from easytask_tui.engine.model.waits import ForItems
from easytask_tui.service import engine_copy
from easytask_tui.service.renaming import follow_renames
from easytask_tui.store.archive import Archive
from easytask_tui.store.postgres.server import Postgres
from easytask_tui.store.postgres.session import PostgresSession
from easytask_tui.store.pruning import Pruning
from easytask_tui.store.reader import Reader
from easytask_tui.store.writer import Extras, Writer
from tests.support.folder import Folder

MONDAY = "2027-01-04"


def task(**fields):
    return {"cmd": "true", **fields}


def after(dependency, **fields):
    return task(dependency=dependency, **fields)


def single(name, **fields):
    return task(name=name, **fields)


def group(name="job", fields=None, /, **members):
    return {"name": name, **(fields or {}), "tasks": [{"name": key, **each} for key, each in members.items()]}


def instant(text):
    """A time in UTC: `09:00` on MONDAY, or a date and a time."""
    whole = text if "-" in text else f"{MONDAY} {text}"
    return datetime.fromisoformat(whole).replace(tzinfo=UTC).timestamp()


def which(run_id=None, run_date=None, at=None, all_runs=False):
    return Which(run_id=run_id, run_date=run_date, at=at and parse_time(at), all_runs=all_runs)


def event(verb, target=None, run_id=None, run_date=None, at=None, all_runs=False, **options):
    return Event.of(verb, actor="dana", target=target, which=which(run_id, run_date, at, all_runs), **options)


class Play:
    """With a `store`, every step is committed to it, and `restart` begins again from what it holds."""

    def __init__(self, *documents, at="08:00", store=None, **settings):
        self.now = instant(at)
        self.settings = Settings(**{"timezone": "UTC", "pools": {"db": 3}} | settings)
        self.live = {}  # by full name; beside another of that name, with its id after it
        self.stopping = set()
        self.folder = Folder()
        self.launches, self.journal, self.rows = [], [], {}
        self.incidents, self.news = [], []
        self.all_problems = {}
        self._told = 0
        self._runs = {}
        self._open = set()
        self._archive = None
        self._writer = store and Writer(
            PostgresSession(store, "here") if isinstance(store, Postgres) else store, "boot"
        )
        self.extras = Extras(
            scheduler={"started_at": self.now, "settings": self.settings.model_dump(mode="json")}
        )
        self._reader = store and Reader(store)
        self.engine = Engine(Policy.of(self.settings), self.now)
        if store:
            self._collect()
            self.restart()
        self.load(*documents)

    def close(self):
        if self._writer:
            self._reader.close()
            self._writer.close()

    def check_every_run(self):
        """Each step checks only the runs that are open, or have changed."""
        check_invariants(self.engine.board, list(self.engine.board.history))

    def load(self, *documents):
        loaded = load_documents([(Source("jobs.json", 1), each) for each in documents], self.settings)
        assert loaded.catalogue, "\n".join(map(str, loaded.problems))
        self.documents = documents
        self.extras.definitions += loaded.catalogue.jobs.values()
        self.engine.load(loaded.catalogue, self.now)
        self._collect()

    def reload(self, *documents):
        """`load` as a scheduler does it: it follows renames, or raises `Refused`. It needs a store."""
        loaded = load_documents([(Source("jobs.json", 1), each) for each in documents], self.settings)
        assert loaded.catalogue, "\n".join(map(str, loaded.problems))
        old = self.engine
        self.engine = follow_renames(
            old, loaded.catalogue, self.now, self._writer, self._archive, self._collect
        )
        if self.engine is not old:
            self._open = set(self.engine.board.history)
            self._runs = {run_id: run for run_id in self._runs if (run := self._archive.run(run_id))}
            self.rows = {row.name: row for row in self._reader.rows()}
            self.folder.looks.clear()
            names = {name: self.engine.live[launch.key].full_name for name, launch in self.live.items()}
            self.live = {names[name]: launch for name, launch in self.live.items()}
            self.stopping = {names[name] for name in self.stopping if name in names}
        self.load(*documents)

    def restart(self, at=None):
        self.now = instant(at) if isinstance(at, str) else at or self.now
        self.check_every_run()
        # One archive for all restarts, so each definition is built from the store only once.
        self._archive = self._archive or Archive(self._reader, self.settings)
        self.engine = self._archive.engine(Policy.of(self.settings), self.now, is_a_copy=False)
        self._open = set(self.engine.board.history)
        self.folder.looks.clear()
        self.engine.tick(self.now)
        self._collect()

    def leads_in(self, place):
        self._writer.commit(Changes(), Extras(scheduler={"place": place}), self.now)
        self.restart()

    def pruning(self, keep):
        return Pruning(self._writer, self.now - keep, self.now, self.engine.let_go)

    def until(self, time):
        """Lets time pass, stopping at everything that falls due."""
        end = instant(time) if isinstance(time, str) else time
        while (due := self.engine.next_due()) is not None and due < end:
            self.jump(max(due, self.now))
        self.jump(end)

    def jump(self, time):
        """Sets the clock, as after a sleep."""
        self.now = instant(time) if isinstance(time, str) else time
        self.engine.step([], self.now)
        self._collect()

    def ends(self, name, how, code=None, **facts):
        name = self.full_name(name) if name not in self.live else name
        self.stopping.discard(name)
        self.engine.step([Ended(self.live.pop(name).key, self.now, how, code, **facts)], self.now)
        self._collect()

    def exits(self, name, code=0, publishes=None):
        self.ends(name, Ending.EXITED, code, values=publishes or {})

    def running(self):
        """The commands, oldest first."""
        return [launch.task.cmd for launch in self.live.values()]

    def finish(self, command, code=0, publishes=None):
        """Ends a command that is known by its text."""
        name = next(name for name, each in self.live.items() if each.task.cmd == command)
        self.exits(name, code, publishes)

    def dies(self, name):
        assert self.full_name(name) in self.stopping
        self.ends(name, Ending.STOPPED, 143)

    def finish_all(self):
        while self.live:
            self.exits(next(iter(self.live)))

    def hear(self, report):
        self.engine.apply_reports([report], self.now)
        self._collect()

    def ask(self, verb, target=None, **options):
        answer = self.engine.submit(event(verb, target, **options), self.now)
        assert answer.accepted or not (self.engine.changes or self.engine.board.moves), (
            "a refused event changed something"
        )
        self._collect()
        return answer

    def why(self, target, run_date=None, **options):
        return engine_copy.explain(self._reader, target, self.now, which(run_date=run_date, **options))

    def preview(self, verb, target=None, **options):
        return engine_copy.play(self._reader, [event(verb, target, **options)], self.now)

    def send(self, verb, target=None, **options):
        answer = self.ask(verb, target, **options)
        assert answer.accepted, answer.reason
        return answer

    def refusal(self, verb, target=None, **options):
        answer = self.ask(verb, target, **options)
        assert not answer.accepted, answer.reason
        return answer.reason

    def force(self, target="job", **options):
        self.send(Verb.FORCE_RUN_TASK, target, **options)
        return self

    def problems(self):
        return [(each.kind.value, each.name, each.count) for each in self.engine.problems.values()]

    def full_name(self, name):
        return self.engine.names.resolve_with_item(name)

    def row(self, name):
        return self.rows[self.full_name(name)]

    def state(self, name):
        return self.row(name).state

    def launched(self):
        """The bare names of what has been launched since the last call."""
        new, self._told = self.launches[self._told :], len(self.launches)
        return [bare(launch.full_name) for launch in new]

    def runs(self, job):
        return [run for _, run in sorted(self._runs.items()) if run.job.name == job]

    def _collect(self):
        if self._writer and (self.engine.changes or self.engine.changes.journal or self.extras):
            self._writer.commit(self.engine.changes, self.extras, self.now)
        changes = self.engine.take_stored_changes()
        self.extras = Extras()
        changed = changes.runs | {task.run.id: task.run for task in changes.task_runs.values()}
        self._runs |= changed
        self.journal += changes.journal
        self.incidents += changes.incidents
        self.news += changes.news
        self.all_problems |= changes.problems
        if changes.rows:
            self.rows = {name: row for name, row in (self.rows | changes.rows).items() if row}
        started = [each for each in changes.instructions if isinstance(each, Launch)]
        for launch in started:
            name, other = launch.full_name, self.live.get(launch.full_name)
            if other and not other.awaited:
                job = self.engine.jobs[name.partition("/")[0]]
                assert len(job.working) > 1, "a task has two live attempts"
                name = f"{name} {launch.run_id}"
            self.live[name] = launch
        self.launches += started
        stops = {each.key for each in changes.instructions if not isinstance(each, Launch)}
        # A file sensor is not waited for.
        self.live = {name: each for name, each in self.live.items() if each.key in self.engine.live}
        self.stopping |= {name for name, launch in self.live.items() if launch.key in stops}
        checked = {*self._open, *changed.values()}
        check_invariants(self.engine.board, checked)
        self._open = {run for run in checked if run.is_open or run.members.busy}
        for launch in started:
            self.hear(Accepted(launch.key, "here"))
            self.hear(Began(launch.key, self.now, 1))
        self.folder.take(changes.scans)
        self.look()

    def look(self):
        # Which watcher answers first is chance, and must not differ between two plays of the same steps.
        looks = sorted(self.folder.looks.values(), key=lambda look: (look.task.name, look.file or ""))
        self.folder.looks = {look.key: look for look in looks}
        if (answers := self.folder.answers(self.now)) or self.engine.board.to_scan:
            self.engine.step(answers, self.now)
            self._collect()

    def drop(self, *names, **facts):
        """Files arrive, a second apart."""
        for name in names:
            self.until(self.now + 1)
            self.folder.put(name, self.now, **facts)
            self.look()


def check_invariants(board, runs):
    assert not (board.to_advance or board.to_announce or board.to_pair or board.rows_to_draw)
    by_job = {}
    for run in runs:
        by_job.setdefault(run.job.name, []).append(run)
        tasks = run.tasks.values()
        states = [task.state for task in tasks]
        assert run.members.tally.total() == len(states)
        assert all(count == states.count(state) for state, count in run.members.tally.items())
        assert run.members.busy == {task.id: task for task in tasks if task.is_busy}
        assert run.members.stale == {task.id: task for task in tasks if task.stale}
        assert not run.has_turn or run.members.busy, "a run with nothing to do is still open"
        for task in run.task_runs():
            runs_items = any(item.is_busy for item in task.listed())
            assert runs_items == isinstance(task.wait, ForItems)
            assert (task.state in LIVE) == (
                runs_items or bool(task.attempt and task.attempt.key in board.live)
            )
            assert (task.state in FINISHED) == (task.finished_at is not None)
            assert task.state in FINISHED or task.state in LIVE or task.wait, "a task run waits for nothing"
    for job in board.jobs.values():
        known = [run for run in by_job.get(job.name, ()) if run.origin is not Origin.ALONE]
        assert {run for run in known if run.has_turn} == set(job.working)
        assert {run for run in known if run.is_open and not run.has_turn} == set(job.waiting)
        assert all(job.to_wait_for(run) for run in job.waiting if run.is_admitted), "a run missed its turn"
