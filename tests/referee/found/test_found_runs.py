"""Games that only a long search found, about forces, marks and orders. The referee judges each as it ends."""

from tests.referee.found.writing import group, single
from tests.referee.game import Game


def test_what_followed_a_run_forced_ahead_gives_way_to_the_run_of_its_date():
    with Game(
        group("p", "a", on_file="in/*.csv"), single("q", after="S:p"), single("r", after="S:q")
    ) as game:
        game.send("FORCE_RUN_TASK", "q")
        game.deliver("c.csv")


def test_a_blocked_run_is_not_forgotten_when_its_need_is_taken_away():
    with Game(single("p", every="8h"), single("q", trigger_times="07:00, 09:00", wait_for="S:p")) as game:
        game.work("3h")
        game.change("q", wait_for=None)


def test_a_freeze_of_a_running_run_stops_its_pending_rerun():
    with Game(single("p", trigger_times="07:00"), single("q", after="S:p")) as game:
        game.work("5h", slow="q")
        game.send("FREEZE_TASK", "q", run=1)
        game.send("RERUN_TASK", "p", downstream=True)
        game.end("q", "ok")


def test_the_members_of_a_queued_run_that_is_terminated_count_as_terminated():
    with Game(group("p", "a", on_file="in/*.csv"), single("q", after="not F:p/a")) as game:
        game.deliver("c.csv")
        game.deliver("b.csv")
        game.send("TERMINATE_TASK", "p", run=1)


def test_a_blocked_run_is_not_forgotten_when_it_stops_needing_the_past():
    with Game(single("p", trigger_times="07:00", depends_on_past=True)) as game:
        game.work("26h", failing="p")
        game.change("p", depends_on_past=None)


def test_what_a_healed_failure_blocks_has_a_problem():
    members = [single("a"), single("c", dependency="S:a")]
    with Game(
        {"name": "q", "trigger_times": "09:00", "self_healing": True, "tasks": members},
        single("r", after="S:q/c"),
    ) as game:
        game.work("53h")
        game.send("BACKFILL", "q", from_="20270104", to="20270106")
        game.end("q/a", "fail")


def test_a_rerun_forgets_what_a_sensor_saw_once_that_is_removed():
    with Game(single("p", trigger_times="07:00"), single("q", trigger_times="10:00", wait_for="S:p")) as game:
        game.work("17h")
        game.send("RERUN_TASK", "p")
        game.finish()
        game.change("q", wait_for=None)


def test_disabling_cancels_a_rerun_that_has_not_begun():
    with Game(single("p", trigger_times="10:00"), group("q", "a", after="S:p")) as game:
        game.work("5h")
        game.send("RERUN_TASK", "p", downstream=True)
        game.send("DISABLE_TASK", "q")
        game.end("p", "ok")


def test_a_member_that_succeeded_counts_though_the_rest_of_its_run_was_overtaken():
    with Game(
        group("p", "a", "b", single("c", dependency="S:b"), trigger_times="07:00", on_overlap="queue"),
        group("q", single("a", wait_for="S:p/a"), every="8h"),
    ) as game:
        game.work("29h", slow="p")
        game.send("FREEZE_TASK", "p")
        game.end("p/b", "ok")


def test_a_run_whose_upstream_was_removed_is_repaired_as_it_is_defined_now():
    with Game(
        group("p", "a", cron="30 8 * * *"),
        group(
            "q",
            single("a", depends_on_past=True),
            single("b", depends_on_past=True),
            trigger_times="07:00",
            dependency="S:p",
        ),
    ) as game:
        game.work("29h", failing="p/a")
        game.send("RERUN_TASK", "p")
        game.end("p/a", "ok")
        game.rename("p", "n1")


def test_a_run_that_waits_behind_a_new_run_further_up_is_still_found_downstream():
    with Game(
        group("p", "c", cron="0 7,10 * * *"),
        group("q", "a", after="S:p/c"),
        group("r", "a", dependency="S:q", params={"region": "eu"}),
    ) as game:
        game.work("5h")
        game.send("FORCE_RUN_TASK", "r", params={"region": "us"})
        game.send("FORCE_RUN_TASK", "p")
        game.restart()


def test_a_failed_member_that_has_been_removed_can_still_be_repaired():
    with Game(
        group("p", "b", cron="30 8 * * *"), group("r", "a", trigger_times="10:00", dependency="S:p")
    ) as game:
        game.wait("16h")
        game.end("p/b", "fail")
        game.rename("p/b", "n1")


