"""Playing a seed, and shrinking a failure to a few lines that can be pasted as a test."""

import gc
import json
import random
import time
import traceback
from collections import Counter
from functools import partial
from typing import NamedTuple

from tests.referee import editing
from tests.referee.driver import Driver, InvalidWorkspace
from tests.referee.excuses import Fault
from tests.referee.game import Game
from tests.referee.moves import Player
from tests.referee.real_driver import late_evening_zone
from tests.referee.workspaces import Author

LONGEST_SHRINKING = 15  # seconds


class Failure(NamedTuple):
    kind: str
    message: str
    documents: list
    moves: list

    def as_a_test(self):
        lines = [f"# {self.message}", "with Game("]
        lines += [f"    {_as_python(document)}," for document in self.documents]
        return "\n".join([*lines, ") as game:", *(f"    {move}" for move in self.moves or ["pass"])])


def _as_python(document):
    return json.dumps(document).replace(": true", ": True").replace(": false", ": False")


def collect_less_often():
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)


def play_seed(seed, counts=None, real=None):
    """Returns a Failure, or None. `counts` gets the excuses that the game used, and its size. `real` is a driver."""
    rng = random.Random(seed)
    driver = partial(real, rng=random.Random(seed), counts=counts) if real else Driver
    while True:
        author = Author(rng, late_evening_zone() if real else None)
        try:
            return _play(
                author.workspace(), lambda game, author=author: Player(author, game).moves(), counts, driver
            )
        except InvalidWorkspace:
            continue


def play_seeds(seeds, real):
    began, counts = time.process_time(), Counter()
    failures = [(seed, failure) for seed in seeds if (failure := play_seed(seed, counts, real))]
    return failures, counts, time.process_time() - began


def replay(documents, moves):
    try:
        return _play(documents, lambda game: moves, None)
    except InvalidWorkspace:
        return None


def _play(documents, moves_of, counts, driver=Driver):
    made = []
    try:
        with Game(*documents, driver=driver) as game:
            for move in moves_of(game):
                made.append(move)
                move.make(game)
    except InvalidWorkspace:
        raise
    except Fault as fault:
        return Failure(fault.kind, str(fault), documents, made)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        kind = f"{type(error).__name__} in {place.filename.rpartition('/')[2]}, {place.name}"
        return Failure(kind, f"{kind}, line {place.lineno}: {error}"[:300], documents, made)
    if counts is not None:
        ledger = game.judge.ledger
        counts.update(game.judge.excused.keys())
        counts["takeovers"] += game.takeovers if game.driver.can_pass_time else 0
        counts.update(
            events=len(ledger.events), commands=sum(len(step.attempts) for step in ledger.steps.values())
        )
    return None


def shrink(failure):
    """Until nothing more can be left out with the same kind of fault."""
    give_up = time.process_time() + LONGEST_SHRINKING
    while True:
        before = failure
        for simpler in (_with_fewer_moves, _with_fewer_definitions, _with_plainer_moves, _with_fewer_fields):
            place = 0
            while place < len(candidates := list(simpler(failure.documents, failure.moves))):
                if time.process_time() > give_up:
                    return failure
                found = replay(*candidates[place])
                if found and found.kind == failure.kind:
                    failure = found
                else:
                    place += 1
        if failure is before:
            return failure


def _with_fewer_moves(documents, moves):
    for place in reversed(range(len(moves))):
        yield documents, moves[:place] + moves[place + 1 :]


def _with_plainer_moves(documents, moves):
    for place, move in enumerate(moves):
        for option in sorted(move.options.keys() - {"status", "from_", "to", "target"}):
            options = {name: value for name, value in move.options.items() if name != option}
            yield documents, [*moves[:place], move._replace(options=options), *moves[place + 1 :]]


def _names(documents):
    for document in documents[::-1]:
        yield document["name"]
        yield from (f"{document['name']}/{member['name']}" for member in document.get("tasks", [])[::-1])


def _with_fewer_definitions(documents, moves):
    for name in _names(documents):
        smaller = editing.without(documents, name)
        if smaller and all(each.get("tasks", True) for each in smaller):
            yield smaller, moves


def _with_fewer_fields(documents, moves):
    for field in ("timezone", "day_starts"):  # all jobs have the same days
        if field in documents[0]:
            yield [{key: value for key, value in each.items() if key != field} for each in documents], moves
    for name in _names(documents):
        for field, value in editing.find(documents, name).items():
            is_its_work = field in ("wait_for", "approval") and "cmd" not in editing.find(documents, name)
            if field not in ("name", "tasks", "cmd", "timezone", "day_starts") and not is_its_work:
                yield editing.with_fields(documents, name, {field: None}), moves
            if field in ("after", "dependency", "wait_for") and isinstance(value, str):
                parts = value.replace(" or ", " and ").split(" and ")
                for part in parts if len(parts) > 1 else ():
                    yield editing.with_fields(documents, name, {field: part}), moves
