"""Games that only a long search found, about staleness. The referee judges each as it ends."""

from tests.referee.found.writing import group, single
from tests.referee.game import Game


def test_a_rerun_that_is_no_longer_needed_leaves_no_stale_member():
    with Game(
        single("p", trigger_times="09:00"), group("q", "a", "b", after="S:p", self_healing=True)
    ) as game:
        game.work("17h", failing="q")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED")


def test_a_run_forced_past_a_trigger_that_overlaps_is_stale_once_that_is_run():
    with Game(group("p", "a", trigger_times="22:00"), group("q", "a", dependency="S:p")) as game:
        game.wait("24h")
        game.send("FORCE_RUN_TASK", "q")
        game.wait("16h")


def test_a_rerun_after_a_mark_waits_for_the_input_that_is_being_redone():
    with Game(single("p", trigger_times="10:00"), single("q", after="S:p")) as game:
        game.work("5h")
        game.send("RERUN_TASK", "p")
        game.send("MODIFY_TASK_STATUS", "q", status="FAILED")
        game.send("RERUN_TASK", "q")


def test_what_went_without_a_result_stays_stale_while_that_is_made_again():
    with Game(
        group("p", "a", trigger_times="08:30"), single("q", trigger_times="07:00", wait_for="S:p")
    ) as game:
        game.work("17h", slow="p")
        game.send("FORCE_RUN_TASK", "q")
        game.finish()
        game.send("FORCE_RUN_TASK", "p")


def test_a_mark_of_failed_keeps_no_item_that_was_made_from_old_input():
    with Game(
        group(
            "q",
            single("a", cmd="./q-a ${E:HH:MM}"),
            single("b", cmd="./q-b ${E:HH:MM}", depends_on=["a"], for_each="${V:a.parts}"),
            trigger_times="23:00",
        )
    ) as game:
        game.work("17h", parts="x")
        game.send("FORCE_RUN_TASK", "q/a")
        game.send("MODIFY_TASK_STATUS", "q/b", status="FAILED")


def test_what_went_without_a_result_stays_stale_while_a_new_run_makes_it():
    with Game(
        single("p", trigger_times="07:00"),
        group("q", "a"),
        single("r", after="S:p"),
        single("s", after="S:r and S:q"),
    ) as game:
        game.work("5h", slow="p")
        game.send("FORCE_RUN_TASK", "s")
        game.send("FORCE_RUN_TASK", "r")
        game.work("1m")
        game.send("FORCE_RUN_TASK", "r")


def test_what_went_without_a_group_stays_stale_while_a_member_of_that_runs_again():
    with Game(
        group("p", "a", "b", trigger_times="07:00"),
        group("q", "a", single("b", depends_on=["a"]), dependency="S:p"),
    ) as game:
        game.work("5h")
        game.send("FORCE_RUN_TASK", "p/a")
        game.send("FORCE_RUN_TASK", "q")
        game.work("3h")
        game.send("FORCE_RUN_TASK", "p/b")


def test_a_backfill_that_was_cancelled_hides_no_staleness_of_the_run_before_it():
    with Game(single("q", cron="0 7,10 * * *", depends_on_past=True)) as game:
        game.work("29h")
        game.send("BACKFILL", "q", from_="20270103", to="20270104")
        game.send("TERMINATE_TASK", "q")


def test_a_member_that_is_forced_while_its_setup_is_repeated_is_stale():
    with Game(
        group("p", "a", single("b", dependency="S:a"), single("c", teardown_of="a"), trigger_times="09:00")
    ) as game:
        game.work("17h")
        game.send("RERUN_TASK", "p/b")
        game.send("FORCE_RUN_TASK", "p/b")


def test_what_went_without_a_frozen_member_is_stale_once_that_has_run():
    with Game(
        group("p", "a", "b", single("c", teardown_of="a"), trigger_times="10:00"),
        group("r", single("a", wait_for="S:p/a"), single("b", wait_for="S:p/c"), trigger_times="07:00"),
    ) as game:
        game.work("5h")
        game.work("12h")
        game.work("3h")
        game.send("FREEZE_TASK", "p")
        game.work("1h")
        game.work("3h")
        game.work("1h")
        game.wait("3h")
        game.send("FORCE_RUN_TASK", "r/a")


def test_a_stale_run_that_a_holiday_replaces_is_no_problem():
    with Game(
        single("p", trigger_times="09:00"),
        group("q", "c", after="S:p"),
        group("r", "a", after="S:q/c", calendar="tuesday"),
    ) as game:
        game.work("5h")
        game.work("24h")
        game.send("RERUN_TASK", "r/a")
        game.send("FORCE_RUN_TASK", "p")


def test_a_mark_of_failed_accepts_no_input():
    with Game(group("p", "a", trigger_times="09:00"), group("q", "a", "b", after="S:p")) as game:
        game.work("29h")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED")
        game.send("MODIFY_TASK_STATUS", "q", status="FAILED")
        game.send("MODIFY_TASK_STATUS", "q/b", status="SKIPPED")


def test_a_rerun_of_what_is_stale_in_a_running_run_does_not_go_downstream():
    with Game(
        group(
            "p",
            "a",
            single("b", depends_on=["a"], for_each="${V:a.parts}"),
            single("d", depends_on=["b"]),
            trigger_times="22:00",
        ),
        group("q", "a", trigger_times="10:00", dependency="S:p"),
    ) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "p/b[x]")
        game.send("RERUN_TASK", "p", stale=True)


def test_what_went_without_a_member_is_stale_once_that_succeeds_in_a_run_that_goes_on():
    with Game(
        group("p", "b", trigger_times="07:00"),
        group("q", "a", single("c", wait_for="S:p/b"), after="S:p"),
        single("r", after="S:q/a and S:p"),
    ) as game:
        game.work("17h", failing="p/b")
        game.send("FORCE_RUN_TASK", "r")
        game.send("RERUN_TASK", "q")
        game.send("FORCE_RUN_TASK", "q")
