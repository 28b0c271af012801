from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.rules.endings import delay_after
from tests.support.play import single


def wait_after_a_failure(run):
    run.exits("job", 1)
    run.restart()
    failed_at = run.now
    while not run.live:
        run.until(run.now + 10)
    return run.now - failed_at


def test_each_wait_grows_up_to_the_longest_and_a_rerun_starts_again(play):
    fields = {"retry_attempts": 4, "retry_delay": 40, "retry_backoff": 1.5, "retry_max_delay": "100s"}
    run = play(single("job", **fields), stored=True).force()
    assert [wait_after_a_failure(run) for _ in range(4)] == [40, 60, 90, 100]
    run.exits("job", 1)
    run.send(Verb.RERUN_TASK, "job")
    assert wait_after_a_failure(run) == 40
    assert delay_after(run.launches[0].task, 10**9) == 100


def test_only_the_listed_exit_codes_are_retried(play):
    run = play(single("job", retry_attempts=5, retry_on=[75, 143]), stored=True).force()
    run.exits("job", 75)
    run.exits("job", 2)
    assert (run.state("job"), len(run.launches)) == (State.FAILED, 2)
    assert (
        run.why("job").root.reason
        == "exit 2, attempt 2 of 6; not retried, as its retry_on does not list that"
    )
    run.force().ends("job", Ending.TIMED_OUT, 143)
    assert run.state("job") is State.FAILED
