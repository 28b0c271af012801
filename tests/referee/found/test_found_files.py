"""Games that only a long search found, about files. The referee judges each as it ends."""

from tests.referee.found.writing import group, single
from tests.referee.game import Game


def test_a_file_that_changed_during_its_run_is_read_by_every_item():
    with Game(
        {"name": "p", "on_file": "in/*.csv", "tasks": [{"name": "a", "cmd": "./p-a", "for_each": ["x", "y"]}]}
    ) as game:
        game.deliver("c.csv")
        game.end("p/a[x]", "fail")
        game.deliver("c.csv")


def test_a_file_that_changes_again_during_the_rerun_is_still_a_problem():
    with Game(single("p", on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1})) as game:
        game.deliver("c.csv")
        game.deliver("c.csv")
        game.end("p", "ok")
        game.send("RERUN_TASK", "p")
        game.deliver("c.csv")


def test_a_rerun_on_another_file_leaves_the_changed_one_a_problem():
    with Game(single("p", on_file="in/*.csv")) as game:
        game.rename("p", "n1")
        game.deliver("a.csv")
        game.deliver("b.csv")
        game.deliver("a.csv")
        game.deliver("d.txt")
        game.end("n1", "ok")
        game.send("RERUN_TASK", "n1", run=2, file="d.txt")


def test_naming_the_file_that_a_run_has_does_not_hide_that_it_replaced_another():
    with Game(group("p", "a", single("c", depends_on=["a"]), on_file="in/*.csv")) as game:
        game.deliver("b.csv")
        game.end("p/a", "fail")
        game.deliver("b.csv")
        game.send("RERUN_TASK", "p/c", file="b.csv")


def test_a_file_that_fires_again_after_enabling_takes_the_place_of_its_cancelled_run():
    with Game(
        group(
            "p",
            single("a", depends_on_past=True),
            "c",
            on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1},
        ),
        group("q", "a", after="S:p/c"),
    ) as game:
        game.deliver("a.csv")
        game.deliver("b.csv")
        game.send("DISABLE_TASK", "p")


def test_a_stale_follower_has_a_repair_though_the_file_upstream_was_replaced():
    with Game(
        group("p", "a", single("c", active=False), on_file="in/*.csv"), group("q", "a", after="S:p/a")
    ) as game:
        game.deliver("a.csv")
        game.delete("a.csv")
        game.end("p/a", "ok")
        game.send("FORCE_RUN_TASK", "p/a")
        game.deliver("a.csv")


def test_a_cancelled_file_opens_no_follower_before_it_fires_again():
    with Game(
        group("p", "a", on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1}),
        group("q", "a", dependency="not F:p"),
    ) as game:
        game.deliver("a.csv")
        game.deliver("c.csv")
        game.send("DISABLE_TASK", "p")


def test_a_mark_of_a_cancelled_file_opens_its_followers():
    with Game(
        single("p", on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1}, depends_on_past=True),
        group("q", "a", after="S:p"),
    ) as game:
        game.deliver("b.csv")
        game.deliver("a.csv")
        game.send("DISABLE_TASK", "p")
        game.deliver("a.csv")


def test_a_mark_does_not_make_a_later_file_look_as_if_it_came_during_the_run():
    with Game(
        single("p", on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1}),
        group(
            "q", single("a", wait_for="S:p"), on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1}
        ),
    ) as game:
        game.deliver("a.csv")
        game.deliver("b.csv")
        game.work("1h")
        game.send("DISABLE_TASK", "p")
        game.deliver("a.csv")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED", run=2)


def test_a_run_that_a_mark_opened_for_no_file_has_a_repair():
    with Game(
        group("p", "a", on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1}),
        group("q", "a", after="S:p"),
    ) as game:
        game.send("DISABLE_TASK", "p")
        game.send("MODIFY_TASK_STATUS", "p", status="FAILED")


def test_a_line_that_was_forced_does_not_fire_when_it_is_listed():
    with Game(
        {
            "name": "p",
            "on_output": {"cmd": "./list", "every": "6h"},
            "tasks": [{"name": "a", "cmd": "./p-a"}],
        },
        {"name": "q", "dependency": "S:p", "tasks": [{"name": "c", "cmd": "./q-c"}]},
        {"name": "r", "after": "S:q/c", "cmd": "./r"},
    ) as game:
        game.send("FORCE_RUN_TASK", "p", line="u")
        game.work("1h")
        game.lists("w u z")
        game.wait("6h")
        game.work("1m", failing="q/c")


def test_the_previous_run_of_a_line_may_be_one_of_the_same_listing():
    job = {"name": "p", "on_output": {"cmd": "./list", "every": "6h"}, "cmd": "./p", "depends_on_past": True}
    with Game(job) as game:
        game.lists("v")
        game.wait("6h")
        game.lists("z u v")
        game.work("6h", failing="p")
        game.send("FORCE_RUN_TASK", "p", run=2)
