import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ended, Ending
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task


def end_as(run, name, state):
    if state is State.TERMINATED:
        run.send(Verb.TERMINATE_TASK, name)
        run.dies(name)
    elif state is State.REJECTED:
        run.ends(name, Ending.REJECTED, detail="no such user")
    else:
        run.exits(name, code=int(state is State.FAILED))


@pytest.mark.parametrize(
    ("ending", "dependency", "outcome"),
    [
        ("SUCCESS", "S:x", "RUNNING"),
        ("SUCCESS", "F:x", "SKIPPED"),
        ("SUCCESS", "not F:x", "RUNNING"),
        ("FAILED", "S:x", "BLOCKED"),
        ("FAILED", "F:x", "RUNNING"),
        ("FAILED", "not S:x", "RUNNING"),
        ("FAILED", "T:x", "SKIPPED"),
        ("REJECTED", "F:x", "RUNNING"),
        ("REJECTED", "E:x", "RUNNING"),
        ("REJECTED", "S:x", "BLOCKED"),
        ("TERMINATED", "T:x", "RUNNING"),
        ("TERMINATED", "F:x", "SKIPPED"),
        ("TERMINATED", "not F:x", "BLOCKED"),
        ("TERMINATED", "S:x", "BLOCKED"),
    ],
)
def test_what_an_ending_means_for_a_dependent(play, ending, dependency, outcome):
    run = play(group(x=task(), y=after(dependency))).force()
    assert run.state("y") is State.ACTIVE
    end_as(run, "x", State[ending])
    assert run.state("y") is State[outcome]


def test_not_failed_waits_and_does_not_go_ahead_on_a_blocked_audit(play):
    run = play(
        group(fetch=task(), rules=task(), audit=after("S:rules"), go=after("(S:fetch) and not (F:audit)"))
    )
    run.force().exits("fetch")
    assert run.row("go").reason == "waits for audit"
    run.exits("rules", code=1)
    assert (run.state("go"), run.row("go").reason) == (State.BLOCKED, "needs audit")


def test_a_member_starts_once_as_soon_as_its_expression_is_true(play):
    run = play(group(a=task(), b=task(), either=after("S:a or S:b"))).force()
    run.launched()
    run.exits("a")
    assert run.launched() == ["either"]
    run.finish_all()
    assert run.launched() == []


@pytest.mark.parametrize("letter", "AZDRG")
def test_no_passing_state_is_missed(play, letter):
    run = play(group(x=task(retry_attempts=1), watcher=after(f"{letter}:x"))).force()
    run.exits("x", code=1)
    assert run.launched().count("watcher") == 1


def test_a_passing_state_still_counts_when_the_slot_comes_later(play):
    run = play(group("job", {"max_parallel": 1}, x=task(), watcher=after("R:x"))).force()
    run.exits("x")
    assert run.launched() == ["x", "watcher"]


def test_a_skip_passes_down_as_a_skip_and_a_failure_as_a_block(play):
    run = play(group(a=task(), handler=after("F:a"), tidy=after("S:handler"), b=after("S:a"), c=after("S:b")))
    run.force().exits("a", code=1)
    assert [run.state(name) for name in "bc"] == [State.BLOCKED] * 2
    run.finish_all()
    run.force().exits("a")
    assert [run.state(name) for name in ("handler", "tidy")] == [State.SKIPPED] * 2


def test_two_retries_allow_three_attempts_and_a_handler_waits_for_the_last(play):
    run = play(group(x=task(retry_attempts=2, retry_delay="1m"), handler=after("F:x"))).force()
    for again in ("08:01", "08:02"):
        run.launched()
        run.exits("x", code=2)
        assert (run.state("x"), run.launched()) == (State.RESTARTING, [])
        run.until(again)
        assert run.launched() == ["x"]
    run.exits("x", code=2)
    assert (run.row("x").reason, run.launched()) == ("exit 2, attempt 3 of 3", ["handler"])


@pytest.mark.parametrize(
    ("how", "state"),
    [(Ending.TIMED_OUT, State.RUNNING), (Ending.LOST, State.FAILED), (Ending.REJECTED, State.REJECTED)],
)
def test_a_timeout_is_retried_and_a_lost_or_rejected_attempt_is_not(play, how, state):
    run = play(single("x", retry_attempts=1, max_run_time=2)).force("x")
    run.ends("x", how)
    assert run.state("x") is state


def test_an_ignored_failure_shows_as_failed_and_counts_as_a_success(play):
    run = play(group(x=task(ignore_failure=True), next=after("S:x"), handler=after("F:x"))).force()
    run.exits("x", code=1)
    run.exits("next")
    assert [run.state(name) for name in ("x", "handler", "job")] == [
        State.FAILED,
        State.SKIPPED,
        State.SUCCESS,
    ]