def test_a_run_that_only_waits_for_a_command_is_rerun_once():
    with Game(
        group(
            "p",
            "b",
            {"name": "d", "wait_for": {"cmd": "./ready", "every": "1m"}},
            trigger_times="07:00, 09:00",
        ),
        group(
            "q",
            single("a", cmd="./q-a ${E:HH:MM}", wait_for={"cmd": "./ready", "every": "1m"}),
            single("b", cmd="./q-b ${E:HH:MM}", dependency="S:a"),
            dependency="S:p",
        ),
    ) as game:
        game.work("24h", slow="p/d")
        game.end("p/d", "ok")
        game.send("RERUN_TASK", "p/b", downstream=True)
        game.end("p/b", "ok")


def test_a_member_that_has_to_be_forced_keeps_its_group_from_succeeding():
    with Game(group("p", "a", "c", trigger_times="07:00")) as game:
        game.work("29h", slow="p")
        game.work("1m")
        game.send("FREEZE_TASK", "p/c")
        game.send("RERUN_TASK", "p", run_date="20270105")
        game.wait("16h")
        game.send("FREEZE_TASK", "p")


def test_enabling_a_job_reaches_the_runs_that_it_blocked_days_ago():
    with Game(group("r", "a"), group("s", "a", trigger_times="23:00", dependency="S:r")) as game:
        game.work("17h")
        game.send("DISABLE_TASK", "r")
        game.work("3h")
        game.work("24h")
        game.work("24h")


def test_a_missed_trigger_has_a_repair_while_its_job_is_busy():
    with Game(
        group("p", single("a", not_before="23:30"), cron="0 7,10 * * *", self_healing=True),
        group("s", "a", trigger_times="22:00", dependency="S:p"),
    ) as game:
        game.work("17h")
        game.wait("3h")
        game.work("3h")
        game.work("3h")
        game.stop()
        game.wait("26h")


def test_a_second_force_with_the_same_values_does_the_work_of_one_that_was_blocked():
    with Game(
        single(
            "p",
            trigger_times="22:00",
            params={"region": {"default": "eu", "choices": ["eu", "us"]}},
            depends_on_past=True,
        )
    ) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.work("24h", slow="p")
        game.end("p", "ok")
        game.wait("16h")
        game.send("FORCE_RUN_TASK", "p", params={"region": "us"})
        game.end("p", "ok")
        game.send("FORCE_RUN_TASK", "p", params={"region": "us"})


def test_a_run_resumes_on_the_repair_of_a_job_that_it_no_longer_needs():
    with Game(group("p", "a", trigger_times="23:00"), single("q", after="S:p/a")) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "p")
        game.end("p/a", "fail")
        game.rename("p", "n1")


def test_a_mark_opens_no_run_for_a_trigger_that_is_still_to_come():
    with Game(
        single("p", trigger_times="07:00"), group("q", "a", "b", after="S:p"), single("r", after="S:q/a")
    ) as game:
        game.work("17h")
        game.work("3h")
        game.send("DISABLE_TASK", "p")
        game.send("MODIFY_TASK_STATUS", "q/b", status="FAILED")


def test_a_run_that_was_forced_ahead_does_not_give_way_to_an_older_forced_one():
    with Game(
        group("p", "a", trigger_times="07:00, 09:00"),
        group("q", "a", dependency="S:p"),
        {"name": "r", "after": "S:q/a", "wait_for": "S:q/a"},
    ) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.end("p/a", "timeout")
        game.send("FORCE_RUN_TASK", "q")


def test_only_a_failure_handler_keeps_its_success_when_it_is_no_longer_needed():
    with Game(group("p", "a", "b", single("c", depends_on=["b", "a"]), trigger_times="22:00")) as game:
        game.work("5h")
        game.work("12h")
        game.send("MODIFY_TASK_STATUS", "p/b", status="FAILED")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED")
        game.send("RERUN_TASK", "p/c")


def test_a_run_forced_ahead_gives_way_to_a_force_of_the_dates_trigger():
    with Game(
        single("p", trigger_times="10:00"), group("q", "a", after="S:p"), group("r", "a", dependency="S:q")
    ) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.work("12h", slow="p")
        game.work("1m", failing="p")
        game.send("FORCE_RUN_TASK", "p")


def test_a_member_that_waits_for_other_jobs_resumes_in_a_run_that_was_marked_failed():
    with Game(
        group("p", single("b", for_each=["x", "y"]), trigger_times="22:00"),
        group("q", "a", "b", trigger_times="09:00", dependency="S:p"),
    ) as game:
        game.work("3h")
        game.wait("1h")
        game.work("12h", failing="p/b[x]")
        game.send("MODIFY_TASK_STATUS", "q/a", status="FAILED")
        game.send("MODIFY_TASK_STATUS", "q", status="FAILED")


