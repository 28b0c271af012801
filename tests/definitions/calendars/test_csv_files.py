import json
from datetime import date, timedelta

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.calendars.folder import read_calendars
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.loader import job_of, load_documents
from easytask_tui.definitions.stored import stored_job
from tests.definitions.documents import group

CLEAN = "date,end,reason\n2027-01-18,,Fête\n2027-12-24,2027-12-26,Christmas\n"


def every_day(header, yes, no):
    rows = (f"2027-01-{day:02},{f'{yes},Fête' if day == 18 else no}" for day in range(1, 32))
    return "\n".join([header, *rows])


def weekdays(header, yes, no):
    """Every weekday of a year. One is a holiday."""
    days = (date(2027, 1, 1) + timedelta(number) for number in range(365))
    rows = (f"{day},{yes if day == date(2027, 1, 18) else no}" for day in days if day.weekday() < 5)
    return "\n".join([header, *rows])


@pytest.fixture
def read(tmp_path, write_calendar):
    """The entries of a calendar with this text, or else its problems."""

    def read(text):
        write_calendar("X", text)
        problems = []
        calendar = read_calendars(Workspace(tmp_path), Settings(timezone="UTC"), problems)["X"]
        return "\n".join(map(str, problems)) or [*calendar["holidays"], *calendar["blackouts"]]

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , ").replace("\n", ",,\n,,,,\n\n"),
        "Holidays 2027,,\nExported,2026-11-30\n\n" + CLEAN + '# the end, "almost\n',
        CLEAN + CLEAN,
        "2027-01-18,Fête\n2027-12-24,2027-12-26,Christmas",
        "date,end,reason\n2027-01-18,Fête\n2027-12-24,2027-12-26,Christmas",
        "#,Name,End Date,Weekday,START_DATE\n1,Fête,n/a,Monday,2027-01-18\n2,Christmas,2027-12-26,Friday,2027-12-24",
        "Datum;Ende;Grund\n18.01.2027;;Fête\n24.12.2027;26.12.2027;Christmas",
        '"Monday, January 18, 2027","","Fête"\n"24-Dec-27","12/26/2027","Christmas"',
        "20270118,Fête\n24th of December 2027,2027/12/26,Christmas",
        "2027-01-18 00:00:00,,Fête\n2027-12-24,2027-12-26,Christmas",
    ],
)
def test_a_calendar_is_the_same_however_it_was_saved(read, text):
    assert read(text) == [["2027-01-18", "2027-01-18", "Fête"], ["2027-12-24", "2027-12-26", "Christmas"]]


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2027-01-16 22:00,2027-01-17T02:00:00", "16T22:00:00", "17T02:00:00"),
        ("1/16/2027 10:00 PM,1/17/2027 12:30 AM", "16T22:00:00", "17T00:30:00"),
        ("2027-01-16,22:00,02:00", "16T22:00:00", "17T02:00:00"),
        ("date,from,to\n2027-01-16,9am,24:00", "16T09:00:00", "17T00:00:00"),
        ("2027-01-16 22:00,2027-01-17", "16T22:00:00", "18T00:00:00"),
        ("2027-01-16 00:00,2027-01-17 00:00", "16T00:00:00", "17T00:00:00"),
        ("2027-01-16 22:00", "16T22:00:00", "16T22:01:00"),
        ("2027-01-16T22:00-05:30,23:00", "16T22:00:00-05:30", "16T23:00:00-05:30"),
    ],
)
def test_a_row_with_a_time_is_a_blackout(read, text, start, end):
    assert read(text) == [[f"2027-01-{start}", f"2027-01-{end}", ""]]


