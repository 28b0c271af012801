"""A scheduler that is killed loses nothing and doubles nothing."""

import json
import os
import signal
from collections import Counter
from contextlib import suppress

import pytest

from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender
from easytask_tui.service.transport import NoAnswer, NoScheduler
from tests.support.crashing import serve_and_crash
from tests.support.forking import Forked
from tests.support.play import group, single
from tests.support.serving import send
from tests.support.waiting import until

# Each member: what it needs, and its exit code in each attempt.
GRAPH = {
    "fetch": (None, [0]),
    "left": ("S:fetch", [0]),
    "right": ("S:fetch", [7, 0]),
    "audit": ("S:fetch", [3]),
    "alert": ("F:audit", [0]),
    "merge": ("(S:left) and (S:right)", [0]),
    "check": ("S:merge", [11, 12, 13]),
    "repair": ("F:check", [0]),
    "publish": ("(S:repair) and (S:alert)", [0]),
    "tidy": ("S:publish", [42]),
}
STEPS = [
    "before Writer.commit",  # decided, and not stored
    "after Writer.commit",  # stored, and neither launched nor answered
    "before LocalRunner.launch",  # some of one batch launched
    "after Dispatcher.send",  # launched, and not known to be
    "after Engine.apply_reports",  # an outcome heard, and not stored
]


def member(needs, codes):
    note = 'echo "$EASYTASK_TASK_NAME $EASYTASK_ATTEMPT" >> ran'
    exit_ = f"codes=(- {' '.join(map(str, codes))}); exit ${{codes[EASYTASK_ATTEMPT]}}"
    return {"cmd": f"{note}; sleep 0.05; {exit_}", "dependency": needs, "retry_attempts": len(codes) - 1}


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


@pytest.fixture
def crashing(make_workspace):
    drivers = []

    def start(place, plan):
        drivers.append(Forked(serve_and_crash, place.root, plan))

    yield start
    for driver in drivers:
        os.killpg(driver.pid, signal.SIGKILL)
        assert driver.wait() == -signal.SIGKILL


def insist(place, verb, target):
    """As a careful script does: the same key until there is an answer."""

    def answered():
        with suppress(NoScheduler, NoAnswer):
            return Sender(place.workspace, "cli").send(verb, [target], key=verb)

    assert until(answered)[0].accepted


@pytest.mark.parametrize("plan", [*STEPS, "seed 1", "seed 2", "seed 3"])
def test_every_command_runs_once_and_every_exit_code_is_right(make_workspace, crashing, plan):
    place = make_workspace(group(**{name: member(*facts) for name, facts in GRAPH.items()}))
    crashing(place, plan)
    insist(place, Verb.FORCE_RUN_TASK, "job")
    deaths_before = len(lines(place.root / "deaths"))
    place.wait_for("job", "FAILED")
    assert len(lines(place.root / "deaths")) > deaths_before

    expected = [f"{name} {number + 1}" for name, (_, codes) in GRAPH.items() for number in range(len(codes))]
    assert Counter(lines(place.root / "ran")) == Counter(expected)
    for name, (_, codes) in GRAPH.items():
        (run,) = place.runs(f"job/{name}")
        attempts = place.read(lambda reader, run=run: reader.attempts(run.run_id))
        assert [attempt.exit_code for attempt in attempts] == codes, name
    assert [each.event for each in place.events()].count("FORCE_RUN_TASK") == 1


def test_a_crash_in_the_middle_of_recovering_is_no_different(make_workspace, crashing):
    names = ["a", "b", "c", "d"]
    command = "echo $EASYTASK_TASK >> ran; until [ -e go.gate ]; do sleep 0.05; done; exit {}"
    place = make_workspace(*(single(name, cmd=command.format(code)) for code, name in enumerate(names)))
    first = place.serve()
    send(place, "FORCE_RUN_TASK", *names)
    first.kill()
    first.wait()
    crashing(place, "after LocalRunner.adopt")
    until(lambda: len(lines(place.root / "deaths")) == len(names))
    place.open_gate("go")
    until(lambda: [run.exit_code for run in place.runs()] == [0, 1, 2, 3])
    assert sorted(lines(place.root / "ran")) == names


@pytest.mark.parametrize("plan", ["seed 5", "seed 6"])
def test_each_file_runs_once_across_crashes_and_its_name_stays_text(make_workspace, crashing, plan):
    command = 'cat ${E:EASYTASK_FILE} >> ran; [[ $EASYTASK_FILE != *a* ]] || mv "$EASYTASK_FILE" done'
    place = make_workspace(single("load", on_file={"file": "in/*", "stable_for": 0.1}, cmd=command))
    (place.root / "in").mkdir()
    (place.root / "done").mkdir()
    crashing(place, plan)
    insist(place, Verb.ENABLE_TASK, "load")
    names = ["a b", "it's", '"q"', "$(touch no)", "`touch no`", "${E:HOME}", "*", "-n", "x\ny", "\udcff"]
    for number, name in enumerate(names):
        (place.root / "in" / name).write_text(f"{number}\n")
        if number % 3 == 0:
            until(lambda number=number: len(lines(place.root / "ran")) >= number)
    until(lambda: len(lines(place.root / "ran")) >= len(names))
    (place.root / "enough").touch()
    insist(place, Verb.DISABLE_TASK, "load")
    until(lambda: [run.state.name for run in place.runs()] == ["SUCCESS"] * len(names))
    assert sorted(map(int, lines(place.root / "ran"))) == list(range(len(names)))
    assert len(lines(place.root / "deaths")) >= 2
    assert not (place.root / "no").exists()


def test_each_trigger_runs_once_across_crashes(make_workspace, crashing):
    place = make_workspace(single("tick", every="1s", cmd="echo $EASYTASK_RUN_ID >> ran"))
    crashing(place, "seed 4")
    until(lambda: len(lines(place.root / "ran")) >= 4)
    (place.root / "enough").touch()
    insist(place, Verb.DISABLE_TASK, "tick")
    until(lambda: all(run.state.name in ("SUCCESS", "SKIPPED") for run in place.runs()))
    started = [run for run in place.runs() if run.started_at]
    assert len({run.scheduled_at for run in started}) == len(started) == len(lines(place.root / "ran"))
    assert len(lines(place.root / "deaths")) >= 4


@pytest.mark.parametrize("plan", ["after Writer.commit", "seed 4"])
def test_every_item_runs_once_and_stays_text(make_workspace, crashing, plan):
    items = ["a b", "it's", 'say "hi"', "../x/y]", "$(touch hacked)", "`touch hacked`", "*", "é", "-n"]
    tasks = {
        "list": {"cmd": 'echo "parts=$(cat items)" >> $EASYTASK_OUTPUT'},
        "load": {
            "cmd": 'printf "%s|%s\\n" "$EASYTASK_ITEM" ${E:EASYTASK_ITEM} >> ran; sleep 0.1',
            "depends_on": "list",
            "for_each": "${V:list.parts}",
            "max_parallel": 2,
        },
    }
    place = make_workspace(group(**tasks))
    (place.root / "items").write_text(json.dumps(items))
    crashing(place, plan)
    insist(place, Verb.FORCE_RUN_TASK, "job")
    deaths_before = len(lines(place.root / "deaths"))
    place.wait_for("job", "SUCCESS")
    assert len(lines(place.root / "deaths")) > deaths_before

    assert sorted(lines(place.root / "ran")) == sorted(f"{item}|{item}" for item in items)
    assert [each.name for each in place.runs("job")][3:] == [f"job/load[{item}]" for item in items]
    assert not (place.root / "hacked").exists()
