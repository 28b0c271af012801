import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.importers.jil.estate import Estate
from easytask_tui.importers.jil.importing import plan
from easytask_tui.importers.writing import write
from tests.importers.estates import TODAY
from tests.support.seeds import seeds

SAMPLE = Path(__file__).parents[2] / "sample_configs" / "autosys"
DAILY = "date_conditions: 1\ndays_of_week: all\nstart_times: "
BOX = "insert_job: B job_type: b\n" + "".join(
    f"insert_job: {name} box_name: B command: true\n" for name in "abc"
)


class Imported:
    """Imports, and loads what was written."""

    def __init__(self, root, text, values="", settings=""):
        root.mkdir(exist_ok=True)
        if not (root / "easytask.toml").exists():
            (root / "easytask.toml").write_text(f'timezone = "UTC"\n{settings}')
        workspace, self.estate = Workspace(root), Estate()
        self.estate.read("x.jil", text)
        self.estate.read_globals("globals", values)
        loaded, settings = read_workspace(workspace)
        done = plan(self.estate, workspace, settings, loaded.catalogue, active=True, today=TODAY)
        write(workspace, done.files, done.edits)
        loaded, self.settings = read_workspace(workspace)
        assert loaded.errors == [], text
        self.report, self.jobs = {job["job"]: job for job in done.jobs}, loaded.catalogue.jobs
        self.tasks = {task.name: task for task in loaded.catalogue.tasks()}
        tops = [job.document for job in self.jobs.values()]
        self.written = {each["name"]: each for top in tops for each in (*top.get("tasks", ()), top)}


@pytest.fixture
def imported(tmp_path):
    return lambda *arguments, **options: Imported(tmp_path, *arguments, **options)


def test_the_sample_is_imported_simulated_and_run_in_autosyss_order(make_workspace):
    place = make_workspace()
    shutil.copytree(SAMPLE, place.root, dirs_exist_ok=True)
    command = ["import", "jil", SAMPLE / "estate.jil", "--calendars", SAMPLE / "calendars.txt"]
    command += ["--globals", SAMPLE / "globals.txt"]
    assert "Globals that must exist: LEDGER" in place.cli(*command, "--dry-run").stdout
    assert list(place.root.glob("jobs/*")) == []
    report = place.json(*command)
    assert [job["job"] for job in report["jobs"] if job["class"] == "needs a hand"] == ["CALL_NEXT"]
    assert "#   command: sendevent" in (place.root / "jobs" / "estate.yaml").read_text()
    place.serve()
    assert place.state("EOD") == "PASSIVE"
    place.cli("events", "enable", "*")
    (place.root / "feed.csv").write_text("42")
    place.cli("run", "EOD")
    place.wait_for("ARCHIVE", "SUCCESS")
    order = ["LOAD_TRADES", "LOAD_PRICES", "POST", "ARCHIVE"]
    assert ((place.root / "order.txt").read_text().split(), place.state("CALL_NEXT")) == (order, "PASSIVE")

    other = make_workspace(settings='timezone = "UTC"')
    other.cli(*command, "--active")
    steps = other.json(
        "simulate", "--from", "2027-03-24T12:00", "--to", "2027-03-25T12:00", "--duration", "POST=9h"
    )
    ran = sorted((each["started_at"], each["name"]) for each in steps if each["state"] == "SUCCESS")
    names = [name.rpartition("/")[2] for _, name in ran if name not in ("EOD", "MORNING")]
    assert [name for name in names if name != "ARCHIVE"] == ["WAIT_FEED", *order[:3], "REPORT"]
    assert dict(map(reversed, ran))["MORNING/REPORT"] > "2027-03-25T07:00"


