"""Owner, operator, viewer and stranger, as real Unix users."""

import grp
import json
import os
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.events import OPTIONS, Verb
from easytask_tui.service import lock, state_folder
from easytask_tui.service.presence import probe
from tests.support import accounts
from tests.support.machine import need_root, program
from tests.support.play import single
from tests.support.waiting import until
from tests.support.workspaces import gated

FORCE = {"event": "FORCE_RUN_TASK", "target": "x"}
REFRESH = {"event": "REFRESH_GRAPH"}
# Keeps the store open, as a console does, and prints the state of x whenever it is asked.
WATCHER = """
import sys, pathlib
from easytask_tui.store.reader import Reader
reader = Reader(pathlib.Path(sys.argv[1]))
for _ in sys.stdin:
    print(reader.row("x").state.name, flush=True)
"""


@pytest.fixture(scope="module")
def public():
    """Not pytest's own folder, which other users cannot enter."""
    need_root("making users")
    with tempfile.TemporaryDirectory(prefix="easytask-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def team(public):
    with accounts.team_of(accounts.install(public / "venv")) as made:
        yield made


@pytest.fixture
def place(make_workspace, public, team):
    """The owner's workspace, in a folder that anyone may enter, and not shared yet."""
    root = Path(tempfile.mkdtemp(dir=public))
    made = make_workspace(single("x", cmd=f"echo secret; {gated('x')}"), root=root)
    subprocess.run(["chown", "-R", f"{team.owner.name}:", root], check=True)
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
    return made


def share(place, team):
    operators = json.dumps([team.operator.name, team.deputy.name])
    place.workspace.settings_file.write_text(f'share_with = "{team.group}"\noperators = {operators}\n')


@pytest.fixture
def shared(place, team):
    share(place, team)
    team.owner.cli(place, "serve", "--detach")
    return place


def run_x(place, team):
    place.open_gate("x")
    assert team.owner.curl(place, "/events", FORCE).status == 200
    return place.wait_for("x", "SUCCESS").run_id


def end_scheduler(place, number):
    os.kill(probe(place.workspace).pid, number)
    until(lambda: not lock.is_held(place.workspace))


def state_files(place):
    return [path for path in place.workspace.state_dir.rglob("*") if path.is_file()]


def can_read_nothing(user, place):
    return user.curl(place, "/status").status == 0 and all(
        user.run("test", "-r", path).returncode for path in [place.workspace.state_dir, *state_files(place)]
    )


def requests_for_every_event():
    for verb in Verb:
        yield {"event": verb, **({"target": "x"} if "target" in OPTIONS[verb] else {})}


def test_a_viewers_hand_made_request_is_refused_and_recorded(shared, team):
    assert {team.viewer.curl(shared, "/events", body).status for body in requests_for_every_event()} == {403}
    assert team.viewer.curl(shared, "/stop", {}).status == 403
    assert team.viewer.curl(shared, "/health").json["role"] == "viewer"
    recorded = [(each.event, each.accepted) for each in shared.events() if each.actor == team.viewer.name]
    assert recorded == [(event, False) for event in [*Verb, "STOP"]]
    assert shared.runs() == []
    assert "operators" in team.viewer.cli(shared, "events", "force-run", "x", exits=1).stderr


def test_an_operator_may_send_all_but_a_command_of_their_own(shared, team):
    replies = {
        body["event"]: team.operator.curl(shared, "/events", body) for body in requests_for_every_event()
    }
    assert [event for event, reply in replies.items() if reply.status not in (200, 409)] == ["ADHOC_TASK"]
    assert team.operator.curl(shared, "/stop", {}).status == 403
    adhoc = ["events", "adhoc", "--name", "who", "--cmd", "id -un > who"]
    assert "owner" in team.operator.cli(shared, *adhoc, exits=1).stderr
    team.owner.cli(shared, *adhoc)
    shared.wait_for("who", "SUCCESS")
    assert (shared.root / "who").read_text().strip() == team.owner.name


def test_two_operators_force_one_task_at_one_instant_and_it_runs_once(shared, team):
    pid = probe(shared.workspace).pid
    # Both requests are waiting when the scheduler next looks.
    os.kill(pid, signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        try:
            operators = (team.operator, team.deputy)
            replies = pool.map(lambda user: user.curl(shared, "/events", FORCE), operators)
            until(lambda: waiting_at(pid) == 2)
        finally:
            os.kill(pid, signal.SIGCONT)
    assert sorted(reply.status for reply in replies) == [200, 409]
    shared.open_gate("x")
    shared.wait_for("x", "SUCCESS")
    assert len(shared.starts("x")) == len(shared.runs()) == 1
    assert {each.actor for each in shared.events()[-2:]} == {user.name for user in operators}


def waiting_at(pid):
    """How many connections a process has yet to accept."""
    listeners = subprocess.check_output([program("ss"), "--unix", "--listening", "--processes"], text=True)
    return next(int(line.split()[2]) for line in listeners.splitlines() if f"pid={pid}," in line)


def test_a_stranger_can_read_nothing_and_the_group_can_write_nothing(shared, team):
    run_id = run_x(shared, team)
    assert can_read_nothing(team.stranger, shared)
    for command in (
        ["scheduler", "task-run-logs", run_id],
        ["scheduler", "health"],
        ["events", "freeze", "x"],
    ):
        done = team.stranger.cli(shared, *command, exits=1)
        assert (done.stdout, "share_with" in done.stderr) == ("", True)
    writable = team.operator.run("find", shared.workspace.state_dir, "-writable")
    assert (writable.stdout.split(), writable.stderr) == ([str(shared.workspace.socket)], "")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_a_viewer_sees_the_last_state_and_never_locks_the_owner_out(shared, team, ending):
    run_id = run_x(shared, team)
    end_scheduler(shared, ending)
    assert team.viewer.cli(shared, "scheduler", "task-run-logs", run_id).stdout == "secret\n"
    statuses = team.viewer.cli(shared, "scheduler", "task-statuses")
    assert ("SUCCESS" in statuses.stdout, "No scheduler" in statuses.stderr) == (True, True)

    command = [team.viewer.python, "-c", WATCHER, shared.workspace.database]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **team.viewer.login) as watcher:

        def watched():
            print(file=watcher.stdin, flush=True)
            return watcher.stdout.readline().strip()

        assert watched() == "SUCCESS"
        team.owner.cli(shared, "serve", "--detach")
        mark = {"event": "MODIFY_TASK_STATUS", "target": "x", "status": "FAILED"}
        assert team.owner.curl(shared, "/events", mark).status == 200
        assert watched() == "FAILED"
        end_scheduler(shared, ending)
        assert watched() == "FAILED"
    assert {path.stat().st_uid for path in state_files(shared)} == {team.owner.uid}


def test_root_cannot_run_anothers_scheduler_and_leaves_no_file_by_reading(place, team, easytask):
    for command in (["serve"], ["run", "x"]):
        assert f"sudo -u {team.owner.name}" in easytask(place, *command, exits=1).err
    assert not place.workspace.state_dir.exists()

    team.owner.run("touch", place.root / "x.gate")
    team.owner.cli(place, "run", "x")
    # Any other SQLite client takes the -wal and -shm files away as it closes, and a reader makes them again.
    look = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA schema_version'); db.close()"
    team.owner.run(team.owner.python, "-c", look, place.workspace.database)
    assert not list(place.workspace.state_dir.glob("*-wal"))
    for command in (["scheduler", "task-statuses"], ["scheduler", "logs"], ["tasks", "list"], ["check"]):
        easytask(place, *command)
    assert {path.lstat().st_uid for path in place.root.rglob("*")} == {team.owner.uid}
    team.owner.cli(place, "run", "x")


def test_sharing_is_off_until_a_refresh_turns_it_on_and_another_turns_it_off(place, team):
    team.owner.cli(place, "serve", "--detach")
    run_x(place, team)
    assert can_read_nothing(team.operator, place)

    share(place, team)
    assert "share_with" in team.owner.curl(place, "/events", REFRESH).json["reason"]
    assert team.operator.curl(place, "/events", FORCE).status == 200
    until(lambda: [run.state.name for run in place.runs()] == ["SUCCESS", "SUCCESS"])
    assert team.viewer.run("cat", *state_files(place), "-v").stdout.count("secret\n") == 2
    unreadable = team.viewer.run("find", place.workspace.state_dir, "-type", "f", "!", "-readable").stdout
    assert {Path(each).name for each in unreadable.split()} <= {
        "definitions.cache"
    }  # only the scheduler reads it

    place.workspace.settings_file.write_text("")
    assert team.owner.curl(place, "/events", REFRESH).status == 200
    assert can_read_nothing(team.operator, place)


def test_a_group_that_the_owner_is_not_in_is_refused_and_changes_nothing(shared, team):
    shared.workspace.settings_file.write_text(f'share_with = "{team.stranger.name}"')
    refusal = team.owner.curl(shared, "/events", REFRESH)
    assert (refusal.status, "must be in it" in refusal.json["reason"]) == (409, True)
    assert team.operator.curl(shared, "/health").json["role"] == "operator"
    assert can_read_nothing(team.stranger, shared)


def test_a_dry_run_knows_the_callers_role_and_needs_no_access_to_the_files(shared, team):
    (shared.root / "jobs").chmod(0o700)
    assert "would be accepted" in team.operator.cli(shared, "events", "enable", "x", "--dry-run").stdout
    for command in ("enable", "force-run"):
        assert "is a viewer" in team.viewer.cli(shared, "events", command, "x", "--dry-run", exits=1).stdout
    shared.workspace.settings_file.write_text(f'share_with = "{team.stranger.name}"')
    assert "must be in it" in team.owner.cli(shared, "events", "refresh-graph", "--dry-run", exits=1).stdout


def test_sharing_leaves_private_what_may_hold_a_secret(tmp_path):
    workspace = Workspace(tmp_path)
    private = [workspace.logs / "day/1.1.a.values", workspace.state_dir / "watches/0/day_2.1.a"]
    for path in (*private, log := workspace.logs / "day/1.1.a.out"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    state_folder.share(workspace, grp.getgrgid(os.getegid()).gr_name)
    assert [path.stat().st_mode & 0o777 for path in (*private, log)] == [0o600, 0o600, 0o640]


@pytest.mark.parametrize("key", ["users", "groups"])
def test_a_role_goes_to_a_unix_user_or_group(place, team, key):
    holder = team.viewer.name if key == "users" else team.group
    role = f'[roles.pay]\n{key} = ["{holder}"]\nteams = ["PAY"]\n'
    place.workspace.settings_file.write_text(f'share_with = "{team.group}"\n{role}')
    place.define(single("ours", team="PAY"), single("theirs", team="OPS"))
    team.owner.cli(place, "serve", "--detach")
    team.viewer.cli(place, "events", "hold", "*", exits=1)
    assert [(each.target, each.accepted) for each in place.events() if each.actor == team.viewer.name] == [
        ("ours", True),
        ("theirs", False),
    ]
