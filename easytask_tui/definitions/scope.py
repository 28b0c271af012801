"""The rules about what may depend on what. Checking a dependency also turns its ids into bare names."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from easytask_tui.definitions.contradictions import can_never_hold
from easytask_tui.definitions.directory import Directory
from easytask_tui.definitions.drafts import Draft
from easytask_tui.definitions.expression import names, renamed, show
from easytask_tui.definitions.graph import cycles
from easytask_tui.definitions.names import printable, quoted
from easytask_tui.definitions.problems import Problem, Severity

_LONGEST_CYCLE_SHOWN = 50


class Scope:
    def __init__(self, directory: Directory, problems: list[Problem]) -> None:
        self._directory, self._problems = directory, problems

    def check_within_jobs(self) -> None:
        for job in self._directory.job_drafts:
            if job.members:
                self._check(job.members, self._directory.members[job], self._sibling)
            elif job.role == "task" and "dependency" in job.values:
                remedy = 'Put it in a group with what it needs, by giving each a "task_group".'
                self._report(job, "is a single task, which cannot have a dependency", remedy)

    def check_between_groups(self) -> None:
        self._check(list(self._directory.members), self._directory.groups, self._upstream_group)

    def _check(
        self, drafts: Sequence[Draft], peers: Mapping[str, Draft], find: Callable[[Draft, str], Draft | None]
    ) -> None:
        graph: dict[str, list[str]] = {name: [] for name in peers}
        for draft in drafts:
            if "dependency" in draft.values:
                upstream = list(dict.fromkeys(self._resolve(draft, find)))
                if draft.name is not None and peers[draft.name] is draft:
                    graph[draft.name] = upstream
                if can_never_hold(draft.values["dependency"]):
                    remedy = 'Nothing is in two states at once. Should an "and" be an "or"?'
                    self._report(draft, "has a dependency that can never hold", remedy)
        for cycle in cycles(graph):
            remedy = "Each waits for the next, so none can start. Remove one of these dependencies."
            self._report(peers[cycle[0]], f"is in a dependency cycle: {_show_cycle(cycle)}", remedy)

    def _resolve(self, draft: Draft, find: Callable[[Draft, str], Draft | None]) -> Iterator[str]:
        new_names = {}
        for written in names(draft.values["dependency"]):
            upstream = find(draft, written)
            if upstream is None or upstream.name is None:
                continue
            if upstream.name != written:
                new_names[written] = upstream.name
            if not _is_active(upstream):
                remedy = "It does not run until it is enabled, so what needs its success is skipped."
                self._report(draft, f"depends on {upstream.title}, which is inactive", remedy, "warning")
            yield upstream.name
        if new_names:
            draft.values["dependency"] = renamed(draft.values["dependency"], new_names)
            if draft.role == "group":  # its document must make sense without the other groups
                draft.written["dependency"] = show(draft.values["dependency"])

    def _sibling(self, task: Draft, name: str) -> Draft | None:
        group = task.group
        assert group is not None
        siblings = self._directory.members[group]
        if sibling := siblings.get(name.removeprefix(f"{group.name}/")):
            return sibling
        if (sibling := self._directory.by_tid.get(name)) and sibling.group is group:
            return sibling
        if self._directory.is_in_doubt(name):
            return None
        rule = "A task can depend only on tasks of its own group."
        other = self._anything_called(name)
        if other is None:
            remedy = self._directory.suggestion(name, siblings, otherwise=rule)
            self._refuse(task, name, f"does not exist in {group.title}", remedy)
        elif other is group:
            self._refuse(task, name, "is its own group", f"{rule} Name the tasks that it needs.")
        elif other.role == "group":
            self._refuse(task, name, "is a group", f"{rule} {_link(group, other)}")
        elif other.group:
            self._refuse(task, name, f"is in {other.group.title}", f"{rule} {_link(group, other.group)}")
        else:
            remedy = f"Nothing can depend on a single task. Move it into {group.title}."
            self._refuse(task, name, "is a single task", remedy)
        return None

    def _upstream_group(self, group: Draft, name: str) -> Draft | None:
        if upstream := self._directory.groups.get(name) or self._directory.by_gid.get(name):
            return upstream
        if self._directory.is_in_doubt(name):
            return None
        rule = "A group can depend only on groups."
        other = self._directory.members[group].get(name) or self._anything_called(name)
        if other is None:
            remedy = self._directory.suggestion(name, self._directory.groups, otherwise=rule)
            self._refuse(group, name, "does not exist", remedy)
        elif other.group is group:
            self._refuse(group, name, "is one of its own tasks", f"{rule} Give the dependency to a task.")
        elif other.group:
            self._refuse(
                group, name, f"is a task of {other.group.title}", f"{rule} {_link(group, other.group)}"
            )
        else:
            self._refuse(
                group, name, "is a single task", f"{rule} Put that task in a group, and name the group."
            )
        return None

    def _anything_called(self, name: str) -> Draft | None:
        directory = self._directory
        group_name, _, bare_name = name.rpartition("/")
        if group := directory.groups.get(group_name):
            return directory.members[group].get(bare_name)
        indexes = (directory.jobs, directory.any_member, directory.by_tid, directory.by_gid)
        return next((index[name] for index in indexes if name in index), None)

    def _refuse(self, draft: Draft, name: str, which: str, remedy: str) -> None:
        self._report(draft, f"depends on {quoted(name)}, which {which}", remedy)

    def _report(self, draft: Draft, fault: str, remedy: str, severity: Severity = "error") -> None:
        self._problems.append(draft.problem("dependency", f"{draft.title} {fault}", remedy, severity))


def _is_active(draft: Draft) -> bool:
    defaults = draft.group.defaults if draft.group else None
    return bool(draft.values.get("active", defaults.values.get("active", True) if defaults else True))


def _link(dependent: Draft, upstream: Draft) -> str:
    return f"Make {quoted(dependent.name or '')} depend on (S:{printable(upstream.name or '')})."


def _show_cycle(cycle: list[str]) -> str:
    shown = cycle[:_LONGEST_CYCLE_SHOWN]
    if len(cycle) > len(shown):
        shown.append(f"({len(cycle) - len(shown):,} more)")
    return printable(" -> ".join([*shown, cycle[0]]))
