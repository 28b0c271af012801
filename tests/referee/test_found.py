"""Games that a long search found, and that the quick one would not. The referee judges each as it ends."""

from tests.referee.game import Game


def group(name, *members, **fields):
    return {
        "name": name,
        **fields,
        "tasks": [single(each) if isinstance(each, str) else each for each in members],
    }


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


def test_a_file_that_changes_again_during_the_rerun_is_still_a_problem():
    with Game(single("p", on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1})) as game:
        game.deliver("c.csv")
        game.deliver("c.csv")
        game.end("p", "ok")
        game.send("RERUN_TASK", "p")
        game.deliver("c.csv")


def test_a_member_that_succeeded_counts_though_the_rest_of_its_run_was_overtaken():
    with Game(
        group("p", "a", "b", single("c", dependency="S:b"), trigger_times="07:00", on_overlap="queue"),
        group("q", single("a", wait_for="S:p/a"), every="8h"),
    ) as game:
        game.work("29h", slow="p")
        game.send("FREEZE_TASK", "p")
        game.end("p/b", "ok")


def test_why_leads_from_a_stale_run_to_the_frozen_one_that_replaces_it():
    with Game(group("p", "a", trigger_times="07:00"), group("q", "a", dependency="S:p")) as game:
        game.work("17h")
        game.work("24h")
        game.send("FORCE_RUN_TASK", "p", run=2)
        game.send("FREEZE_TASK", "q")
        game.work("12h")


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


def test_a_repaired_run_that_has_given_way_opens_no_follower():
    with Game(
        single("p", trigger_times="23:00"),
        group("q", "a", "b", after="S:p"),
        group("r", "a", dependency="S:q"),
    ) as game:
        game.send("HOLD", all=True)
        game.send("FORCE_RUN_TASK", "q")
        game.work("24h")
        game.send("RELEASE", all=True)
        game.end("q/b", "fail")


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


def test_a_failed_member_that_has_been_removed_can_still_be_repaired():
    with Game(
        group("p", "b", cron="30 8 * * *"), group("r", "a", trigger_times="10:00", dependency="S:p")
    ) as game:
        game.wait("16h")
        game.end("p/b", "fail")
        game.rename("p/b", "n1")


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


def test_why_leads_from_a_sensor_that_gave_up_to_what_it_waited_for():
    with Game(
        group("p", single("c", not_before="23:30"), trigger_times="09:00"),
        group("q", single("a", wait_for="S:p/c"), trigger_times="09:00"),
    ) as game:
        game.work("17h")
        game.work("3h", failing="p/c")
        game.work("12h")
        game.acknowledge(place=0)


def test_a_member_that_has_to_be_forced_keeps_its_group_from_succeeding():
    with Game(group("p", "a", "c", trigger_times="07:00")) as game:
        game.work("29h", slow="p")
        game.work("1m")
        game.send("FREEZE_TASK", "p/c")
        game.send("RERUN_TASK", "p", run_date="20270105")
        game.wait("16h")
        game.send("FREEZE_TASK", "p")


def test_why_leads_through_a_follower_to_the_disabled_member_that_keeps_it_back():
    with Game(
        group("p", "a", single("c", active=False), trigger_times="22:00"),
        group("q", "a", after="S:p/c"),
        group("r", single("a", wait_for="S:q"), trigger_times="10:00"),
    ) as game:
        game.work("24h")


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


def test_a_rerun_on_another_file_leaves_the_changed_one_a_problem():
    with Game(single("p", on_file="in/*.csv")) as game:
        game.rename("p", "n1")
        game.deliver("a.csv")
        game.deliver("b.csv")
        game.deliver("a.csv")
        game.deliver("d.txt")
        game.end("n1", "ok")
        game.send("RERUN_TASK", "n1", run=2, file="d.txt")


def test_a_run_resumes_on_the_repair_of_a_job_that_it_no_longer_needs():
    with Game(group("p", "a", trigger_times="23:00"), single("q", after="S:p/a")) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "p")
        game.end("p/a", "fail")
        game.rename("p", "n1")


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


def test_a_mark_opens_no_run_for_a_trigger_that_is_still_to_come():
    with Game(
        single("p", trigger_times="07:00"), group("q", "a", "b", after="S:p"), single("r", after="S:q/a")
    ) as game:
        game.work("17h")
        game.work("3h")
        game.send("DISABLE_TASK", "p")
        game.send("MODIFY_TASK_STATUS", "q/b", status="FAILED")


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


def test_a_run_that_was_forced_ahead_does_not_give_way_to_an_older_forced_one():
    with Game(
        group("p", "a", trigger_times="07:00, 09:00"),
        group("q", "a", dependency="S:p"),
        {"name": "r", "after": "S:q/a", "wait_for": "S:q/a"},
    ) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.end("p/a", "timeout")
        game.send("FORCE_RUN_TASK", "q")


