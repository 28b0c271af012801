import json
import random
from pathlib import Path

import pytest
from typer.testing import CliRunner

from easytask_tui.cli.main import app
from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.importers.crontab import crons, installed
from easytask_tui.importers.crontab.converting import CrontabConverter
from easytask_tui.importers.crontab.crons import CronProgram
from easytask_tui.importers.crontab.job_names import name_for
from easytask_tui.importers.crontab.reading import read_crontab
from tests.support.play import single
from tests.support.seeds import seeded

CRONTAB = """\
# Edit this file to introduce tasks to be run by cron.
# m h  dom mon dow   command
# Nightly dump
# of the orders
30 2 * * mon-fri /usr/local/bin/dump-orders.sh >> dump.log 2>&1

MAILTO=ops@example.org
CRON_TZ = "Asia/Tokyo"
#0 1 * * * retired.sh
@daily\tcertbot renew
@reboot start-tunnel
"""


def converted(text, **options):
    crontab = read_crontab("crontab", text, system=options.get("system", False), cron=CronProgram.DEBIAN)
    return CrontabConverter(Workspace(Path("/nonexistent")), Settings(timezone="UTC"), [], {}, {}).convert(
        "crontab", "crontab", crontab
    )


def documents(text):
    return [document for _, document in converted(text).jobs]


def test_jobs_get_names_descriptions_and_the_variables_above_them():
    dump, renew = documents(CRONTAB)
    assert dump == {
        "name": "dump-orders",
        "description": "Nightly dump of the orders",
        "cron": "30 2 * * mon-fri",
        "cmd": "/usr/local/bin/dump-orders.sh >> dump.log 2>&1",
        "cwd": "~",
        "env": {"SHELL": "/bin/sh", "PATH": "/usr/bin:/bin"},
    }
    assert (renew["name"], renew["timezone"], "description" in renew) == (
        "certbot-renew",
        "Asia/Tokyo",
        False,
    )


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_do_not_matter(line_end):
    saved = CRONTAB.replace("\n", line_end)
    assert read_crontab("c", saved, system=False, cron=CronProgram.CRONIE) == read_crontab(
        "c", CRONTAB, system=False, cron=CronProgram.CRONIE
    )


def test_what_cannot_carry_over_is_listed_by_line():
    assert [(each.line, each.message.split()[0]) for each in converted(CRONTAB).problems][:3] == [
        (7, "MAILTO"),
        (8, "CRON_TZ"),
        (11, "@reboot"),
    ]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("cd /srv/app && nice -n 10 python3 manage.py clearsessions", "manage-clearsessions"),
        ("flock -n /run/lock/x.lock /opt/sync.sh", "sync"),
        ("test -x /usr/sbin/anacron || ( cd / && run-parts --report /etc/cron.daily )", "cron.daily"),
        ("sudo -u postgres vacuumdb --all", "vacuumdb"),
        ("> /tmp/x", "job"),
    ],
)
def test_a_name_comes_from_the_command_that_matters(command, name):
    assert name_for(command) == name


def test_each_job_does_what_cron_did(make_workspace, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    crontab = (
        "GREETING = ' two words ' \nRAW=$HOME ${E:RAW} # kept\n"
        '* * * * * echo "[$GREETING] [$RAW] $PATH $(pwd) [$LATER] [$BASH_VERSION]" > variables\n'
        "* * * * * cat > input%one%two \\% \\x%\n"
        "* * * * * printf '\\%s\\n' 100\\% '${E:YYYYMMDD}' 'a\\\\b' > percent # a comment\n"
        "* * * * * /bin/ls -d dir=~/x 2> tilde || true\n"
        "LATER=set\nSHELL=/bin/bash\n"
        "* * * * * echo {1..2} $LATER > shell\n"
    )
    place = make_workspace()
    imported = place.cli(
        "import", "crontab", "-", "--active", "--cron", "debian", "-o", "json", input=crontab
    )
    monkeypatch.setenv("HOME", str(home))
    place.serve()
    for task in json.loads(imported.stdout):
        place.cli("run", task["name"])
    assert "dir=~/x" in (home / "tilde").read_text()
    (home / "tilde").unlink()
    assert {path.name: path.read_text() for path in home.iterdir()} == {
        "variables": f"[ two words ] [$HOME ${{E:RAW}} # kept] /usr/bin:/bin {home} [] []\n",
        "input": "one\ntwo % \\x\n",
        "percent": "100%\n${E:YYYYMMDD}\na\\b\n",
        "shell": "1 2 set\n",
    }


def test_importing_overwrites_nothing_and_doubles_nothing(make_workspace, tmp_path):
    place, source = make_workspace(single("backup")), tmp_path / "jobs"
    source.write_bytes("\ufeff0 1 * * * root backup\r\n0 2 * * * root backup".encode())
    before = (place.root / "jobs" / "jobs.json").read_bytes()
    options = [source, "--system", "--host", "db1", "--inactive"]
    first = place.json("import", "crontab", *options)
    assert [(each["name"], each["run_as_user"], each["run_on_host"], each["active"]) for each in first] == [
        (name, "root", "db1", False) for name in ("backup-2", "backup-3")
    ]
    assert place.json("import", "crontab", *options) == []
    assert ((place.root / "jobs" / "jobs.json").read_bytes(), place.json("check")["tasks"]) == (before, 3)


@pytest.mark.parametrize(
    ("line", "cron"),
    [
        ("0 1 * * * -n /bin/true", "0 1 * * *"),
        ("-0 1 * * * /bin/true", "0 1 * * *"),
        ("-@daily -n /bin/true", "@daily"),
        ("0 1 * * sat-sun /bin/true", "0 1 * * 6-7"),
        ("0 1 * JAN-Mar 1,5-0 /bin/true", "0 1 * jan-mar 1,5-7"),
        ("7~7 23~ * * ~sun /bin/true", "7 23 * * 0"),
    ],
)
def test_cronies_forms_are_read(line, cron):
    assert [(each["cron"], each["cmd"]) for each in documents(line)] == [(cron, "/bin/true")]


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ("0 1 * * * root /bin/true", "--system"),
        ("*/20 * * * * * * /bin/true", "more than five time fields"),
        ("0 0 1 * * MON-FRI /bin/true", "more than five time fields"),
        ("SHELL=/bin/bash -l\n0 1 * * * /bin/true", "SHELL"),
        ("0 1 * * * /bin/caf\udce9", "not UTF-8"),
        ("61 * * * * /bin/true", "bad minute"),
        ("nonsense", "neither a job nor a setting"),
    ],
)
def test_a_line_that_cannot_carry_over_is_refused_alone(lines, fault):
    done = converted(f"0 1 * * * /bin/fine\n{lines}")
    (problem,) = done.problems
    assert (problem.severity, problem.line) == ("error", 2 + lines.count("\n")) and fault in problem.message
    assert [outcome.name for outcome, _ in done.jobs] == ["fine"]


