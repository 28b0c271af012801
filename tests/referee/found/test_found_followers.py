"""Games that only a long search found, about followers. The referee judges each as it ends."""

from tests.referee.found.writing import group, single
from tests.referee.game import Game


def test_a_followers_run_takes_the_place_of_one_that_a_mark_opened_for_the_same_work():
    with Game(
        group("p", "a", trigger_times="09:00"),
        group("q", "a", "b", dependency="S:p"),
        group("r", "a", after="S:q/a"),
    ) as game:
        game.work("5h", failing="p")
        game.send("MODIFY_TASK_STATUS", "q/b", status="SKIPPED")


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


def test_a_followers_run_for_other_values_does_not_stand_in_for_the_scheduled_one():
    with Game(
        group("p", "b", trigger_times="23:00", params={"region": "eu"}),
        single("q", trigger_times="22:00"),
        group("r", "a", after="S:p/b and S:q", params={"region": "eu"}),
    ) as game:
        game.send("FORCE_RUN_TASK", "r", params={"region": "us"})
        game.work("16h")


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


def test_a_follower_forced_while_its_upstream_is_about_to_be_replaced_is_stale():
    with Game(
        single("p", trigger_times="07:00"), group("q", "a", after="S:p"), single("r", after="S:q")
    ) as game:
        game.work("5h")
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "r")
        game.work("24h", slow="q/a")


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


def test_other_values_reach_a_follower_through_one_that_does_not_declare_them():
    with Game(
        group("p", "c", params={"region": {"default": "eu", "choices": ["eu", "us"]}}),
        group("q", "b", after="S:p/c"),
        group("r", "a", after="S:q/b", params={"region": "eu"}),
        group("s", "a", after="S:p and S:r", params={"region": "eu"}),
    ) as game:
        game.send("FORCE_RUN_TASK", "p", params={"region": "us"})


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


def test_a_follower_does_not_run_again_for_the_other_side_of_an_or():
    with Game(
        single("p", trigger_times="07:00"),
        group("q", "a", after="not F:p"),
        group("r", "a", after="S:p or K:q/a"),
    ) as game:
        game.work("5h")
        game.send("RERUN_TASK", "p", downstream=True)
        game.end("p", "fail")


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


def test_a_forced_task_that_was_frozen_and_unfrozen_still_opens_its_followers():
    with Game(group("p", "a", "c"), single("q", after="S:p"), group("r", "a", after="S:q")) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "q", alone=True)
        game.send("FORCE_RUN_TASK", "q")
        game.end("p/a", "fail")
        game.send("FREEZE_TASK", "q")


def test_what_is_forced_on_a_stale_join_is_stale():
    with Game(
        single("p", trigger_times="09:00"),
        group("q", "a", trigger_times="10:00"),
        group("r", "b", after="S:p and S:q"),
        group("s", "b", after="S:r/b"),
    ) as game:
        game.work("17h")
        game.send("FORCE_RUN_TASK", "p", run=1)
        game.end("p", "rejected")
        game.send("FORCE_RUN_TASK", "s")


def test_a_follower_that_catches_up_with_its_upstream_reruns_no_other_job():
    with Game(
        single("p", trigger_times="09:00"),
        group("r", "c", after="S:p"),
        group("s", "a", trigger_times="07:00", dependency="S:r"),
    ) as game:
        game.work("29h")
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "r/c")


def test_a_follower_opens_for_a_second_force_ahead_though_an_earlier_run_was_started_by_hand():
    with Game(
        group("p", "a", trigger_times="22:00"),
        single("q", after="S:p"),
        group("r", "d", after="S:q"),
        group("s", "a", after="S:r/d"),
    ) as game:
        game.send("FORCE_RUN_TASK", "p")
        game.send("FORCE_RUN_TASK", "q")
        game.send("FORCE_RUN_TASK", "r")
        game.work("1m")
        game.send("FORCE_RUN_TASK", "p")


def test_a_blocked_follower_stays_blocked_when_an_upstream_that_succeeded_is_removed():
    with Game(
        group("p", "a", trigger_times="09:00"),
        group("q", "b", trigger_times="07:00"),
        single("r", after="S:p and S:q"),
        single("s", after="T:r"),
    ) as game:
        game.work("29h", slow="q/b")
        game.send("RERUN_TASK", "r")
        game.rename("p", "n2")


def test_a_follower_handles_a_failure_once_though_a_partial_repair_fails_again():
    with Game(
        group("p", "a", "c", "d", trigger_times="09:00"),
        group("q", "a", after="S:p/a"),
        group("r", "a", dependency="F:p and S:q"),
    ) as game:
        game.work("17h", failing="p")


def test_a_follower_whose_bypass_is_undone_waits_for_its_upstream_again():
    with Game(
        group("p", "b", trigger_times="10:00"), group("r", "b", after="S:p/b"), single("s", after="F:r/b")
    ) as game:
        game.work("29h")
        game.work("24h", failing="p")
        game.wait("16h")
        game.send("FORCE_RUN_TASK", "r")
        game.send("BYPASS_TASK", "r", run_date="20270106")


def test_a_backfill_with_parameters_that_repairs_a_run_opens_its_follower():
    with Game(
        group("p", "a", cron="30 8 * * *", params={"region": "eu"}), single("q", after="S:p/a")
    ) as game:
        game.send("BACKFILL", "p", from_="20270103", to="20270103", params={"region": "us"})
        game.end("p/a", "fail")
        game.send("BACKFILL", "p", from_="20270102", to="20270103", params={"region": "us"})


def test_a_follower_in_a_backfill_is_for_the_run_that_was_opened_with_it():
    region = {"default": "eu", "choices": ["eu", "us"]}
    with Game(
        {"name": "p", "trigger_times": "09:00", "params": {"region": region}, "cmd": "./p"},
        {"name": "q", "after": "S:p", "tasks": [{"name": "a", "cmd": "./q-a", "depends_on_past": True}]},
        {"name": "r", "after": "S:q", "tasks": [{"name": "a", "cmd": "./r-a"}]},
    ) as game:
        game.work("53h")
        game.send("BYPASS_TASK", "p", always=True)
        game.send("BACKFILL", "p", from_="20270105", to="20270106")
        game.send("BACKFILL", "p", from_="20270105", to="20270106", downstream=True, params={"region": "us"})


def test_the_follower_of_a_handler_is_not_needed_once_the_failure_is_repaired():
    question = {"question": "Pay 10?", "expires": "2h"}
    handler = {"name": "b", "cmd": "./p-b", "depends_on": ["a"], "run_if": "all_failed"}
    with Game(
        {"name": "p", "trigger_times": "22:00", "tasks": [{"name": "a", "approval": question}, handler]},
        {"name": "q", "after": "S:p/b", "approval": question},
    ) as game:
        game.work("29h")


def test_a_failure_that_was_marked_skipped_is_not_repaired_by_a_backfill():
    with Game(
        {"name": "p", "trigger_times": "09:00", "cmd": "./p"}, {"name": "q", "after": "S:p", "cmd": "./q"}
    ) as game:
        game.work("24h", failing="p")
        game.send("BACKFILL", "p", from_="20270104", to="20270104")
        game.finish(failing="p")
        game.send("MODIFY_TASK_STATUS", "p", status="SKIPPED")
        game.send("BACKFILL", "p", from_="20270104", to="20270104")
