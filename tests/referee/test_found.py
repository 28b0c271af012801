"""Games that a long search found, and that the quick one would not. The referee judges each as it ends."""

from tests.referee.game import Game


def group(name, *members, **fields):
    return {"name": name, **fields, "tasks": [{"name": each, "cmd": f"./{name}-{each}"} for each in members]}


def single(name, **fields):
    return {"name": name, "cmd": f"./{name}", **fields}


def test_a_rerun_that_is_no_longer_needed_leaves_no_stale_member():
    with Game(
        single("p", trigger_times="09:00"), group("q", "a", "b", after="S:p", self_healing=True)
    ) as game:
        game.work("17h", failing="q")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED")


def test_what_followed_a_run_forced_ahead_gives_way_to_the_run_of_its_date():
    with Game(
        group("p", "a", on_file="in/*.csv"), single("q", after="S:p"), single("r", after="S:q")
    ) as game:
        game.send("FORCE_RUN_TASK", "q")
        game.deliver("c.csv")


def test_a_followers_run_takes_the_place_of_one_that_a_mark_opened_for_the_same_work():
    with Game(
        group("p", "a", trigger_times="09:00"),
        group("q", "a", "b", dependency="S:p"),
        group("r", "a", after="S:q/a"),
    ) as game:
        game.work("5h", failing="p")
        game.send("MODIFY_TASK_STATUS", "q/b", status="SKIPPED")
