"""The rules about what may depend on what. Checking a condition also turns its ids into names.

A member's `dependency` names members of its own group, and a group's names other groups. `after` and `wait_for`
may name any job, or a member as `group/task`, and `call` names a job. Each name is looked up in the `Directory`,
so `(S:17)` becomes `(S:fetch)` if that task has the id 17. The names then form graphs, which must have no cycle.
"""

from collections.abc import Callable, Collection
from functools import partial
from itertools import chain
from typing import TypeAlias

from easytask_tui.config.validation.problems import BadValue, FileProblem, Severity
from easytask_tui.config.validation.wording import printable, quoted
from easytask_tui.definitions.catalogue import expression_in
from easytask_tui.definitions.checking.calls import argument_problems
from easytask_tui.definitions.checking.contradictions import can_never_hold
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.far_values import far_value_problems
from easytask_tui.definitions.checking.graph import Graph, cycles
from easytask_tui.definitions.checking.published import (
    check_alert_values,
    check_previous_values,
    check_values,
)
from easytask_tui.definitions.checking.wait_cycles import cycles_through_waits
from easytask_tui.definitions.checking.watchers import WATCHING_KEYS
from easytask_tui.definitions.checking.wiring import Wiring, widen_teardowns
from easytask_tui.definitions.expression import USUAL_RULE, compares, names, renamed, show

_LONGEST_CYCLE_SHOWN = 50
_ONLY_FOR_MEMBERS = {
    "dependency": "a dependency",
    **{key: f'"{key}"' for key in ("depends_on", "teardown_of", "not_before", "for_each")},
}
_ACROSS_JOBS = ("wait_for", "after")  # these name members in full
_VERBS = {
    "dependency": "depends on",
    "wait_for": "waits for",
    "after": "runs after",
    "call": "calls",
    "flow": 'has in its "flow"',
    "success_when": 'has in its "success_when"',
}

# Finds what a name stands for, or raises `BadValue` with the words that follow "which".
_Find: TypeAlias = Callable[[str], Draft]


