"""Every event that acts on work, from the command line and as a hand-made request alike."""

import pytest

from tests.support.play import after, group, single, task
from tests.support.serving import post
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running

EVENTS = {
    "force-run": "FORCE_RUN_TASK",
    "modify-status": "MODIFY_TASK_STATUS",
    "enable-debug": "ENABLE_DEBUG",
    "disable-debug": "DISABLE_DEBUG",
    **{
        name: f"{name.upper()}_TASK"
        for name in ("freeze", "unfreeze", "terminate", "rerun", "enable", "disable", "adhoc")
    },
    **{name: name.upper() for name in ("hold", "release", "note")},
}
FRAGILE = group(a=task(cmd=f"{counted('a')}; test -e a.gate"), b=after("S:a", cmd=counted("b")))


@pytest.fixture(params=["cli", "api"])
def event(request, easytask):
    def by_command(place, name, /, *targets, **options):
        text = [options.pop("note")] if name == "note" else []
        for key, value in options.items():
            text.append(f"--{key.replace('_', '-')}")
            text += [] if value is True else [",".join(value) if isinstance(value, list) else value]
        easytask(place, "events", name, *targets, *text)

    def by_request(place, name, /, *targets, **options):
        reply = post(place, {"event": EVENTS[name], "targets": targets, **options})
        assert reply.status == 200, reply

    def send(place, name, /, *targets, **options):
        (by_command if request.param == "cli" else by_request)(place, name, *targets, **options)
        last = place.events()[-1]
        assert (last.event, last.origin, last.accepted) == (EVENTS[name], request.param, True)

    return send


def test_force_and_terminate_several(served, event):
    place = served(single("x", cmd=gated("x")), single("y", cmd=gated("y")))
    event(place, "force-run", "x", "y")
    pids = [until(lambda name=name: place.starts(name))[0] for name in "xy"]
    event(place, "terminate", "x", "y")
    until(lambda: place.state("x") == place.state("y") == "TERMINATED")
    assert not any(map(is_running, pids))


def test_force_a_member_alone(served, event):
    place = served(FRAGILE)
    event(place, "force-run", "job")
    place.wait_for("job", "FAILED")
    place.open_gate("a")
    event(place, "force-run", "a", alone=True)
    until(lambda: [run.state.name for run in place.runs("job/a")] == ["FAILED", "SUCCESS"])
    assert place.state("b") == "BLOCKED"
    assert [run.state.name for run in place.runs("job") if run.kind == "group"] == ["FAILED"]


def test_freeze_disable_and_their_opposites(served, event):
    place = served(single("x"))
    for name, state in {
        "disable": "PASSIVE",
        "enable": "IDLE",
        "freeze": "FREEZE",
        "unfreeze": "UNFREEZE",
    }.items():
        event(place, name, "x")
        assert place.state("x") == state


def test_find_what_is_blocked_then_note_and_mark_it(served, event, easytask):
    place = served(FRAGILE)
    event(place, "force-run", "job")
    place.wait_for("job", "FAILED")
    for listing in ("task-statuses", "task-runs"):
        blocked = easytask(place, "scheduler", listing, "--state", "blocked", "-o", "json").json
        assert [each["name"] for each in blocked] == ["job/b"]
    event(place, "note", "a", note="[b]loaded by hand")
    assert "[b]loaded by hand" in " ".join(place.row("a").marks)
    event(place, "modify-status", "a", status="SUCCESS")
    place.wait_for("job", "SUCCESS")
    assert (len(place.starts("a")), len(place.starts("b"))) == (1, 1)


def test_rerun_an_earlier_run_by_its_date_after_a_restart(served, event, easytask):
    place = served(FRAGILE)

    def results():
        return [run.state.name for run in place.runs("job") if run.kind == "group"]

    event(place, "force-run", "job", run_date="20240102")
    until(lambda: results() == ["FAILED"])
    place.open_gate("a")
    event(place, "force-run", "job")
    until(lambda: results() == ["FAILED", "SUCCESS"])
    easytask(place, "stop")
    served(root=place.root)
    event(place, "rerun", "job", run_date="20240102")
    until(lambda: results() == ["SUCCESS", "SUCCESS"])
    assert (len(place.starts("a")), len(place.starts("b"))) == (3, 2)


@pytest.mark.parametrize(
    ("targets", "scope"), [(["b"], {}), ([], {"host": "localhost"}), ([], {"all": True})]
)
def test_hold_and_release(served, event, targets, scope):
    place = served(group(a=task(cmd=gated("a")), b=after("S:a")))
    event(place, "force-run", "job")
    place.wait_for("a", "RUNNING")
    event(place, "hold", *targets, **scope, until="2h", note="patching")
    place.open_gate("a")
    place.wait_for("a", "SUCCESS")
    assert (place.state("b"), "patching" in place.row("b").reason) == ("ACTIVE", True)
    event(place, "release", *targets, **scope)
    place.wait_for("job", "SUCCESS")


def test_adhoc_on_several_hosts(served, event):
    place = served(single("x"), settings='local_hosts = ["db-1.example.com"]')
    event(place, "adhoc", name="look", cmd=counted("look"), queues=["localhost", "db-1.example.com", "far"])
    place.wait_for("look", "FAILED")
    assert [run.state.name for run in place.runs()] == ["SUCCESS", "SUCCESS", "REJECTED"]
    assert len(place.starts("look")) == 2


def test_debug_shows_in_the_log_while_it_is_on(served, event, easytask):
    place = served(single("x"), single("y"))
    for switch, name in (("enable-debug", "x"), ("disable-debug", "y")):
        event(place, switch)
        event(place, "force-run", name)
        place.wait_for(name, "SUCCESS")
    log = easytask(place, "scheduler", "logs").out
    assert ("START" in log, "x: launching" in log, "y: launching" in log) == (True, True, False)
    assert easytask(place, "scheduler", "logs", "-n", 1, "-o", "json").json == log.splitlines()[-1:]


def test_get_and_ack_print_one_event_and_its_answer(served, easytask):
    place = served(single("x"))
    (answer,) = easytask(place, "events", "rerun", "nobody", "--note", "oops", "-o", "json", exits=1).json
    easytask(place, "stop")
    record = easytask(place, "events", "get", answer["id"], "-o", "json").json
    assert (record["event"], record["accepted"], record["note"]) == ("RERUN_TASK", False, "oops")
    assert easytask(place, "events", "ack", answer["id"]).out == f"refused: {answer['reason']}\n"
    assert "events list" in easytask(place, "events", "ack", 99, exits=1).err
