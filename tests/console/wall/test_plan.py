"""Every task has a cell, on any screen."""

from itertools import accumulate, pairwise
from random import Random

from easytask_tui.console.wall.plan import NAMED, Band, plan_for
from easytask_tui.console.wall.tasks import Tasks
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.rows import Row
from tests.support.seeds import seeded


def bands_of(sizes):
    ends = pairwise(accumulate(sizes, initial=0))
    return [Band(f"group-{number}", range(*span)) for number, span in enumerate(ends)]


@seeded(150)
def test_each_task_is_in_one_cell_and_each_cell_has_its_own_place_on_the_screen(seed):
    chance = Random(seed)
    largest = chance.choice((1, 8, 60))
    bands = bands_of(chance.randint(1, largest) for _ in range(chance.choice((1, 5, 40, 300, 2000))))
    width, height = chance.choice(((8, 1), (20, 4), (50, 19), (144, 55)))
    plan = plan_for(bands, width, height)
    cells = [(line, cell, tasks) for line in plan.lines for cell, tasks in enumerate(line.cells) if tasks]
    assert [task for *_, tasks in cells for task in tasks] == list(range(bands[-1].tasks.stop))
    assert max(len(tasks) for *_, tasks in cells) <= plan.sharing
    taken = [(x, line.y) for line in plan.lines for x in range(line.x, plan.x_of(line, len(line.cells)))]
    assert len(set(taken)) == len(taken)
    assert all(x < width and y < height for x, y in taken)


def test_cells_are_named_while_there_is_room_and_shared_only_when_there_is_none():
    assert plan_for(bands_of([5, 3]), 50, 19).cell_width == NAMED
    assert plan_for(bands_of([100] * 60), 144, 55).sharing == 1
    assert plan_for(bands_of([100] * 1000), 144, 55).sharing > 1


def test_the_worst_state_wins_a_shared_cell_and_an_ignored_failure_does_not():
    states = (State.SUCCESS, State.RUNNING, State.BLOCKED, State.FAILED)
    rows = [Row(f"g/{state.name}", "g", "task", 0, 1, None, state, "") for state in states]
    tasks = Tasks(rows)
    assert tasks.worst(range(4)).state is State.FAILED
    assert tasks.update([rows[0]._replace(reason="new words"), rows[3]._replace(ignored=True)]) == [3]
    assert tasks.worst(range(4)).state is State.BLOCKED
