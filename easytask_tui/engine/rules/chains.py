"""A short cut for following a long chain of followers as it runs, without reading all of it at each step.

Say `b` follows `a`, `c` follows `b`, and so on to `z`, which a scheduled run needs. That run's link is to `z`, `via`
whichever is running. When `b` ends and `c` opens, it is enough to change `via` to `c`.
"""

from collections.abc import Mapping
from dataclasses import replace

from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules.by_time import links_at, time_of


def along_the_chain(board: Board, run: Run, name: str, moved: Run) -> Link | None:
    """A link that waits for `moved`, far up a chain of followers, as it is after that move. None if unsure.

    `pair` reads the whole chain, which is too slow to do at every step. But the job is still to come for as long
    as any of those that it was waiting for has an open run, and one of those is usually next to `moved`.
    """
    link = run.links[name]
    is_plain = link.pinned is None and not (run.has_custom_params or run.job.window)
    if not (is_plain and link.is_to_come and link.via_run_id == moved.id):
        return None
    if moved is not board.job_of(moved).latest:  # a later run may be further along
        return None
    if moved.is_open:
        has_only_successes = moved.members_done == moved.members.tally[State.SUCCESS]
        return link if has_only_successes else None
    if name not in run.progress.chains:
        links = links_at(board, name, time_of(run))
        awaited = {each for each, found in links.items() if found.state not in FINISHED}
        run.progress.chains[name] = set(
            reachable([name], lambda each: _waited_for(board, each, links, awaited))
        )
    chain = run.progress.chains[name]

    def its_run(each: str) -> Run | None:
        latest = board.jobs[each].latest
        is_in_this_chain = latest and latest.id > (moved.root_id or moved.id) and latest.due_at == link.due_at
        return latest if is_in_this_chain else None

    def further_up(each: str) -> list[str]:
        if its_run(each):
            return []
        return [other for other in board.jobs[each].definition.needed if other in chain]

    onward = [each.name for each in board.dependents.get(moved.job.name, ()) if each.name in chain]
    for near in filter(None, map(its_run, reversed(reachable(onward, further_up)))):
        if near.is_open and near.job.name != name and not near.has_custom_params:
            return replace(link, via=near.job.name, via_run_id=near.id, work=near.work)
    return None


def _waited_for(board: Board, name: str, links: Mapping[str, Link], unfinished: set[str]) -> list[str]:
    if name not in unfinished or not links[name].is_to_come or not board.jobs[name].is_follower:
        return []
    return [each for each in board.jobs[name].definition.needed if each in unfinished]