@pytest.mark.parametrize("reason", ["May 1", "4th of July", "=SUM(A1); [b]x[/b]"])
def test_a_reason_is_only_text(read, reason):
    assert read(f"2027-05-01,{reason}") == [["2027-05-01", "2027-05-01", reason]]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            "25/12/2027\n12/26/2027\n03/04/2027,x",
            ':3: "03/04/2027" is ambiguous: it could be 4 March or 3 April',
        ),
        ("25/12/27", ':1: "25/12/27" is ambiguous'),
        ("2027-02-30,x\n2027-03-01,y", ':1: "2027-02-30" is not a date or time that exists'),
        ("2027-1-x,x\n2027-03-01,y", ':1: "2027-1-x" is not a date'),
        ("2027-01-16 25:00", "that exists"),
        ("0227-01-16", "outside the years"),
        ("date,reason\n46405,x", ':2: "46405" is a spreadsheet\'s serial number'),
        ("date,reason\n########,x", ":2:"),
        ("date,end,reason\n2027-12-24,TBD,x", ':2: "TBD" is not a date'),
        ("2027-12-24,Dec 26,x", ':1: "Dec 26" is not a date'),
        ("2027-12-24,x\nBoxing Day", ":2: this row has no date"),
        ("2027-12-24,2027-12-23", ":1: this row ends before it starts"),
        ("2027-12-24,22:00,x", "could be the start or the end"),
        ("date,finish\n2027-12-24,2027-12-26", "may or may not be the end"),
        ("2027-01-18 00:00\n2027-12-24 00:00,2027-12-26 00:00", ":2: this range is ambiguous"),
        ("2027-01-01\ndate\n2027-01-02", ':1: "2027-01-01" is above the header'),
        ('2027-01-01,x\n2027-01-02,"open\n2027-01-03,y', ":2: this row is not valid CSV"),
        ("date,is_holiday\n2027-01-01,maybe", ':2: the column "is_holiday" has "maybe"'),
        (every_day("date,kind,name", "rest", "work"), 'the column "kind" may say which are holidays'),
        (weekdays("trade_date,flag", 1, 0), 'the column "flag" may say which are holidays'),
        (weekdays("", 1, 0), "the column 2 may say which are holidays"),
        ("date,is_holiday\n2027-01-01,1\n2027-12-25;1", ":3: this row has no date"),
        ("trade,settle,is_holiday\n2027-01-04,2027-01-05,1", ":2: it is not clear which column"),
        ("1 Januar 2027,x\n2027-12-25,y", ':1: "1 Januar 2027" is not a date'),
        ("January 1,x\n2027-12-25,y", ":1: this row has no date"),
        ("2027-12-24,26 Dezember 2027", ':1: "26 Dezember 2027" is not a date'),
        ('"Monday, January 19, 2027",x', "has the wrong weekday: 2027-01-19 is a Tuesday"),
        ("date,end,reason\n", "lists no dates"),
        pytest.param("2027-01-01\n" * 100_001, "limit of 100,000 rows", id="too long"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_said_with_its_line(read, text, fault):
    problems = read(text)
    assert problems.startswith("calendars/X.csv") and fault in problems


@pytest.mark.parametrize(
    "layout",
    [
        ("date,is_holiday,name", 1, 0),
        ("Date,Holiday,Name", "Yes", ""),
        ("date,Working day?,name", "FALSE", "TRUE"),
    ],
)
def test_a_column_that_says_which_rows_are_holidays_is_obeyed(read, layout):
    assert read(every_day(*layout)) == [["2027-01-18", "2027-01-18", "Fête"]]


@pytest.mark.parametrize(
    "layout",
    [
        ("trade_date,is_holiday", 1, 0),
        ("trade_date,is_holiday", 2, 0),
        ("date,Holiday", -1, 0),
        ("Exchange calendar\nDatum,Market holiday (1/0)", "1.0", "0.0"),
        ("Trading day,is_open", 0, 2),
        ("cal_date,is_open,pretrade_date", "0,2026-12-31", "1,2026-12-31"),
        ("dt,is_holiday,is_closed", "0,1", "0,0"),
        ("dt,is_holiday,is_trading", "1,0", "0,1"),
    ],
)
def test_such_a_column_is_obeyed_whatever_the_dates_are_headed_and_any_number_but_0_is_yes(read, layout):
    assert read(weekdays(*layout)) == [["2027-01-18", "2027-01-18", ""]]


@pytest.mark.parametrize(
    "layout",
    [("date,is_working_day", "no", "yes"), ("dt,is_holiday,is_trading", "1,0", "0,1")],
)
def test_a_file_with_a_column_of_working_days_is_no_run_calendar(only_error, load, write_calendar, layout):
    write_calendar("X", weekdays(*layout))
    job = {"name": "t", "cmd": "true", "cron": "@daily"}
    refusal = only_error(job | {"run_calendar": "x"})
    assert 'task "t" would run only on days off' in refusal
    assert f'the column "{layout[0].split(",")[-1]}"' in refusal and 'name it in "calendar"' in refusal
    assert "only on days off" in only_error(group("g", {"cron": "@daily"}, a={"run_calendar": ["NYSE", "X"]}))
    assert load(job | {"calendar": "X"}).problems == []


def test_a_file_with_only_a_column_of_holidays_may_be_a_run_calendar(load, write_calendar):
    write_calendar("X", weekdays("date,is_holiday", 1, 0))
    job = load({"name": "t", "cmd": "true", "cron": "@daily", "run_calendar": "X"}).catalogue.jobs["t"]
    assert job.runs_on(date(2027, 1, 18)) and not job.runs_on(date(2027, 1, 19))


def test_a_stored_job_opens_though_its_run_calendar_has_a_column_of_working_days(load, write_calendar):
    write_calendar("X", weekdays("date,is_working_day", "no", "yes"))
    stored = json.loads(json.dumps(load({"name": "t", "cmd": "true"}).catalogue.calendars))
    document = {"name": "t", "cmd": "true", "cron": "@daily", "run_calendar": "X"}
    job = stored_job(document, {"t": Source("a", 1)}, Settings(timezone="UTC"), stored)
    assert job.tasks["t"].unreadable == ()
    assert job.runs_on(date(2027, 1, 18)) and not job.runs_on(date(2027, 1, 19))


@pytest.mark.parametrize(
    "row",
    ["{day}", "{day},Trading", "{day},{next_day}", "{day} 00:00,{day} 24:00"],
)
def test_a_calendar_that_would_stop_most_working_days_is_refused(only_error, load, write_calendar, row):
    days = [date(2027, 3, 1) + timedelta(number) for number in range(42) if number % 7 < 3]
    write_calendar("X", "\n".join(row.format(day=day, next_day=day + timedelta(1)) for day in days))
    job = {"name": "t", "cmd": "true", "cron": "@daily"}
    assert "would not run on most working days from 2027-03-01" in only_error(job | {"calendar": "X"})
    assert "most working days" in only_error(group("g", {"defaults": {"calendar": "x"}}, a={}))
    assert load(job | {"run_calendar": "X"}).problems == []


@pytest.mark.parametrize(
    ("days", "more"), [(21, ""), (0, "2027-03-01,2027-08-31"), (60, "2027-03-01,2027-04-29")]
)
def test_a_short_break_or_a_range_is_accepted(load, write_calendar, days, more):
    write_calendar("X", "".join(f"{date(2027, 3, 1) + timedelta(number)}\n" for number in range(days)) + more)
    assert load({"name": "t", "cmd": "true", "calendar": "X"}).problems == []


def test_a_stored_job_opens_whatever_its_calendar_lists():
    days = [str(date(2027, 3, 1) + timedelta(number)) for number in range(60)]
    stored = {"X": {"holidays": [[day, day, ""] for day in days], "blackouts": []}}
    document = {"name": "t", "cmd": "echo ${E:YYYYMMDD -1bd}", "calendar": ["X", "IL_HOLIDAYS", "NYSE"]}
    assert len(job_of(Source("a", 1), document, Settings(timezone="UTC"), calendars=stored).calendars) == 3


@pytest.mark.parametrize(("other", "day"), [("21/04/2027", "2027-05-01"), ("04/21/2027", "2027-01-05")])
def test_the_whole_column_settles_the_order_of_day_and_month(read, other, day):
    assert {start for start, _, _ in read(f"01/05/2027\n{other}")} == {day, "2027-04-21"}


def test_a_file_adds_to_the_built_in_calendar_of_its_name(load, write_calendar):
    write_calendar("nyse", "2027-01-19,Storm")
    (nyse,) = load({"name": "t", "cmd": "true", "calendar": "NYSE"}).catalogue.jobs["t"].calendars
    assert (nyse.holiday_on(date(2027, 1, 19)), nyse.holiday_on(date(2027, 3, 26))) == (
        "Storm",
        "Good Friday",
    )


def test_an_unknown_calendar_is_an_error_and_a_faulty_one_is_blamed_alone(only_error, write_calendar):
    assert 'Did you mean "US_HOLIDAYS"' in only_error(group("g", {"calendar": "US_HOLIDAY"}, a={}))
    assert "calendars/Mine.csv" in only_error(group("g", {"defaults": {"calendar": "Mine"}}, a={}))
    write_calendar("Mine", "03/04/2027")
    assert "ambiguous" in only_error(group("g", {"calendar": "Mine"}, a={}))


def test_stored_calendars_give_the_same_job_and_an_old_version_does_without(load, write_calendar):
    write_calendar("Month end", "2027-01-29\n2027-02-01 09:00,10:00")
    fields = {
        "calendar": ["Month end", "NYSE"],
        "ordinal_day": "last business day of every month",
        "cron": "@daily",
    }
    catalogue = load(group("g", fields, a={"calendar": "Month end", "pool": "db"}), pools={"db": 1}).catalogue
    job, stored = catalogue.jobs["g"], json.loads(json.dumps(catalogue.calendars))
    assert job.schedule.next_after(1_799_000_000).run_date == date(2027, 1, 28)

    settings = Settings(timezone="UTC", pools={"db": 1})
    again = load_documents([(job.source, job.document)], settings, calendars=stored).catalogue.jobs["g"]
    assert (again.calendars, again.schedule) == (job.calendars, job.schedule)
    assert (again.tasks["a"].calendars, again.tasks["a"].pool) == (job.calendars[:1], {"db": 1})

    old = job_of(job.source, job.document, Settings(timezone="UTC"))
    assert [calendar.name for calendar in old.calendars] == ["NYSE"]


def test_a_run_calendar_lists_days_ranges_and_the_dates_of_timed_rows_and_then_ends(load, write_calendar):
    write_calendar("closes", "2027-01-29\n2027-02-25,2027-02-26\n2027-03-31 18:00\n")
    job = load(
        {"name": "t", "cmd": "true", "trigger_times": "06:00", "run_calendar": "closes"}
    ).catalogue.jobs["t"]
    at, dates = 0, []
    while firing := job.schedule.next_after(at):
        at = firing.at
        dates.append(f"{firing.run_date:%m-%d}")
    assert dates == ["01-29", "02-25", "02-26", "03-31"]
    assert job.schedule.last_until(at * 2).at == at
