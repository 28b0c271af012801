"""`V:task.exit_code`."""

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ending
from tests.support.play import after, group, task

CONDITIONS = {"four": "V:a.exit_code == 4", "low": "V:a.exit_code < 4", "both": "F:a and V:a.exit_code != 4"}


def begin(play, **fields):
    game = play(
        group(a=task(**fields), **{name: after(text) for name, text in CONDITIONS.items()}), stored=True
    )
    game.force()
    return game


def states(game):
    return [game.row(name).state.name for name in CONDITIONS]


@pytest.mark.parametrize(
    ("fields", "code", "expected"),
    [
        ({}, 0, ["SKIPPED", "RUNNING", "SKIPPED"]),
        ({}, 4, ["RUNNING", "BLOCKED", "SKIPPED"]),
        ({}, 2, ["SKIPPED", "RUNNING", "RUNNING"]),
        ({"success_exit_codes": [4]}, 4, ["RUNNING", "SKIPPED", "SKIPPED"]),
        ({"skip_exit_code": 4}, 4, ["RUNNING", "SKIPPED", "SKIPPED"]),
        ({"ignore_failure": True}, 4, ["RUNNING", "SKIPPED", "SKIPPED"]),
        ({"retry_attempts": 1}, 4, ["ACTIVE", "ACTIVE", "ACTIVE"]),
    ],
)
def test_it_is_known_once_the_task_has_ended_with_one(play, fields, code, expected):
    game = begin(play, **fields)
    game.exits("a", code)
    assert states(game) == expected


def test_a_published_key_of_that_name_wins(play):
    game = begin(play)
    game.exits("a", 0, publishes={"exit_code": "4"})
    assert states(game) == ["RUNNING", "SKIPPED", "SKIPPED"]


def test_a_mark_of_success_gives_0_and_a_lost_attempt_gives_none(play):
    game = begin(play)
    game.ends("a", Ending.LOST)
    assert states(game)[:2] == ["SKIPPED", "BLOCKED"]
    game.restart()
    game.send("MODIFY_TASK_STATUS", "a", status=State.SUCCESS)
    assert states(game)[:2] == ["SKIPPED", "RUNNING"]


def test_a_later_command_can_be_given_it(play):
    game = play(group(a=task(success_exit_codes=[4]), b=after("S:a", env={"CODE": "${V:a.exit_code}"})))
    game.force()
    game.exits("a", 4)
    assert [dict(each.values) for each in game.live.values()] == [{"V:a.exit_code": "4"}]
