"""A broker that is secured as the manual says, and one that is named wrongly."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import redis

from easytask_tui.service.presence import probe
from tests.support.brokers import certificate
from tests.support.cluster import PASSWORD, on
from tests.support.machine import free_port
from tests.support.serving import send
from tests.support.waiting import until

MANUAL = (Path(__file__).parents[2] / "docs" / "hosts.md").read_text()


def test_tls_and_the_manuals_user_are_enough_and_a_wrong_certificate_is_refused(
    served, make_broker, machine, tmp_path
):
    ours, another, port = certificate(tmp_path, "redis"), certificate(tmp_path, "another"), free_port()
    broker = make_broker(
        *("--tls-port", str(port), "--tls-auth-clients", "no"),
        *("--tls-cert-file", ours, "--tls-key-file", ours.with_suffix(".key")),
    )
    rules = re.search("^user easytask (.*)$", MANUAL, re.MULTILINE)[1].replace("PASSWORD", "p/w;@d")
    broker.client.execute_command("ACL", "SETUSER", "easytask", *rules.split())
    url = f"rediss://easytask:p%2Fw;@d@127.0.0.1:{port}/3"
    trusting = [machine(each, "elsewhere").start() for each in (url, f"{url}?ssl_ca_certs={another}")]
    machine(f"{url}?ssl_ca_certs={ours}", "db").start()
    place = served(on("db", "t", "true"), settings=f'broker = "{url}?ssl_ca_certs={ours}"')

    send(place, "FORCE_RUN_TASK", "t")
    place.wait_for("t", "SUCCESS")
    for host in trusting:
        until(lambda host=host: "certificate verify failed" in host.log.read_text(), "the refusal")
    assert broker.client.acl_log() == []
    assert len(place.read(lambda reader: reader.workers())) == broker.waiting_for_offers() == 1

    user = redis.Redis(port=broker.port, host="127.0.0.1", username="easytask", password="p/w;@d")
    for command in ("GET", "DEL"):
        with pytest.raises(redis.exceptions.NoPermissionError):
            user.execute_command(command, "another-programs-key")


def test_a_wrong_password_is_named_as_the_cause_and_not_shown(served, broker, machine):
    url = broker.url.replace(PASSWORD, "mistyped")
    worker = machine(url, "db").start()
    place = served(on("db", "t", "true", task_accept_expiry_time=1), settings=f'broker = "{url}"')
    until(lambda: "password" in (probe(place.workspace).broker_trouble or ""), "the warning")
    send(place, "FORCE_RUN_TASK", "t")
    reason = place.wait_for("t", "REJECTED").reason
    until(lambda: "password" in worker.log.read_text(), "the worker to say so")
    assert "the broker cannot be reached" in reason
    assert "mistyped" not in reason + worker.log.read_text()


@pytest.mark.parametrize(
    ("url", "remedy"),
    [
        ("", "Set EASYTASK_BROKER"),
        ("sqs://:s3cret@127.0.0.1", "amqp://"),
        ("amqp://me:s3cret/x@127.0.0.1", "%2F"),
        ("amqp://me:s3cret@127.0.0.1?ssl_ca_certs=x", "amqps://"),
        ("amqp://me:s3cret@127.0.0.1;amqp://127.0.0.1:1", "only Sentinel"),
        ("sentinel://:s3cret@127.0.0.1", "master_name"),
        ("redis://:s3cret/x@127.0.0.1", "%2F"),
        ("redis://:s3cret#x@127.0.0.1", "%23"),
        ("redis://:s3cret[@127.0.0.1", "%5B"),
        ("redis://127.0.0.1/0?password=s3cret", "options"),
    ],
)
def test_a_bad_url_is_refused_without_being_shown(make_workspace, easytask, monkeypatch, url, remedy):
    monkeypatch.setenv("EASYTASK_BROKER", url)
    told = easytask(make_workspace(), "worker", "--queues", "db", exits=1).err
    assert remedy in told
    assert "s3cret" not in told


def test_without_celery_both_sides_name_the_extra(make_workspace, broker):
    place = make_workspace(on("db", "t", "true"))
    without = "import sys; sys.modules['celery'] = None; from easytask_tui.cli.main import main; main()"
    for arguments in (["worker", "--queues", "db"], ["run", "t"]):
        done = subprocess.run(
            [sys.executable, "-c", without, "-C", place.root, *arguments],
            env=os.environ | {"EASYTASK_BROKER": broker.url},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 1
        assert "extra `celery`" in " ".join((done.stdout + done.stderr).split())