def test_a_sensor_that_was_forced_and_blocked_resumes_with_its_run():
    with Game(
        group("p", "b", trigger_times="09:00"),
        group("q", "a", single("b", wait_for="S:p/b", depends_on_past=True), after="S:p/b"),
        group("s", "a", after="S:q/a"),
    ) as game:
        game.work("5h", slow="p")
        game.work("24h", slow="p")
        game.send("RERUN_TASK", "q")
        game.send("FORCE_RUN_TASK", "q/b")
        game.work("24h")


def test_a_run_that_is_ahead_of_its_trigger_stays_so_when_it_is_forced_again():
    with Game(
        group("p", "a", trigger_times="22:00"), group("q", "a", trigger_times="07:00", dependency="S:p")
    ) as game:
        game.rename("p", "n1")
        game.send("FORCE_RUN_TASK", "n1")
        game.work("3h")
        game.send("FORCE_RUN_TASK", "n1", run=1)


def test_what_a_tolerated_failure_blocks_in_another_job_is_a_problem():
    with Game(
        group("p", "a", "b", single("c", depends_on=["b"]), trigger_times="09:00", success_when="S:a or S:b"),
        group("r", "a", after="S:p/c"),
    ) as game:
        game.work("17h")
        game.send("RERUN_TASK", "p/b", downstream=True)
        game.end("p/b", "rejected")


def test_a_freeze_only_delays_a_forced_run_of_another_date():
    with Game(single("p", trigger_times="09:00")) as game:
        game.send("BACKFILL", "p", from_="20270102", to="20270102")
        game.send("HOLD", target="p")
        game.wait("16h")
        game.work("24h")
        game.send("FORCE_RUN_TASK", "p", run=3)
        game.send("FREEZE_TASK", "p")


def test_a_rerun_of_a_member_alone_waits_for_no_other_job():
    with Game(group("p", "a", trigger_times="22:00"), group("q", "a", after="S:p")) as game:
        game.send("FORCE_RUN_TASK", "q/a")
        game.end("q/a", "rejected")
        game.send("RERUN_TASK", "q/a", run=1)


def test_the_freeze_of_one_run_lasts_while_that_is_blocked():
    with Game(
        single("p", trigger_times="09:00"), group("q", "d", after="S:p"), single("s", after="S:q")
    ) as game:
        game.work("17h")
        game.send("FREEZE_TASK", "q/d")
        game.send("RERUN_TASK", "p", downstream=True)
        game.send("FREEZE_TASK", "s", run=1)
        game.work("12h")


def test_a_trigger_that_was_missed_under_an_earlier_schedule_can_still_be_run():
    with Game(
        group("p", "a", {"name": "b", "approval": "Pay 10?", "depends_on": ["a"]}, trigger_times="07:00"),
        single("q", trigger_times="23:00", wait_for="S:p", approval="Pay 10?"),
        single("r", trigger_times="22:00", wait_for="S:p/a", approval="Pay 10?"),
    ) as game:
        game.work("17h", slow="r")
        game.change("p")
        game.stop()
        game.wait("26h")
        game.change("r", only=True, trigger_times="08:00")
        game.start()
        game.wait("26h")
        game.wait("3h")
        game.stop()
        game.wait("26h")
        game.change("p", trigger_times="08:00")


def test_a_backfill_leaves_out_the_triggers_that_are_still_being_caught_up_with():
    with Game(
        group(
            "p",
            "a",
            {"name": "b", "approval": "Pay 10?", "dependency": "S:a"},
            every="8h",
            catchup="all",
            on_overlap="queue",
        ),
        group("r", "a", after="S:p"),
        group("s", "a", trigger_times="09:00", catchup="all", dependency="S:r and S:p", lookback="12h"),
    ) as game:
        game.work("5h")
        game.work("12h", failing="q")
        game.wait("26h")
        game.start()
        game.send("BACKFILL", "p", from_="20270105", to="20270106", downstream=True)


def test_a_force_takes_the_place_of_a_trigger_from_before_loading():
    with Game(
        single("p"),
        group(
            "q",
            single("a", cmd="./q-a ${E:HH:MM}", wait_for="S:p"),
            single("b", cmd="./q-b ${E:HH:MM}"),
            every="8h",
        ),
        group("r", single("b", wait_for="S:q/b"), trigger_times="07:00, 09:00"),
    ) as game:
        game.send("FORCE_RUN_TASK", "q")