def test_a_repeated_report_changes_nothing(play):
    run = play(single("x", retry_attempts=3)).force("x")
    key = run.live["x"].key
    run.exits("x")
    run.hear(Ended(key, run.now, Ending.EXITED, 1))
    assert (run.state("x"), run.launched()) == (State.SUCCESS, ["x"])


def test_an_inactive_member_is_skipped_in_its_turn(play):
    run = play(group(a=task(), off=after("S:a", active=False), c=after("K:off"))).force()
    assert run.state("off") is State.PASSIVE
    run.exits("a")
    assert (run.state("off"), run.launched()) == (State.SKIPPED, ["a", "c"])


def test_a_group_fails_even_if_its_handler_succeeds(play):
    run = play(group(x=task(), handler=after("F:x"))).force()
    run.exits("x", code=1)
    assert (run.state("job"), run.row("job").reason) == (State.RUNNING, "1 failed")
    run.exits("handler")
    assert (run.state("job"), run.row("job").reason) == (State.FAILED, "x failed")


@pytest.mark.parametrize("members", [{}, {"off": task(active=False)}])
def test_a_group_with_nothing_to_run_is_skipped(play, members):
    assert play(group(**members)).force().state("job") is State.SKIPPED


def test_slots_go_first_come_first_served_within_every_limit(play):
    narrow = group("narrow", {"max_parallel": 1}, n1=task(), n2=task())
    run = play(narrow, group("wide", w1=task(), w2=task(), w3=task()), max_parallel=3)
    run.force("narrow").force("wide")
    assert run.launched() == ["n1", "w1", "w2"]
    assert "waits for a slot" in run.row("w3").reason
    run.exits("n1")
    assert run.launched() == ["n2"]
    run.exits("w1")
    assert run.launched() == ["w3"]


def test_tasks_that_fill_one_host_leave_the_slots_of_every_other(play):
    away = group("away", **{f"t{number}": task(run_on_host="Dead") for number in range(70)})
    run = play(away, single("here", every="1h"), single("there", every="1h", run_on_host="db"), at="08:30")
    assert len(run.force("away").launched()) == 64
    assert run.row("t69").reason == "waits for a slot on dead: the max_parallel setting is 64"
    run.until("09:00")
    assert sorted(run.launched()) == ["here", "there"]


def test_a_host_may_set_its_own_number_of_slots_under_any_of_its_names(play):
    members = {
        f"{host}{number}": task(run_on_host=host) for host in ("db", "etl", "me") for number in (1, 2, 3)
    }
    hosts = {"DB": {"max_parallel": 3}, "me": {"max_parallel": 2}}
    run = play(group(**members, plain=task()), max_parallel=1, hosts=hosts, local_hosts="me").force()
    assert run.launched() == ["db1", "db2", "db3", "etl1", "me1", "me2"]


def test_a_pools_slot_goes_to_a_host_that_has_room(play):
    pooled = {
        name: task(pool="p", run_on_host=host) for name, host in (("a", "db"), ("b", None), ("c", "db"))
    }
    run = play(group(**pooled, hog=task()), max_parallel=1, pools={"p": 1}).force()
    assert run.launched() == ["a", "hog"]
    run.exits("a")
    assert run.launched() == ["c"]
    run.exits("c")
    run.exits("hog")
    assert run.launched() == ["b"]


def test_a_run_keeps_its_members_and_an_attempt_takes_the_new_command(play):
    run = play(group(a=task(), b=after("S:a", cmd="old"), gone=after("S:a"))).force()
    run.load(group(a=task(), b=task(cmd="new"), added=task()))
    assert run.launched() == ["a"]
    run.exits("a")
    assert (run.launched(), run.live["job/b"].task.cmd) == (["b", "gone"], "new")
    run.finish_all()
    assert list(run.rows) == ["job", "job/a", "job/b", "job/added"]


def test_a_removed_task_that_is_running_finishes_and_then_leaves_the_grid(play):
    run = play(single("x"), single("y")).force("x")
    run.load(single("y"))
    assert run.state("x") is State.RUNNING
    run.exits("x")
    assert (list(run.rows), run.runs("x")[0].state) == (["y"], State.SUCCESS)


def test_a_failure_blocks_a_chain_ten_thousand_deep(play):
    chain = {f"t{n}": after(f"S:t{n - 1}") for n in range(1, 10_000)}
    run = play(group(t0=task(), **chain)).force()
    run.exits("t0", code=1)
    assert run.state("t9999") is State.BLOCKED
