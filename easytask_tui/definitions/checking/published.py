"""Checks that each `${V:task.key}` names a task that has run by the time the value is needed."""

from collections.abc import Callable, Collection, Iterator, Mapping

from easytask_tui.config.placeholders import renamed_values, values_named
from easytask_tui.config.validation.problems import Problem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.graph import Graph, upstream_first

_ALL_BITS = -1  # anything may be upstream


def check_values(
    members: Mapping[str, Draft],
    graph: Graph,
    incomplete: Collection[str],
    find: Callable[[str], Draft | None],
    may_exist: Callable[[str], bool],
) -> Iterator[Problem]:
    """Also turns the ids in these placeholders into bare names.

    `incomplete` names the members whose edges an error may have left out of the graph.
    """
    read_by = {name: tasks for name, member in members.items() if (tasks := tasks_read_by(member))}
    if not read_by:
        return
    found = {written: find(written) for tasks in read_by.values() for written in tasks}
    bare_names = {written: task.name for written, task in found.items() if task and task.name}
    bits = {name: 1 << index for index, name in enumerate(set(bare_names.values()))}
    upstream = _upstream_bits(graph, bits, incomplete)
    for name, tasks in read_by.items():
        member = members[name]
        for written in tasks:
            if not may_exist(written):
                yield _refusal(member, written, "is not a task of its group", "Values stay within a group.")
            elif written in bare_names and not upstream.get(name, _ALL_BITS) & bits[bare_names[written]]:
                yield _refusal(member, written, "is not upstream of it", "Make it depend on that task.")
        member.values["env"] = {key: renamed_values(text, bare_names) for key, text in member.env.items()}
        for text in _list_read_by(member):
            member.values["for_each"] = renamed_values(text, bare_names)


def check_alert_values(draft: Draft, may_exist: Callable[[str], bool]) -> Iterator[Problem]:
    """An alert may read any task of its run, since it is sent whichever tasks have run."""
    words = " ".join(f"{route.subject} {route.body}" for route in draft.values.get("alert") or ())
    for task in dict.fromkeys(name for name, _ in values_named(words)):
        if not may_exist(task):
            fault = f"{draft.title} alerts with a value of {quoted(task)}, which is not a task of its run"
            yield draft.problem("alert", fault, "Name the task itself, or a member of its group.")


def tasks_read_by(task: Draft) -> Collection[str]:
    texts = () if task.is_sensor else task.env.values()
    return dict.fromkeys(name for text in (*texts, *_list_read_by(task)) for name, _ in values_named(text))


def _list_read_by(task: Draft) -> list[str]:
    return [text] if isinstance(text := task.values.get("for_each"), str) else []


def _upstream_bits(graph: Graph, bits: Mapping[str, int], incomplete: Collection[str]) -> dict[str, int]:
    """For each name, the bits of all that is upstream of it. Names in or after a cycle are left out."""
    found: dict[str, int] = {}
    for name in upstream_first(graph):
        found[name] = _ALL_BITS if name in incomplete else 0
        for upstream in graph[name]:
            found[name] |= found[upstream] | bits.get(upstream, 0)
    return found


def _refusal(member: Draft, task: str, which: str, remedy: str) -> Problem:
    key = (
        "for_each"
        if any(name == task for text in _list_read_by(member) for name, _ in values_named(text))
        else "env"
    )
    return member.problem(key, f"{member.title} reads a value of {quoted(task)}, which {which}", remedy)