def test_a_plain_force_leaves_a_run_with_other_values_running():
    with Game(group("q", "c", params={"region": "eu"}), single("r", after="S:q/c")) as game:
        game.send("FORCE_RUN_TASK", "q", params={"region": "us"})
        game.finish(slow="r")
        game.send("FORCE_RUN_TASK", "r")
        game.stop()


def test_a_rerun_in_a_run_that_a_mark_opened_still_needs_its_upstream():
    with Game(
        group("p", "a", trigger_times="10:00"),
        group("q", "a", "b", dependency="S:p"),
        group("r", "a", after="S:q/b"),
    ) as game:
        game.work("5h", failing="p")
        game.send("MODIFY_TASK_STATUS", "q/a", status="SKIPPED")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED")


def test_a_run_that_is_blocked_behind_a_disabled_job_is_accounted_for():
    with Game(
        group("p", single("a", depends_on_past=True), trigger_times="09:00"),
        group("q", "a", trigger_times="22:00", dependency="S:p"),
    ) as game:
        game.work("17h", slow="p")
        game.end("p/a", "fail")
        game.work("12h")
        game.send("DISABLE_TASK", "p")
        game.send("RERUN_TASK", "p/a", run_date="20270104")
        game.work("24h")


def test_a_success_from_before_a_member_had_items_does_not_stand_for_them():
    with Game(group("p", "a", single("b", depends_on=["a"], run_if="all_skipped"))) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "p/b")
        game.work("1h")
        game.change("p/b", for_each=["x", "y"])
        game.send("MODIFY_TASK_STATUS", "p", status="ACTIVE")
        game.end("p/a", "fail")
        game.send("FORCE_RUN_TASK", "p/b")


def test_forcing_the_only_member_of_a_replaced_run_fixes_its_problem():
    with Game(group("q", "a"), group("r", "a", every="8h", dependency="S:q")) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "r/a", run=2)


def test_a_success_heals_no_trigger_that_was_missed_after_it():
    with Game(single("p", trigger_times="09:00, 23:00", self_healing=True)) as game:
        game.work("29h")
        game.wait("26h")
        game.wait("3h")
        game.wait("16h")
        game.stop()
        game.wait("26h")
        game.start()
        game.send("FORCE_RUN_TASK", "p", at="09:00")
        game.send("DISABLE_TASK", "p")


def test_a_freeze_stops_a_queued_backfill_of_its_own_date_however_late():
    with Game(group("p", "c", every="8h")) as game:
        game.send("BACKFILL", "p", from_="20270103", to="20270104")
        game.send("FREEZE_TASK", "p/c")
        game.work("24h")


def test_a_sensor_that_a_tolerated_failure_blocks_is_a_problem():
    with Game(
        group("p", "a", "d", trigger_times="10:00", success_when="S:a or S:d"),
        group(
            "q", "a", single("b", dependency="S:a"), {"name": "c", "wait_for": "S:p/d"}, trigger_times="07:00"
        ),
    ) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "q/a")
        game.send("FORCE_RUN_TASK", "p")
        game.end("p/d", "fail")


def test_a_failed_member_is_a_problem_again_when_its_run_is_needed_after_all():
    with Game(
        single("p", trigger_times="09:00"),
        single("q", after="S:p"),
        group("r", "a", single("c", depends_on=["a"]), after="S:q"),
        group("s", "b", after="S:r/c"),
    ) as game:
        game.work("17h")
        game.send("RERUN_TASK", "p", downstream=True)
        game.send("FORCE_RUN_TASK", "r")
        game.send("MODIFY_TASK_STATUS", "s/b", status="FAILED")
        game.send("MODIFY_TASK_STATUS", "r/c", status="SKIPPED")


def test_a_rerun_alone_goes_on_when_the_freeze_that_delayed_it_is_lifted():
    with Game(single("r")) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "r", alone=True)
        game.send("FREEZE_TASK", "r", run_date="20270106")
        game.wait("26h")
        game.end("r", "fail")
        game.send("RERUN_TASK", "r", run=1)


def test_a_removed_sensor_resumes_on_the_repair_of_a_job_further_up():
    with Game(
        group("p", "a", "b", cron="0 7,10 * * *"),
        group("q", {"name": "a", "wait_for": "S:p/a"}, after="S:p/b"),
        group("r", "a", single("b", wait_for="S:q")),
    ) as game:
        game.work("29h", failing="p")
        game.send("FORCE_RUN_TASK", "r")
        game.remove("r/b")


def test_a_backfill_that_ignores_upstream_runs_the_command_behind_a_sensor():
    with Game(
        group("p", "a", trigger_times="07:00"), single("r", trigger_times="23:00", wait_for="S:p/a")
    ) as game:
        game.send("BACKFILL", "p", from_="20270102", to="20270104")
        game.send("BACKFILL", "r", from_="20270103", to="20270103", ignore_upstream=True)


