"""`wait_for` in all its forms, and `after`."""

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task

S = State.SUCCESS
AT_NINE = {"trigger_times": "09:00"}
EOD = group("eod", AT_NINE, post=task(), report=after("S:post"))
FEED = {"file": "in/feed"}


def commands(run):
    return [(each.task.name, each.number) for each in run.launches if not each.awaited]


@pytest.mark.parametrize("wait_for", [FEED, {"cmd": "test -e ready"}])
def test_it_waits_without_a_slot_or_its_time_limit_and_then_runs_as_attempt_one(play, wait_for):
    load = single("load", wait_for=wait_for, max_run_time=60, retry_attempts=1, **AT_NINE)
    run = play(load, single("other"), stored=True, max_parallel=1)
    run.until("10:00")
    assert "waits for" in run.row("load").reason
    run.force("other").exits("load")
    run.restart()
    assert run.state("load") is State.ACTIVE
    run.exits("other")
    run.exits("load", 1)
    run.exits("load")
    assert (run.state("load"), commands(run)) == (S, [("other", 1), ("load", 1), ("load", 2)])
    run.send(Verb.RERUN_TASK, "load")
    assert run.live["load"].awaited


def test_the_command_does_not_run_if_the_wait_gives_up_and_a_force_ends_the_wait(play):
    run = play(single("load", wait_for=FEED, every="1h"), at="08:30")
    run.until("10:01")
    assert [each.state for each in run.runs("load")] == [State.FAILED, State.RUNNING]
    assert commands(run) == []
    assert "ended its wait" in run.send(Verb.FORCE_RUN_TASK, "load").reason
    assert commands(run) == [("load", 1)]


def test_waiting_is_no_start_and_takes_none_of_the_commands_time(play):
    run = play(single("load", wait_for=FEED, must_start_by="11:00", warn_after="5m", **AT_NINE))
    run.until("10:59")
    assert not list(run.engine.board.problems)
    run.until("11:01")
    assert [each.kind for each in run.engine.board.problems] == ["late"]


def test_the_file_that_was_found_reaches_every_attempt_and_what_follows(play):
    run = play(group(a=task(wait_for=FEED, retry_attempts=1), b=after("S:a", env={"F": "${V:a.file}"})))
    run.force().exits("a", publishes={"file": "/in/feed"})
    run.exits("a", 1)
    assert run.live["job/a"].file == "/in/feed"
    run.exits("a")
    assert run.live["job/b"].values == {"V:a.file": "/in/feed"}


@pytest.mark.parametrize("upstream", [single("up", **AT_NINE), group("up", AT_NINE, work=task())])
def test_it_waits_for_a_whole_job_past_a_failure_and_goes_stale_with_it(play, upstream):
    run = play(upstream, group("down", AT_NINE, up=task(wait_for="S:up")), stored=True)
    run.until("09:01")
    (name,) = run.live
    run.exits(name, 1)
    assert run.why("down/up").root.name == name
    run.send(Verb.RERUN_TASK, "up")
    run.restart()
    run.finish_all()
    assert run.state("down") is S
    run.send(Verb.RERUN_TASK, name)
    assert run.row("down/up").stale
    run.finish_all()
    run.send(Verb.RERUN_TASK, name, downstream=True)
    run.finish_all()
    assert ([each for each, _ in commands(run)[-2:]], run.row("down").stale) == (
        [name.rpartition("/")[2], "up"],
        False,
    )


def test_a_command_that_is_still_queued_waits_again_for_what_is_rerun(play):
    run = play(EOD, single("load", wait_for="S:eod/post", **AT_NINE), max_parallel=1)
    run.until("09:01")
    run.exits("post")
    run.send(Verb.HOLD, "load")
    run.exits("report")
    run.send(Verb.RERUN_TASK, "post")
    run.send(Verb.RELEASE, "load")
    run.exits("post", 1)
    assert (list(run.live), run.state("load")) == ([], State.BLOCKED)
    run.send(Verb.RERUN_TASK, "post")
    run.finish_all()
    assert (run.state("load"), run.row("load").stale) == (S, False)


def test_two_groups_wait_on_each_other_and_a_rerun_goes_there_and_back(play):
    one = group("one", AT_NINE, send=task(), collect=task(wait_for="S:two/work"))
    run = play(one, group("two", AT_NINE, work=task(wait_for="S:one/send")))
    for _ in range(2):
        run.until(run.now + 3700)
        run.finish_all()
        assert run.launched() == ["send", "work", "collect"]
        assert [(run.state(each), run.row(each).stale) for each in ("one", "two")] == [(S, False)] * 2
        run.send(Verb.RERUN_TASK, "send", downstream=True)


def test_followers_that_wait_on_each_other_can_be_repaired(play):
    one = group("one", {"after": "S:eod"}, send=task(), collect=task(wait_for="S:two/work"))
    run = play(EOD, one, group("two", {"after": "S:eod"}, work=task(wait_for="S:one/send")))
    run.until("09:01")
    for name, code in (("post", 0), ("report", 0), ("send", 1)):
        run.exits(name, code)
    run.send(Verb.RERUN_TASK, "send")
    run.finish_all()
    assert run.state("one") is run.state("two") is S


def test_after_a_member_opens_one_run_as_soon_as_that_ends(play):
    run = play(EOD, single("mail", after="S:eod/post"), single("page", after="F:mail"), stored=True)
    run.until("09:01")
    assert run.why("mail").root.name == "eod/post"
    run.exits("post")
    assert run.launched() == ["post", "report", "mail"]
    run.restart()
    run.exits("mail", 1)
    run.finish_all()
    assert run.launched() == ["page"]
    assert [each.scheduled_at for each in run.runs("mail")] == [run.runs("eod")[0].scheduled_at]


def test_after_a_member_stands_on_that_member_alone(play):
    run = play(EOD, single("mail", after="S:post"))
    run.until("09:01")
    run.exits("post")
    run.exits("report", 1)
    run.finish_all()
    for _ in range(2):
        run.send(Verb.RERUN_TASK, "report")
        run.finish_all()
    assert not run.row("mail").stale
    run.launched()
    run.send(Verb.RERUN_TASK, "post", downstream=True)
    assert run.launched() == ["post"]
    run.exits("post", 1)
    assert run.state("mail") is State.BLOCKED
    run.send(Verb.RERUN_TASK, "post")
    run.exits("post")
    assert sorted(run.launched()) == ["mail", "post", "report"]
    run.finish_all()
    assert (len(run.runs("mail")), run.state("mail"), run.row("mail").stale) == (1, S, False)


@pytest.mark.parametrize(("verb", "options"), [(Verb.RERUN_TASK, {}), (Verb.BYPASS_TASK, {})])
def test_what_waits_for_a_follower_is_blocked_by_a_failure_further_up_until_its_repair(play, verb, options):
    run = play(EOD, single("mail", after="S:eod/post"), single("last", wait_for="S:mail", **AT_NINE))
    run.until("09:01")
    run.exits("post", 1)
    assert run.state("last") is State.BLOCKED
    run.send(verb, "post", **options)
    run.finish_all()
    assert run.state("last") is S


def test_a_queued_follower_does_not_start_while_its_member_is_run_again(play):
    run = play(EOD, single("mail", after="S:eod/post"))
    run.send(Verb.HOLD, "mail")
    run.until("09:01")
    run.finish_all()
    run.send(Verb.RERUN_TASK, "post")
    run.send(Verb.RELEASE, "mail")
    assert list(run.live) == ["eod/post"]
    run.finish_all()
    assert (run.state("mail"), run.row("mail").stale) == (S, False)
