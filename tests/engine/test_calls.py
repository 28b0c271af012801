"""`call`: a step that opens a run of another job, and ends as that does."""

from datetime import date

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task

REGION = {"params": {"region": "us"}}
EXPORT = group("export", REGION, dump=task(cmd="dump"), send=after("S:dump", cmd="send"))


def calling(fields=None, **step):
    step = {"call": "export", "with": {"region": "eu"}} | step
    return group("job", fields, eu=step, report=after("S:eu", cmd="report"))


def regions(run):
    return sorted(launch.variables["region"] for launch in run.live.values())


def test_it_opens_a_run_for_the_same_date_and_time_and_ends_as_that_does(play):
    run = play(EXPORT, calling({"trigger_times": "09:00"}), at="08:00")
    run.until("09:00")
    (caller,), (called,) = run.runs("job"), run.runs("export")
    assert (called.run_date, called.scheduled_at) == (caller.run_date, caller.scheduled_at)
    assert (run.running(), regions(run), run.state("eu")) == (["dump"], ["eu"], State.RUNNING)
    run.finish("dump")
    run.finish("send")
    assert (run.state("eu"), run.running()) == (State.SUCCESS, ["report"])


def test_it_publishes_what_the_final_steps_do(play):
    job = group("job", eu={"call": "export"}, report=after("S:eu", env={"ROWS": "${V:eu.rows}"}))
    run = play(EXPORT, job).force()
    run.finish("dump", publishes={"rows": "1", "early": "x"})
    run.finish("send", publishes={"rows": "7"})
    assert run.launches[-1].values == {"V:eu.rows": "7"}
    assert run.runs("job")[0].tasks["eu"].values == {"rows": "7"}


def test_each_item_gets_a_chain_of_its_own(play):
    step = {"call": "export", "for_each": "${V:list.all}", "with": {"region": "${E:EASYTASK_ITEM}"}}
    run = play(
        EXPORT | {"max_runs": 3}, group("job", list=task(cmd="list"), each=step | {"dependency": "S:list"})
    )
    run.force().finish("list", publishes={"all": "a b c"})
    assert regions(run) == ["a", "b", "c"]
    run.finish("dump")
    assert run.running() == ["dump", "dump", "send"]
    run.finish_all()
    assert run.state("job") is State.SUCCESS


def test_with_takes_dates_and_published_values(play):
    step = {"call": "export", "dependency": "S:pick", "with": {"region": "${V:pick.area}-${E:YYYYMMDD}"}}
    run = play(EXPORT, group("job", pick=task(cmd="pick"), eu=step)).force()
    run.finish("pick", publishes={"area": "north"})
    assert regions(run) == ["north-20270104"]


def test_the_step_takes_no_slot(play):
    run = play(EXPORT, calling({"max_parallel": 1}), max_parallel=1).force()
    assert run.running() == ["dump"]


def test_a_called_run_uses_the_pool_that_its_caller_holds(play):
    export = group("export", REGION, dump=task(cmd="dump", pool="db"))
    run = play(export, calling({"pool": "db"}), single("other", pool="db"), pools={"db": 1}).force()
    assert run.running() == ["dump"]
    run.finish_all()
    assert run.state("job") is State.SUCCESS


def test_one_failure_is_one_problem_and_why_leads_to_it(play):
    run = play(EXPORT, calling(), stored=True).force()
    run.finish("dump", 1)
    assert (run.state("eu"), run.state("report")) == (State.FAILED, State.BLOCKED)
    assert run.problems() == [("failed", "export/dump", 1)]
    assert run.why("job").root.name == "export/dump"


def test_a_rerun_of_the_step_repairs_the_run_that_it_called(play):
    run = play(EXPORT, calling()).force()
    run.finish("dump")
    run.finish("send", 1)
    run.send(Verb.RERUN_TASK, "job")
    assert run.running() == ["send"]
    run.finish_all()
    assert (len(run.runs("export")), run.state("job"), run.problems()) == (1, State.SUCCESS, [])


def test_a_repair_of_the_called_run_resumes_the_caller_even_after_a_restart(play):
    run = play(EXPORT, calling(), stored=True).force()
    run.finish("dump", 1)
    run.restart()
    run.send(Verb.RERUN_TASK, "export")
    assert run.state("eu") is State.RUNNING
    run.restart()
    run.finish_all()
    assert run.launched() == ["dump", "dump", "send", "report"]
    assert (run.state("job"), run.problems()) == (State.SUCCESS, [])


