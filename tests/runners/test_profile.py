import pytest

from easytask_tui.engine.model.attempts import Began, Ending


async def test_a_profile_shares_the_commands_shell(host):
    host.write("profiles/db.sh", "DB=orders\ngreet() { echo hello; }\numask 0017\nulimit -n 99\ncd /\n")
    attempt = await host.run("greet; umask; ulimit -n; printenv DB; pwd; x=1; printenv x", profile="db")
    assert attempt.stdout == f"hello\n0017\n99\norders\n{host.root}\n"


@pytest.mark.parametrize("name", ["db", "db.sh", "profiles/db.sh", "{root}/profiles/db.sh"])
async def test_a_profile_is_a_name_or_a_path(host, name):
    host.write("profiles/db.sh", "DB=orders")
    assert (await host.run("echo ${E:DB}", profile=name.format(root=host.root))).stdout == "orders\n"


async def test_env_wins_over_the_profile_and_can_build_on_it(host):
    host.write("profiles/db.sh", "DB=orders; PORT=1")
    attempt = await host.run("echo $DB ${E:DB} $PORT", profile="db", env={"DB": "${E:DB}-test", "PORT": "2"})
    assert attempt.stdout == "orders-test orders-test 2\n"


async def test_a_last_line_that_is_merely_false_is_tolerated(host):
    host.write("profiles/db.sh", "[ -f extra ] && . extra\n")
    end = (await host.run("exit 3", profile="db")).end
    assert (end.how, end.exit_code) == (Ending.EXITED, 3)


@pytest.mark.parametrize(
    "text",
    [
        None,
        "exit 0",
        "if then",
        "return 2",
        "set -e; false; A=1",
        "exec true",
        "DB=orders\r\n",
        "A=1\nDB=orders\r\n",
        "A=1\rDB=orders\r",
        "A\0=\0001\0",
        "\ufeffDB=orders\nA=1\n",
    ],
)
async def test_a_broken_profile_rejects_the_task(host, text):
    if text:
        host.write("profiles/db.sh", text)
    attempt = await host.run("touch ran", profile="db")
    assert attempt.end.how is Ending.REJECTED
    assert "profiles/db.sh" in attempt.end.detail
    assert not host.has("ran")
    assert not any(isinstance(report, Began) for report in attempt.reports)


async def test_a_command_does_not_run_without_its_env(host):
    host.write("profiles/db.sh", "readonly DB=production")
    attempt = await host.run("touch ran", profile="db", env={"DB": "test"})
    assert attempt.end.exit_code != 0
    assert "read-only" in attempt.stderr
    assert not host.has("ran")


async def test_a_strict_and_tracing_profile_works_and_traces_no_secret(host):
    host.write("profiles/db.sh", "set -eux -o pipefail; IFS=,")
    attempt = await host.run("echo ${E:A}", profile="db", env={"A": "a,b", "PASSWORD": "hunter2"})
    assert (attempt.end.exit_code, attempt.stdout) == (0, "a,b\n")
    assert "hunter2" not in attempt.stderr


async def test_what_a_profile_prints_reaches_the_named_file_too(host):
    host.write("profiles/db.sh", "seq 50000; LOG=db.log; sleep 600 &")
    attempt = await host.run("echo done", profile="db", stdout="${E:LOG}")
    assert attempt.stdout.endswith("50000\ndone\n")
    assert host.read("db.log") == attempt.stdout


async def test_a_profile_that_hangs_times_out(host):
    host.write("profiles/db.sh", "sleep 600")
    attempt = await host.run("touch ran", profile="db", max_run_time=0.2)
    assert attempt.end.how is Ending.TIMED_OUT
    assert not host.has("ran")
    assert host.processes() == []