def test_a_step_is_a_problem_if_its_past_was_disabled_in_a_run_that_is_still_open():
    with Game(
        group("p", "a", cron="0 7,10 * * *"),
        group(
            "q",
            "a",
            single("b", dependency="S:a"),
            single("c", depends_on_past=True, depends_on=["a"], active=False),
            dependency="S:p",
            max_runs=2,
        ),
    ) as game:
        game.work("12h", slow="q/a")
        game.end("q/a", "ok")


def test_a_backfill_that_was_not_needed_is_not_due_for_a_sensor_on_its_member():
    with Game(
        {"name": "p", "tasks": [{"name": "a", "cmd": "./p-a"}]},
        {
            "name": "q",
            "cron": "0 7,10 * * *",
            "dependency": "S:p",
            "lookback": "16h",
            "lookback_runs": "all",
            "tasks": [{"name": "b", "wait_for": "S:p"}],
        },
        {"name": "r", "trigger_times": "09:00", "tasks": [{"name": "b", "wait_for": "S:q/b"}]},
    ) as game:
        game.work("17h")
        game.wait("3h")
        game.send("BACKFILL", "q", from_="20270104", to="20270105")


def test_a_followers_run_that_never_opened_can_be_named_for_a_window():
    with Game(
        {"name": "p", "trigger_times": "07:00, 09:00", "cmd": "./p"},
        {"name": "q", "after": "S:p", "tasks": [{"name": "a", "cmd": "./q-a", "depends_on_past": True}]},
        {
            "name": "r",
            "trigger_times": "10:00",
            "dependency": "S:q",
            "lookback": "2d",
            "lookback_runs": "all",
            "tasks": [
                {"name": "a", "wait_for": "S:p"},
                {"name": "b", "cmd": "./r-b", "depends_on": ["a"]},
                {"name": "c", "cmd": "./r-c", "depends_on_past": True, "dependency": "S:b"},
                {
                    "name": "d",
                    "cmd": "./r-d",
                    "wait_for": "S:q",
                    "depends_on_past": True,
                    "depends_on": ["c", "a"],
                },
            ],
        },
        {"name": "s", "after": "S:p", "active": False, "cmd": "./s"},
    ) as game:
        game.send("BACKFILL", "p", from_="20270102", to="20270103", downstream=True, parallel=2)
        game.look()
        game.send("BACKFILL", "s", from_="20270102", to="20270103")
        game.work("24h", slow="p")
        game.send("BACKFILL", "p", from_="20270104", to="20270105", parallel=2, missing=True)


def test_a_caller_whose_job_is_removed_has_a_problem_once_its_called_run_is_repaired():
    with Game(
        {"name": "p", "cmd": "./p"},
        {"name": "q", "call": "p"},
        {"name": "r", "trigger_times": "22:00", "tasks": [{"name": "b", "call": "q"}]},
    ) as game:
        game.work("24h", failing="p")
        game.rename("q", "n1")


def test_a_time_means_the_missed_trigger_and_not_a_backfill_with_other_values():
    with Game(
        {
            "name": "q",
            "cron": "30 8 * * *",
            "params": {"region": {"default": "eu", "choices": ["eu", "us"]}},
            "cmd": "./q",
        },
    ) as game:
        game.work("5h")
        game.wait("6h")
        game.wait("26h")
        game.wait("16h")
        game.work("6h")
        game.wait("26h")
        game.work("6h")
        game.work("6h")
        game.stop()
        game.wait("26h")
        game.start()
        game.send("BACKFILL", "q", from_="20270108", to="20270109", params={"region": "us"})


def test_a_call_that_an_abandoned_one_blocks_has_a_problem_of_its_own():
    with Game(
        {
            "name": "q",
            "trigger_times": "09:00",
            "tasks": [
                {"name": "a", "cmd": "./q-a", "depends_on_past": True},
                {"name": "b", "cmd": "./q-b"},
                {"name": "c", "cmd": "./q-c", "depends_on": ["a", "b"]},
            ],
        },
        {
            "name": "r",
            "trigger_times": "09:00",
            "params": {"region": "eu"},
            "tasks": [
                {"name": "a", "cmd": "./r-a"},
                {"name": "b", "call": "q", "depends_on": ["a"], "for_each": "${V:a.parts}"},
            ],
        },
    ) as game:
        game.work("24h", failing="q")
        game.send("MODIFY_TASK_STATUS", "r", status="ACTIVE")
        game.end("r/a", "ok", parts="y z")
        game.send("FORCE_RUN_TASK", "r", params={"region": "us"})


