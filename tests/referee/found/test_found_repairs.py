"""Games that only a long search found, about what `why` offers. The referee judges each as it ends."""

from tests.referee.found.writing import group, single
from tests.referee.game import Game


def test_each_of_several_missed_triggers_is_offered():
    with Game(single("p", trigger_times="07:00, 09:00")) as game:
        game.stop()
        game.wait("26h")


def test_a_failed_run_alone_of_an_earlier_date_has_a_repair():
    with Game(group("r", "b")) as game:
        game.send("FORCE_RUN_TASK", "r/b")
        game.work("24h", failing="r/b")


def test_a_blocked_sensor_that_runs_alone_has_a_repair():
    with Game(
        group("p", "a"), {"name": "q", "tasks": [{"name": "a", "cmd": "./q-a", "wait_for": "S:p/a"}]}
    ) as game:
        game.send("DISABLE_TASK", "p")
        game.send("FORCE_RUN_TASK", "q/a")


def test_a_sensor_on_a_member_that_came_later_has_a_repair():
    with Game(group("p", "a", trigger_times="07:00")) as game:
        game.work("1h")
        game.add({"name": "n1", "cmd": "./n1"}, to="p")
        game.add({"name": "n2", "after": "S:p", "wait_for": "S:p/n1 and S:p/a"})
        game.send("FORCE_RUN_TASK", "n2")


def test_a_comparison_with_a_value_that_was_not_published_has_a_repair():
    with Game(
        {
            "name": "p",
            "trigger_times": "07:00",
            "tasks": [
                {"name": "a", "cmd": "./p-a"},
                {"name": "b", "cmd": "./p-b", "dependency": "V:a.rows > 1"},
            ],
        }
    ) as game:
        game.send("BYPASS_TASK", "p")
        game.work("2h")


def test_the_offer_for_a_disabled_upstream_runs_the_trigger_that_is_needed():
    with Game(
        group("p", "a", cron="0 7,10 * * *"), group("q", "a", trigger_times="09:00", dependency="S:p")
    ) as game:
        game.send("DISABLE_TASK", "p")
        game.wait("16h")


def test_a_replaced_run_whose_members_were_all_forced_has_a_repair():
    with Game(
        group("p", "a", trigger_times="22:00"), group("s", "a", trigger_times="09:00", dependency="T:p")
    ) as game:
        game.work("5h")
        game.send("FORCE_RUN_TASK", "s/a")
        game.send("FREEZE_TASK", "p")
        game.work("24h")


def test_a_stale_run_whose_replacement_was_frozen_has_a_repair():
    with Game(
        group("p", "b", trigger_times="09:00"), group("q", "c", after="S:p/b"), group("r", "b", after="S:q/c")
    ) as game:
        game.work("24h")
        game.send("FORCE_RUN_TASK", "p", run=1)
        game.send("FREEZE_TASK", "r/b")
        game.work("24h")


def test_what_used_a_run_that_was_forced_ahead_has_a_repair():
    with Game(
        group("p", "a", on_file="in/*.csv"),
        group("q", "a", after="S:p"),
        group("r", "a", trigger_times="08:30", dependency="S:q"),
    ) as game:
        game.work("29h")
        game.send("FORCE_RUN_TASK", "q")
        game.deliver("a.csv")


def test_a_step_that_needs_a_value_of_a_member_which_came_later_has_a_repair():
    members = [single("a"), single("b", depends_on=["a"], env={"INPUT": "${V:a.token}"})]
    with Game({"name": "p", "trigger_times": "09:00", "tasks": members}) as game:
        game.work("5h", failing="p")
        game.rename("p/a", "n")


def test_a_blocked_group_that_is_marked_failed_has_a_repair():
    with Game(
        group("p", "a", trigger_times="09:00"), group("q", "a", trigger_times="10:00", dependency="S:p")
    ) as game:
        game.work("5h", failing="p")
        game.send("MODIFY_TASK_STATUS", "q", status="FAILED")


def test_an_ignored_failure_that_is_stale_has_a_repair():
    with Game(group("p", "a", trigger_times="23:00"), single("q", after="S:p", ignore_failure=True)) as game:
        game.work("29h", slow="q")
        game.send("BACKFILL", "p", from_="20270104", to="20270105")
        game.end("q", "timeout")


