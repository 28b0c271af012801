"""A restore asks the hosts."""

import pytest

from tests.support.cluster import on, problems_of
from tests.support.serving import send
from tests.support.short_waits import serve_with_short_waits
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running


@pytest.fixture(params=["ssh", "worker"])
def host(request):
    """With the settings that name it `db`."""
    if request.param == "ssh":
        made = request.getfixturevalue("ssh_host")()
        return made, made.settings("db")
    broker = request.getfixturevalue("broker")
    return request.getfixturevalue("machine")(broker.url, "db").start(), f'broker = "{broker.url}"\n'


def start(place, *names):
    for name in names:
        send(place, "FORCE_RUN_TASK", name)
        place.wait_for(name.removeprefix("of_"), "RUNNING")


def jobs(**commands):
    return [{"name": f"of_{name}", "tasks": [on("db", name, command)]} for name, command in commands.items()]


def lose_the_store(place, scheduler):
    scheduler.kill()
    scheduler.wait()
    for part in place.workspace.state_dir.glob("*.db*"):
        part.unlink()


def test_what_runs_is_adopted_and_a_result_that_was_kept_is_taken(make_workspace, host, tmp_path):
    db, settings = host
    defined = jobs(goes_on=gated("goes_on"), ends=f"{gated('ends')}; exit 4", since=counted("since"))
    place = make_workspace(*defined, settings=settings)
    scheduler = serve_with_short_waits(place)
    start(place, "of_goes_on", "of_ends")
    for name in ("goes_on", "ends"):
        until(lambda name=name: db.starts(name), f"{name} to start")
    place.cli("backup", tmp_path / "backup.db")
    send(place, "FORCE_RUN_TASK", "of_since")
    place.wait_for("of_since", "SUCCESS")
    lose_the_store(place, scheduler)
    db.open_gate("ends")
    until(lambda: not is_running(db.starts("ends")[0]), "it to end")

    said = place.cli("restore", tmp_path / "backup.db").stderr
    assert "goes_on: 1" in said.partition("Running on hosts")[2]
    assert "since: 1" in said.partition("Started on hosts since the backup")[2]
    assert "TERMINATED" not in said
    assert place.row("goes_on").reason.startswith("unreachable since")
    assert "rerun" not in place.cli("why", "goes_on").stdout

    serve_with_short_waits(place)
    assert place.wait_for("ends", "FAILED")
    assert place.row("ends").exit_code == 4
    db.open_gate("goes_on")
    place.wait_for("of_goes_on", "SUCCESS")
    assert [len(db.starts(name)) for name in ("goes_on", "ends", "since")] == [1, 1, 1]


def test_what_started_after_the_backup_is_not_doubled(make_workspace, host, tmp_path):
    db, settings = host
    place = make_workspace(*jobs(load=gated("load"), other=counted("other")), settings=settings)
    scheduler = serve_with_short_waits(place)
    place.cli("backup", tmp_path / "backup.db")
    start(place, "of_load")
    until(lambda: db.starts("load"), "it to start")
    lose_the_store(place, scheduler)

    said = place.cli("restore", tmp_path / "backup.db").stderr
    assert "load" in said.partition("Still on a host, and not in the backup")[2]
    serve_with_short_waits(place)
    for name in ("of_load", "of_other"):
        send(place, "FORCE_RUN_TASK", name)
    place.wait_for("of_other", "SUCCESS")
    assert len(db.starts("load")) == 1
    db.open_gate("load")
    place.wait_for("of_load", "SUCCESS")
    assert len(db.starts("load")) == 2


def test_an_attempt_whose_result_was_collected_since_is_lost_and_not_run_again(
    make_workspace, host, tmp_path
):
    db, settings = host
    place = make_workspace(*jobs(load=gated("load")), settings=settings)
    scheduler = serve_with_short_waits(place)
    start(place, "of_load")
    until(lambda: db.starts("load"), "it to start")
    place.cli("backup", tmp_path / "backup.db")
    db.open_gate("load")
    place.wait_for("of_load", "SUCCESS")
    until(lambda: not list(db.workspace.entries()), "the host to forget it")
    lose_the_store(place, scheduler)

    place.cli("restore", tmp_path / "backup.db")
    serve_with_short_waits(place)
    place.wait_for("load", "FAILED")
    assert "its host no longer has its result" in place.cli("why", "load").stdout
    assert len(db.starts("load")) == 1


def test_a_host_that_does_not_answer_leaves_its_attempts_unreachable(make_workspace, ssh_host, tmp_path):
    db = ssh_host()
    place = make_workspace(*jobs(load=gated("load")), settings=db.settings("db"))
    scheduler = serve_with_short_waits(place)
    start(place, "of_load")
    db.wait_for_start("load")
    place.cli("backup", tmp_path / "backup.db")
    db.kill()
    lose_the_store(place, scheduler)

    said = place.cli("restore", tmp_path / "backup.db").stderr
    assert "Connection refused" in said.partition("Hosts that could not be asked")[2]
    serve_with_short_waits(place)
    until(lambda: any("Connection refused" in each.summary for each in problems_of(place, "unreachable")))
    assert place.row("load").reason.startswith("unreachable since")
    db.open_gate("load")
    db.start()
    place.wait_for("of_load", "SUCCESS")
    assert len(db.starts("load")) == 1