def test_a_backfill_in_turns_of_its_own_waits_for_a_forced_member_of_the_same_work():
    with Game(
        {"name": "p", "trigger_times": "10:00", "tasks": [{"name": "a", "cmd": "./p-a"}]},
        {
            "name": "q",
            "cron": "30 8 * * *",
            "dependency": "S:p",
            "lookback": "16h",
            "lookback_runs": "all",
            "tasks": [{"name": "b", "cmd": "./q-b"}],
        },
    ) as game:
        game.work("24h")
        game.send("BACKFILL", "p", from_="20270103", to="20270104", downstream=True)
        game.send("FORCE_RUN_TASK", "q/b", run=3)
        game.send("BACKFILL", "q", from_="20270103", to="20270104", parallel=2, ignore_upstream=True)


def test_a_step_stays_a_problem_when_the_blocked_step_before_it_is_disabled():
    with Game(
        {"name": "p", "cmd": "./p"},
        {"name": "q", "trigger_times": "07:00", "cmd": "./q"},
        {
            "name": "r",
            "after": "S:q",
            "tasks": [
                {"name": "a", "cmd": "./r-a", "wait_for": "S:p"},
                {"name": "b", "cmd": "./r-b", "depends_on": ["a"]},
            ],
        },
    ) as game:
        game.work("5h")
        game.send("DISABLE_TASK", "p")
        game.send("DISABLE_TASK", "r/a")


def test_a_follower_that_lacks_the_value_of_a_replaced_file_can_be_given_up():
    with Game(
        {"name": "p", "on_file": "in/*.csv", "tasks": [{"name": "a", "cmd": "./p-a"}]},
        {
            "name": "q",
            "after": "S:p/a",
            "tasks": [{"env": {"INPUT": "${V:p/a.token}"}, "name": "a", "cmd": "./q-a"}],
        },
    ) as game:
        game.send("BYPASS_TASK", "p")
        game.deliver("a.csv")
        game.deliver("a.csv")


def test_a_backfill_with_other_values_does_not_stand_for_an_overlapped_trigger():
    with Game(
        {
            "name": "p",
            "cron": "0 7,10 * * *",
            "params": {"region": {"default": "eu", "choices": ["eu", "us"]}},
            "max_runs": 3,
            "tasks": [{"name": "a", "cmd": "./p-a"}],
        },
        {"name": "q", "after": "S:p", "cmd": "./q"},
    ) as game:
        game.work("29h", slow="p")
        game.send("BACKFILL", "p", from_="20270104", to="20270105", params={"region": "us"})
        game.work("1m")
        game.send("FORCE_RUN_TASK", "p")


def test_a_sensor_waits_for_the_follower_of_a_rerun_and_does_not_take_a_later_run():
    with Game(
        {
            "name": "p",
            "trigger_times": "07:00, 09:00",
            "tasks": [{"name": "b", "cmd": "./p-b ${T:scheduled_at}"}],
        },
        {"name": "q", "dependency": "S:p", "tasks": [{"name": "c", "cmd": "./q-c ${T:scheduled_at}"}]},
        {"name": "r", "after": "F:p", "tasks": [{"name": "a", "cmd": "./r-a", "wait_for": "S:q/c"}]},
    ) as game:
        game.work("17h", slow="p")
        game.end("p/b", "lost")


def test_a_force_that_is_refused_leaves_no_run_behind():
    with Game(
        {"name": "p", "trigger_times": "09:00", "tasks": [{"name": "b", "cmd": "./p-b"}]},
        {"name": "q", "after": "S:p", "tasks": [{"name": "b", "cmd": "./q-b", "repeatable": False}]},
    ) as game:
        game.work("12h")
        game.send("FORCE_RUN_TASK", "q", run=1)
        game.send("RERUN_TASK", "p/b")


def test_a_member_that_is_excepted_keeps_its_items():
    with Game(
        {
            "name": "p",
            "on_file": {"file": "in/*.csv", "stable_for": "1s", "min_size": 1},
            "tasks": [{"name": "b", "cmd": "./p-b"}],
        },
        {"name": "r", "after": "S:p/b", "tasks": [{"name": "a", "cmd": "./r-a", "for_each": ["x", "y"]}]},
    ) as game:
        game.work("29h")
        game.deliver("b.csv")
        game.work("24h")
        game.send("RERUN_TASK", "r", from_="20270105", to="20270105", downstream=True, except_=["r/a"])