def test_why_leads_from_a_stale_run_to_the_frozen_one_that_replaces_it():
    with Game(group("p", "a", trigger_times="07:00"), group("q", "a", dependency="S:p")) as game:
        game.work("17h")
        game.work("24h")
        game.send("FORCE_RUN_TASK", "p", run=2)
        game.send("FREEZE_TASK", "q")
        game.work("12h")


def test_why_reaches_a_failure_of_a_job_that_has_been_removed():
    with Game(
        single("p", trigger_times="07:00"),
        single("q", trigger_times="09:00"),
        group("r", "a", after="S:p"),
        {"name": "s", "trigger_times": "09:00", "wait_for": "S:r"},
    ) as game:
        game.work("17h", slow="p")
        game.end("p", "fail")
        game.rename("p", "n1")
        game.rename("q", "n3")
        game.work("24h", slow="n3")
        game.work("12h", failing="n3")


def test_what_needs_a_new_member_through_a_follower_has_a_repair():
    with Game(
        group("p", "a", trigger_times="10:00"),
        group("r", "a", after="S:p/a"),
        group("s", "a", trigger_times="07:00", dependency="S:r"),
    ) as game:
        game.work("17h", skipping="p/a")
        game.rename("p/a", "n1")


def test_a_run_that_needs_a_member_that_has_been_removed_has_a_repair():
    with Game(
        group("p", "b", "c", trigger_times="22:00"),
        single("q", after="S:p/b and S:p/c"),
        group("r", "a", after="S:p/b and S:q", params={"region": "eu"}),
    ) as game:
        game.rename("q", "n2")
        game.send("FORCE_RUN_TASK", "r", params={"region": "us"})
        game.send("FORCE_RUN_TASK", "n2")
        game.rename("p/c", "n3")


def test_why_leads_from_a_sensor_that_gave_up_to_what_it_waited_for():
    with Game(
        group("p", single("c", not_before="23:30"), trigger_times="09:00"),
        group("q", single("a", wait_for="S:p/c"), trigger_times="09:00"),
    ) as game:
        game.work("17h")
        game.work("3h", failing="p/c")
        game.work("12h")
        game.acknowledge(place=0)


def test_why_leads_through_a_follower_to_the_disabled_member_that_keeps_it_back():
    with Game(
        group("p", "a", single("c", active=False), trigger_times="22:00"),
        group("q", "a", after="S:p/c"),
        group("r", single("a", wait_for="S:q"), trigger_times="10:00"),
    ) as game:
        game.work("24h")


def test_why_passes_over_a_missed_trigger_that_has_been_run_since():
    with Game(
        group("p", "a", trigger_times="23:00"),
        group("q", {"name": "a", "wait_for": "S:p/a"}, "b", trigger_times="07:00"),
    ) as game:
        game.work("5h", failing="q")
        game.stop()
        game.wait("26h")


def test_a_removed_member_that_is_blocked_by_its_past_has_a_repair():
    with Game(
        group("p", single("a", depends_on_past=True), trigger_times="23:00"),
        group("q", "a", trigger_times="10:00", dependency="S:p"),
    ) as game:
        game.work("29h", failing="p/a")
        game.wait("16h")
        game.rename("p/a", "n1")
        game.send("RERUN_TASK", "p")


def test_a_failed_run_that_another_force_has_replaced_has_a_repair():
    with Game(group("p", "a", trigger_times="23:00"), single("r", after="S:p")) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "r")
        game.work("1m", slow="r")
        game.end("r", "fail")
        game.send("FORCE_RUN_TASK", "p")
        game.work("1m", failing="p")
        game.send("FORCE_RUN_TASK", "r")


def test_what_is_stale_through_a_removed_job_has_a_repair():
    with Game(
        group("p", "a", "b", trigger_times="09:00"),
        group("q", single("b", wait_for="S:p"), after="S:p/b"),
        group("s", "a", single("b", depends_on_past=True, depends_on=["a"]), dependency="S:q"),
    ) as game:
        game.work("17h", failing="q")
        game.send("MODIFY_TASK_STATUS", "q", status="SUCCESS")
        game.rename("q", "n2")
        game.send("MODIFY_TASK_STATUS", "p/a", status="FAILED")