def test_jil_is_read_as_people_write_it(imported):
    done = imported(
        "\ufeff# note\r\nINSERT_JOB: a\\:b#1   Job_Type: c /* why */\r\n"
        'command: "cp /in/* /out/*/ && echo \\"at: 1\\:2\\"" machine: m1 owner: batch@m1\r\n'
        'date_conditions: y days_of_week: Mo, tu\r\nstart_times: "8\\:00, 09:30,\r\n  23:15"\r\n'
        "permission:\r\ncolour: blue\r\nupdate_job: a\\:b#1\r\nn_retrys: 3"
    )
    (task,) = done.tasks.values()
    assert (task.name, task.run_on_host, task.run_as_user, task.retry_attempts) == ("a-b-1", "m1", "batch", 3)
    assert (task.cmd, task.env["AUTO_JOB_NAME"]) == ('cp /in/* /out/*/ && echo "at: 1:2"', "a:b#1")
    assert done.jobs["a-b-1"].schedule.describe() == "at 08:00, 09:30, 23:15 on Mon, Tue (UTC)"
    assert '"colour" is unknown' in " ".join(done.report["a:b#1"]["notes"])


@pytest.mark.parametrize(
    ("attributes", "fields"),
    [
        ("box_name: B condition: s(a) | s(b) & FAILURE(c)", {"dependency": "((S:a) or (S:b)) and (F:c)"}),
        ("box_name: B condition: d(a) and e(b) = 0", {"dependency": "((S:a) or (F:a) or (T:a)) and (S:b)"}),
        ("condition: s(a)", {"after": "(S:B/a)"}),
        (f"condition: s(B)\n{DAILY}01:00", {"wait_for": "(S:B)", "after": None}),
        ("start_times: 01:00", {"trigger_times": None}),
        (
            "date_conditions: 1 start_mins: 0,30 timezone: newyork",
            {"cron": "0,30 * * * *", "timezone": "America/New_York"},
        ),
        ('date_conditions: 1 start_mins: 15 run_window: "23:00-01:00"', {"trigger_times": "00:15, 23:15"}),
        (f"{DAILY}23:50 must_start_times: +20", {"must_start_by": "00:10"}),
        (f"box_name: B\n{DAILY}03:00 days_of_week: fr", {"not_before": "03:00", "day_of_week": "0000100"}),
        (
            "term_run_time: 5 max_run_alarm: 3 min_run_alarm: 0",
            {"max_run_time": "5m", "warn_after": "3m", "warn_under": None},
        ),
        ("std_out_file: $LOGS/${AUTO_JOB_NAME}.out", {"stdout": "${E:LOGS}/${T:task_name}.out"}),
        ("box_name: B auto_hold: 1", {"approval": "Start x?"}),
        (
            "resources: (DB,QUANTITY=2,FREE=A) priority: 3\ninsert_resource: DB amount: 3",
            {"pool": {"DB": 2}, "priority": -3},
        ),
        ("box_name: B condition: n(a)", {"pool": {"a-or-x": 1}, "dependency": None}),
    ],
)
def test_attributes_become_fields(imported, attributes, fields):
    done = imported(f"{BOX}insert_job: x command: true\n{attributes}")
    assert done.report["x"]["class"] != "needs a hand"
    assert {key: done.written["x"].get(key) for key in fields} == fields


@pytest.mark.parametrize(
    ("attributes", "why"),
    [
        ("condition: s(gone)", "not in these files"),
        ("condition: s(a) &", "cannot be read"),
        ("condition: v(GO) = 1", "global"),
        ("condition: " + "s(a) & s(b) | " * 60 + "s(c)", "limit of 100"),
        ("condition: s(y)\ninsert_job: y command: true condition: s(x)", "would not load"),
        ("conditon: s(a)", "Did you mean condition"),
        ("command: echo $$UNSET", "--globals"),
        ("command: C\\:\\jobs\\x.bat", "Windows"),
        ("command: echo one\n  && echo two", "not an attribute"),
        ("date_conditions: 1 run_calendar: NYSE", "--calendars"),
        (f"{DAILY}25:00", "start_times"),
        ("job_type: SQL", "type"),
        ("insrt_job: y\ncommand: false", "may go on after line 6"),
        ('description: "Loads"\nmachine db1', "not an attribute"),
        ("description: Loads\ncondition s(a)", "not an attribute"),
        (f"{DAILY}01:00 days_of_week: all, never", "days_of_week"),
        ("box_name: x job_type: b", "inside each other"),
        ("box_name: B status: ON_ICE", "bypass B/x --always"),
    ],
)
def test_a_job_that_needs_a_hand_stays_inactive_and_stops_no_other(imported, attributes, why):
    done = imported(f"{BOX}insert_job: x command: true\n{attributes}")
    assert why in done.report["x"]["notes"][0] and done.report["x"]["class"] == "needs a hand"
    assert (done.written["x"]["active"], bool(done.written["x"]["needs_hand"])) == (False, True)
    assert (done.report["a"]["class"], done.jobs["B"].active, done.tasks["a"].active) == ("same", True, True)


