"""What a row tells of past and coming runs is true."""

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, instant, single, task


def results(run, *names):
    return [run.row(name).record.results for name in names]


def test_a_repaired_run_shows_so_even_when_later_runs_have_followed(play):
    run = play(group("job", {"cron": "0 * * * *"}, a=task(), b=after("S:a")))
    run.until("09:00")
    run.exits("a", 1)
    run.until("10:00")
    run.finish_all()
    assert results(run, "job", "a", "b") == ["FS", "FS", "BS"]
    run.send(Verb.RERUN_TASK, "a", at="09:00")
    run.finish_all()
    assert results(run, "job", "a", "b") == ["↻S", "↻S", "SS"]


def test_an_older_result_shows_as_stale_until_it_has_run_again(play):
    hourly = group("feeds", {"cron": "0 * * * *"}, load=task())
    run = play(hourly, group("ledger", {"dependency": "S:feeds"}, post=task()))
    for hour in ("09:00", "10:00"):
        run.until(hour)
        run.finish_all()
    run.send(Verb.RERUN_TASK, "load", at="09:00")
    run.finish_all()
    assert results(run, "feeds", "ledger", "post") == ["SS", "!S", "!S"]
    run.send(Verb.RERUN_TASK, "ledger", at="09:00")
    run.finish_all()
    assert results(run, "ledger", "post") == ["SS", "SS"]


def test_a_handler_that_ran_keeps_its_success_after_the_rerun_and_nothing_runs_twice(play):
    run = play(group(a=task(), page=after("F:a"), log=after("S:page"))).force()
    run.exits("a", 1)
    run.finish_all()
    run.launched()
    run.send(Verb.RERUN_TASK, "a")
    run.finish_all()
    assert run.launched() == ["a"]
    assert [run.state(name) for name in ("job", "page", "log")] == [State.SUCCESS] * 3
    assert run.row("page").reason.endswith("08:00, before the rerun")
    run.send(Verb.RERUN_TASK, "a")
    run.exits("a", 1)
    run.finish_all()
    assert run.launched() == ["a", "page", "log"]


def test_what_ran_on_a_success_does_not_keep_its_own_when_that_is_skipped(play):
    run = play(group(a=task(), b=after("S:a"))).force()
    run.finish_all()
    run.send(Verb.RERUN_TASK, "a")
    run.send(Verb.TERMINATE_TASK, "a")
    run.dies("a")
    run.send(Verb.MODIFY_TASK_STATUS, "a", status=State.SKIPPED)
    assert run.state("b") is State.SKIPPED


def test_the_wait_for_a_repair_is_no_part_of_a_duration(play):
    run = play(group(a=task(), b=after("S:a"))).force()
    run.until("08:01")
    run.exits("a", 1)
    run.until("11:00")
    run.send(Verb.RERUN_TASK, "a")
    run.until("11:02")
    run.exits("a")
    run.until("11:03")
    run.exits("b", 1)
    run.until("12:00")
    run.send(Verb.MODIFY_TASK_STATUS, "b", status=State.SUCCESS)
    took = [row.finished_at - row.started_at - row.waited for row in map(run.row, ("job", "b"))]
    assert (took, run.row("job").record.usual) == ([240, 60], 240)


def test_the_next_run_is_not_one_that_a_freeze_or_a_hold_will_stop(play):
    run = play(single("job", trigger_times="09:00"))
    today = instant("09:00")
    for on, off, options in [
        (Verb.HOLD, Verb.RELEASE, {"target": "job"}),
        (Verb.HOLD, Verb.RELEASE, {"all": True}),
        (Verb.HOLD, Verb.RELEASE, {"host": "localhost"}),
        (Verb.FREEZE_TASK, Verb.UNFREEZE_TASK, {"target": "job"}),
    ]:
        run.send(on, **options)
        assert run.row("job").next_at == (None if on is Verb.HOLD else today + 86400)
        run.send(off, **options)
        assert run.row("job").next_at == today
    run.send(Verb.HOLD, "job", until=instant("08:30"))
    assert run.row("job").next_at == today
