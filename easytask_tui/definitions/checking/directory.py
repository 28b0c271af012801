"""Looks drafts up by name or id. It puts each member in its group, and reports names and ids used twice."""

from collections.abc import Collection, Sequence

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import did_you_mean, quoted
from easytask_tui.definitions.checking.draft import Draft

# Suggestions stop after this many names have been compared, or many wrong names would take quadratic time.
_COMPARISONS = 50_000


class Directory:
    def __init__(
        self, drafts: Sequence[Draft], unread_words: Collection[str], problems: list[FileProblem]
    ) -> None:
        """`unread_words` come from files that could not be parsed. Any of them may be a name."""
        self.job_drafts: list[Draft] = []
        self.jobs: dict[str, Draft] = {}
        self.groups: dict[str, Draft] = {}
        self.by_gid: dict[str, Draft] = {}
        self.by_tid: dict[str, Draft] = {}
        self.members: dict[Draft, dict[str, Draft]] = {}
        self.members_called: dict[str, list[Draft]] = {}
        self._problems = problems
        self._in_doubt = set(unread_words)
        self._comparisons_left = _COMPARISONS

        for draft in drafts:
            self._add_id(draft)
            if draft.role == "group" or not (draft.group or draft.mentions("task_group")):
                self._add_job(draft)
        for draft in drafts:
            if draft.role == "task" and (draft.group or draft.mentions("task_group")):
                self._add_member(draft)

    def group_called(self, name: str) -> Draft | None:
        """By its name or its id."""
        return self.groups.get(name) or self.by_gid.get(name)

    def member_of(self, group: Draft, name: str) -> Draft | None:
        """By its bare name, its full name or its id."""
        if member := self.members[group].get(name.removeprefix(f"{group.name}/")):
            return member
        return member if (member := self.by_tid.get(name)) and member.group is group else None

    def anything_called(self, name: str) -> Draft | None:
        group_name, _, bare_name = name.rpartition("/")
        if group := self.groups.get(group_name):
            return self.members[group].get(bare_name)
        member = next(iter(self.members_called.get(name, ())), None)
        return self.jobs.get(name) or member or self.by_tid.get(name) or self.by_gid.get(name)

    def is_in_doubt(self, name: str) -> bool:
        """Whether a fault that is already reported may be why this name is not found."""
        return name.rpartition("/")[2] in self._in_doubt

    def suggestion(self, name: str, candidates: Collection[str], otherwise: str) -> str:
        if self._comparisons_left <= 0:
            return otherwise
        self._comparisons_left -= max(len(candidates), 100)
        return did_you_mean(name, candidates) or otherwise

    def renew_suggestions(self) -> None:
        self._comparisons_left = _COMPARISONS

    def _add_id(self, draft: Draft) -> None:
        key, ids = draft.id_key, self.by_gid if draft.role == "group" else self.by_tid
        if draft.id is not None and (first := ids.setdefault(draft.id, draft)) is not draft:
            fault = f"{draft.title} has the {key} {quoted(draft.id)}, which is used twice"
            remedy = f"Change it, or that of {first.title} at {first.where(key)}."
            self._report(draft, key, fault, remedy + _instance_hint(draft, first))

    def _add_job(self, draft: Draft) -> None:
        self.job_drafts.append(draft)
        self._add_name(draft, self.jobs, "Groups and single tasks share one set of names.")
        if draft.role == "group":
            self.members[draft] = {}
            if draft.name is not None:
                self.groups.setdefault(draft.name, draft)

    def _add_member(self, task: Draft) -> None:
        if "task_group" in task.values:
            task.group = self._group_of(task, task.values["task_group"])
        if task.group is None:
            self._in_doubt.add(task.name or "")
            return
        task.group.members.append(task)
        self._add_name(task, self.members[task.group], "Each task of a group needs a name of its own.")
        if task.name is not None:
            self.members_called.setdefault(task.name, []).append(task)

    def _add_name(self, draft: Draft, names: dict[str, Draft], rule: str) -> None:
        if draft.name is not None and (first := names.setdefault(draft.name, draft)) is not draft:
            fault = f"the name of {draft.title} is used twice: {first.title} is at {first.where('name')}"
            self._report(draft, "name", fault, f"{rule} Rename or remove one.{_instance_hint(draft, first)}")

    def _group_of(self, task: Draft, named: str) -> Draft | None:
        if task.group is not None:
            if named not in (task.group.name, task.group.id):
                fault = (
                    f'{task.title} is nested in {task.group.title}, but its "task_group" is {quoted(named)}'
                )
                self._report(task, "task_group", fault, 'Remove "task_group", or move the task.')
            return task.group
        if group := self.group_called(named):
            return group
        belongs = f'{task.title} has the "task_group" {quoted(named)}'
        if named in self.jobs:
            self._report(task, "task_group", f"{belongs}, which is a single task", "Name a group.")
        elif not self.is_in_doubt(named):
            define = f'Define the group, as in {{"name": {quoted(named)}}}, or remove "task_group".'
            remedy = self.suggestion(named, self.groups, otherwise=define)
            self._report(task, "task_group", f"{belongs}, which does not exist", remedy)
        return None

    def _report(self, draft: Draft, key: str, fault: str, remedy: str) -> None:
        self._problems.append(draft.problem(key, fault, remedy))


def _instance_hint(*drafts: Draft) -> str:
    instances = {
        each.values.get("instance") or (each.group and each.group.values.get("instance")) for each in drafts
    }
    if len(instances) > 1:
        return ' Here "instance" is only a label: use a workspace for each instance.'
    return ""
