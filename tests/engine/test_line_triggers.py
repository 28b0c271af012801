"""`on_output`: one run for each line that a command had not printed before."""

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import single


def load(cmd="./list", every="1m"):
    return single("load", on_output={"cmd": cmd, "every": every})


def prints(run, *lines, after=60):
    run.folder.lines = list(lines)
    run.until(run.now + after)


def given(run):
    return [launch.variables["EASYTASK_LINE"] for launch in run.launches]


def test_each_new_line_opens_one_run_in_order(play):
    run = play(load())
    prints(run, "b", "a")
    prints(run, "a", "c", "b")
    run.finish_all()
    assert given(run) == ["b", "a", "c"]


def test_the_first_listing_that_works_fires_nothing(play):
    run = play(single("other"))
    run.folder.lines = None
    run.load(load())
    assert run.problems() == [("unreachable", "load", 1)]
    prints(run, "old")
    prints(run, "old", "new")
    assert (given(run), run.problems()) == (["new"], [])


def test_a_failure_is_a_problem_and_not_an_empty_list(play):
    run = play(load(every="1d"))
    prints(run, "a", after=86_400)
    run.finish_all()
    run.folder.lines = None
    run.until(run.now + 9 * 86_400)
    assert "its on_output command failed: exit 2" in " ".join(run.row("load").marks)
    prints(run, "a", after=86_400)
    assert given(run) == ["a"]


def test_a_lines_run_starts_although_the_line_has_gone(play):
    run = play(load())
    prints(run, "a", "b")
    prints(run)
    run.finish_all()
    assert (given(run), run.problems()) == (["a", "b"], [])


def test_known_lines_survive_an_edit_and_a_restart(play):
    run = play(load(), stored=True)
    prints(run, "a")
    run.finish_all()
    run.folder.lines = ["a", "b"]
    run.load(load("./list --all"))
    run.restart()
    run.finish_all()
    assert given(run) == ["a", "b"]


def test_a_line_is_forgotten_a_week_after_it_was_last_printed(play):
    run, day = play(load(every="1d")), 86_400
    prints(run, "a", "b", "kept", after=day)
    run.finish_all()
    prints(run, "kept", after=6 * day)
    prints(run, "a", "kept", after=3 * day)
    prints(run, "a", "b", "kept", after=day)
    assert given(run) == ["a", "b", "kept", "b"]


def test_a_line_whose_run_disabling_cancelled_fires_afterwards_even_if_it_has_gone(play):
    run = play(load())
    prints(run, "a", "b")
    run.send(Verb.DISABLE_TASK, "load")
    run.finish_all()
    run.send(Verb.ENABLE_TASK, "load")
    prints(run)
    run.finish_all()
    assert (given(run), run.state("load")) == (["a", "b"], State.SUCCESS)


def test_a_force_names_its_line_and_a_follower_gets_it(play):
    run = play(load(), single("next", after="S:load"))
    assert "--line TEXT" in run.refusal(Verb.FORCE_RUN_TASK, "load")
    assert "takes no file" in run.refusal(Verb.FORCE_RUN_TASK, "load", file="/in/a")
    run.force("load", line="s3://b/a b").finish_all()
    assert given(run) == ["s3://b/a b"] * 2


def test_a_refresh_does_not_make_it_look_more_often(play):
    run = play(load())
    for _ in range(3):
        run.until(run.now + 7)
        run.load(load(), single(f"other{int(run.now)}"))
    before = run.engine.board.scans_made
    run.until(run.now + 600)
    assert run.engine.board.scans_made - before == 10
