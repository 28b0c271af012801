"""Values from earlier runs and from other jobs, and the file of the run that a follower follows."""

from datetime import date

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import group, single, task

HOURLY = {"cron": "0 * * * *"}
SINCE = {"env": {"SINCE": "${V:load.mark previous}"}}


def given(run, placeholder="V:load.mark previous"):
    return run.launches[-1].values[placeholder]


def hours(run, *marks):
    """One run for each: it publishes that mark, or with a number exits so."""
    seen = []
    for mark in marks:
        run.until(run.now // 3600 * 3600 + 3601)
        seen.append(given(run))
        if isinstance(mark, int):
            run.exits("load", mark, publishes={"mark": "spoilt"})
        else:
            run.exits("load", publishes={"mark": mark} if mark else {})
    return seen


def test_it_is_empty_at_first_and_passes_over_runs_that_failed_or_published_nothing(play):
    run = play(single("load", **HOURLY, **SINCE))
    assert hours(run, "a", 1, "", "b", "c") == ["", "a", "a", "a", "b"]


def test_a_rerun_gets_what_came_before_it_and_a_force_goes_on_from_the_last_run(play):
    run = play(single("load", **HOURLY, **SINCE), stored=True)
    hours(run, "a", "b", "c")
    run.restart()
    run.send(Verb.RERUN_TASK, "load", at="10:00")
    assert given(run) == "a"
    run.exits("load", publishes={"mark": "b"})
    run.force("load")
    assert given(run) == "c"


def test_each_set_of_parameters_has_its_own(play):
    run = play(single("load", params={"region": "eu"}, **SINCE), stored=True)
    for region, before in (("eu", ""), ("us", ""), ("eu", "eu"), ("us", "us")):
        run.restart(run.now + 86_400)
        run.force("load", params={"region": region})
        assert given(run) == before
        run.exits("load", publishes={"mark": region})


def test_each_item_has_its_own(play):
    run = play(group("job", HOURLY, load=task(for_each=["x", 'y"'], **SINCE)), stored=True)
    run.until("09:01")
    for item in ("x", 'y"'):
        run.exits(f"load[{item}]", publishes={"mark": item.upper()})
    run.restart()
    run.until("10:01")
    assert [each.values["V:load.mark previous"] for each in run.launches[-2:]] == ["X", 'Y"']


def test_it_waits_for_an_earlier_run_that_is_running(play):
    run = play(
        group("job", HOURLY | {"max_runs": 2}, load=task(cmd="load", **SINCE), other=task(cmd="other"))
    )
    run.until("10:01")
    assert run.running() == ["load", "other", "other"]
    run.finish("load", publishes={"mark": "a"})
    assert given(run) == "a"


def test_todays_trigger_waits_for_a_backfill_of_earlier_dates(play):
    run = play(single("load", trigger_times="09:00", **SINCE))
    run.send(Verb.BACKFILL, "load", first=date(2027, 1, 1), last=date(2027, 1, 3), parallel=2)
    run.until("09:01")
    seen = []
    while run.live:
        (launch,) = run.live.values()
        seen.append((launch.run_date.day, given(run)))
        run.exits("load", publishes={"mark": str(launch.run_date.day)})
    assert seen == [(1, ""), (2, "1"), (3, "2"), (4, "3")]


def test_pruning_keeps_what_the_next_run_and_the_oldest_kept_run_need(play):
    run = play(single("load", **HOURLY, **SINCE), stored=True)
    hours(run, "a", "b", "c", *[""] * 80, "d", "")
    run.restart()
    list(run.pruning(keep=2.5 * 3600).steps())
    run.restart()
    kept = [
        each.values
        for each in map(run.engine.board.history.get, range(1, 100))
        if each
        for each in each.tasks.values()
    ]
    assert [each["mark"] for each in kept if each] == ["c", "d"]


def test_a_follower_reads_a_value_of_its_upstream_however_far_up(play):
    run = play(
        group("up", count=task()),
        single("mid", after="S:up"),
        single("down", after="S:mid", env={"A": "${V:up/count.rows}", "B": "${V:mid.word}"}),
        stored=True,
    )
    run.force("up").exits("count", publishes={"rows": "7"})
    run.restart()
    run.exits("mid", publishes={"word": "x"})
    assert run.launches[-1].values == {"V:up/count.rows": "7", "V:mid.word": "x"}


def test_a_list_may_come_from_another_job(play):
    run = play(single("up"), group("down", {"after": "S:up"}, each=task(for_each="${V:up.parts}")))
    run.force("up").exits("up", publishes={"parts": "a b"})
    assert list(run.live) == ["down/each[a]", "down/each[b]"]


def test_a_missing_value_of_another_job_is_repaired_from_there(play):
    run = play(single("up"), single("down", after="S:up", env={"A": "${V:up.rows}"}), stored=True)
    run.force("up").exits("up")
    assert run.state("down") is State.REJECTED
    remedy = run.why("down").root.remedy
    run.send(remedy.verb, remedy.target, **remedy.options)
    run.exits("up", publishes={"rows": "1"})
    assert given(run, "V:up.rows") == "1"


def test_followers_get_the_file_even_through_a_join(play):
    run = play(
        single("feed", on_file="in/*.csv"),
        single("rates"),
        single("join", after="S:feed and S:rates"),
        single("last", after="S:join"),
    )
    run.drop("a.csv")
    run.force("rates").finish_all()
    files = {each.task.name: each.file for each in run.launches}
    assert files["feed"].endswith("a.csv") and files["join"] == files["last"] == files["feed"]
    assert files["rates"] is None
