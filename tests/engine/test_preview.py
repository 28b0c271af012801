import random
from collections import Counter
from dataclasses import replace

import pytest

from easytask_tui.definitions.names import UnknownName
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.events import Verb
from easytask_tui.service import engine_copy
from tests.support.chaos import disturb, random_event, random_workspace
from tests.support.play import after, group, task
from tests.support.seeds import seeded

JOB = group(
    a=task(cmd="fetch ${E:YYYYMMDD} ${E:TOKEN}"), b=after("S:a"), page=after("F:a"), big=after("V:b.rows > 9")
)


def told(preview):
    return [(effect.name.partition("/")[2], effect.does, effect.at_once) for effect in preview.effects]


def test_it_says_what_starts_with_which_command_and_what_follows(play):
    run = play(JOB, group("next", {"dependency": "S:job or F:job"}, c=task()), stored=True)
    preview = run.preview(Verb.FORCE_RUN_TASK, "job")
    assert preview.effects[0].detail == "fetch 20270104 ${E:TOKEN}"
    assert told(preview) == [
        ("a", "starts", True),
        ("b", "starts", False),
        ("c", "starts", False),
        ("page", "SKIPPED", False),
        ("big", "undecided", False),
    ]
    assert (run.launches, run.state("job")) == ([], State.IDLE)


def test_a_mark_lists_what_ran_on_the_old_result(play):
    run = play(JOB, stored=True).force()
    run.exits("a", code=1)
    run.exits("page")
    preview = run.preview(Verb.MODIFY_TASK_STATUS, "a", status=State.SUCCESS)
    assert (preview.ran_on_the_old_result, ("b", "starts", True) in told(preview)) == (["job/page"], True)
    assert preview.stale == []


@seeded(16)
def test_what_the_preview_says_is_what_then_happens(play, seed):
    rng = random.Random(seed)
    run = play(*random_workspace(rng), stored=True, max_parallel=rng.choice([2, 64]))
    for _ in range(25):
        disturb(run, rng)
        disturb(run, rng)
        run.jump(run.now)
        verb, target, options = random_event(run, rng)
        if options.get("file"):  # the scheduler refuses a file that is not there, before any preview
            run.drop("x")
        preview = run.preview(verb, target, **options)
        launches, entries = len(run.launches), len(run.journal)
        answer = run.ask(verb, target, **options)

        # `reached` is for the audit trail. It may name rows that were drawn again with no change.
        assert [replace(each, reached=()) for each in preview.answers] == [replace(answer, reached=())]
        at_once = [each for each in preview.effects if each.at_once]
        assert Counter((each.name, each.run_date) for each in at_once if each.does == "starts") == Counter(
            (launch.full_name, launch.run_date) for launch in run.launches[launches:]
        )
        ended = {(entry.name, entry.state.name) for entry in run.journal[entries:] if entry.state in FINISHED}
        assert {(each.name, each.does) for each in at_once if each.does.isupper()} <= ended
    assert run.launches


@seeded(20)
def test_what_it_says_will_follow_does_follow_if_all_succeeds(play, seed):
    rng = random.Random(seed)
    members = {}
    for number in range(8):
        upstream = rng.sample(list(members), min(len(members), 2))
        members[f"t{number}"] = task(
            depends_on=upstream,
            run_if=(upstream and rng.choice(["all_success", "one_failed", "all_done"])) or None,
        )
    run = play(group(**members), group("next", {"dependency": "S:job"}, c=task()), stored=True).force()
    while run.live:
        run.exits(rng.choice(sorted(run.live)), code=int(rng.random() < 0.4))
    event = (Verb.RERUN_TASK, rng.choice(list(members)))
    preview, before = run.preview(*event), len(run.launches)
    run.send(*event)
    run.finish_all()
    starts = sorted(each.name for each in preview.effects if each.does == "starts")
    assert starts == sorted(launch.task.full_name for launch in run.launches[before:])
    assert all(run.state(each.name).name == each.does for each in preview.effects if each.does != "starts")


@pytest.mark.parametrize(("downstream", "stale"), [(False, ["next", "next/c"]), (True, [])])
def test_a_run_that_a_backfill_does_again_is_not_left_stale(play, downstream, stale):
    up, down = (
        group("job", {"trigger_times": "09:00"}, a=task()),
        group("next", {"dependency": "S:job"}, c=task()),
    )
    run = play(up, down, stored=True)
    run.until("09:01")
    run.finish_all()
    run.until("2027-01-05 08:00")
    day = run.runs("job")[0].run_date
    assert run.preview(Verb.BACKFILL, "job", first=day, last=day, downstream=downstream).stale == stale


@pytest.mark.parametrize("name", ["job/b", "next"])
def test_a_name_that_is_removed_just_before_the_copy_is_made_is_unknown(play, monkeypatch, name):
    run = play(group(a=task(), b=task()), group("next", c=task()), stored=True)
    copy_of_engine = engine_copy.copy_of_engine

    def after_a_refresh(*arguments):
        run.load(group(a=task()))
        return copy_of_engine(*arguments)

    monkeypatch.setattr(engine_copy, "copy_of_engine", after_a_refresh)
    with pytest.raises(UnknownName):
        run.why(name)