def test_a_repair_of_one_items_run_runs_no_other(play):
    step = {"call": "export", "for_each": ["a", "b"], "with": {"region": "${E:EASYTASK_ITEM}"}}
    run = play(EXPORT, calling(**step)).force()
    run.finish("dump", 1)
    run.finish_all()
    assert run.state("job") is State.FAILED
    run.launched()
    run.send(Verb.RERUN_TASK, "export", run_id=run.runs("export")[0].id)
    assert regions(run) == ["a"]
    run.finish_all()
    assert (run.launched(), run.state("job")) == (["dump", "send", "report"], State.SUCCESS)


def test_a_rerun_of_a_step_that_succeeded_calls_anew(play):
    run = play(EXPORT, calling()).force()
    run.finish_all()
    run.launched()
    run.send(Verb.RERUN_TASK, "job/eu")
    run.finish_all()
    assert run.launched() == ["dump", "send", "report"]


def test_a_rerun_inside_the_called_run_leaves_what_followed_the_step_stale(play):
    run = play(EXPORT, calling()).force()
    run.finish_all()
    run.send(Verb.RERUN_TASK, "export/send")
    run.finish_all()
    assert run.row("report").stale


def test_with_downstream_it_reaches_what_followed_the_step(play):
    run = play(EXPORT, calling()).force()
    run.finish_all()
    run.launched()
    run.send(Verb.RERUN_TASK, "export/send", downstream=True)
    run.finish_all()
    assert (run.launched(), run.problems()) == (["send", "report"], [])


def test_terminating_the_step_terminates_the_called_run(play):
    run = play(EXPORT, calling()).force()
    run.send(Verb.TERMINATE_TASK, "job/eu")
    assert run.state("eu") is State.RUNNING
    run.dies("dump")
    assert (run.state("export"), run.state("eu")) == (State.TERMINATED, State.TERMINATED)
    assert run.problems() == [("terminated", "job/eu", 1)]


def test_max_run_time_stops_the_called_run_and_fails_the_step(play):
    run = play(EXPORT, calling(max_run_time="10m")).force()
    run.until("08:10")
    run.dies("dump")
    assert run.problems() == [("failed", "job/eu", 1)]


def test_a_trigger_behind_a_called_run_queues_and_only_it_opens_followers(play):
    run = play(
        EXPORT | {"trigger_times": "09:00"}, calling(), single("next", cmd="next", after="S:export")
    ).force()
    run.until("09:05")
    run.finish_all()
    assert [each.params["region"] for each in run.runs("export")] == ["eu", "us"]
    assert (run.launched().count("next"), run.problems()) == (1, [])


def test_a_called_run_stands_for_no_trigger(play):
    export = group("export", {"trigger_times": "09:00"}, dump=task(cmd="dump"))
    needing = group("needing", {"trigger_times": "08:30", "dependency": "S:export"}, use=task(cmd="use"))
    run = play(export, group("job", eu={"call": "export"}), needing).force()
    run.finish_all()
    run.until("08:45")
    assert run.running() == []


def test_a_backfill_calls_for_its_own_dates(play):
    run = play(EXPORT, calling({"trigger_times": "09:00"}))
    run.send(Verb.BACKFILL, "job", first=date(2027, 1, 1), last=date(2027, 1, 2))
    run.finish_all()
    assert [each.run_date.day for each in run.runs("export")] == [1, 2]


def test_a_call_of_a_disabled_job_is_rejected_and_why_offers_to_enable_it(play):
    run = play(EXPORT, calling(), stored=True)
    run.send(Verb.DISABLE_TASK, "export")
    run.force()
    assert run.problems() == [("rejected", "job/eu", 1)]
    assert run.why("job").root.remedy.verb is Verb.ENABLE_TASK


def test_a_failure_that_the_step_ignores_is_no_problem(play):
    run = play(EXPORT, calling(ignore_failure=True)).force()
    run.finish("dump", 1)
    assert (run.running(), run.problems()) == (["report"], [])


def test_marking_the_step_closes_the_problem_of_the_called_run(play):
    run = play(EXPORT, calling()).force()
    run.finish("dump", 1)
    run.send(Verb.MODIFY_TASK_STATUS, "job/eu", status=State.SUCCESS)
    assert (run.running(), run.problems()) == (["report"], [])


def test_depends_on_past_in_a_called_job_goes_by_the_same_step(play):
    load = group("load", run=task(cmd="load", depends_on_past=True))
    run = play(load, group("job", {"every": "1h"}, a={"call": "load"}, b={"call": "load"}), at="08:30")
    run.until("09:00")
    run.finish("load", 1)
    run.finish("load")
    run.until("10:00")
    run.finish("load")
    assert (run.state("job/a"), run.state("job/b")) == (State.FAILED, State.SUCCESS)
