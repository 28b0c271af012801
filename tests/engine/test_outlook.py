from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.simulate.outlook import look_ahead
from easytask_tui.engine.simulate.simulation import Assumptions, Simulation
from easytask_tui.engine.simulate.timetable import lines_to_come
from tests.support.play import group, instant, single, task

DAY = 86_400


def ahead(run, seconds=DAY, **durations):
    simulation = Simulation(run.engine, Assumptions(durations))
    return look_ahead(simulation, run.now + seconds), simulation


def by_name(outlook):
    return {streak.first.job.name: streak for streak in outlook.streaks}


def test_a_job_that_fires_every_second_does_not_crowd_out_the_night(play):
    outlook, simulation = ahead(
        play(single("tick", every="1s"), single("night", trigger_times="02:00")), tick=0.1
    )
    assert outlook.until == instant("08:00") + DAY and len(simulation.runs) < 1000
    assert [streak.goes_on for streak in outlook.streaks] == [True, False]
    assert by_name(outlook)["night"].first.started_at == instant("2027-01-05 02:00")


def test_one_that_others_need_is_followed_truly_and_the_forecast_stops_early(play):
    run = play(group("tick", {"every": "1s"}, a=task()), group("tock", {"dependency": "(S:tick)"}, b=task()))
    outlook, simulation = ahead(run, **{"tick/a": 0.1, "tock/b": 0.1})
    assert outlook.until < run.now + DAY / 4 and len(simulation.runs) < 11_000
    assert not any(streak.goes_on for streak in outlook.streaks)


def test_a_run_that_opens_just_in_time_is_followed_to_its_end(play):
    run = play(
        single("slow", trigger_times="08:50", must_finish_by="10:00"), single("after", trigger_times="09:30")
    )
    outlook, _ = ahead(run, 3600, slow=7200)
    (slow,) = outlook.streaks
    assert slow.at_risk and slow.first.finished_at == instant("10:50")
    assert [(each.at, each.job) for each in outlook.beyond] == [(instant("09:30"), "after")]


def test_a_failure_is_at_risk_while_there_is_time_to_mend_it(play):
    def failed(until):
        run = play(single("load", trigger_times="09:00", must_finish_by="10:00"))
        run.until("09:05")
        run.exits("load", code=1)
        run.until(until)
        return [(streak.first.state, streak.at_risk) for streak in ahead(run, 3600)[0].streaks]

    assert failed("09:30") == [(State.FAILED, True)]
    assert failed("10:30") == []


def test_overlaps_are_told_apart_from_the_runs_between_them(play):
    outlook, _ = ahead(play(single("poll", every="1h")), 10.5 * 3600, poll=5400)
    told = [(streak.first.state, len(streak.runs)) for streak in outlook.streaks]
    assert told == [(State.SUCCESS, 5), (State.SKIPPED, 5)]


def test_a_group_with_no_schedule_is_at_risk_when_its_upstream_is_slow(play):
    def risks(seconds):
        run = play(
            group("up", {"trigger_times": "09:00"}, a=task()),
            group("down", {"dependency": "(S:up)", "must_finish_by": "10:00"}, b=task()),
        )
        outlook, _ = ahead(run, **{"up/a": seconds})
        return [(each.first.job.name, each.first.scheduled_at) for each in outlook.streaks if each.at_risk]

    assert risks(600) == []
    assert risks(7200) == [("down", instant("10:00"))]


def to_come(run, seconds=DAY, most_runs=1000, **durations):
    outlook = look_ahead(Simulation(run.engine, Assumptions(durations)), run.now + seconds, most_runs)
    return lines_to_come(outlook)


def test_a_list_of_runs_leaves_none_out_and_stops_past_its_limit(play):
    lines = to_come(play(single("tick", every="1s")), most_runs=700, tick=0.1)
    assert [line.scheduled_at - instant("08:00") for line in lines] == list(range(1, 702))


def test_a_list_of_runs_has_the_end_of_one_that_outlasts_it(play):
    (line,) = to_come(play(single("slow", trigger_times="08:50")), 3600, slow=7200)
    assert (line.state, line.finished_at) == (State.SUCCESS, instant("10:50"))


def test_a_job_that_has_just_missed_a_trigger_is_listed_with_its_next(play):
    run = play(single("weekly", cron="0 9 * * mon"))
    run.engine.apply_reports([], instant("12:00"))
    assert [line.scheduled_at for line in to_come(run)] == [instant("2027-01-11 09:00")]


def test_a_frozen_run_is_listed_as_frozen_though_the_next_will_skip_it(play):
    run = play(single("x", trigger_times="09:00, 10:00"))
    run.send(Verb.FREEZE_TASK, "x")
    assert [line.state for line in to_come(run)] == [State.FREEZE] * 2


def test_nothing_past_the_end_is_played_once_every_run_has_closed(play):
    _, simulation = ahead(play(single("daily", trigger_times="09:00")))
    assert len(simulation.runs) == 1