def test_a_member_that_was_forced_in_a_run_that_never_started_has_a_repair():
    with Game(
        group("p", "a", trigger_times="07:00"), group("r", "a", trigger_times="10:00", dependency="F:p")
    ) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "r/a")
        game.end("r/a", "timeout")


def test_a_member_that_was_forced_in_a_run_that_is_no_longer_needed_has_a_repair():
    with Game(group("q", "a", cron="30 8 * * *"), group("r", "a", dependency="S:q")) as game:
        game.work("5h")
        game.send("MODIFY_TASK_STATUS", "q/a", status="FAILED")
        game.send("FORCE_RUN_TASK", "r/a")
        game.send("MODIFY_TASK_STATUS", "q", status="SKIPPED")


def test_what_is_stale_through_the_past_of_a_removed_member_has_a_repair():
    with Game(group("p", single("a", depends_on_past=True), trigger_times="23:00")) as game:
        game.work("24h")
        game.send("FORCE_RUN_TASK", "p")
        game.finish()
        game.send("FORCE_RUN_TASK", "p", run_date="20270104")
        game.end("p/a", "ok")
        game.rename("p/a", "n2")


def test_a_sensor_that_is_blocked_by_what_has_been_removed_has_a_repair():
    with Game(
        group("p", "a", trigger_times="10:00"),
        group("q", "a", {"name": "b", "wait_for": "S:p/a", "depends_on": ["a"]}, dependency="S:p"),
        group("r", "a", trigger_times="07:00", dependency="S:q"),
    ) as game:
        game.work("29h", slow="r/a")
        game.rename("p/a", "n1")
        game.send("RERUN_TASK", "q/a")
        game.work("3h")
        game.rename("p", "n2")


def test_a_follower_that_was_bypassed_ahead_of_its_upstream_does_not_run_after_the_repair():
    with Game(
        group("p", "a", trigger_times="09:00"),
        group("q", "a", after="S:p"),
        group("r", "a", trigger_times="07:00", dependency="S:q"),
    ) as game:
        game.work("24h", failing="p")
        game.send("BYPASS_TASK", "q", run_date="20270104")
        game.send("RERUN_TASK", "p")
        game.finish()
        assert [step.attempts for run in game.judge.ledger.runs_of["q"] for step in run.steps.values()] == [
            []
        ]


def test_why_offers_a_force_for_a_missing_value_in_a_run_that_is_kept_back():
    with Game(
        group("p", "a", trigger_times="07:00"),
        single("q", after="S:p/a"),
        group("r", "a", "b", single("c", depends_on=["a", "b"], for_each="${V:a.parts}"), after="S:q"),
    ) as game:
        game.work("17h")
        game.send("MODIFY_TASK_STATUS", "p/a", status="SKIPPED")
        game.send("RERUN_TASK", "p", downstream=True)
        game.send("FORCE_RUN_TASK", "r/c")


def test_why_offers_a_force_for_a_replaced_run_whose_rerun_was_frozen():
    with Game(group("p", "a")) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.send("FREEZE_TASK", "p/a")
        game.send("TERMINATE_TASK", "p")
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "p")
        game.send("RERUN_TASK", "p", run=3)


def test_a_blocked_sensor_whose_wait_was_removed_has_a_repair():
    with Game(group("p", "a", trigger_times="10:00"), single("q", cron="30 8 * * *", wait_for="S:p")) as game:
        game.send("DISABLE_TASK", "p")
        game.send("HOLD", all=True)
        game.work("24h")
        game.change("q", wait_for=None)


def test_why_goes_on_from_an_ignored_failure_to_the_triggers_that_were_missed_before_it():
    with Game(single("p", every="8h", ignore_failure=True)) as game:
        game.work("17h")
        game.stop()
        game.wait("26h")
        game.start()
        game.send("FORCE_RUN_TASK", "p")
        game.end("p", "lost")


def test_why_offers_a_repair_for_a_failed_force_whose_rerun_was_skipped():
    with Game(
        group("p", "a", trigger_times="10:00"), group("q", "a", after="S:p/a"), group("r", "a", after="S:q/a")
    ) as game:
        game.work("17h", slow="p")
        game.send("FORCE_RUN_TASK", "r")
        game.send("DISABLE_TASK", "r/a")
        game.end("r/a", "fail")
        game.send("RERUN_TASK", "r")
