import os
import pwd

import pytest

from easytask_tui.engine.model.attempts import Ending
from easytask_tui.runners.account import Account
from easytask_tui.runners.order import Rejection


@pytest.mark.parametrize("profile", [None, "empty"])
async def test_a_command_runs_wholly_as_its_user(host, other_user, profile):
    host.write("profiles/empty.sh")
    (host.root / "theirs").mkdir()
    os.chown(host.root / "theirs", other_user.pw_uid, other_user.pw_gid)
    attempt = await host.run(
        "id -ur; id -u; id -G; echo $HOME $USER $LOGNAME $PWD; echo oh > /dev/stderr",
        run_as_user=other_user.pw_name,
        cwd="~",
        stdout="theirs/new/out.log",
        profile=profile,
    )
    name, _, uid, gid, _, home, _ = other_user
    groups = " ".join(map(str, os.getgrouplist(name, gid)))
    assert attempt.stdout == f"{uid}\n{uid}\n{groups}\n{home} {name} {name} {home}\n"
    assert attempt.stderr == "oh\n"
    assert {(host.root / path).stat().st_uid for path in ("theirs/new", "theirs/new/out.log")} == {uid}
    assert attempt.files.stdout.stat().st_uid == 0


@pytest.mark.parametrize("fields", [{"stdout": "private/x"}, {"cwd": "private"}, {"profile": "private/x"}])
async def test_the_user_gets_no_file_that_is_closed_to_them(host, other_user, fields):
    host.write("private/x", "true")
    (host.root / "private").chmod(0o770)
    attempt = await host.run("echo written", run_as_user=other_user.pw_name, **fields)
    assert attempt.end.how is Ending.REJECTED
    assert "Permission denied" in attempt.end.detail
    assert host.read("private/x") == "true"


async def test_naming_oneself_needs_no_privilege(host):
    me = pwd.getpwuid(os.geteuid())
    assert (await host.run("id -u", run_as_user=me.pw_name)).stdout == f"{me.pw_uid}\n"


def test_only_root_can_run_as_someone_else(other_user):
    with Account(other_user.pw_name, {}).acting(), pytest.raises(Rejection, match="only root"):
        Account("root", {})