def test_a_join_waits_for_the_new_run_of_a_follower_that_was_forced_earlier():
    with Game(
        group("p", "a", trigger_times="07:00"),
        group("q", "a", after="S:p"),
        single("r", after="S:q"),
        group("s", single("a", depends_on_past=True), after="S:q/a and S:r"),
    ) as game:
        game.work("17h")
        game.wait("3h")
        game.send("FORCE_RUN_TASK", "r")
        game.work("12h")


def test_a_join_does_not_open_on_the_stale_run_of_a_follower_that_is_disabled():
    with Game(
        single("p", trigger_times="09:00"),
        group("q", "a", "b", after="S:p"),
        {"name": "r", "after": "S:q", "wait_for": "S:p"},
        group("s", "a", after="S:q/a and S:r"),
    ) as game:
        game.work("29h")
        game.send("FORCE_RUN_TASK", "p")
        game.end("p", "ok")
        game.send("DISABLE_TASK", "r")
        game.end("q/a", "ok")


def test_naming_the_file_that_a_run_has_does_not_hide_that_it_replaced_another():
    with Game(group("p", "a", single("c", depends_on=["a"]), on_file="in/*.csv")) as game:
        game.deliver("b.csv")
        game.end("p/a", "fail")
        game.deliver("b.csv")
        game.send("RERUN_TASK", "p/c", file="b.csv")


def test_why_passes_over_a_missed_trigger_that_has_been_run_since():
    with Game(
        group("p", "a", trigger_times="23:00"),
        group("q", {"name": "a", "wait_for": "S:p/a"}, "b", trigger_times="07:00"),
    ) as game:
        game.work("5h", failing="q")
        game.stop()
        game.wait("26h")


def test_only_a_failure_handler_keeps_its_success_when_it_is_no_longer_needed():
    with Game(group("p", "a", "b", single("c", depends_on=["b", "a"]), trigger_times="22:00")) as game:
        game.work("5h")
        game.work("12h")
        game.send("MODIFY_TASK_STATUS", "p/b", status="FAILED")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED")
        game.send("RERUN_TASK", "p/c")


def test_other_values_reach_a_follower_through_one_that_does_not_declare_them():
    with Game(
        group("p", "c", params={"region": {"default": "eu", "choices": ["eu", "us"]}}),
        group("q", "b", after="S:p/c"),
        group("r", "a", after="S:q/b", params={"region": "eu"}),
        group("s", "a", after="S:p and S:r", params={"region": "eu"}),
    ) as game:
        game.send("FORCE_RUN_TASK", "p", params={"region": "us"})


def test_a_run_forced_ahead_gives_way_to_a_force_of_the_dates_trigger():
    with Game(
        single("p", trigger_times="10:00"), group("q", "a", after="S:p"), group("r", "a", dependency="S:q")
    ) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.work("12h", slow="p")
        game.work("1m", failing="p")
        game.send("FORCE_RUN_TASK", "p")


def test_a_removed_member_that_is_blocked_by_its_past_has_a_repair():
    with Game(
        group("p", single("a", depends_on_past=True), trigger_times="23:00"),
        group("q", "a", trigger_times="10:00", dependency="S:p"),
    ) as game:
        game.work("29h", failing="p/a")
        game.wait("16h")
        game.rename("p/a", "n1")
        game.send("RERUN_TASK", "p")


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


def test_a_file_that_fires_again_after_enabling_takes_the_place_of_its_cancelled_run():
    with Game(
        group(
            "p",
            single("a", depends_on_past=True),
            "c",
            on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1},
        ),
        group("q", "a", after="S:p/c"),
    ) as game:
        game.deliver("a.csv")
        game.deliver("b.csv")
        game.send("DISABLE_TASK", "p")


def test_a_stale_follower_has_a_repair_though_the_file_upstream_was_replaced():
    with Game(
        group("p", "a", single("c", active=False), on_file="in/*.csv"), group("q", "a", after="S:p/a")
    ) as game:
        game.deliver("a.csv")
        game.delete("a.csv")
        game.end("p/a", "ok")
        game.send("FORCE_RUN_TASK", "p/a")
        game.deliver("a.csv")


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


def test_a_failed_run_that_another_force_has_replaced_has_a_repair():
    with Game(group("p", "a", trigger_times="23:00"), single("r", after="S:p")) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "r")
        game.work("1m", slow="r")
        game.end("r", "fail")
        game.send("FORCE_RUN_TASK", "p")
        game.work("1m", failing="p")
        game.send("FORCE_RUN_TASK", "r")