def test_a_rerun_that_has_to_wait_says_where_it_will_stop():
    with Game(
        {
            "name": "p",
            "run_frequency": "07:00-09:00-60",
            "max_runs": 2,
            "tasks": [{"name": "a", "cmd": "./p-a", "depends_on_past": True}],
        },
        {
            "name": "r",
            "dependency": "S:p",
            "tasks": [
                {"name": "a", "call": "p"},
                {"name": "b", "cmd": "./r-b", "repeatable": False, "depends_on": ["a"]},
                {"name": "c", "call": "p", "depends_on_past": True, "depends_on": ["a"]},
            ],
        },
    ) as game:
        game.work("5h")
        game.work("12h")
        game.wait("6h")
        game.work("1h")
        game.work("1h")
        game.wait("6h")
        game.send("RERUN_TASK", "r/c")


def test_a_sensor_does_not_use_the_operand_that_it_began_without():
    with Game(
        {"name": "p", "trigger_times": "07:00, 09:00", "cmd": "./p"},
        {
            "name": "q",
            "every": "8h",
            "tasks": [
                {"name": "a", "cmd": "./q-a"},
                {"name": "b", "cmd": "./q-b"},
                {"name": "c", "wait_for": "S:p", "dependency": "S:a or S:b"},
            ],
        },
    ) as game:
        game.work("17h")
        game.work("24h")
        game.send("MODIFY_TASK_STATUS", "q/b", status="FAILED", run=3)


def test_a_caller_may_stay_green_when_an_ignored_failure_is_marked_in_its_called_run():
    with Game(
        {"name": "p", "cmd": "./p", "ignore_failure": True},
        {"name": "q", "trigger_times": "23:00", "tasks": [{"name": "b", "call": "p"}]},
    ) as game:
        game.work("17h")
        game.send("MODIFY_TASK_STATUS", "p", status="FAILED")


def test_a_force_is_not_offered_again_for_a_value_that_no_run_has_published():
    with Game(
        {"name": "p", "trigger_times": "09:00", "cmd": "./p"},
        {
            "name": "q",
            "after": "S:p",
            "tasks": [
                {"env": {"INPUT": "${V:p.token}"}, "name": "a", "cmd": "./q-a", "depends_on_past": True}
            ],
        },
    ) as game:
        game.work("17h", slow="p")
        game.rename("p", "n1", says_so=True)
        game.work("1h", failing="q")
        game.rename("n1", "n3")
        game.work("12h")


def test_downstream_reaches_a_run_that_both_calls_a_job_and_needs_it():
    with Game(
        {"name": "p", "tasks": [{"name": "a", "cmd": "./p-a", "depends_on_past": True}]},
        {
            "name": "q",
            "every": "8h",
            "tasks": [{"name": "a", "cmd": "./q-a"}, {"name": "b", "call": "p", "dependency": "S:a"}],
        },
        {
            "name": "r",
            "trigger_times": "07:00, 09:00",
            "dependency": "S:q",
            "lookback": "16h",
            "lookback_runs": "all",
            "tasks": [
                {"name": "a", "cmd": "./r-a", "depends_on_past": True},
                {"name": "b", "call": "q", "dependency": "S:a"},
            ],
        },
    ) as game:
        game.wait("26h")
        game.work("3h", failing="q")


def test_a_team_does_not_answer_its_own_question_without_the_role():
    with Game(
        {"name": "p", "trigger_times": "09:00", "tasks": [{"name": "c", "cmd": "./p-c"}]},
        {"name": "q", "after": "S:p/c", "tasks": [{"name": "b", "cmd": "./q-b"}]},
        {
            "name": "r",
            "after": "S:q/b",
            "team": "ours",
            "tasks": [{"name": "a", "cmd": "./r-a", "approval": {"question": "Pay 10?", "by": "payments"}}],
        },
    ) as game:
        game.work("29h")
        game.send("REJECT_TASK", "r/a", team="ours")


def test_a_forced_follower_may_stand_for_the_run_that_the_next_one_depends_on():
    with Game(
        {"name": "p", "run_frequency": "07:00-09:00-60", "tasks": [{"name": "a", "cmd": "./p-a"}]},
        {"name": "q", "after": "S:p", "tasks": [{"name": "a", "cmd": "./q-a", "depends_on_past": True}]},
    ) as game:
        game.work("17h", slow="p")
        game.work("1m")
        game.send("FORCE_RUN_TASK", "p/a")
        game.send("FORCE_RUN_TASK", "q")


