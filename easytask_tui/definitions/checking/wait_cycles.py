"""Finds the cycles that `wait_for` or `call` closes. Two groups may wait on each other if their tasks form none."""

from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise

from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.graph import Graph, cycles, upstream_first
from easytask_tui.definitions.expression import names


def cycles_through_waits(
    directory: Directory,
    jobs: Graph,
    starts_after: Mapping[str, list[str]],
    waits: Mapping[str, Mapping[Draft, list[str]]],
) -> Iterator[tuple[list[str], Draft]]:
    """Each cycle, from the task whose `wait_for` or `call` is part of it. `jobs` has every edge between whole jobs."""
    if not any(waits.values()):
        return
    in_order = set(upstream_first(jobs))
    needs: dict[str, list[str]] = {}
    sensors: dict[tuple[str, str], Draft] = {}
    for name in (name for name in jobs if name not in in_order):
        needs |= needs_within(directory.jobs[name], starts_after[name], waits[name])
        sensors |= {(task.full_name, each): task for task, awaited in waits[name].items() for each in awaited}
    graph = {
        name: [each for each in dict.fromkeys(needed) if each in needs] for name, needed in needs.items()
    }
    for cycle in cycles(graph):
        edges = list(pairwise([*cycle, cycle[0]]))
        if (first := next((place for place, edge in enumerate(edges) if edge in sensors), None)) is not None:
            yield _shown([*cycle[first:], *cycle[:first]]), sensors[edges[first]]


def needs_within(
    job: Draft, starts_after: list[str], waits: Mapping[Draft, list[str]]
) -> dict[str, list[str]]:
    """What each part of a job comes after. Its name stands for its end, and with a slash after it for its start."""
    start = f"{job.name}/"
    needs = {start: starts_after, job.full_name: [*(member.full_name for member in job.members), start]}
    for member in job.members:
        needs[member.full_name] = [start, *(start + each for each in names(member.values.get("dependency")))]
    for task, awaited in waits.items():
        needs[task.full_name] += awaited
    return needs


def _shown(cycle: list[str]) -> list[str]:
    """A cycle that includes a group's own dependency is shown as names of jobs, without members."""
    if not any(name.endswith("/") for name in cycle):
        return cycle
    jobs = [job for job, _ in groupby(name.partition("/")[0] for name in cycle)]
    return jobs[:-1] if len(jobs) > 1 and jobs[0] == jobs[-1] else jobs