def test_a_backfill_that_was_cancelled_hides_no_staleness_of_the_run_before_it():
    with Game(single("q", cron="0 7,10 * * *", depends_on_past=True)) as game:
        game.work("29h")
        game.send("BACKFILL", "q", from_="20270103", to="20270104")
        game.send("TERMINATE_TASK", "q")


def test_a_backfill_of_an_overlapped_trigger_opens_its_followers():
    with Game(
        group("p", "a", "b", "c", trigger_times="07:00, 09:00"),
        group("q", "a", single("b", depends_on=["a"]), "c", after="S:p/c and S:p/b"),
        group(
            "r",
            "a",
            "b",
            single("c", depends_on=["a"]),
            "d",
            trigger_times="07:00, 09:00",
            catchup="all",
            dependency="S:q and S:p",
        ),
        group("s", "a", after="S:r/b and S:p/c"),
    ) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "p/a", run=1)
        game.look()
        game.stop()
        game.wait("2m")
        game.start()
        game.work("1m")
        game.wait("16h")
        game.remove("r")
        game.look()
        game.send("FORCE_RUN_TASK", "p")
        game.end("p/c", "ok")
        game.remove("r/d")
        game.look()
        game.stop()
        game.wait("26h")
        game.start()
        game.stop()
        game.wait("3h")
        game.end("p/b", "lost")
        game.start()
        game.end("p/a", "ok")
        game.look()
        game.send("BACKFILL", "p", from_="20270104", to="20270105")
        game.stop()


def test_a_forced_follower_keeps_the_root_of_the_run_that_it_replaces():
    with Game(
        single("p", trigger_times="23:00", timezone="Asia/Tokyo", cmd="./p ${E:HH:MM}"),
        group("q", single("b", cmd="./q-b ${E:HH:MM}"), trigger_times="10:00", timezone="Asia/Tokyo"),
        group("r", single("b", cmd="./r-b ${E:HH:MM}"), after="S:q/b", timezone="Asia/Tokyo"),
        group("s", single("a", cmd="./s-a ${E:HH:MM}"), after="S:r/b and S:p", timezone="Asia/Tokyo"),
    ) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "p")
        game.wait("1h")
        game.work("1h")
        game.send("FORCE_RUN_TASK", "r")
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


def test_a_rerun_of_a_member_alone_waits_for_no_other_job():
    with Game(group("p", "a", trigger_times="22:00"), group("q", "a", after="S:p")) as game:
        game.send("FORCE_RUN_TASK", "q/a")
        game.end("q/a", "rejected")
        game.send("RERUN_TASK", "q/a", run=1)


def test_a_member_that_was_forced_in_a_run_that_never_started_has_a_repair():
    with Game(
        group("p", "a", trigger_times="07:00"), group("r", "a", trigger_times="10:00", dependency="F:p")
    ) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "r/a")
        game.end("r/a", "timeout")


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


def test_a_follower_does_not_run_again_for_the_other_side_of_an_or():
    with Game(
        single("p", trigger_times="07:00"),
        group("q", "a", after="not F:p"),
        group("r", "a", after="S:p or K:q/a"),
    ) as game:
        game.work("5h")
        game.send("RERUN_TASK", "p", downstream=True)
        game.end("p", "fail")


def test_a_member_that_is_forced_while_its_setup_is_repeated_is_stale():
    with Game(
        group("p", "a", single("b", dependency="S:a"), single("c", teardown_of="a"), trigger_times="09:00")
    ) as game:
        game.work("17h")
        game.send("RERUN_TASK", "p/b")
        game.send("FORCE_RUN_TASK", "p/b")


def test_a_run_that_is_blocked_for_want_of_a_followers_run_resumes_when_that_opens():
    with Game(group("p", "b", trigger_times="22:00"), group("s", "a", after="S:p/b")) as game:
        game.work("17h")
        game.add(
            {
                "name": "n1",
                "dependency": "S:s and S:p",
                "gid": "id-n1",
                "tasks": [
                    {"name": "a", "cmd": "./n1-a"},
                    {"name": "b", "cmd": "./n1-b", "depends_on": ["a"]},
                    {"name": "c", "cmd": "./n1-c", "depends_on": ["b"], "tid": "id-n1-c"},
                    {"name": "d", "cmd": "./n1-d", "dependency": "S:a", "tid": "id-n1-d"},
                ],
            }
        )
        game.wait("16h")
        game.add({"name": "n4", "after": "S:s and S:n1", "cmd": "./n4"})
        game.send("FORCE_RUN_TASK", "n4")
        game.send("FORCE_RUN_TASK", "s")


