"""Finds groups that could wait for each other's pools for ever."""

from collections.abc import Iterator, Mapping

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.graph import cycles


def pool_problems(jobs: Mapping[str, Draft]) -> Iterator[FileProblem]:
    # needs[held][wanted] is a group that holds one pool while it waits for the other.
    needs: dict[str, dict[str, Draft]] = {}
    for job in (job for job in jobs.values() if job.role == "group" and "pool" in job.values):
        further = _pools_used_by(job, jobs)
        for held in job.values["pool"]:
            needs.setdefault(held, {}).update(dict.fromkeys(sorted(further - job.values["pool"].keys()), job))
    graph = {held: [name for name in further if name in needs] for held, further in needs.items()}
    for cycle in cycles(graph):
        held, needed = cycle[:2]
        job, other = needs[held][needed], needs[cycle[-1]][held]
        fault = (
            f"{job.title} holds the pool {quoted(held)} while it waits for {quoted(needed)}, "
            f"and {other.title} holds {quoted(cycle[-1])} while it waits for {quoted(held)}"
        )
        yield job.problem("pool", fault, f"They could wait for ever. Give this group {quoted(needed)} too.")


def _pools_used_by(job: Draft, jobs: Mapping[str, Draft]) -> set[str]:
    """With those of the jobs that it calls."""
    found, reached = set[str](), [job]
    for each in reached:
        for draft in (each, *each.members):
            called = jobs.get(draft.values.get("call", ""))
            if called is None:
                found.update(draft.value_or_default("pool") or ())
            elif called not in reached:
                reached.append(called)
    return found
