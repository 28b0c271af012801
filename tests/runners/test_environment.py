import os

import pytest

from easytask_tui.engine.model.attempts import Ending


async def test_nothing_of_the_schedulers_environment_leaks(host, monkeypatch):
    monkeypatch.setenv("SECRET", "hidden")
    monkeypatch.setenv("PASSED", "shown")
    monkeypatch.setenv("LANG", "C.UTF-8")
    host.restart(pass_env=("PASSED", "ABSENT"))
    attempt = await host.run("cat /proc/$$/environ /proc/$PPID/environ; true", env={"OWN": "é"})
    environment = dict(entry.split("=", 1) for entry in attempt.stdout.split("\0")[:-1])
    assert all(
        environment.pop(name)
        for name in ("PATH", "HOME", "USER", "LOGNAME", "EASYTASK_OUTPUT", "EASYTASK_VALUES")
    )
    assert environment == {
        "LANG": "C.UTF-8",
        "PASSED": "shown",
        "OWN": "é",
        "EASYTASK_TASK": "etl/load",
        "EASYTASK_TASK_NAME": "load",
        "EASYTASK_GROUP": "etl",
        "EASYTASK_RUN_DATE": "20260309",
        "EASYTASK_RUN_ID": "7",
        "EASYTASK_ATTEMPT": "2",
    }


async def test_the_runs_own_placeholders_are_filled_and_the_shells_are_not(host):
    attempt = await host.run("echo '${T:task_name} ${T:task_id}' ${E:-x} 5%", tid="12")
    assert attempt.stdout == "load 12 x 5%\n"


@pytest.mark.parametrize("profile", [None, "empty"])
async def test_variables_fill_every_field(host, profile):
    host.write("profiles/empty.sh")
    host.write("eu west/keep")
    attempt = await host.run(
        "echo ${E:BOTH} $PWD $PATH; echo oh >&2",
        env={"BOTH": "${E:REGION}!", "REGION": "eu west", "PATH": "/opt/x:${E:PATH}"},
        cwd="${E:REGION}",
        stdout="out/${E:REGION}/${T:task_name}.log",
        stderr="${E:REGION}.err",
        profile=profile,
    )
    assert attempt.stdout == f"eu west! {host.root}/eu west /opt/x:{os.environ['PATH']}\n"
    assert host.read("out/eu west/load.log") == attempt.stdout
    assert host.read("eu west.err") == "oh\n"


@pytest.mark.parametrize("profile", [None, "empty"])
async def test_a_value_is_never_shell_code(host, profile):
    host.write("profiles/empty.sh")
    value = "$(touch x); y 'a\"\n`touch x`"
    attempt = await host.run("printf %s ${E:V} '${E:V}' \"$V\"", env={"V": value}, profile=profile)
    assert attempt.stdout == value * 3
    assert not host.has("x")


@pytest.mark.parametrize("profile", [None, "empty"])
@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"cmd": "touch ran ${E:SOURCE}/"}, "${E:SOURCE} is unset or empty"),
        ({"cmd": "touch ran ${E:SOURCE}/", "env": {"SOURCE": ""}}, 'write "$SOURCE" in the command'),
        ({"env": {"A": "${E:B}", "B": "${E:A}"}}, "${E:A} is unset or empty"),
        ({"cmd": "echo $((${E:N} + 1))", "env": {"N": "a[$(touch ran)]"}}, "holds a command"),
        ({"cmd": "[[ ${E:N} -gt 1 ]]", "env": {"N": "a[`touch ran`]"}}, "holds a command"),
        ({"stdout": "${E:LOGS}/x"}, "${E:LOGS} is unset or empty"),
        ({"cwd": "nowhere"}, "nowhere: No such file"),
        ({"cwd": "profiles/empty.sh"}, "Not a directory"),
        ({"stdout": "profiles"}, "Is a directory"),
        ({"stderr": "profiles/empty.sh/x"}, "Not a directory"),
        ({"cmd": "touch ran\0"}, "NUL"),
        ({"run_as_user": "no-such-user"}, 'no user "no-such-user"'),
    ],
)
async def test_what_cannot_be_set_up_is_rejected_and_never_runs(host, fields, reason, profile):
    host.write("profiles/empty.sh")
    attempt = await host.run(**{"cmd": "touch ran", "profile": profile} | fields)
    assert attempt.end.how is Ending.REJECTED
    assert reason in attempt.end.detail
    assert not host.has("ran")


async def test_a_tilde_is_the_users_home(host, monkeypatch):
    host.write("home/work/keep")
    monkeypatch.setenv("HOME", f"{host.root}/home")
    await host.run("pwd", cwd="~/work", stdout="~/pwd.log")
    assert host.read("home/pwd.log") == f"{host.root}/home/work\n"


async def test_a_task_can_have_a_path_without_bash_on_it(host):
    assert (await host.run("echo $PATH", env={"PATH": "/nowhere"})).stdout == "/nowhere\n"


async def test_the_env_setting_lies_beneath_a_tasks_own_and_may_extend_what_is_passed(host):
    host.restart(env={"PATH": "/opt/tools:${E:PATH}", "SITE": "a b", "ZONE": "eu"})
    attempt = await host.run('echo "${PATH%%:*}" ${E:SITE} $ZONE', env={"ZONE": "${E:ZONE}-1"})
    assert attempt.stdout == "/opt/tools a b eu-1\n"
    host.restart(env={"SITE": "${E:ABSENT}"})
    assert (await host.run("true")).end.how is Ending.REJECTED