class NameScope:
    def __init__(self, directory: Directory, problems: list[FileProblem]) -> None:
        self._directory, self._problems = directory, problems

    def check_within_jobs(self) -> None:
        for job in self._directory.job_drafts:
            if job.role == "group":
                self.check_group(job)
            else:
                self._check_single_task(job)

    def check_between_groups(self) -> Graph:
        """Returns what each job needs."""
        jobs = self._directory.jobs
        starts_after: dict[str, list[str]] = {name: [] for name in jobs}
        waits: dict[str, dict[Draft, list[str]]] = {name: {} for name in jobs}
        for job in self._directory.job_drafts:
            needed, waited_for = self._needed_by(job), self._waited_for_by(job)
            if job.name is not None and jobs[job.name] is job:
                starts_after[job.name], waits[job.name] = needed, waited_for
        graph = {name: _jobs_of(needed) for name, needed in starts_after.items()}
        for cycle in cycles(graph):
            job = jobs[cycle[0]]
            self._report_cycle(cycle, job, "after" if "after" in job.values else "dependency")
        for name, waited_for in waits.items():
            if waited_for:
                graph[name] = _jobs_of([*graph[name], *chain.from_iterable(waited_for.values())])
        for cycle, task in cycles_through_waits(self._directory, graph, starts_after, waits):
            self._report_cycle(cycle, task, "call" if "call" in task.values else "wait_for")
        self._problems += far_value_problems(self._directory, starts_after, waits)
        return graph

    def upstream(self, draft: Draft, name: str) -> Draft:
        """What a name stands for in the dependency of this member or group, or else `BadValue`."""
        return self._sibling(draft.group, name) if draft.group else self._upstream_group(draft, name)

    def _check_single_task(self, task: Draft) -> None:
        remedy = 'Put it in a group with what it needs, by giving each a "task_group".'
        lacks = [(key, what) for key, what in _ONLY_FOR_MEMBERS.items() if key in task.values]
        if task.values.get("run_if", USUAL_RULE) != USUAL_RULE and not lacks:
            lacks.append(("run_if", '"run_if"'))
        for key, what in lacks:
            self._report(task, key, f"is a single task, which cannot have {what}", remedy)
        self._problems += check_previous_values(task, lambda name: name == task.name)
        self._problems += check_alert_values(task, lambda name: name in (task.name, task.values.get("tid")))

    def set_conditions(self, group: Draft) -> tuple[Graph, Graph, Collection[str]]:
        """Gives each member its `dependency`, by names.

        Returns what each is written to need, what it does need, and the members for which errors leave that unknown.
        """
        members, find = self._directory.members[group], partial(self._sibling, group)
        wiring = Wiring(group, self._problems)
        wiring.follow_flow(
            lambda name: bool(self._directory.member_of(group, name)),
            partial(self._find, group, "flow", find),
        )
        wiring.set_conditions()
        written: dict[str, list[str]] = {name: [] for name in members}
        for member in group.members:
            upstream = self._resolve(member, "dependency", find)
            if member.name is not None and members[member.name] is member:
                written[member.name] = list(upstream)
        self._resolve(group, "success_when", find)
        incomplete = _incomplete(group, written) if wiring.is_complete else set(members)
        if incomplete:  # then what a teardown waits for is not known either
            teardowns = {name for name in members if members[name].mentions("teardown_of")}
            return written, written, incomplete | teardowns
        return written, widen_teardowns(members, written), ()

    def check_group(self, group: Draft) -> Graph:
        """Returns what each member is written to need."""
        written, needed, incomplete = self.set_conditions(group)
        for cycle in cycles(written):
            self._report_cycle(cycle, self._directory.members[group][cycle[0]], "dependency")
        self._check_values(group, needed, incomplete)
        return written

    def _check_values(self, group: Draft, graph: Graph, incomplete: Collection[str]) -> None:
        members, find = self._directory.members[group], partial(self._directory.member_of, group)

        def may_exist(name: str) -> bool:
            return bool(find(name)) or self._directory.is_in_doubt(name)

        self._problems += check_values(members, graph, incomplete, find)
        for member in group.members:
            self._problems += check_previous_values(member, may_exist)
        for each in (group, *group.members):
            self._problems += check_alert_values(each, may_exist)

    def _needed_by(self, job: Draft) -> list[str]:
        """The full names in its `dependency` or its `after`."""
        needed = self._resolve(job, "after", partial(self.followed, job))
        if job.role == "group" and "dependency" in job.values:
            if compares(job.values["dependency"]):
                remedy = "Compare it in the dependency of a task of the same group."
                self._report(job, "dependency", "compares a value, which only a member can", remedy)
            else:
                needed += self._resolve(job, "dependency", partial(self._upstream_group, job))
        return self._known(needed)

    def _waited_for_by(self, job: Draft) -> dict[Draft, list[str]]:
        """By its sensors and its calls."""
        found = {}
        for task in job.members or [job]:
            if "call" in task.values:
                found[task] = self._called_by(task)
            elif expression_in(task.values.get("wait_for")):
                found[task] = self._known(self._resolve(task, "wait_for", partial(self._watched, job)))
        return found

    def _called_by(self, step: Draft) -> list[str]:
        called = self._find(step, "call", self._job_to_call, step.values["call"])
        if called is None or called.name is None:
            return []
        # By name and not by id, since a document must make sense without other jobs.
        step.values["call"] = step.written["call"] = called.name
        self._problems += argument_problems(step, called)
        if called.values.get("active") is False:
            self._report(
                step,
                "call",
                f"calls {called.title}, which is inactive",
                "The step is REJECTED until it is enabled.",
                "warning",
            )
        return self._known([called.name])

    def _job_to_call(self, name: str) -> Draft:
        rule = "It can call a group or a single task."
        called = self._anywhere(name, rule)
        if called.group:
            raise BadValue(f"is a task of {called.group.title}", rule)
        if not called.values.keys().isdisjoint(WATCHING_KEYS):
            raise BadValue(
                "runs once for each file or line", "Move its steps to a job that both of them call."
            )
        return called

    def _known(self, full_names: list[str]) -> list[str]:
        return [name for name in full_names if name.partition("/")[0] in self._directory.jobs]

    def _resolve(self, draft: Draft, key: str, find: _Find) -> list[str]:
        if key not in draft.values:
            return []
        new_names = {}
        for written in names(draft.values[key]):
            upstream = self._find(draft, key, find, written)
            if upstream is None or upstream.name is None:
                continue
            prefix = f"{upstream.group.name}/" if key in _ACROSS_JOBS and upstream.group else ""
            new_names[written] = prefix + upstream.name
            if upstream.value_or_default("active") is False:
                remedy = "It does not run until it is enabled, so what needs its success is BLOCKED."
                fault = f"{_VERBS[key]} {upstream.title}, which is inactive"
                self._report(draft, key, fault, remedy, "warning")
        if any(written != name for written, name in new_names.items()):
            draft.values[key] = renamed(draft.values[key], new_names)
            if key in _ACROSS_JOBS or (key, draft.role) == ("dependency", "group"):
                draft.written[key] = show(draft.values[key])  # a document must make sense without other jobs
        if can_never_hold(draft.values[key]):
            remedy = 'Nothing has two states or values at once. Should an "and" be an "or"?'
            what = "dependency" if key == "dependency" else f'"{key}"'
            self._report(draft, key, f"has a {what} that can never hold", remedy)
        return list(dict.fromkeys(new_names.values()))

    def _find(self, draft: Draft, key: str, find: _Find, name: str) -> Draft | None:
        try:
            return find(name)
        except BadValue as bad:
            if not self._directory.is_in_doubt(name):
                self._report(draft, key, f"{_VERBS[key]} {quoted(name)}, which {bad.fault}", bad.remedy)
            return None

    def _sibling(self, group: Draft, name: str) -> Draft:
        if sibling := self._directory.member_of(group, name):
            return sibling
        rule = "A task can depend only on tasks of its own group."
        other = self._directory.anything_called(name)
        if other is None:
            remedy = self._directory.suggestion(name, self._directory.members[group], otherwise=rule)
            raise BadValue(f"does not exist in {group.title}", remedy)
        if other is group:
            raise BadValue("is its own group", f"{rule} Name the tasks that it needs.")
        if other.role == "group":
            raise BadValue("is a group", f"{rule} {_group_dependency_hint(group, other)}")
        if other.group:
            raise BadValue(
                f"is in {other.group.title}", f"{rule} {_group_dependency_hint(group, other.group)}"
            )
        remedy = f'Nothing can depend on a single task. Move it into {group.title}, or use "wait_for".'
        raise BadValue("is a single task", remedy)

    def _upstream_group(self, group: Draft, name: str) -> Draft:
        if upstream := self._directory.group_called(name):
            return upstream
        rule = "A group can depend only on groups."
        other = self._directory.members.get(group, {}).get(name) or self._directory.anything_called(name)
        if other is None:
            raise BadValue(
                "does not exist", self._directory.suggestion(name, self._directory.groups, otherwise=rule)
            )
        if other.group is group:
            raise BadValue("is one of its own tasks", f"{rule} Give the dependency to a task.")
        if other.group:
            raise BadValue(
                f"is a task of {other.group.title}", f"{rule} {_group_dependency_hint(group, other.group)}"
            )
        raise BadValue(
            "is a single task", f'{rule} Put that task in a group, and name the group; or use "after".'
        )

    def _watched(self, job: Draft, name: str) -> Draft:
        rule = "It can wait for another group, a task of one as in (S:group/task), or a single task."
        other = self._anywhere(name, rule)
        if other is job:
            raise BadValue("is its own group" if job.role == "group" else "is the task itself", rule)
        if other.group is job:
            raise BadValue("is in its own group", f'{rule} Within a group, use "depends_on".')
        return other

    def followed(self, job: Draft, name: str) -> Draft:
        """What a name stands for in the `after` of this job, or else `BadValue`."""
        rule = "It can run after another group, a task of one as in (S:group/task), or a single task."
        other = self._anywhere(name, rule)
        if other.group is job:
            raise BadValue("is one of its own tasks", rule)
        return other

    def _anywhere(self, name: str, rule: str) -> Draft:
        directory = self._directory
        other = directory.anything_called(name)
        if other is None:
            group_name, _, bare_name = name.rpartition("/")
            if group := directory.groups.get(group_name):
                remedy = directory.suggestion(bare_name, directory.members[group], otherwise=rule)
                raise BadValue(f"does not exist in {group.title}", remedy)
            raise BadValue("does not exist", directory.suggestion(name, directory.jobs, otherwise=rule))
        if other.group and len(directory.members_called.get(name, ())) > 1:
            raise BadValue("is the name of several tasks", rule)
        return other

    def _report_cycle(self, cycle: list[str], draft: Draft, key: str) -> None:
        remedy = "Each waits for the next, so none can start. Remove one of these dependencies."
        if key == "after":
            remedy = "Each would open a run of the next. Remove one of these dependencies."
        if key == "call":
            remedy = (
                "A step ends only when the job that it calls does. Remove one of these calls or dependencies."
            )
        self._report(draft, key, f"is in a dependency cycle: {_show_cycle(cycle)}", remedy)

    def _report(self, draft: Draft, key: str, fault: str, remedy: str, severity: Severity = "error") -> None:
        self._problems.append(draft.problem(key, f"{draft.title} {fault}", remedy, severity))


def _jobs_of(full_names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.partition("/")[0] for name in full_names))


def _incomplete(group: Draft, graph: Graph) -> set[str]:
    """The members whose edges an error has left out of the graph."""
    return {
        member.name or ""
        for member in group.members
        if not member.faulty.isdisjoint(_ONLY_FOR_MEMBERS)
        or graph.get(member.name or "") != names(member.values.get("dependency"))
    }


def _group_dependency_hint(dependent: Draft, upstream: Draft) -> str:
    return f"Make {quoted(dependent.name or '')} depend on (S:{printable(upstream.name or '')})."


def _show_cycle(cycle: list[str]) -> str:
    shown = cycle[:_LONGEST_CYCLE_SHOWN]
    if len(cycle) > len(shown):
        shown.append(f"({len(cycle) - len(shown):,} more)")
    return printable(" -> ".join([*shown, cycle[0]]))
