"""Whatever dies, is cut off or repeats itself, each command runs once and its result arrives."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from tests.support.cluster import all_have_ended, offers_for, on, output_of
from tests.support.network import cable_to_a_namespace
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running


def wait_until_unreachable(place, name):
    until(lambda: place.row(name).reason.startswith("unreachable since"), f"{name} to be unreachable")


def test_a_graph_over_two_hosts_outlives_the_scheduler_a_worker_and_redis(make_workspace, broker, machine):
    db, etl = machine(broker.url, "db").start(), machine(broker.url, "etl").start()
    hosts = {"dump": db, "clean": etl, "load": db, "report": etl}
    tasks, before = [], {}
    for name, host in hosts.items():
        tasks.append(on(host.queues, name, f"echo before; {gated(name)}; echo after", **before))
        before = {"dependency": f"(S:{name})"}
    place = make_workspace({"name": "night", "tasks": tasks}, settings=f'broker = "{broker.url}"')
    scheduler = place.serve()
    send(place, "FORCE_RUN_TASK", "night")

    def end_unseen(name):
        hosts[name].open_gate(name)
        until(lambda: all_have_ended(hosts[name]), f"{name} to end")

    db.wait_for_start("dump")
    scheduler.kill()
    scheduler.wait()
    end_unseen("dump")
    scheduler = place.serve()

    etl.wait_for_start("clean")
    etl.kill()
    end_unseen("clean")
    etl.queues = "etl,reports"  # it must know its own jobs all the same
    etl.start()

    db.wait_for_start("load")
    broker.kill()
    end_unseen("load")
    broker.start()

    etl.wait_for_start("report")
    for each in (scheduler, etl, broker):
        each.kill()
    scheduler.wait()
    etl.start()
    place.serve()
    broker.start()
    etl.open_gate("report")

    place.wait_for("night", "SUCCESS")
    for name, host in hosts.items():
        assert [len(each.starts(name)) for each in (host, db if host is etl else etl, place)] == [1, 0, 0]
        assert (place.row(name).attempt, output_of(place, name)) == (1, "before\nafter\n")
    assert [run.host for run in place.runs("night") if run.kind == "task"] == ["db", "etl", "db", "etl"]
    until(lambda: not db.held() and not etl.held(), "the workers to forget what was collected")


def test_a_message_delivered_again_and_again_to_two_workers_runs_once(serve, broker, machine):
    names = [f"t{number}" for number in range(20)]
    place = serve(
        on("etl", "long", gated("long")),
        {"name": "many", "tasks": [on("etl", name, counted(name)) for name in names]},
    )
    send(place, "FORCE_RUN_TASK", "long")
    message = until(lambda: broker.client.lindex(offers_for("etl"), 0), "the offer")
    assert json.loads(message)["content-type"] == "application/json"
    workers = [machine(broker.url, "etl").start() for _ in range(2)]

    def repeat_it():
        until(lambda: broker.waiting_for_offers() == 2, "both workers")
        broker.client.lpush(offers_for("etl"), *[message] * 6)
        until(lambda: not broker.client.exists(offers_for("etl")), "every copy to be taken")

    repeat_it()
    place.wait_for("long", "RUNNING")
    repeat_it()

    for worker in workers:
        worker.open_gate("long")
    place.wait_for("long", "SUCCESS")
    repeat_it()

    send(place, "FORCE_RUN_TASK", "many")
    place.wait_for("many", "SUCCESS")
    for name in ["long", *names]:
        assert sum(len(worker.starts(name)) for worker in workers) == 1
    assert all(any(map(worker.starts, names)) for worker in workers)


def test_what_is_not_accepted_in_time_or_is_terminated_never_runs_later(serve, broker, machine, easytask):
    place = serve(
        on("db", "late", counted("late"), task_accept_expiry_time=1, retry_attempts=1),
        on("etl", "unwanted", counted("unwanted")),
        on("db", "fresh", counted("fresh")),
    )
    send(place, "FORCE_RUN_TASK", "late", "unwanted")
    assert place.row("unwanted").reason == "waits for a worker on etl"
    assert "easytask worker --queues etl" in easytask(place, "why", "unwanted").out
    until(lambda: broker.client.llen(offers_for("etl")), "the offer")
    send(place, "TERMINATE_TASK", "unwanted")
    place.wait_for("unwanted", "TERMINATED")
    assert place.wait_for("late", "REJECTED").reason.startswith('no worker for "db" accepted it within 1')

    send(place, "FORCE_RUN_TASK", "fresh")
    assert broker.client.llen(offers_for("db")) == 1  # offers do not pile up for a host that is away
    worker = machine(broker.url, "db,etl").start()
    place.wait_for("fresh", "SUCCESS")
    until(lambda: not broker.client.llen(offers_for("etl")), "the old offer to be taken")
    assert (worker.starts("late"), worker.starts("unwanted"), place.state("late")) == ([], [], "REJECTED")


@pytest.mark.usefixtures("short_waits")
def test_a_silent_workers_tasks_wait_for_it_or_for_an_operator(serve, broker, machine, easytask):
    worker, names = machine(broker.url, "db").start(), ("patient", "marked", "given-up")
    place = serve({"name": "g", "tasks": [on("db", name, gated(name), retry_attempts=2) for name in names]})
    send(place, "FORCE_RUN_TASK", "g")
    pids = {name: worker.wait_for_start(name) for name in names}
    for name in names:
        place.wait_for(name, "RUNNING")
    worker.stall()

    wait_until_unreachable(place, "patient")
    assert (place.state("patient"), place.row("g").reason) == ("RUNNING", "3 unreachable")
    assert "not started again meanwhile" in easytask(place, "why", "g").out
    assert [each["status"] for each in easytask(place, "agents", "list", "-o", "json").json] == [
        "unreachable"
    ]
    send(place, "MODIFY_TASK_STATUS", "marked", status="FAILED")
    send(place, "TERMINATE_TASK", "given-up")
    assert place.state("given-up") == "RUNNING"
    send(place, "TERMINATE_TASK", "given-up")

    worker.resume()
    until(lambda: not is_running(pids["marked"]) and not is_running(pids["given-up"]), "the settled to stop")
    until(lambda: not place.row("patient").reason, "it to be heard from")
    worker.open_gate("patient")
    place.wait_for("patient", "SUCCESS")
    assert [place.state(name) for name in names] == ["SUCCESS", "FAILED", "TERMINATED"]
    assert [len(worker.starts(name)) for name in names] == [1, 1, 1]


@pytest.mark.usefixtures("short_waits")
def test_a_worker_that_is_cut_off_delivers_its_result_once_it_is_back(served, make_broker, machine):
    with cable_to_a_namespace() as cable:
        broker = make_broker(also_on=cable.near_address)
        far = machine(broker.url_at(cable.near_address), "far", inside=cable.inside).start()
        near = machine(broker.url, "near").start()
        tasks = [
            on("far", "work", f'{gated("work")}; echo done; echo rows=7 >> "$EASYTASK_OUTPUT"'),
            on("near", "meanwhile", gated("meanwhile")),
            on("far", "next", "echo $ROWS", env={"ROWS": "${V:work.rows}"}, dependency="(S:work)"),
        ]
        place = served({"name": "g", "tasks": tasks}, settings=f'broker = "{broker.url}"')
        send(place, "FORCE_RUN_TASK", "g")
        place.wait_for("work", "RUNNING")

        cable.pull()
        far.open_gate("work")
        near.open_gate("meanwhile")
        place.wait_for("meanwhile", "SUCCESS")
        broker.kill()  # so that the far worker's connections die without a word reaching it
        broker.start()
        wait_until_unreachable(place, "work")
        back_at = time.time()
        cable.plug_in()

        place.wait_for("g", "SUCCESS")
        assert (output_of(place, "work"), output_of(place, "next")) == ("done\n", "7\n")
        assert len(far.starts("work")) == 1
        assert place.row("work").finished_at < back_at


def test_a_copy_of_the_workspace_leaves_the_originals_jobs_alone(serve, served, broker, machine, tmp_path):
    worker = machine(broker.url, "db").start()
    place = serve(on("db", "work", gated("work")), on("db", "other", "true"))
    (tmp_path / "copy" / ".easytask").mkdir(mode=0o700, parents=True)
    with (
        closing(sqlite3.connect(place.workspace.database)) as original,
        closing(
            sqlite3.connect(tmp_path / "copy" / ".easytask" / place.workspace.database.name)
        ) as duplicate,
    ):
        original.backup(duplicate)
    copy = served(on("db", "other", "true"), settings=f'broker = "{broker.url}"', root=tmp_path / "copy")
    assert len({each.read(lambda reader: reader.scheduler().identity) for each in (place, copy)}) == 1

    send(place, "FORCE_RUN_TASK", "work")
    pid = worker.wait_for_start("work")
    send(copy, "FORCE_RUN_TASK", "other")
    copy.wait_for("other", "SUCCESS")
    assert is_running(pid)
    worker.open_gate("work")
    place.wait_for("work", "SUCCESS")