@pytest.mark.parametrize(
    ("attributes", "key"),
    [
        ("command: true job_terminator: 1", "job_terminator"),
        ("command: true alarm_if_terminated: 0", "alarm_if_terminated"),
        ("command: true watch_file: /in/a", "watch_file"),
        ("command: true box_success: s(a)", "box_success"),
        ("command: true fail_codes: 3 max_exit_success: 5", "max_exit_success"),
        ("job_type: b command: rm x", "command"),
        ("job_type: b profile: /etc/p", "profile"),
        ("job_type: fw watch_file: /in/a std_out_file: /log", "std_out_file"),
    ],
)
def test_an_attribute_that_is_not_used_is_named(imported, attributes, key):
    report = imported(f"{BOX}insert_job: x {attributes}").report["x"]
    assert key in " ".join(report["notes"])
    assert report["class"] == (
        "differs" if key in ("job_terminator", "box_success", "std_out_file") else "same"
    )


@pytest.mark.parametrize(
    ("text", "values", "told"),
    [
        ("insert_global: G\nvalue: a\n  b", "", 'x.jil:3: "b" is not an attribute'),
        ("insert_global: G\nvalu: a", "", 'the global "G" has no value'),
        ("insert_global: G value: a", "G=b", 'globals:1: the global "G" is given again'),
        ("insert_machine: m\nnode_name: db1\nmax_load: 5", "", "is read without its node_name"),
        ("insert_resource: r\namount: 1\namount: 2", "", "gives amount more than once"),
        ("delete_job: gone\ncommand: true", "", "is read without its command"),
        ("calendar: C\n01/01/2027\ncalendar: C\n01/02/2027", "", 'x.jil:3: the calendar "C" is given again'),
        (
            "calendar: C\n01/01/2027\ninsertjob: y\ncommand: true",
            "",
            'x.jil:3: "insertjob" is not a subcommand',
        ),
        ("one\ntwo\nthree", "", "nor is the rest up to line 3"),
    ],
)
def test_nothing_outside_the_jobs_is_passed_over_in_silence(imported, text, values, told):
    assert told in "\n".join(map(str, imported(f"{text}\n{BOX}", values).estate.problems))


def test_a_long_closure_is_written_as_a_range_so_that_it_loads(imported):
    days = "".join(f"03/{day:02}/2027\n" for day in range(1, 32))
    done = imported(f"calendar: C\n{days}insert_job: x command: true exclude_calendar: C\n{DAILY}01:00")
    assert [(str(first), str(last)) for first, last, _ in done.jobs["x"].calendars[0].holidays] == [
        ("2027-03-01", "2027-03-31")
    ]


def test_a_chain_across_midnight_or_a_weekend_looks_back(imported):
    done = imported(
        f"insert_job: up command: true\n{DAILY}22:00 days_of_week: mo,tu,we,th,fr\n"
        f"insert_job: next command: true condition: s(up)\n{DAILY}06:00 days_of_week: tu,sa\n"
        f"insert_job: monday command: true condition: s(up)\n{DAILY}06:00 days_of_week: mo\n"
        f"insert_job: waits command: true condition: s(up)\n{DAILY}21:00\n"
        f"insert_job: recent command: true condition: s(up, 12)\n{DAILY}06:00\n"
        f"insert_job: since command: true condition: s(up, 0)\n{DAILY}06:00\n"
    )
    wanted = {"next": None, "monday": "58h", "waits": "73h", "recent": "12h", "since": None}
    assert done.written["next"]["day_starts"] == "22:00"  # the only hour that parts none from `up`
    assert {name: done.written[name].get("lookback") for name in wanted} == wanted