def test_a_sensor_that_stays_blocked_by_a_member_of_a_run_that_succeeds_gets_a_problem():
    with Game(
        {
            "name": "p",
            "trigger_times": "09:00",
            "tasks": [
                {"name": "a", "cmd": "./p-a"},
                {"name": "b", "cmd": "./p-b"},
                {"name": "d", "cmd": "./p-d"},
            ],
            "success_when": "S:a or S:b",
        },
        {"name": "q", "trigger_times": "07:00", "tasks": [{"name": "a", "wait_for": "S:p/d"}]},
    ) as game:
        game.work("12h")
        game.work("12h")
        game.send("BACKFILL", "q", from_="20270103", to="20270105")
        game.send("RERUN_TASK", "p/b", run=1)


def test_a_stale_member_that_ran_alone_can_be_rerun_downstream():
    with Game(
        {"name": "p", "cmd": "./p"},
        {"name": "q", "tasks": [{"name": "c", "cmd": "./q-c", "depends_on_past": True}]},
        {
            "name": "r",
            "trigger_times": "09:00",
            "tasks": [
                {"name": "a", "cmd": "./r-a", "depends_on_past": True},
                {"name": "b", "call": "q", "dependency": "S:a"},
            ],
        },
    ) as game:
        game.work("29h")
        game.work("1h")
        game.work("24h")
        game.work("12h")
        game.send("FORCE_RUN_TASK", "r/b")
        game.send("BACKFILL", "r", from_="20270105", to="20270105")


def test_a_sensor_over_a_window_is_judged_by_the_run_in_which_its_member_is_missing():
    with Game(
        {"name": "p", "trigger_times": "09:00", "tasks": [{"name": "a", "cmd": "./p-a"}]},
        {
            "name": "q",
            "run_frequency": "07:00-09:00-60",
            "tasks": [{"name": "b", "approval": "Pay 10?"}, {"name": "d", "wait_for": "S:p"}],
        },
        {
            "name": "r",
            "cron": "30 8 * * *",
            "lookback": "24h",
            "lookback_runs": "all",
            "tasks": [{"name": "a", "wait_for": "S:q/d"}],
        },
    ) as game:
        game.work("17h")
        game.work("24h")


def test_a_result_that_stands_again_after_a_cancelled_backfill_is_compared_with_its_past():
    with Game(
        {"name": "p", "trigger_times": "09:00, 23:00", "cmd": "./p", "depends_on_past": True},
    ) as game:
        game.work("29h")
        game.send("BACKFILL", "p", from_="20270104", to="20270105")
        game.send("DISABLE_TASK", "p")


def test_a_sensor_that_looks_from_the_new_machine_does_not_take_its_run_there():
    with Game(
        {
            "name": "p",
            "trigger_times": "09:00",
            "tasks": [
                {"name": "a", "cmd": "./p-a"},
                {"name": "b", "cmd": "./p-b", "depends_on": ["a"]},
                {"name": "c", "wait_for": {"cmd": "./ready", "every": "1m"}, "depends_on": ["a"]},
            ],
        },
    ) as game:
        game.send("BACKFILL", "p", from_="20270102", to="20270102")
        game.take_over()
        game.work("1h")
        game.take_over()


def test_stale_items_that_wait_for_another_machine_are_offered_a_force():
    with Game(
        {
            "name": "p",
            "trigger_times": "09:00",
            "tasks": [{"name": "a", "cmd": "./p-a"}, {"name": "b", "cmd": "./p-b", "depends_on": ["a"]}],
        },
        {
            "name": "s",
            "trigger_times": "10:00",
            "tasks": [
                {"name": "a", "cmd": "./s-a"},
                {"name": "b", "cmd": "./s-b", "depends_on": ["a"], "for_each": "${V:a.parts}"},
            ],
        },
    ) as game:
        game.wait("16h")
        game.take_over()
        game.work("1h")
        game.send("FORCE_RUN_TASK", "s/a")
        game.take_over()


def test_a_wait_for_a_file_keeps_to_the_previous_run_that_it_began_with():
    sensor = {"name": "b", "wait_for": {"file": "feed"}, "depends_on_past": True}
    with Game({"name": "p", "cron": "30 8 * * *", "max_runs": 2, "tasks": [sensor]}) as game:
        game.wait("16h")
        game.send("BACKFILL", "p", from_="20270102", to="20270104")


def test_a_wait_that_failed_has_its_exit_code():
    sensor = {"name": "a", "cmd": "./p-a", "wait_for": {"cmd": "./ready", "every": "1m"}}
    handler = {"name": "b", "cmd": "./p-b", "dependency": "V:a.exit_code > 0"}
    with Game({"name": "p", "trigger_times": "09:00", "tasks": [sensor, handler]}) as game:
        game.work("17h", failing="p/a")
