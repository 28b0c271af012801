import json
import os
import random

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.crontab.converting import convert
from easytask_tui.definitions.crontab.naming import names_for
from easytask_tui.definitions.crontab.reading import read_crontab
from tests.support.play import single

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
    crontab = read_crontab("crontab", text, system=options.get("system", False))
    return convert("crontab", crontab, Settings(timezone="UTC"), [], {})


def test_jobs_get_names_descriptions_and_the_variables_above_them():
    dump, renew = converted(CRONTAB).documents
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
    assert read_crontab("c", saved, system=False) == read_crontab("c", CRONTAB, system=False)


def test_what_cannot_carry_over_is_listed_by_line():
    assert [(each.line, each.message.split()[0]) for each in converted(CRONTAB).problems] == [
        (7, "MAILTO"),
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
    assert next(names_for(command)) == name


def test_each_job_does_what_cron_did(make_workspace, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    crontab = (
        "GREETING = ' two words ' \nRAW=$HOME ${E:RAW} # kept\n"
        '* * * * * echo "[$GREETING] [$RAW] $PATH $(pwd) [$LATER] [$BASH_VERSION]" > variables\n'
        "* * * * * cat > input%one%two \\% \\x%\n"
        "* * * * * printf '\\%s\\n' 100\\% '${E:YYYYMMDD}' 'a\\\\b' > percent # a comment\n"
        "LATER=set\nSHELL=/bin/bash\n"
        "* * * * * echo {1..2} $LATER > shell\n"
    )
    place = make_workspace()
    for task in json.loads(place.cli("import", "crontab", "-", "-o", "json", input=crontab).stdout):
        place.cli("run", task["name"], env=os.environ | {"HOME": str(home)})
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


def test_a_bad_line_imports_nothing_and_every_one_is_named(make_workspace):
    place = make_workspace()
    told = place.cli(
        "import", "crontab", "-", input="0 1 * * * fine\n61 * * * * x\nnonsense\n", exits=1
    ).stderr
    assert (":2:" in told, ":3:" in told, list((place.root / "jobs").iterdir())) == (True, True, [])


@pytest.mark.parametrize("seed", range(5))
def test_any_text_gives_definitions_or_errors(seed):
    rng = random.Random(seed)
    for _ in range(150):
        text = list(CRONTAB)
        for _ in range(rng.randint(1, 8)):
            text[rng.randrange(len(text))] = rng.choice(["", *"%\\=@*#'\" \t\n\r\0/-,9é", "${V:a.b}"])
        done = converted("".join(text), system=rng.random() < 0.3)
        assert done.documents or done.problems
        assert all(problem.line for problem in done.problems)
