"""The product's engine, store and events API, on a virtual clock. Only the two drivers touch the product.

It stands in for the scheduler's loop, the commands and the file watcher, and passes on what a user could see.
"""

import atexit
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.definitions.names import UnknownName
from easytask_tui.definitions.schema import json_schema
from easytask_tui.engine.model.attempts import ITEM, LINE, Accepted, Began, Ended, Ending, Launch
from easytask_tui.engine.model.changes import Changes
from easytask_tui.engine.model.events import OPTIONS, Refused, Which
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.runners import file_patterns
from easytask_tui.service import engine_copy
from easytask_tui.service.api.deciding import Decider
from easytask_tui.service.api.requests import EventRequest
from easytask_tui.service.roles import ApiCaller, Grant, Role
from easytask_tui.store import problems
from easytask_tui.store.archive import Archive
from easytask_tui.store.database import create
from easytask_tui.store.reader import Reader
from easytask_tui.store.writer import Extras, Writer
from tests.referee import facts
from tests.referee.timetable import START

try:
    from easytask_tui.service.renaming import follow_renames
except ImportError:  # so that an older version can be judged too

    def follow_renames(engine, *_):
        return engine


OPERATOR = ApiCaller("dana", Role.OWNER, "api", person="dana")
MEMORY = Path("/dev/shm")


class InvalidWorkspace(Exception):
    pass


def schema_fields():
    return {field for kind in json_schema()["definitions"].values() for field in kind["properties"]}


def problem_kinds():
    return set(map(str, ProblemKind))


def event_options():
    return {str(event): set(options) for event, options in OPTIONS.items()}


class History:
    """Reads a store as the commands `history`, `problems` and `why` do."""

    def __init__(self, reader):
        self.reader = reader
        self.known, self._runs, self._with_members, self._last_id = {}, {}, set(), 0

    def opened_with(self, ids):
        """The runs and task runs that are new, up to the highest of these ids."""
        self._opened = []
        for each in ids:  # a single task has the id of its run, which may have waited without it
            if each in self._runs and each not in self._with_members:
                self._add_members(self._runs[each])
        for each in range(self._last_id + 1, max(ids, default=0) + 1):
            if each not in self.known and (found := self.reader.run(each)):
                self._place(_record(found, None))
            self._last_id = each
        return self._opened

    def _place(self, record):
        same_time = (record.date, record.scheduled)
        for run in reversed(self._runs.values()) if "/" in record.name else ():
            if (run.date, run.scheduled) == same_time and self._may_hold(run, record):
                self._add_members(run)
                if record.id in self.known:
                    return
        run = self.known[record.id] = self._runs[record.id] = record._replace(name=_job_of(record))
        self._opened.append(run)
        self._add_members(run)

    def _may_hold(self, run, record):
        return _job_of(record) in (run.name, _job_of(self.reader.run(run.id)))  # it may have been renamed

    def _add_members(self, run):
        for each in self.reader.members_of(run.id):
            self._with_members.add(run.id)
            if self.known.get(each.run_id, run) is run:
                self.known[each.run_id] = _record(each, run.id)
                self._opened.append(self.known[each.run_id])

    def look(self, now):
        records = {each.run_id: _record(each, None) for each in self.reader.runs()}
        return facts.Look(now, records, self.problems())

    def offers(self, name, run_id, now, engine=None):
        which = Which(run_id=run_id)
        try:
            why = (
                engine.explain(name, which) if engine else engine_copy.explain(self.reader, name, now, which)
            )
        except (Refused, UnknownName):
            return []
        return [_body_of(step.remedy) for step in (why.root, *why.other_causes) if step.remedy]

    def problems(self):
        return [
            facts.Problem(
                each.id,
                each.kind.value,
                each.name,
                each.count,
                [run.id for run in problems.runs_of(self.reader, each.id)],
                each.summary,
            )
            for each in problems.open_problems(self.reader)
        ]


def _record(found, run_id):
    file = found.file and found.file.path
    dated = (found.run_date, found.scheduled_at, dict(found.params or {}), file, bool(found.stale))
    return facts.Record(found.run_id, run_id, found.name, found.state.name, found.reason, *dated)


def _job_of(record):
    return record.name.partition("/")[0]


def _body_of(remedy):
    target = {"target": remedy.target} if remedy and remedy.target else {}
    return remedy and {"event": str(remedy.verb), **target, **remedy.options}


