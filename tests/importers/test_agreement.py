"""An import is played beside AutoSys's rules. The times here are what AutoSys would do."""

import tomllib
from datetime import date, timedelta

import pytest

from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.importers.jil.durations import read_durations
from easytask_tui.importers.jil.estate import Estate
from tests.importers.estates import tried

WEEK = "--from", "2027-01-04T12:00", "--to", "2027-01-11T12:00"


def job(name, more="", at=None, days="all"):
    times = f'date_conditions: 1 days_of_week: {days} start_times: "{at}"\n' if at else ""
    kind = "" if "job_type" in more else "command: true"
    return f"insert_job: {name} {kind}\n{more}\n{times}"


@pytest.fixture
def imported(make_workspace):
    def run(*jobs, options=()):
        place = make_workspace(settings='timezone = "UTC"\n')
        (place.root / "x.jil").write_text("".join(jobs))
        place.report = place.json("import", "jil", place.root / "x.jil", "--active", *options)
        place.jobs = {each["job"]: each for each in place.report["jobs"]}
        place.written = {each["name"]: each for each in place.json("tasks", "export", "--files")}
        return place

    return run


def starts(place, name):
    steps = place.json("simulate", *WEEK)
    return [each["started_at"][8:16] for each in steps if each["name"] == name and each["state"] == "SUCCESS"]


NIGHT = (
    job("RISK", at="23:00", days="mo,tu,we,th,fr"),
    job("GL", at="01:00", days="tu,we,th,fr,sa"),
    job("REG", "condition: s(RISK,12.00) & s(GL,12.00)"),
)


def test_a_follower_of_both_sides_of_midnight_runs_on_that_nights_work(imported):
    place = imported(*NIGHT)
    assert starts(place, "REG") == [f"0{day}T01:00" for day in range(5, 10)]
    assert [each["agrees"] for each in place.jobs.values()] == [True] * 3
    assert (place.written["GL"]["day_of_week"], place.written["GL"]["day_starts"]) == ("1111100", "12:00")


def test_with_a_day_that_parts_them_it_needs_a_hand_and_the_report_says_when(imported):
    place = imported(*NIGHT, options=["--day-starts", "00:00"])
    assert (place.jobs["REG"]["agrees"], place.jobs["REG"]["class"]) == (False, "needs a hand")
    assert f"On the night of {place.jobs['REG']['disagrees_on']}, AutoSys" in place.jobs["REG"]["notes"][0]


def test_a_success_that_is_older_than_the_look_back_does_not_count(imported):
    place = imported(job("TB", at="01:00"), job("CLOSE", "condition: s(TB,06.00)", at="23:30"), job("IDLE"))
    assert starts(place, "CLOSE/CLOSE")[:2] == ["05T01:00", "06T01:00"]
    assert [each["agrees"] for each in place.jobs.values()] == [True, True, None]


def test_a_calendar_moves_with_the_days_under_a_new_name_and_a_rare_date_is_played(imported):
    day = date.today() + timedelta(100)  # noqa: DTZ011
    rare = 'condition: s(RISK,12.00)\ndate_conditions: 1 run_calendar: YEAR_END start_times: "02:00"'
    place = imported(f"calendar: YEAR_END\n{day:%m/%d/%Y}\n", job("RISK", at="23:00"), job("RARE", rare))
    assert (place.jobs["RARE"]["agrees"], place.written["RARE"]["run_calendar"]) == (
        True,
        "YEAR_END-day-before",
    )
    assert str(day - timedelta(1)) in (place.root / "calendars/YEAR_END-day-before.csv").read_text()


def test_real_run_times_count(imported, tmp_path):
    estate = job("SLOW", at="18:00"), job("NEXT", "condition: s(SLOW,02.00)", at="23:00")
    (tmp_path / "times.csv").write_text("\ufeffjob,seconds\r\nSLOW,14400\r\n")
    place = imported(*estate, options=["--durations", tmp_path / "times.csv"])
    assert (place.jobs["NEXT"]["agrees"], place.written["NEXT"]["lookback"]) == (True, "5h")
    assert imported(*estate).written["NEXT"]["lookback"] == "2h"
    (tmp_path / "times.csv").write_text("SLOW,14400\nNEXT,long")
    told = place.cli(
        "import", "jil", place.root / "x.jil", "--durations", tmp_path / "times.csv", exits=1
    ).stderr
    assert "times.csv:2" in told


@pytest.mark.parametrize(
    ("box", "member", "words"),
    [
        ("term_run_time: 5", "job_terminator: 0", "FAILED and not TERMINATED"),
        ("", "condition: s(a)", "keep it RUNNING"),
    ],
)
def test_a_box_that_fails_otherwise_is_not_called_the_same(imported, box, member, words):
    place = imported(
        job("B", f"job_type: b {box}", at="22:00"), job("a", "box_name: B"), job("b", f"box_name: B {member}")
    )
    assert all(
        each["class"] == "differs" and words in " ".join(each["notes"]) for each in place.jobs.values()
    )


def test_a_job_starts_after_an_outage_but_never_outside_its_window(imported):
    place = imported(
        job("any", "machine: db", at="22:00"),
        job("gated", 'machine: db run_window: "21:00-23:00"', at="22:00"),
    )
    found = [(each.get("catchup"), each["task_accept_expiry_time"]) for each in place.written.values()]
    assert found == [("latest", "7d"), (None, "60m")]


