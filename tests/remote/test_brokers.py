"""Each kind of broker fails in mid-run, and nothing is lost or run twice."""

import re
from pathlib import Path

import pytest

from tests.support.brokers import SENTINEL_PASSWORD, RabbitMQ, Sentinel, certificate
from tests.support.cluster import PASSWORD, on, output_of
from tests.support.machine import free_port
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated

MANUAL = (Path(__file__).parents[2] / "docs" / "hosts.md").read_text()
LATER = [f"later{number}" for number in range(10)]


def run_through(served, machine, url, fail, recover):
    """One task ends during the failure, one outlasts it, and ten are offered during it."""
    workers = [machine(url, "db").start() for _ in range(2)]
    tasks = [on("db", name, f"echo before; {gated(name)}; echo after") for name in ("ends", "outlasts")]
    tasks += [{"name": "here", "cmd": gated("here")}]
    tasks += [on("db", name, counted(name), dependency="(S:here)") for name in LATER]
    place = served({"name": "g", "tasks": tasks}, settings=f'broker = "{url}"')
    send(place, "FORCE_RUN_TASK", "g")
    for name in ("ends", "outlasts"):
        place.wait_for(name, "RUNNING")

    fail()
    place.open_gate("here")
    for worker in workers:
        worker.open_gate("ends")
    place.wait_for(LATER[-1], "TRIGGER")
    recover()
    for name in ("ends", *LATER):
        place.wait_for(name, "SUCCESS")
    for worker in workers:
        worker.open_gate("outlasts")

    place.wait_for("g", "SUCCESS")
    for name in ("ends", "outlasts", *LATER):
        assert sum(len(worker.starts(name)) for worker in workers) == 1
    assert output_of(place, "ends") == output_of(place, "outlasts") == "before\nafter\n"
    until(lambda: not any(worker.held() for worker in workers), "the workers to forget what was collected")
    assert [worker.process.poll() for worker in workers] == [None, None]
    logs = place.workspace.scheduler_log.read_text() + workers[0].log.read_text()
    assert "the broker cannot be reached" in logs
    assert PASSWORD not in logs and SENTINEL_PASSWORD not in logs


def test_a_sentinel_failover_loses_and_doubles_nothing(served, machine, tmp_path):
    with Sentinel(tmp_path) as sentinel:
        sentinel.start()
        run_through(served, machine, sentinel.url, sentinel.kill_the_master, recover=lambda: None)


@pytest.mark.timeout(600)
def test_a_rabbitmq_restart_loses_and_doubles_nothing_with_the_manuals_user_and_tls(
    served, machine, make_workspace, easytask, tmp_path
):
    allowed = re.search(r"^allowed='(.*)'$", MANUAL, re.MULTILINE)[1]
    with RabbitMQ(tmp_path, allowed) as rabbit:
        rabbit.start()
        wrong = {
            "certificate verify failed": rabbit.url.replace(
                "rabbit.crt", certificate(tmp_path, "other").name
            ),
            "mismatch": rabbit.url.replace("127.0.0.1", "localhost"),
            "ACCESS_REFUSED": rabbit.url.replace(PASSWORD, "mistyped"),
        }
        for cause, url in wrong.items():
            told = easytask(make_workspace(settings=f'broker = "{url}"'), "agents", "test", "db", exits=1).err
            assert cause in told
            assert "mistyped" not in told
        run_through(served, machine, rabbit.url, rabbit.kill, rabbit.start)


@pytest.fixture(scope="module")
def strict_rabbit(tmp_path_factory):
    """In the vhost `quorum`, queues are quorum queues by default. It takes no message over 1 MiB."""
    allowed = re.search(r"^allowed='(.*)'$", MANUAL, re.MULTILINE)[1]
    with RabbitMQ(tmp_path_factory.mktemp("rabbit"), allowed, "max_message_size = 1048576\n") as rabbit:
        rabbit.start()
        rabbit.control("add_vhost", "quorum", "--default-queue-type", "quorum")
        rabbit.control("set_permissions", "--vhost", "quorum", "easytask", allowed, allowed, allowed)
        yield rabbit


