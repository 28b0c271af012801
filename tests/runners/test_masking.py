"""Secrets reach the command, and not the files that are kept of it."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from easytask_tui.engine.model.attempts import Ending
from easytask_tui.runners import dispatch
from easytask_tui.runners.masking import Masks
from tests.support.waiting import eventually

WAIT = "until [ -e go ]; do sleep 0.02; done"
SECRET = {"KEY": "file:key"}


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.text("ab", min_size=4, max_size=6), max_size=3), st.lists(st.text("ab ", max_size=7)))
def test_where_output_is_cut_makes_no_difference(secrets, writes):
    masks, shown, undecided = Masks(), b"", b""
    for secret in secrets:
        masks.add_secret(secret, "file:x")
    for chunk in writes:
        more, undecided = masks.split(undecided + chunk.encode())
        shown += more
    assert shown + masks.masked(undecided) == masks.masked("".join(writes).encode())


async def test_a_secret_in_two_writes_is_masked_and_the_named_file_has_it_as_it_is(host):
    host.write("key", "\ufeffopen-sesame\r\n")
    cmd = f"printf 'is %s' ${{KEY:0:5}}; {WAIT}; echo ${{KEY:5}} $URL; echo ${{E:KEY}} >&2; printf open"
    attempt = host.start(cmd, secrets=SECRET, env={"URL": "db://${E:KEY}@x"}, stdout="named")
    await attempt.says("is ")
    await eventually(lambda: host.read("named") == "is open-")
    host.write("go")
    await attempt.ended()
    assert (attempt.stdout, attempt.stderr) == ("is *** db://***@x\nopen", "***\n")
    assert host.read("named") == "is open-sesame db://open-sesame@x\nopen"


async def test_each_line_of_a_key_is_masked(host):
    host.write("key", "BEGIN KEY\nc2VjcmV0\n")
    assert (await host.run('echo "$KEY"; echo $KEY', secrets=SECRET)).stdout == "***\n*** ***\n"


async def test_variables_are_masked_by_their_names_wherever_they_come_from(host, monkeypatch):
    monkeypatch.setenv("CI_TOKEN", "from-pass-env")
    host.restart(pass_env=["CI_TOKEN"])
    host.write("profiles/db", "set -x; PGPASSWORD=$(echo from-the)-profile; HOST=database; set +x")
    cmd = "echo $PGPASSWORD $CI_TOKEN $aws_secret_key $HOST $USE_TOKEN"
    env = {"aws_secret_key": "from-the-env", "USE_TOKEN": "false"}
    attempt = await host.run(cmd, profile="db", env=env, stderr="named")
    assert attempt.stdout == "*** *** *** database false\n"
    assert "PGPASSWORD=***" in attempt.stderr and "PGPASSWORD=from-the-profile" in host.read("named")
    assert (await host.run(cmd, env=env)).stdout == "*** *** false\n"


def taker_of(host, publisher, **fields):
    attempt = host.decide('echo "$GOT" > got; echo "$GOT"', env={"GOT": "${V:a.key}"}, **fields)
    host.runner.launch(replace(attempt.launch, values={"V:a.key": publisher.end.unmasked["key"]}))
    return attempt


@pytest.mark.parametrize(
    ("variable", "value"),
    [("CI_TOKEN", "from-pass-env"), ("A_TOKEN", "plain-name"), ("B_TOKEN", "in-profile")],
)
async def test_a_published_variable_is_not_kept_and_a_later_task_gets_it(host, monkeypatch, variable, value):
    monkeypatch.setenv("CI_TOKEN", "from-pass-env")
    monkeypatch.setenv("PLAIN", "plain-name")
    host.restart(pass_env=["CI_TOKEN", "PLAIN"])
    host.write("profiles/db", "INNER=in-profile")
    env = {"A_TOKEN": "${E:PLAIN}", "B_TOKEN": "${E:INNER}"}
    publisher = await host.run(f"echo key=${variable}! > $EASYTASK_OUTPUT", env=env, profile="db")
    assert value not in publisher.files.status.read_text()
    await (taker := taker_of(host, publisher)).ended()
    assert (host.read("got"), taker.stdout) == (f"{value}!\n", "***!\n")


@pytest.mark.parametrize(
    ("published", "words"),
    [
        ("$CI_TOKEN", "not the value that was published"),
        ("$BUILT_TOKEN", "not the whole value"),
        ("${KEY##*$'\\n'}", "not the whole value"),
    ],
)
async def test_a_later_task_is_rejected_rather_than_given_another_value(host, monkeypatch, published, words):
    monkeypatch.setenv("CI_TOKEN", "from-pass-env")
    host.restart(pass_env=["CI_TOKEN"])
    host.write("key", "BEGIN KEY\nc2VjcmV0\n")
    env = {"BUILT_TOKEN": "Bearer ${E:CI_TOKEN}"}
    publisher = await host.run(f"echo key={published} > $EASYTASK_OUTPUT", env=env, secrets=SECRET)
    monkeypatch.setenv("CI_TOKEN", "changed-since")
    end = await taker_of(host, publisher).ended()
    assert (end.how, words in end.detail, host.has("got")) == (Ending.REJECTED, True, False), end


async def test_a_published_variable_that_the_definition_holds_needs_no_other_source(host):
    publisher = await host.run("echo key=$A_TOKEN > $EASYTASK_OUTPUT", env={"A_TOKEN": "written-value"})
    await (taker := taker_of(host, publisher)).ended()
    assert (host.read("got"), taker.stdout) == ("written-value\n", "***\n")


async def test_a_time_limit_holds_while_a_published_variable_is_read_again(host):
    host.write("profiles/db", "PGPASSWORD=hunter22")
    publisher = await host.run("echo key=$PGPASSWORD > $EASYTASK_OUTPUT", profile="db")
    host.write("profiles/db", "sleep 600")
    end = await taker_of(host, publisher, max_run_time=0.2).ended()
    assert (end.how, host.processes()) == (Ending.TIMED_OUT, [])


@pytest.mark.parametrize("ending", ["exit 1", "return 2", "sleep 600"])
async def test_a_profile_that_does_not_end_well_shows_no_password(host, ending, monkeypatch):
    shorter = "import easytask_tui.runners.supervisor as v; v._PROFILE_HELD_FOR = 0.5; s.serve()"
    monkeypatch.setattr(dispatch, "_PROGRAM", dispatch._PROGRAM.replace("s.serve()", shorter))
    host.restart()
    host.write("profiles/db", f"PGPASSWORD='hunter 22'; echo using $PGPASSWORD; {ending}")
    attempt = host.start("true", profile="db")
    await attempt.says("using ***\n")


@pytest.mark.usefixtures("quick_poll")
async def test_a_new_supervisor_masks_too(host):
    host.write("key", "open-sesame")
    host.write("profiles/db", "PGPASSWORD=hunter22")
    attempt = host.start(f"{WAIT}; echo $KEY $PGPASSWORD; exit", secrets=SECRET, profile="db")
    await attempt.began()
    await attempt.kill("supervisor")
    first = attempt.status["supervisor"]
    await eventually(lambda: attempt.status["supervisor"] != first and "waits_for_disk" in attempt.status)
    host.write("go")
    await attempt.says("*** ***\n")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("file:missing", "No such file"),
        ("file:empty", "is empty"),
        ("file:.", "not a regular file"),
        ("file:binary", "NUL"),
        ("env:NOT_SET", "NOT_SET is unset"),
        ("env:HOOK", "no command is given"),
        ("env:COPY", "no command is given"),
    ],
)
async def test_a_secret_that_cannot_be_read_rejects_the_task(host, monkeypatch, source, words):
    host.write("empty", "\n")
    host.write("binary", "a\0b")
    for name in ("HOOK", "COPY"):
        monkeypatch.setenv(name, "json://127.0.0.1/key")
    host.restart(notifiers={"hook": "HOOK"})
    end = (await host.run("touch ran", secrets={"KEY": source})).end
    assert (end.how, words in end.detail, host.has("ran")) == (Ending.REJECTED, True, False), end


async def test_a_secret_is_read_with_the_rights_of_the_tasks_user(host, other_user):
    host.write("key", "open-sesame")
    (host.root / "key").chmod(0o600)
    end = (await host.run("true", secrets=SECRET, run_as_user=other_user.pw_name)).end
    assert (end.how, "Permission denied" in end.detail) == (Ending.REJECTED, True)