class Place:
    """A workspace that one game after another uses, since a new store and reader are slow to make."""

    def __init__(self):
        self.root = Path(tempfile.mkdtemp(prefix="referee-", dir=MEMORY if MEMORY.is_dir() else None))
        self.workspace = Workspace(self.root)
        for folder in (".easytask", "jobs", "calendars"):
            (self.root / folder).mkdir()
        create(self.root / "empty.db")
        create(self.workspace.database)
        self.reader = Reader(self.workspace.database)

    def clear(self):
        shutil.rmtree(self.root / "in", ignore_errors=True)
        (self.root / "in").mkdir()
        empty, store = sqlite3.connect(self.root / "empty.db"), sqlite3.connect(self.workspace.database)
        with closing(empty), closing(store):
            empty.backup(store)

    def close(self):
        self.reader.close()
        shutil.rmtree(self.root)


@cache
def _place():
    place = Place()
    atexit.register(place.close)
    return place


class Driver:
    """`tell` gets each fact. This is also the `SchedulerState` that the product's `Decider` works on."""

    store_error = None
    can_pass_time = True
    machine = "alpha"  # that leads
    lines = ()  # what the command of any `on_output` prints. None if it fails

    def __init__(self, files, tell):
        place = _place()
        place.clear()
        self.workspace, self.now, self._tell = place.workspace, START, tell
        for name, text in files.items():
            (place.root / name).write_text(text)
        self._reader, self._writer = place.reader, Writer(place.workspace.database, "boot")
        self.history = History(place.reader)
        self.engine = self.catalogue = self.settings = self._archive = None
        self._extras = Extras()
        self.live = {}  # the commands that are running, by key
        self._ended = []  # while no scheduler ran
        self._files, self._looks = {}, {}

    def close(self):
        self._writer.close()

    # The scheduler

    @property
    def is_running(self):
        return self.engine is not None

    def write(self, documents):
        self._documents = documents
        (self.workspace.root / "jobs/jobs.json").write_text(json.dumps(documents))

    def start(self):
        """As `easytask serve` does."""
        loaded, settings = read_workspace(self.workspace)
        if not loaded.catalogue and not self.catalogue:
            raise InvalidWorkspace("\n".join(map(str, loaded.errors)))
        started = {
            "started_at": self.now,
            "settings": settings.model_dump(mode="json"),
            "place": self.machine,
        }
        self._writer.commit(Changes(), Extras(scheduler=started), self.now)
        self._archive = Archive(self._reader, settings)
        self._archive.know(loaded.catalogue.jobs if loaded.catalogue else {})
        self.settings = settings
        self.engine = self._archive.engine(Policy.of(settings), self.now, is_a_copy=False)
        is_loaded = loaded.catalogue is not None and self._try_to_load(loaded.catalogue, settings)
        ended, self._ended = self._ended, []
        for _, exit in ended:
            self._tell(facts.Turn(self.now, [], [], [], exit))
        self.engine.step([report for report, _ in ended], self.now)
        self._finish_turn(loaded=self._documents if is_loaded else None, is_a_start=True)
        return is_loaded

    def _try_to_load(self, catalogue, settings):
        try:
            self._load(catalogue, settings)
        except Refused:
            return False
        return True

    def _load(self, catalogue, settings):
        old = self.engine
        self.engine = follow_renames(old, catalogue, self.now, self._writer, self._archive, self._finish_turn)
        if self.engine is not old:
            self._looks.clear()
        self._archive.renew(settings, catalogue)
        told = self.engine.load(catalogue, self.now)
        self.catalogue = catalogue
        self._extras.definitions += catalogue.jobs.values()
        self._extras.scheduler["calendars"] = catalogue.calendars
        return told

    def stop(self):
        self._finish_turn()
        self.engine = None
        self._looks.clear()
        self._tell(facts.Stop(self.now))

    def next_due(self):
        return self.engine and self.engine.next_due()

    def set_clock(self, now):
        self.now = now
        if self.engine:
            self.engine.step([], now)
            self._finish_turn()

    # Events

    def send(self, body, team=None, person=None):
        request = EventRequest(**body)
        caller = (
            ApiCaller("lee", Role.VIEWER, "api", (Grant(team, tuple(OPTIONS), (team,)),))
            if team
            else OPERATOR
        )
        if person:
            caller = ApiCaller(person, Role.OWNER, "api", (Grant("payments", (), None),), person)
        decider = Decider(self, request, caller, [])
        decider.read_files()
        (answer,) = map(decider.decide, decider.events)
        event = facts.Event(body, answer.accepted, answer.reason, answer.run_id, _body_of(answer.offer))
        event = event._replace(
            team=team, person=person, is_forbidden=answer.forbidden, unrepeated=answer.unrepeated
        )
        has_loaded = answer.accepted and body["event"].startswith("REFRESH")
        self.engine.step([], self.now)
        self._finish_turn(event=event, loaded=self._documents if has_loaded else None)
        return event

    def submit(self, event):
        answer = self.engine.submit(event, self.now)
        if answer.accepted and getattr(event, "job", None):
            self._extras.definitions.append(event.job)
        return answer

    def reload(self, catalogue, settings, fingerprint):
        return self._load(catalogue, settings)

    # What an operator reads

    def look(self):
        self.engine.review_waits_for_another_machine(self.now)
        self._finish_turn()
        return self.history.look(self.now)

    def offers(self, name, run_id, from_the_store=False):
        """What `why` offers, for the root cause first. The store gives the same answer, but slowly."""
        self._finish_turn()
        return self.history.offers(name, run_id, self.now, None if from_the_store else self.engine)

    # Commands and files

    def end(self, key, how, code, values):
        del self.live[key]
        report = Ended(key, self.now, Ending(how), code, values=values)
        exit = facts.Exit(key, self.now, how, code, values)
        if self.engine:
            self.engine.step([report], self.now)
            self._finish_turn(exit=exit)
        else:
            self._ended.append((report, exit))

    def path_of(self, name):
        return f"{self.workspace.root}/in/{name}"

    def put_file(self, name):
        path, moment = self.path_of(name), int(self.now * 1e9)
        Path(path).touch()
        self._files[path] = file_patterns.File(1, moment, moment, 0, True, 0), True
        self._file_changed(path)

    def remove_file(self, name):
        if self._files.pop(path := self.path_of(name), None):
            Path(path).unlink()
            self._file_changed(path)

    def _file_changed(self, path):
        self._tell(facts.FileChange(self.now, path, path in self._files))
        if self.engine:
            self._finish_turn()

    def _answers_to_looks(self):
        root, answers = str(self.workspace.root), []
        for look in sorted(self._looks.values(), key=lambda look: (look.task.name, look.file or "")):
            if look.lists_lines:
                answers.append(self._listing(look))
                continue
            wanted = look.file or f"{root}/{look.task.wait_for.pattern}"
            files = {path: each for path, each in self._files.items() if fnmatch(path, wanted)}
            asked = [] if look.file else _asked(root, look.task.wait_for.pattern)
            if end := file_patterns.listing(root, files, True, look.task.wait_for.differs_from, *asked):
                told = json.dumps(json.loads(end["values"]["listing"]) | {"clock": self.now})
                answers.append(Ended(look.key, self.now, Ending.EXITED, 0, values={"listing": told}))
                del self._looks[look.key]
        return answers

    def _listing(self, look):
        del self._looks[look.key]
        self._tell(facts.Listing(self.now, look.task.name, self.lines))
        if self.lines is None:
            return Ended(look.key, self.now, Ending.EXITED, 1)
        return Ended(look.key, self.now, Ending.EXITED, 0, values={"lines": "\n".join(self.lines)})

    def _store(self):
        if self.engine.changes or self.engine.changes.journal or self._extras:
            self._writer.commit(self.engine.changes, self._extras, self.now)
        self._extras = Extras()
        return self.engine.take_stored_changes()

    def _finish_turn(self, **inputs):
        changes = self._store()
        launches = [each for each in changes.instructions if isinstance(each, Launch)]
        started = [_command(each, self.machine) for each in launches]
        self.live |= {each.key: each for each in started}
        entries = [each for each in changes.journal if each.run_id and each.state]
        if entries or started or inputs:
            named = [each.run_id for each in entries] + [each.id for each in started]
            named.append((inputs["event"].run_id or 0) if "event" in inputs else 0)
            journal = [facts.Change(each.run_id, each.state.name, each.reason) for each in entries]
            self._tell(facts.Turn(self.now, self.history.opened_with(named), journal, started, **inputs))

        for each in changes.scans:
            self._looks.pop(each.key, None)
            self._looks |= {each.key: each} if isinstance(each, Launch) else {}
        # Like the scheduler, it stores these reports with whatever comes next.
        reports = [Accepted(each.key, each.queue or "here") for each in launches]
        reports += [Began(each.key, self.now, 1) for each in launches]
        if reports:
            self.engine.step(reports, self.now)
        if answers := self._answers_to_looks():
            self.engine.step(answers, self.now)
        for each in changes.instructions:
            if not isinstance(each, Launch) and each.key in self.live:
                self.end(each.key, "stopped", 143, {})
        if answers or self.engine.changes.instructions or self.engine.changes.scans:
            self._finish_turn()


def _asked(root, pattern):
    """What the watcher says of its pattern. An older version's says nothing."""
    kind = getattr(file_patterns, "Asked", None)
    return [kind(root, pattern, [pattern.split("/")])] if kind else []


def _command(launch, machine):
    params = dict(launch.variables)
    item = params.pop(ITEM, None)
    when = (launch.run_date, launch.scheduled.timestamp())
    line = params.pop(LINE, None)
    given = (
        params,
        item,
        launch.file or line,
        dict(launch.values),
        bool(launch.awaited),
        None if launch.queue else machine,
    )
    return facts.Command(launch.key, launch.run_id, launch.full_name, launch.task.cmd, *when, *given)
