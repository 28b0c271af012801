"""Games that a long search found, and that the quick one would not. The referee judges each as it ends."""

from tests.referee.game import Game


def group(name, *members, **fields):
    return {"name": name, **fields, "tasks": [{"name": each, "cmd": f"./{name}-{each}"} for each in members]}


def single(name, **fields):
    return {"name": name, "cmd": f"./{name}", **fields}


def test_a_rerun_that_is_no_longer_needed_leaves_no_stale_member():
    with Game(
        single("p", trigger_times="09:00"), group("q", "a", "b", after="S:p", self_healing=True)
    ) as game:
        game.work("17h", failing="q")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED")


def test_what_followed_a_run_forced_ahead_gives_way_to_the_run_of_its_date():
    with Game(
        group("p", "a", on_file="in/*.csv"), single("q", after="S:p"), single("r", after="S:q")
    ) as game:
        game.send("FORCE_RUN_TASK", "q")
        game.deliver("c.csv")


def test_a_followers_run_takes_the_place_of_one_that_a_mark_opened_for_the_same_work():
    with Game(
        group("p", "a", trigger_times="09:00"),
        group("q", "a", "b", dependency="S:p"),
        group("r", "a", after="S:q/a"),
    ) as game:
        game.work("5h", failing="p")
        game.send("MODIFY_TASK_STATUS", "q/b", status="SKIPPED")


def test_each_of_several_missed_triggers_is_offered():
    with Game(single("p", trigger_times="07:00, 09:00")) as game:
        game.stop()
        game.wait("26h")


def test_a_failed_run_alone_of_an_earlier_date_has_a_repair():
    with Game(group("r", "b")) as game:
        game.send("FORCE_RUN_TASK", "r/b")
        game.work("24h", failing="r/b")


def test_a_file_that_changed_during_its_run_is_read_by_every_item():
    with Game(
        {"name": "p", "on_file": "in/*.csv", "tasks": [{"name": "a", "cmd": "./p-a", "for_each": ["x", "y"]}]}
    ) as game:
        game.deliver("c.csv")
        game.end("p/a[x]", "fail")
        game.deliver("c.csv")


def test_a_rerun_of_a_follower_that_never_opened_waits_for_its_upstream():
    with Game(
        group("p", "a", trigger_times="23:00"),
        single("q", after="S:p/a"),
        group("r", "a", after="S:q"),
        group("s", "a", after="S:r/a"),
    ) as game:
        game.work("17h", failing="p")
        game.send("RERUN_TASK", "r/a")


def test_a_follower_forced_ahead_does_not_keep_the_next_run_stale():
    with Game(group("p", "a", trigger_times="22:00"), single("r", after="S:p", depends_on_past=True)) as game:
        game.send("FORCE_RUN_TASK", "r")
        game.work("24h")


def test_a_blocked_sensor_that_runs_alone_has_a_repair():
    with Game(
        group("p", "a"), {"name": "q", "tasks": [{"name": "a", "cmd": "./q-a", "wait_for": "S:p/a"}]}
    ) as game:
        game.send("DISABLE_TASK", "p")
        game.send("FORCE_RUN_TASK", "q/a")


def test_a_followers_run_for_other_values_does_not_stand_in_for_the_scheduled_one():
    with Game(
        group("p", "b", trigger_times="23:00", params={"region": "eu"}),
        single("q", trigger_times="22:00"),
        group("r", "a", after="S:p/b and S:q", params={"region": "eu"}),
    ) as game:
        game.send("FORCE_RUN_TASK", "r", params={"region": "us"})
        game.work("16h")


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


def test_a_join_opens_for_a_missed_trigger_that_is_run_later():
    with Game(
        group("p", "b", trigger_times="07:00, 09:00"),
        group("q", "a", after="S:p"),
        {
            "name": "r",
            "dependency": "S:p and S:q",
            "tasks": [{"name": "a", "cmd": "./r-a", "wait_for": "S:p/b"}],
        },
    ) as game:
        game.work("24h")
        game.stop()
        game.wait("26h")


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


def member(name, **fields):
    return {"name": name, "cmd": f"./{name}", **fields}


def test_a_follower_forced_while_its_upstream_is_about_to_be_replaced_is_stale():
    with Game(
        single("p", trigger_times="07:00"), group("q", "a", after="S:p"), single("r", after="S:q")
    ) as game:
        game.work("5h")
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "r")
        game.work("24h", slow="q/a")


def test_the_members_of_a_queued_run_that_is_terminated_count_as_terminated():
    with Game(group("p", "a", on_file="in/*.csv"), single("q", after="not F:p/a")) as game:
        game.deliver("c.csv")
        game.deliver("b.csv")
        game.send("TERMINATE_TASK", "p", run=1)


def test_what_used_a_run_that_was_forced_ahead_has_a_repair():
    with Game(
        group("p", "a", on_file="in/*.csv"),
        group("q", "a", after="S:p"),
        group("r", "a", trigger_times="08:30", dependency="S:q"),
    ) as game:
        game.work("29h")
        game.send("FORCE_RUN_TASK", "q")
        game.deliver("a.csv")


def test_a_run_forced_past_a_trigger_that_overlaps_is_stale_once_that_is_run():
    with Game(group("p", "a", trigger_times="22:00"), group("q", "a", dependency="S:p")) as game:
        game.wait("24h")
        game.send("FORCE_RUN_TASK", "q")
        game.wait("16h")


def test_a_blocked_run_is_not_forgotten_when_it_stops_needing_the_past():
    with Game(single("p", trigger_times="07:00", depends_on_past=True)) as game:
        game.work("26h", failing="p")
        game.change("p", depends_on_past=None)


def test_what_a_healed_failure_blocks_has_a_problem():
    members = [member("a"), member("c", dependency="S:a")]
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


def test_a_step_that_needs_a_value_of_a_member_which_came_later_has_a_repair():
    members = [member("a"), member("b", depends_on=["a"], env={"INPUT": "${V:a.token}"})]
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


def test_a_rerun_after_a_mark_waits_for_the_input_that_is_being_redone():
    with Game(single("p", trigger_times="10:00"), single("q", after="S:p")) as game:
        game.work("5h")
        game.send("RERUN_TASK", "p")
        game.send("MODIFY_TASK_STATUS", "q", status="FAILED")
        game.send("RERUN_TASK", "q")


def test_disabling_cancels_a_rerun_that_has_not_begun():
    with Game(single("p", trigger_times="10:00"), group("q", "a", after="S:p")) as game:
        game.work("5h")
        game.send("RERUN_TASK", "p", downstream=True)
        game.send("DISABLE_TASK", "q")
        game.end("p", "ok")


def test_what_went_without_a_result_stays_stale_while_that_is_made_again():
    with Game(
        group("p", "a", trigger_times="08:30"), single("q", trigger_times="07:00", wait_for="S:p")
    ) as game:
        game.work("17h", slow="p")
        game.send("FORCE_RUN_TASK", "q")
        game.finish()
        game.send("FORCE_RUN_TASK", "p")