def test_a_join_takes_the_run_of_the_same_root_though_a_later_one_was_forced():
    with Game(
        single("p", trigger_times="07:00, 09:00", cmd="./p ${E:HH:MM}"),
        single("q", after="S:p", cmd="./q ${E:HH:MM}", wait_for="S:p"),
        single("r", after="S:q", cmd="./r ${E:HH:MM}"),
    ) as game:
        game.work("29h")
        game.work("24h", slow="p")
        game.add({"name": "n1", "after": "S:r and S:q", "cmd": "./n1", "wait_for": "S:p"})
        game.send("FORCE_RUN_TASK", "q")


def test_other_values_do_not_join_the_default_ones_through_a_follower_that_declares_none():
    with Game(
        single("p", params={"region": {"default": "eu", "choices": ["eu", "us"]}}),
        single("q", cron="30 8 * * *", params={"region": "eu"}),
        single("r", after="S:p"),
        single("s", after="S:q and S:r", params={"region": {"default": "eu", "choices": ["eu", "us"]}}),
    ) as game:
        game.work("12h")
        game.send("FORCE_RUN_TASK", "p", params={"region": "us"})


def test_a_force_of_a_follower_whose_upstream_was_replaced_takes_the_new_one():
    with Game(group("p", "a", trigger_times="07:00"), group("q", "a", after="S:p")) as game:
        game.work("3h")
        game.send("RERUN_TASK", "p/a", downstream=True)
        game.end("p/a", "timeout")
        game.rename("p", "n2")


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


def test_a_cancelled_file_opens_no_follower_before_it_fires_again():
    with Game(
        group("p", "a", on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1}),
        group("q", "a", dependency="not F:p"),
    ) as game:
        game.deliver("a.csv")
        game.deliver("c.csv")
        game.send("DISABLE_TASK", "p")


def test_a_member_that_was_forced_in_a_run_that_is_no_longer_needed_has_a_repair():
    with Game(group("q", "a", cron="30 8 * * *"), group("r", "a", dependency="S:q")) as game:
        game.work("5h")
        game.send("MODIFY_TASK_STATUS", "q/a", status="FAILED")
        game.send("FORCE_RUN_TASK", "r/a")
        game.send("MODIFY_TASK_STATUS", "q", status="SKIPPED")


def test_a_mark_of_a_cancelled_file_opens_its_followers():
    with Game(
        single("p", on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1}, depends_on_past=True),
        group("q", "a", after="S:p"),
    ) as game:
        game.deliver("b.csv")
        game.deliver("a.csv")
        game.send("DISABLE_TASK", "p")
        game.deliver("a.csv")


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


def test_a_plain_force_leaves_a_run_with_other_values_running():
    with Game(group("q", "c", params={"region": "eu"}), single("r", after="S:q/c")) as game:
        game.send("FORCE_RUN_TASK", "q", params={"region": "us"})
        game.finish(slow="r")
        game.send("FORCE_RUN_TASK", "r")
        game.stop()


def test_a_forced_task_that_was_frozen_and_unfrozen_still_opens_its_followers():
    with Game(group("p", "a", "c"), single("q", after="S:p"), group("r", "a", after="S:q")) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "q", alone=True)
        game.send("FORCE_RUN_TASK", "q")
        game.end("p/a", "fail")
        game.send("FREEZE_TASK", "q")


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


def test_a_rerun_in_a_run_that_a_mark_opened_still_needs_its_upstream():
    with Game(
        group("p", "a", trigger_times="10:00"),
        group("q", "a", "b", dependency="S:p"),
        group("r", "a", after="S:q/b"),
    ) as game:
        game.work("5h", failing="p")
        game.send("MODIFY_TASK_STATUS", "q/a", status="SKIPPED")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED")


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


def test_why_offers_a_force_for_a_replaced_run_whose_rerun_was_frozen():
    with Game(group("p", "a")) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.send("FREEZE_TASK", "p/a")
        game.send("TERMINATE_TASK", "p")
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "p")
        game.send("RERUN_TASK", "p", run=3)


def test_forcing_the_only_member_of_a_replaced_run_fixes_its_problem():
    with Game(group("q", "a"), group("r", "a", every="8h", dependency="S:q")) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "r/a", run=2)


def test_a_mark_does_not_make_a_later_file_look_as_if_it_came_during_the_run():
    with Game(
        single("p", on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1}),
        group(
            "q", single("a", wait_for="S:p"), on_file={"file": "in/*.csv", "stable_for": "1s", "min_size": 1}
        ),
    ) as game:
        game.deliver("a.csv")
        game.deliver("b.csv")
        game.work("1h")
        game.send("DISABLE_TASK", "p")
        game.deliver("a.csv")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED", run=2)
