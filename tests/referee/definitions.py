"""Definitions, as docs/definitions.md gives them. The judge knows a renamed thing by its first name."""

from tests.referee.conditions import Rule, parse
from tests.referee.timetable import Timetable


class Task:
    """A member, or a single task, whose `name` is then ""."""

    def __init__(self, name, fields):
        fields = fields | {"cmd": "call"} if "call" in fields else fields
        self.name, self.fields, self.get = name, fields, fields.get
        self.condition = self.awaited = self.setup = self.list_from = None

    @property
    def kind(self):
        return "for_each" in self.fields, "wait_for" in self.fields, "cmd" in self.fields

    @property
    def pools(self):
        pool = self.get("pool", {})
        return {pool: 1} if isinstance(pool, str) else pool


class Job:
    """One version of a group or a single task."""

    def __init__(self, document, names):
        self.name = names.first(document["name"])
        self.fields, self.get = document, document.get
        self.is_group = "tasks" in document
        self.timetable = Timetable(document)
        text = document.get("after") or document.get("dependency")
        self.condition = text and parse(text, names.first)
        self.is_watching = "on_file" in document or "on_output" in document
        self.is_follower = bool(text) and not self.timetable.has_triggers and not self.is_watching
        watched = document.get("on_file")
        self.pattern = watched["file"] if isinstance(watched, dict) else watched
        self.params = {
            name: each["default"] if isinstance(each, dict) else each
            for name, each in document.get("params", {}).items()
        }

        def member(name):
            return names.first(f"{document['name']}/{name}").partition("/")[2]

        self.success_when = "success_when" in document and parse(document["success_when"], member)
        self.tasks, self.calls = {}, set()
        for written in document.get("tasks", [document]):
            task = Task(
                member(written["name"]) if self.is_group else "", document.get("defaults", {}) | written
            )
            self.tasks[task.name] = task
            if isinstance(task.get("wait_for"), str):
                task.awaited = parse(task.get("wait_for"), names.first)
            if "call" in written:
                self.calls.add(names.first(written["call"]))
            if self.is_group:
                self._read_needs(task, member)

    def _read_needs(self, task, member):
        upstream = list(task.get("depends_on", ()))
        for line in self.get("flow", ()):
            before, after = line.split(" >> ")
            upstream += [before] * (after == task.get("name"))
        if "teardown_of" in task.fields:
            task.setup = member(task.get("teardown_of"))
            task.condition = Rule("all_done", (task.setup, *map(member, upstream)))
        elif upstream:
            task.condition = Rule(task.get("run_if", "all_success"), tuple(map(member, upstream)))
        elif "dependency" in task.fields:
            task.condition = parse(task.get("dependency"), member)
        if isinstance(task.get("for_each"), str):
            task.list_from = member(task.get("for_each").removeprefix("${V:").partition(".")[0])

    def above(self, name):
        """The members that this one comes after, however far."""
        task = self.tasks.get(name)
        direct = task.condition.names() if task and task.condition else []
        return {*direct, *(further for each in direct for further in self.above(each))}

    @property
    def followed(self):
        return jobs_in(self.condition) if self.is_follower else []

    @property
    def needed(self):
        conditions = (self.condition, *(task.awaited for task in self.tasks.values()))
        return {*self.calls, *(job for condition in conditions for job in jobs_in(condition))}

    @property
    def uses_the_time(self):
        return any("${" in task.get("cmd", "") for task in self.tasks.values())


def jobs_in(condition):
    return list(dict.fromkeys(name.partition("/")[0] for name in condition.names())) if condition else []


class Names:
    """The generator never uses a name twice, so one table serves for all time."""

    def __init__(self):
        self._first, self._by_id = {}, {}
        self.present = {}  # by first name

    def first(self, name):
        whole, bracket, item = name.partition("[")
        job, _, member = whole.partition("/")
        if whole not in self._first and job in self._first:  # it was removed before its group was renamed
            return self._in_group({"name": member}, f"{self._first[job]}/") + bracket + item
        return self._first.get(whole, whole) + bracket + item

    def now(self, first_name):
        """Of a job or a member, even one that has been removed."""
        job, slash, _ = first_name.partition("/")
        return self.present[job] + slash + self.present.get(first_name, first_name).partition("/")[2]

    def learn(self, documents):
        for document in documents:
            job = self._learn(document, document["name"], "", "")
            for member in document.get("tasks", ()):
                self._learn(member, f"{document['name']}/{member['name']}", f"{document['name']}/", f"{job}/")

    def _learn(self, document, name, group, first_group):
        written_id = document.get("gid") or document.get("tid")
        written_id = written_id and (first_group, written_id)  # a member cannot move to another group
        old_name = document.get("renamed_from")
        if name not in self._first:
            earlier = old_name and self._first.get(group + old_name)
            self._first[name] = (
                self._by_id.get(written_id) or earlier or self._in_group(document, first_group)
            )
        if written_id:
            self._by_id[written_id] = self._first[name]
        self.present[self._first[name]] = name
        return self._first[name]

    def _in_group(self, document, first_group):
        """A member that was renamed before its group was keeps its own first name."""
        for name, first in self._first.items():
            if first_group and first.startswith(first_group) and name.endswith(f"/{document['name']}"):
                return first
        return first_group + document["name"]