def test_a_program_that_is_not_on_the_jobs_path_is_named():
    (problem,) = converted("0 1 * * * cd /srv && A=1 no-such-tool 'a; b' | sort").problems
    assert '"no-such-tool" is not on this job\'s PATH' in problem.message


def test_shared_variables_are_written_once_and_in_private(make_workspace, tmp_path):
    place, source = make_workspace(), tmp_path / "tab"
    jobs = [f"{at} 1 * * * printenv PGPASSWORD DB > {tmp_path}/seen\n" for at in range(19)]
    source.write_bytes(
        f"# Caf\xe9\nPGPASSWORD=it's $ecret\n{''.join(jobs[:9])}DB=b\n{''.join(jobs[9:])}".encode("latin-1")
    )
    last = place.json("import", "crontab", source, "--active")[18]
    (holder,) = [path for path in place.root.glob("*/*") if path.is_file() and "$ecret" in path.read_text()]
    assert (holder.stat().st_mode & 0o777, holder.read_text().count("$ecret")) == (0o600, 1)
    assert place.json("import", "crontab", source, "--active") == []
    place.cli("run", last["name"])
    assert (tmp_path / "seen").read_text() == "it's $ecret\nb\n"


def test_what_cron_still_runs_is_refused_until_a_flag_says_what_is_meant(
    make_workspace, tmp_path, monkeypatch
):
    (tmp_path / "crontab").write_text("#!/bin/sh\necho '0 1 * * *  /bin/mine'")
    (tmp_path / "crontab").chmod(0o755)
    (tmp_path / "app").write_text("0 2 * * * root /bin/systems\n")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(installed, "USERS_CRONTABS", ())
    monkeypatch.setattr(installed, "SYSTEM_CRONTABS", (str(tmp_path / "app"),))
    command = ["-C", str(make_workspace().root), "import", "crontab", "-", "-o", "json"]

    def imported(*flags):
        done = CliRunner().invoke(
            app, [*command, *flags], "0 1 * * * /bin/mine\n0 2 * * * /bin/systems\n@daily /bin/new"
        )
        return (
            done.exit_code,
            done.stderr.count("cron still runs"),
            [each["name"] for each in json.loads(done.stdout)],
        )

    assert imported() == (1, 2, ["new"])
    assert imported("--active", "--dry-run") == imported("--inactive") == (0, 0, ["mine", "systems"])


@pytest.mark.parametrize(
    ("programs", "release", "flags", "other"),
    [
        ({"cron": "", "crontab": ""}, "fedora", [], "cronie"),
        ({"cron": "", "crontab": "# cronie 1.7"}, "debian", [], "debian"),
        ({"crond": ""}, "debian", [], "debian"),
        ({}, "ubuntu", [], "cronie"),
        ({}, "rhel", [], "debian"),
        ({"cron": ""}, "debian", ["--cron", "cronie"], "debian"),
        ({"crond": ""}, "rhel", ["--cron", "debian"], "cronie"),
    ],
)
def test_two_backslashes_are_read_as_this_machines_cron_or_the_flags_reads_them(
    make_workspace, tmp_path, monkeypatch, programs, release, flags, other
):
    for name, text in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(crons, "SYSTEM_FOLDERS", ())
    monkeypatch.setattr("platform.freedesktop_os_release", lambda: {"ID": release})
    command = ["-C", str(make_workspace().root), "import", "crontab", "-", "--active", "-o", "json", *flags]
    lines = ["SHELL=/bin/bash", r"@daily /bin/sed 's/\\./\%/' \\\%", r"@daily /bin/echo \n\%"]
    both, neither = json.loads(CliRunner().invoke(app, command, "\n".join(lines)).stdout)
    kept = r"/bin/sed 's/\\./%/' \\%"
    assert both["cmd"] == (kept if other == "debian" else kept.replace("\\\\", "\\"))
    assert f"--cron {other}" in both["notes"][0]
    assert (neither["cmd"], neither["notes"]) == (r"/bin/echo \n%", [])


@seeded(5)
def test_any_text_gives_definitions_or_errors(seed):
    rng = random.Random(seed)
    for _ in range(150):
        text = list(CRONTAB)
        for _ in range(rng.randint(1, 8)):
            text[rng.randrange(len(text))] = rng.choice(["", *"%\\=@*#'\" \t\n\r\0/-,9é", "${V:a.b}"])
        done = converted("".join(text), system=rng.random() < 0.3)
        assert done.jobs or done.problems
        assert all(problem.line for problem in done.problems)