def test_a_note_with_no_effect_is_said_once_and_last(imported):
    place = imported(*NIGHT, *(job(f"j{number}", "permission: gx", at="09:00") for number in range(66)))
    assert place.report["counts"] == {"same": 68, "differs": 1, "needs a hand": 0}
    for each in place.root.glob("jobs/*"):
        each.unlink()
    text = place.cli("import", "jil", place.root / "x.jil", "--dry-run").stdout
    assert text.count("permission") == 1
    assert text.index("REG") < text.index("permission")


def test_exit_codes_sections_box_guards_and_virtual_machines_carry_over(imported):
    place = imported(
        "insert_machine: FARM type: v\nmachine: one\nmachine: two\n",
        job("B", "job_type: b"),
        job("FEES", "job_type: b box_name: B"),
        job("EU", "job_type: b box_name: FEES"),
        job("a", "box_name: EU machine: FARM max_exit_success: 4"),
        job("b", "box_name: B condition: e(a) = 4"),
        job("C", "job_type: b condition: n(B)"),
        job("c", "box_name: C"),
    )
    first, second = place.written["B"]["tasks"]
    assert (first["section"], first["run_on_host"], second["dependency"]) == (
        "FEES/EU",
        "FARM",
        "(V:a.exit_code == 4)",
    )
    assert place.written["B"]["pool"] == place.written["C"]["pool"] == {"B-or-C": 1}
    assert tomllib.loads(place.workspace.settings_file.read_text())["hosts"] == {
        "FARM": {"ssh": ["one", "two"]}
    }


@pytest.mark.parametrize("first", range(0, 40, 20))
def test_random_estates_agree_and_few_need_a_hand(tmp_path, first):
    counts = []
    for seed in range(first, first + 20):
        (root := tmp_path / str(seed)).mkdir()
        counts.append(tried(seed, root))
    assert sum(each["hands"] for each in counts) < sum(each["commands"] for each in counts) / 5


@pytest.mark.parametrize(
    "text",
    [
        "job,minutes\nSLOW,240",
        "SLOW;4:00:00",
        "Run times\n\nname,runs,avg_seconds\nSLOW,20,14400,",
        "job,hrs\nSLOW,4",
        "job,milliseconds\nSLOW,14400000",
        "Details,Values\njob,minutes\nSLOW,240",
    ],
)
def test_run_times_are_read_as_people_save_them(text):
    assert [(each.name, each.seconds) for each in read_durations("x", text)] == [("SLOW", 14400)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("job,seconds\nSLOW,14,400", 2),
        ('SLOW,"14,400"\nNEXT,5', 1),
        ("SLOW;12,5\nNEXT;5", 1),
        ("SLOW,4h\nNEXT,5", 1),
        ("job,seconds\nSLOW,n/a\nNEXT,5", 2),
    ],
)
def test_a_run_time_that_cannot_be_read_is_neither_guessed_nor_passed_over(text, line):
    with pytest.raises(InvalidDefinitions, match=f"x:{line}: .* is no run time"):
        list(read_durations("x", text))


@pytest.mark.parametrize(("text", "words"), [("", "no run time"), ("SLOW,5\nSLOW,9", "given again")])
def test_run_times_that_are_missing_or_given_twice_get_a_warning(text, words):
    estate = Estate()
    estate.read("x.jil", job("SLOW"))
    estate.read_durations("times.csv", text)
    (warning,) = estate.problems
    assert warning.severity == "warning" and words in warning.message


def test_a_holiday_that_is_months_away_is_played(imported):
    day = date.today() + timedelta(100)  # noqa: DTZ011
    risk = job("RISK", "exclude_calendar: HOLIDAYS", at="23:00")
    place = imported(
        f"calendar: HOLIDAYS\n{day:%m/%d/%Y}\n", risk, job("GL", "condition: s(RISK,12.00)", at="01:00")
    )
    assert (place.jobs["GL"]["agrees"], place.jobs["GL"]["disagrees_on"]) == (False, str(day + timedelta(1)))


@pytest.mark.parametrize("condition", ["e(LOAD) = 4", "f(LOAD)"])
def test_a_member_that_waits_for_trouble_differs_and_needs_no_hand(imported, condition):
    place = imported(
        job("EOD", "job_type: b", at="22:00"),
        job("LOAD", "box_name: EOD max_exit_success: 4"),
        job("FIX", f"box_name: EOD condition: {condition}"),
        job("TELL", "box_name: EOD condition: s(FIX)"),
    )
    assert [each["class"] for each in place.jobs.values()] == ["differs"] * 4
    assert "keeps the box RUNNING" in str(place.jobs["FIX"]["notes"])
    assert len(starts(place, "EOD/LOAD")) == 7


def test_days_that_rest_on_a_guessed_run_time_say_so(imported):
    send = job("SEND", "condition: s(BATCH)\ndate_conditions: 1 days_of_week: tu,we,th,fr,sa")
    assert "--durations" in str(imported(job("BATCH", at="23:00"), send).jobs["SEND"]["notes"])
