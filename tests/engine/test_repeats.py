"""A step with `repeatable: false` starts once for each piece of work."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task

ONCE = {"repeatable": False}
AT_NINE = {"trigger_times": "09:00"}
POSTING = group("job", AT_NINE, make=task(), post=after("S:make", **ONCE), tell=after("S:post"))
MONDAY = {"first": date(2027, 1, 4), "last": date(2027, 1, 4)}
SUNDAY = {"first": date(2027, 1, 3), "last": date(2027, 1, 3)}


def done(run):
    run.finish_all()
    return run.launched()


@pytest.fixture
def posted(play):
    def begin(*documents):
        run = play(*documents or [POSTING], stored=True)
        run.until("09:01")
        done(run)
        run.until("10:00")
        run.restart()
        return run

    return begin


@pytest.mark.parametrize(
    ("verb", "target", "options"),
    [
        (Verb.RERUN_TASK, "post", {}),
        (Verb.RERUN_TASK, "job", MONDAY),
        (Verb.FORCE_RUN_TASK, "post", {}),
        (Verb.FORCE_RUN_TASK, "post", {"alone": True}),
        (Verb.FORCE_RUN_TASK, "job", {}),
    ],
)
def test_an_event_that_would_repeat_it_must_name_it_each_time(posted, verb, target, options):
    run = posted()
    for hour in (11, 12):
        answer = run.ask(verb, target, **options)
        assert (answer.accepted, answer.unrepeated) == (False, ("job/post",))
        run.send(verb, target, repeat=["post"], **options)
        assert done(run).count("post") == 1
        run.until(f"{hour}:00")


def test_a_backfill_is_refused_only_for_a_date_on_which_it_has_started(posted):
    run = posted()
    run.send(Verb.BACKFILL, "job", **SUNDAY)
    assert done(run) == ["make", "post", "tell"]
    run.until("11:00")
    assert "--repeat job/post" in run.refusal(Verb.BACKFILL, "job", **SUNDAY)
    run.send(Verb.BACKFILL, "job", repeat=["post"], **SUNDAY)
    assert done(run) == ["make", "post", "tell"]


def test_a_rerun_from_above_stops_at_it_and_leaves_it_stale(posted):
    run = posted()
    assert "it stops at job/post" in run.send(Verb.RERUN_TASK, "make").reason
    assert (done(run), run.problems()) == (["make"], [("stale", "job", 1)])
    run.refusal(Verb.RERUN_TASK, "job")
    assert run.why("job").root.remedy.verb is Verb.MODIFY_TASK_STATUS
    run.send(Verb.RERUN_TASK, "job", repeat=["post"])
    assert (done(run), run.problems()) == (["post", "tell"], [])


FEED = single("feed", **AT_NINE), single("post", after="S:feed", **ONCE), single("chart", after="S:feed")


def test_downstream_stops_at_it_and_at_what_is_excepted(posted):
    run = posted(*FEED)
    assert run.send(Verb.RERUN_TASK, "feed", downstream=True).unrepeated == ("post",)
    assert (done(run), run.problems()) == (["feed", "chart"], [("stale", "post", 1)])
    run.until("11:00")
    answer = run.send(Verb.RERUN_TASK, "feed", downstream=True, repeat=["post"], excepted=["chart"])
    assert "chart is left out" in answer.reason
    assert (done(run), run.problems()) == (["feed", "post"], [("stale", "chart", 1)])


def test_a_forced_upstream_says_so_and_its_follower_is_blocked(posted):
    run = posted(*FEED)
    assert run.send(Verb.FORCE_RUN_TASK, "feed").unrepeated == ("post",)
    assert (done(run), run.problems()) == (["feed", "chart"], [("stale", "post", 1), ("blocked", "post", 1)])
    run.until("11:00")
    run.restart()
    run.force("feed", repeat=["post"])
    assert (sorted(done(run)), run.problems()) == (["chart", "feed", "post"], [])


def test_a_called_job_is_not_repeated_through_its_caller(posted):
    run = posted({"name": "up", "call": "post", **AT_NINE}, single("post", **ONCE))
    run.send(Verb.RERUN_TASK, "up")
    assert (done(run), run.problems()) == ([], [("blocked", "post", 1)])


def test_only_the_first_trigger_after_a_force_asks(play):
    run = play(single("post", trigger_times="09:00, 10:00", **ONCE)).force("post")
    assert done(run) == ["post"]
    run.until("09:01")
    assert (done(run), run.problems()) == ([], [("blocked", "post", 1)])
    run.until("10:01")
    assert done(run) == ["post"]


def test_it_takes_only_the_retries_that_it_names_itself(play):
    members = {"a": task(**ONCE), "b": task(retry_attempts=1, **ONCE), "c": task(extends="careful", **ONCE)}
    templates = {"templates": [{"name": "careful", "retry_attempts": 2}]}
    run = play(
        templates,
        group("job", {"defaults": {"retry_attempts": 2}}, **members),
        single("d", **ONCE),
        defaults={"retry_attempts": 2},
    )
    run.force().force("d")
    for name in "abcd":
        run.exits(name, 1)
    assert run.launched() == [*"abcd", "b"]


def test_a_failure_counts_as_a_start_but_a_command_that_could_not_start_does_not(play):
    run = play(single("post", **ONCE)).force("post")
    run.ends("post", Ending.REJECTED)
    run.send(Verb.RERUN_TASK, "post")
    run.exits("post", 1)
    run.refusal(Verb.RERUN_TASK, "post")
    run.refusal(Verb.MODIFY_TASK_STATUS, "post", status=State.ACTIVE)


def test_each_item_is_repeated_by_itself(posted):
    run = posted(group("job", AT_NINE, post=task(for_each=["eu", "us"], **ONCE)))
    assert run.ask(Verb.RERUN_TASK, "post[eu]").unrepeated == ("job/post[eu]",)
    run.send(Verb.RERUN_TASK, "post[eu]", repeat=["post[eu]"])
    assert (done(run), run.problems()) == (["post[eu]"], [])


@pytest.mark.parametrize(("size", "launched"), [(1, []), (2, ["post"])])
def test_a_file_with_only_a_new_time_asks(play, size, launched):
    run = play(single("feed", on_file="in/*"), single("post", after="S:feed", **ONCE))
    for time, each, expected in (("09:00", 1, ["post"]), ("10:00", size, launched)):
        run.until(time)
        run.folder.put("a", run.now, size=each)
        run.look()
        assert done(run) == ["feed", *expected]


def test_a_date_whose_runs_were_pruned_asks(posted):
    run = posted()
    run.until("2027-01-09 10:00")
    run.finish_all()
    list(run.pruning(86400).steps())
    run.until("2027-01-09 11:00")
    run.restart()
    assert "pruned" in run.refusal(Verb.BACKFILL, "job", **MONDAY)


def test_what_a_restore_skipped_asks_and_later_triggers_do_not(play):
    run = play(POSTING)
    run.engine.board.now = run.now = run.now + 7200
    run.engine.write_off({}, run.engine.board.last_id)
    run.load(POSTING)
    assert "backup" in run.refusal(Verb.BACKFILL, "job", **MONDAY)
    assert "backup" in run.refusal(Verb.RERUN_TASK, "job")
    run.until("2027-01-05 09:01")
    assert done(run) == ["make", "post", "tell"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"repeat": ["job"]}, "name the step: job/post"),
        ({"repeat": ["pots"]}, "Did you mean"),
        ({"excepted": ["tell"]}, "give that too"),
        ({"excepted": ["job"], "downstream": True}, "itself"),
    ],
)
def test_names_that_would_do_nothing_are_refused(posted, options, words):
    assert words in posted().refusal(Verb.RERUN_TASK, "make", **options)
