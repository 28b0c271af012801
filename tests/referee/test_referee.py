"""The quick search, and what keeps the referee honest. `python -m tests.referee` makes a long one."""

import ast
import random
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.referee.driver import InvalidWorkspace, event_options, problem_kinds, schema_fields
from tests.referee.game import Game
from tests.referee.moves import KINDS, Player
from tests.referee.search import play_seed, shrink
from tests.referee.workspaces import Author

GAMES_IN_A_TEST = 25
_A_LABEL = "It is only shown."
_THE_RUNNERS = "It concerns how a command is run, and not whether or when."
_NO_WORK = "It does not touch the work of the defined jobs."
FIELDS_WITH_NO_BEARING = {
    **dict.fromkeys(("description", "instance", "task_owner", "needs_hand"), _A_LABEL),
    **dict.fromkeys(("run_as_user", "profile", "cwd", "secrets", "stdout", "stderr"), _THE_RUNNERS),
    **dict.fromkeys(
        ("id", "non_mandatory_fields", "$schema", "task_group", "section", "extends"),
        "The loader turns it into fields that are generated.",
    ),
    "weekend": "It only says which days `ordinal_day` and offsets count. Jobs with such days are generated.",
    "alert": "It says who is told of a problem.",
    "task_accept_expiry_time": "It gives a REJECTED attempt, and those are generated.",
}
EVENTS_WITH_NO_BEARING = {
    **dict.fromkeys(("ENABLE_DEBUG", "DISABLE_DEBUG", "TEST_ALERT", "ADHOC_TASK"), _NO_WORK),
    "ACCEPT_CLOCK": "The clock is never set back.",
    ("REFRESH_GRAPH", "fingerprint"): "It can only get the refresh refused.",
    ("REFRESH_GRAPH", "accept_files"): "It only lifts a refusal, which needs two schedulers.",
}
PROBLEMS_THAT_GAMES_HAVE = (
    "failed rejected lost terminated blocked missed overlapped late stale file approval elsewhere"
)
PROBLEMS_WITH_NO_BEARING = "unreachable broker clock disk calendar alert standby"  # they are of no job's work


@pytest.mark.parametrize("first", range(0, 300, GAMES_IN_A_TEST))
def test_the_engine_does_what_the_manual_says(first):
    for seed in range(first, first + GAMES_IN_A_TEST):
        if failure := play_seed(seed):
            pytest.fail(f"seed {seed}:\n{shrink(failure).as_a_test()}", pytrace=False)


def test_only_the_drivers_touch_the_product():
    def imported(path):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        return modules + [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]

    outside = ("easytask_tui", "tests.support", "tests.engine")
    files = Path(__file__).parent.glob("*.py")
    touching = {path.name for path in files if any(name.startswith(outside) for name in imported(path))}
    assert touching == {"driver.py", "real_driver.py", "pair_driver.py"}


def test_every_field_is_generated_or_has_no_bearing():
    generated = {"renamed_from"}  # by the move `rename`
    for seed in range(3000):
        for document in Author(random.Random(seed)).workspace():
            generated |= {field for each in (document, *document.get("tasks", ())) for field in each}
    assert schema_fields() - generated == FIELDS_WITH_NO_BEARING.keys()


def test_every_event_and_option_is_generated_or_has_no_bearing():
    bodies = list(_generated_events())
    sent = {body["event"] for body in bodies} | {
        (body["event"], option) for body in bodies for option in body
    }
    events = event_options()
    known = {*events, *((event, option) for event in events if event in sent for option in events[event])}
    assert known - sent == EVENTS_WITH_NO_BEARING.keys()


def test_every_kind_of_problem_is_played_or_has_no_bearing():
    assert problem_kinds() == {*PROBLEMS_THAT_GAMES_HAVE.split(), *PROBLEMS_WITH_NO_BEARING.split()}


def _generated_events():
    """Many moves of each kind, in a few games. None is made, so that this is quick."""
    for seed in range(60):
        author = Author(random.Random(seed))
        author.features |= {"params", "approvals", "once"} | [{"files"}, {"lines"}, set()][seed % 3]
        try:
            game = Game(*author.workspace()).__enter__()
        except InvalidWorkspace:
            continue
        with closing(game.driver):
            player = Player(author, game)
            for kind in (*KINDS, *["answer"] * 5) * 10:
                yield from filter(None, map(_body_of, [*player.draw(kind), *player.later]))


def _body_of(move):
    """Only which options it has counts here."""
    if move.name == "send":
        event, *target = move.arguments
        options = ["run_id" if option == "run" else option.removesuffix("_") for option in move.options]
        return {"event": event} | dict.fromkeys(options + ["target"] * len(target))
    if move.name == "acknowledge":
        return {"event": "ACKNOWLEDGE", "target" if "place" in move.options else "all": True}
    return None


def test_a_long_search_can_use_several_processes():
    command = [sys.executable, "-m", "tests.referee", "--seeds", "2", "--jobs", "2"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
    assert "0 of 2 seeds failed" in done.stdout
