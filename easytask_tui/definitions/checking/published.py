"""Checks that each `${V:task.key}` names a task that has run by the time the value is needed."""

from collections.abc import Callable, Collection, Iterator, Mapping

from easytask_tui.config.placeholders import previous_values_named, renamed_values, values_named
from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.graph import Graph, upstream_first

_MAKE_IT_UPSTREAM = (
    'Make it depend on that task. For the value of an earlier run, add " previous" after the key.'
)
_ALL_BITS = -1  # anything may be upstream


def check_values(
    members: Mapping[str, Draft],
    graph: Graph,
    incomplete: Collection[str],
    find: Callable[[str], Draft | None],
) -> Iterator[FileProblem]:
    """For those of its own group. It also turns their ids into bare names.

    `incomplete` names the members whose edges an error may have left out of the graph.
    """
    read_by = {name: tasks for name, member in members.items() if (tasks := tasks_read_by(member))}
    looked_back = {
        name: tasks for name, member in members.items() if (tasks := earlier_tasks_read_by(member))
    }
    if not (read_by or looked_back):
        return
    found = {
        written: find(written) for tasks in (*read_by.values(), *looked_back.values()) for written in tasks
    }
    bare_names = {written: task.name for written, task in found.items() if task and task.name}
    bits = {name: 1 << index for index, name in enumerate(set(bare_names.values()))}
    upstream = _upstream_bits(graph, bits, incomplete)

    def bare_name(written: str) -> str:
        return bare_names.get(written, written)

    for name in {**read_by, **looked_back}:
        member = members[name]
        for written in read_by.get(name, ()):
            if written in bare_names and not upstream.get(name, _ALL_BITS) & bits[bare_names[written]]:
                yield refusal(member, written, "is not upstream of it", _MAKE_IT_UPSTREAM)
        member.values[member.env_key] = {
            key: renamed_values(text, bare_name) for key, text in member.env.items()
        }
        for text in _list_read_by(member):
            member.values["for_each"] = renamed_values(text, bare_name)


def check_previous_values(task: Draft, may_exist: Callable[[str], bool]) -> Iterator[FileProblem]:
    for name in (name for name in earlier_tasks_read_by(task) if not may_exist(name)):
        remedy = "A previous value comes from an earlier run of the same job."
        yield refusal(task, name, "is not a task of its own job", remedy)


def check_alert_values(draft: Draft, may_exist: Callable[[str], bool]) -> Iterator[FileProblem]:
    """An alert may read any task of its run, since it is sent whichever tasks have run."""
    words = " ".join(f"{route.subject} {route.body}" for route in draft.values.get("alert") or ())
    if any(previous_values_named(words)):
        yield draft.problem(
            "alert", f"{draft.title} alerts with a previous value", 'Only "env" can have one.'
        )
    for task in dict.fromkeys(name for name, _ in values_named(words)):
        if not may_exist(task):
            fault = f"{draft.title} alerts with a value of {quoted(task)}, which is not a task of its run"
            yield draft.problem("alert", fault, "Name the task itself, or a member of its group.")


def tasks_read_by(task: Draft) -> Collection[str]:
    texts = () if task.is_sensor else task.env.values()
    return dict.fromkeys(name for text in (*texts, *_list_read_by(task)) for name, _ in values_named(text))


def earlier_tasks_read_by(task: Draft) -> Collection[str]:
    return dict.fromkeys(name for text in task.env.values() for name, _ in previous_values_named(text))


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


def refusal(member: Draft, task: str, which: str, remedy: str) -> FileProblem:
    is_in_its_list = any(name == task for text in _list_read_by(member) for name, _ in values_named(text))
    key = "for_each" if is_in_its_list else member.env_key
    return member.problem(key, f"{member.title} reads a value of {quoted(task)}, which {which}", remedy)
