"""Faults of the disk and the database."""

import os
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import psutil
import pytest

from easytask_tui.service.presence import Mode, SchedulerStatus, probe
from easytask_tui.service.starting.detach import start_detached
from tests.support.machine import mounted, program
from tests.support.play import after, group, single, task
from tests.support.serving import get, post, send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running

CHAIN = group(a=task(cmd=f"{gated('a')}; echo done"), b=after("S:a", cmd=counted("b")))


@contextmanager
def write_locked(place):
    with closing(sqlite3.connect(place.workspace.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.fixture
def small_disk(tmp_path):
    with mounted(tmp_path / "disk", "mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs") as folder:
        yield folder


@contextmanager
def filled(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "ballast").write_bytes(bytes(5 << 20))
    yield
    (disk / "ballast").unlink()


def failing(place):
    until(lambda: probe(place.workspace).status is SchedulerStatus.FAILING, "the scheduler to notice")


def test_fifty_tasks_finish_while_another_process_holds_the_write_lock(make_workspace):
    wait = "echo $$ >> all.ran; flock --shared gate true; exit {}"
    place = make_workspace(group(**{f"t{number}": task(cmd=wait.format(number)) for number in range(50)}))
    scheduler = place.serve()
    with (place.root / "gate").open("w") as gate:
        subprocess.run(["flock", str(gate.fileno())], pass_fds=[gate.fileno()], check=True)
        send(place, "FORCE_RUN_TASK", "job")
        until(lambda: len(place.starts("all")) == 50)
        with write_locked(place):
            gate.close()
            until(lambda: not any(map(is_running, place.starts("all"))))
            failing(place)
            assert "locked" in place.cli("scheduler", "health", exits=1).stderr
            assert post(place, {"event": "FREEZE_TASK", "target": "job"}).status == 409
            assert not any(run.finished_at for run in place.runs())
    place.wait_for("job", "FAILED")
    assert [(run.attempt, run.exit_code) for run in place.runs()] == [(1, number) for number in range(50)]
    story = place.read(lambda reader: reader.journal_after(0))[1]
    assert sum(entry.state is not None and entry.state.name == "FAILED" for entry in story) == 49 + 1
    assert (len(place.starts("all")), scheduler.poll(), probe(place.workspace).status) == (
        50,
        None,
        SchedulerStatus.OK,
    )


def test_the_disk_fills_in_mid_run_and_is_then_freed(small_disk, make_workspace):
    tick = single("tick", every="1s", cmd="echo $EASYTASK_RUN_ID >> tick.ran")
    place = make_workspace(
        CHAIN, tick, single("hog", cmd=gated("hog")), settings=f'state_dir = "{small_disk}/state"'
    )
    scheduler = place.serve(stderr=subprocess.PIPE, text=True)
    send(place, "FORCE_RUN_TASK", "job", "hog")
    (hog,) = until(lambda: place.starts("a") and place.starts("hog"))
    with filled(small_disk):
        failing(place)
        place.open_gate("a")
        assert "disk is full" in place.cli("scheduler", "health", exits=1).stderr
        assert get(place, "/health").status == 503
        assert "easytask_store_writable 0" in get(place, "/metrics").text
        assert "disk is full" in post(place, {"event": "FORCE_RUN_TASK", "target": "b"}).json["reason"]
        assert "not stored yet" in send(place, "TERMINATE_TASK", "hog").reason
        until(lambda: not is_running(hog))
        assert place.starts("b") == []
        assert len(place.starts("tick")) <= len(place.runs("tick"))
        ticks = len(place.starts("tick"))
    place.wait_for("job", "SUCCESS")
    place.wait_for("hog", "TERMINATED")
    until(lambda: len(place.starts("tick")) > ticks)
    assert (len(place.starts("a")), len(place.starts("b")), probe(place.workspace).status) == (
        1,
        1,
        SchedulerStatus.OK,
    )
    assert place.cli("scheduler", "task-run-logs", place.row("a").run_id).stdout == "done\n"
    scheduler.terminate()
    assert "Traceback" not in scheduler.communicate()[1]


def test_a_stop_on_a_full_disk_is_clean_and_loses_nothing(small_disk, make_workspace):
    place = make_workspace(CHAIN, settings=f'state_dir = "{small_disk}/state"')
    scheduler = place.serve(stderr=subprocess.PIPE, text=True)
    send(place, "FORCE_RUN_TASK", "job")
    place.wait_for("a", "RUNNING")
    send(place, "ENABLE_DEBUG")
    with filled(small_disk):
        post(place, {"event": "NOTE", "target": "job", "note": "full"})
        post(place, {"event": "NOTE", "targets": [f"fills-the-log-{number}" for number in range(100)]})
        scheduler.terminate()
        assert ("Traceback" in scheduler.communicate()[1], scheduler.returncode) == (False, 0)
    place.open_gate("a")
    place.serve()
    place.wait_for("job", "SUCCESS")
    assert (len(place.starts("a")), len(place.starts("b"))) == (1, 1)


@pytest.mark.parametrize("trouble", ["full disk", "write lock"])
def test_a_hand_over_while_nothing_can_be_stored_still_leaves_a_scheduler(small_disk, served, trouble):
    place = served(CHAIN, settings=f'state_dir = "{small_disk}/state"', mode=Mode.EMBEDDED)
    send(place, "FORCE_RUN_TASK", "job")
    place.wait_for("a", "RUNNING")
    with filled(small_disk) if trouble == "full disk" else write_locked(place):
        told = start_detached(place.workspace, ["--take-over"])
        assert any("cannot write" in line for line in told)
        place.open_gate("a")
        failing(place)
    place.wait_for("job", "SUCCESS")
    assert (len(place.starts("a")), len(place.starts("b"))) == (1, 1)


@pytest.fixture
def network_disk(tmp_path, ssh_config):
    (tmp_path / "exported").mkdir()
    with mounted(
        tmp_path / "mount", program("sshfs"), "-F", ssh_config, f"server:{tmp_path}/exported"
    ) as folder:
        yield folder


def test_a_network_disk_is_refused(network_disk, make_workspace, easytask, tmp_path):
    place = make_workspace(single("x"), root=network_disk / "workspace")
    refusal = easytask(place, "serve", "--detach", exits=1).err
    assert "network file system" in refusal and "state_dir" in refusal
    assert not place.workspace.state_dir.exists()

    # Some versions of sshfs follow no link that leaves the mount.
    (network_disk / "link").symlink_to(tmp_path)
    follows_links = os.path.isdir(network_disk / "link")
    place.workspace.settings_file.write_text(f'state_dir = "{tmp_path}/local"')
    told = easytask(place, "run", "x", exits=0 if follows_links else 1).err
    assert ("SUCCESS" if follows_links else "does not follow a link") in told


def test_nfs_is_named_as_the_cause_and_state_dir_is_the_remedy(
    make_workspace, easytask, monkeypatch, tmp_path
):
    """Not every kernel has an NFS client, so here only the mount table says NFS."""
    place, mounts = make_workspace(single("x")), psutil.disk_partitions(all=True)
    nfs = mounts[0]._replace(device="filer:/export", mountpoint=str(place.root), fstype="nfs4")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [*mounts, nfs])
    refusal = easytask(place, "run", "x", exits=1).err
    assert "NFS" in refusal and "state_dir" in refusal
    place.workspace.settings_file.write_text(f'state_dir = "{tmp_path}/local"')
    easytask(place, "run", "x")
    assert (tmp_path / "local" / "easytask.db").exists()