def test_a_large_inner_box_ends_in_one_task(imported):
    members = "".join(f"insert_job: m{at} box_name: inner command: true\n" for at in range(30))
    done = imported(
        f"{BOX}insert_job: inner job_type: b box_name: B\n{members}update_job: a condition: s(inner)"
    )
    assert (done.written["a"]["dependency"], done.written["inner"]["dependency"].count("S:m")) == (
        "(S:inner)",
        30,
    )


@pytest.mark.parametrize(
    ("attribute", "good"),
    [("max_exit_success: 2", [0, 1, 2]), ("success_codes: 1,3-4", [1, 3, 4]), ("fail_codes: 1-3", [0, 4])],
)
def test_exit_codes_mean_what_they_did(imported, attribute, good):
    task = imported(f"insert_job: x command: exit $0 # its code\n{attribute}").tasks["x"]
    codes = [subprocess.run(["bash", "-c", task.cmd, str(code)]).returncode for code in range(5)]
    assert [at for at, code in enumerate(codes) if code in task.success_exit_codes] == good


@pytest.mark.parametrize("settings", ["", '[env] # mine\nA = "1"\n', 'env = {A = "1"}\n'])
def test_globals_reach_a_command_as_their_text_did(imported, settings):
    command = r"""printf '[%s]' $$TWO "$${TWO}" 'a$$(TWO)' x$$NONE $$PATH"""
    done = imported(f"insert_job: x command: {command}", "TWO=b c\nNONE=\nPATH=/p", settings=settings)
    ran = subprocess.run(
        ["bash", "-c", done.tasks["x"].cmd], env=os.environ | done.settings.env, capture_output=True
    )
    assert (ran.stdout, "A" in done.settings.env) == (b"[b][c][b c][ab c][x][/p]", bool(settings))


def test_a_second_import_overwrites_nothing_and_may_name_the_first(imported, tmp_path):
    imported(BOX)
    before = (tmp_path / "jobs" / "B.yaml").read_bytes()
    done = imported(BOX.replace("true", "false"))
    assert "already defined" in done.report["B"]["notes"][0]
    assert [path.read_bytes() for path in tmp_path.glob("jobs/*")] == [before]
    done = imported(
        f"insert_job: x command: true condition: s(a) & s(y)\ninsert_job: y command: true\n{DAILY}01:00"
    )
    assert done.written["x"]["after"] == "(S:B/a) and (S:y)"
    assert [done.report[name]["agrees"] for name in "xy"] == [None, True]
    assert "was not played" in done.report["x"]["notes"][-1]


def test_a_calendar_does_not_take_on_the_built_in_one_of_its_name(imported):
    done = imported(
        "calendar: NYSE\n03/04/2027 05:30\ninsert_job: x command: true date_conditions: 1 run_calendar: NYSE"
    )
    assert (done.written["x"]["run_calendar"], done.written["x"]["trigger_times"]) == ("NYSE-2", "05:30")


@pytest.mark.seeded
def test_any_text_gives_files_that_load(tmp_path):
    sample = "".join((SAMPLE / name).read_text() for name in ("estate.jil", "calendars.txt"))
    pieces = [
        "",
        "/*",
        "*/",
        "$$",
        "${E:X}",
        "\udce9",
        "\u2028",
        " condition: ",
        *":\"'\\\n\r\0()&|#-,9é\x1b",
    ]
    for seed in seeds(60):
        rng, text, values = random.Random(seed), list(sample), list((SAMPLE / "globals.txt").read_text())
        for target in [text] * rng.randint(1, 25) + [values]:
            target[rng.randrange(len(target))] = rng.choice(pieces)
        Imported(tmp_path / str(seed), "".join(text), "".join(values))