@pytest.mark.timeout(600)
def test_two_workers_of_one_name_take_tasks_from_a_quorum_queue(served, machine, strict_rabbit):
    url = strict_rabbit.url.replace("/batch", "/quorum")
    workers = [machine(url, "db").start() for _ in range(2)]
    place = served(*(on("db", name, counted(name)) for name in LATER), settings=f'broker = "{url}"')
    until(lambda: len(place.read(lambda reader: reader.workers())) == 2, "both workers")
    send(place, "FORCE_RUN_TASK", *LATER)
    for name in LATER:
        place.wait_for(name, "SUCCESS")
        assert sum(len(worker.starts(name)) for worker in workers) == 1
    queues = strict_rabbit.control("list_queues", "--vhost", "quorum", "name", "type")
    assert re.search(r"easytask\.host\.db\s+quorum", queues)


def test_a_worker_that_can_take_no_offer_says_why_once_and_fails_the_test(
    make_workspace, easytask, broker, machine, monkeypatch
):
    monkeypatch.setattr("easytask_tui.runners.remote.trial._WORKER_WITHIN", 4)
    broker.client.execute_command(
        "ACL", "SETUSER", "deaf", "on", f">{PASSWORD}", "~*", "&*", "+@all", "-brpop"
    )
    worker = machine(broker.url.replace("://", "://deaf"), "db").start()
    until(lambda: sum(each["count"] for each in broker.client.acl_log()) > 2, "several refusals")
    told = easytask(make_workspace(settings=f'broker = "{broker.url}"'), "agents", "test", "db", exits=1).err
    assert 'no worker for "db" accepted it' in told
    assert len([line for line in worker.log.read_text().splitlines() if "'brpop'" in line]) == 1


@pytest.mark.timeout(600)
def test_many_large_assignments_and_a_huge_one_fit_the_brokers_limit(served, machine, strict_rabbit):
    worker, names = machine(strict_rabbit.url, "db").start(), [f"t{number}" for number in range(190)]
    tasks = [on("db", name, counted(name), profile="large") for name in names]
    tasks.append(on("db", "huge", "echo ${#V11} > size", env={f"V{at}": "x" * 100_000 for at in range(12)}))
    place = served(
        {"name": "g", "tasks": tasks}, settings=f'broker = "{strict_rabbit.url}"\nmax_parallel = 200'
    )
    (place.root / "profiles").mkdir()
    (place.root / "profiles" / "large").write_text("#" * 95_000)
    send(place, "FORCE_RUN_TASK", "g")
    until(lambda: place.state("g") == "SUCCESS", "all of them", patience=240)
    assert [len(worker.starts(name)) for name in names] == [1] * 190
    assert (worker.root / "size").read_text() == "100000\n"


def test_another_programs_celery_variables_are_ignored_and_still_reach_jobs(
    serve, broker, machine, easytask, monkeypatch
):
    nowhere = f"redis://127.0.0.1:{free_port()}/0"
    variables = {f"CELERY_BROKER_{kind}URL": nowhere for kind in ("", "READ_", "WRITE_")}
    variables |= dict.fromkeys(
        ("CELERY_LOADER", "CELERY_CONFIG_MODULE", "DJANGO_SETTINGS_MODULE"), "missing.x"
    )
    variables["CELERY_RESULT_BACKEND"] = "django-db"
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    worker = machine(broker.url, "db")
    worker.environment |= variables
    worker.start(cwd=worker.root)  # in a new Python
    until(broker.waiting_for_offers, "the worker")
    place = serve(on("db", "t", "echo $CELERY_RESULT_BACKEND"), settings='pass_env = "CELERY_RESULT_BACKEND"')
    easytask(place, "agents", "test", "db")
    send(place, "FORCE_RUN_TASK", "t")
    place.wait_for("t", "SUCCESS")
    assert output_of(place, "t") == "django-db\n" and "Django" not in worker.log.read_text()


def test_another_programs_queue_and_keys_are_left_alone(serve, broker, machine, easytask):
    broker.client.lpush("db", "another program's message")
    machine(broker.url, "db").start()
    place = serve(on("db", "t", "true"))
    send(place, "FORCE_RUN_TASK", "t")
    place.wait_for("t", "SUCCESS")
    assert easytask(place, "agents", "test", "-o", "json").json == [
        {"host": "db", "status": "ok", "error": None}
    ]
    assert broker.client.llen("db") == 1
    names = [*broker.client.keys(), *broker.client.pubsub_channels()]
    assert [name for name in names if not name.startswith(b"easytask:")] == [b"db"]
