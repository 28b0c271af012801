import random
from contextlib import suppress
from datetime import date, datetime

import pytest

from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.definitions.calendars import ics_files
from easytask_tui.definitions.calendars.folder import plain
from easytask_tui.definitions.calendars.leaving_out import LeaveOut


def read_ics(file, text):
    return ics_files.read_ics(file, text, LeaveOut(), [])


def ics(*events):
    body = "".join(f"BEGIN:VEVENT\nUID:{at}\n{each}\nEND:VEVENT\n" for at, each in enumerate(events))
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{body}END:VCALENDAR\n".replace("\n", "\r\n")


BANK = ics(
    "DTEND;VALUE=DATE:20270327\nDTSTART;VALUE=DATE:20270326\nSUMMARY:Good\n  Friday",
    "DTSTART;VALUE=DATE:20201225\nRRULE:FREQ=YEARLY\nEXDATE;VALUE=DATE:20281225\nSUMMARY:Christmas",
    "DTSTART;VALUE=DATE:20270601\nSTATUS:CANCELLED",
)


def test_whole_days_are_holidays_with_their_repeats_and_other_files_get_a_warning(load, tmp_path):
    (tmp_path / "calendars").mkdir()
    (tmp_path / "calendars" / "bank.ics").write_text("\ufeff" + BANK)
    (tmp_path / "calendars" / "plant.xlsx").write_bytes(b"PK\0")
    loaded = load({"name": "t", "cmd": "true", "calendar": "bank"})
    (bank,) = loaded.catalogue.jobs["t"].calendars
    days = [(2027, 3, 26), (2027, 3, 27), (2027, 6, 1), (2028, 12, 25), (2060, 12, 25)]
    assert [bank.holiday_on(date(*day)) for day in days] == ["Good Friday", None, None, None, "Christmas"]
    assert [(each.severity, each.file) for each in loaded.problems] == [("warning", "calendars/plant.xlsx")]


def test_events_that_share_a_uid_are_all_kept():
    assert len(read_ics("x", ics("DTSTART:20270101", "DTSTART:20270102").replace("UID:1", "UID:0"))) == 2


def test_a_repeating_blackout_keeps_its_local_time_when_the_clocks_change():
    text = ics("DTSTART;TZID=Europe/London:20270321T220000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY;COUNT=2")
    assert plain(read_ics("x", text))["blackouts"] == [
        ["2027-03-21T22:00:00+00:00", "2027-03-21T23:00:00+00:00", ""],
        ["2027-03-28T22:00:00+01:00", "2027-03-28T23:00:00+01:00", ""],
    ]


@pytest.mark.parametrize(
    ("start", "length", "end"),
    [
        ("0327T230000", "DURATION:PT4H", "03-28T04:00:00+01:00"),
        ("1030T230000", "DURATION:PT4H", "10-31T02:00:00+00:00"),
        ("0327T120000", "DURATION:PT24H", "03-28T13:00:00+01:00"),
        ("0327T120000", "DURATION:P1D", "03-28T12:00:00+01:00"),
        ("0326T230000", "DURATION:P1DT4H", "03-28T04:00:00+01:00"),
        ("0320T230000", "DURATION:PT4H\nRRULE:FREQ=WEEKLY;COUNT=2", "03-28T04:00:00+01:00"),
        ("0327T230000", "DTEND;TZID=Europe/London:20270328T030000", "03-28T03:00:00+01:00"),
        ("0327T230000", "DTEND:20270328T030000Z", "03-28T04:00:00+01:00"),
        (
            "0320T230000",
            "DTEND;TZID=Europe/London:20270321T030000\nRDATE:20270327T230000Z",
            "03-28T04:00:00+01:00",
        ),
    ],
)
def test_hours_are_exact_and_days_go_by_the_clock_when_the_clocks_change(start, length, end):
    spans = read_ics("x", ics(f"DTSTART;TZID=Europe/London:2027{start}\n{length}"))
    assert max(spans).end == datetime.fromisoformat(f"2027-{end}")


@pytest.fixture
def reasons(load, tmp_path):
    """The holidays of a feed with these bytes, and the workspace's problems."""

    def reasons(data, **settings):
        (tmp_path / "calendars").mkdir(exist_ok=True)
        (tmp_path / "calendars" / "Feed.ics").write_bytes(data)
        loaded = load({"name": "t", "cmd": "true", "calendar": "feed"}, **settings)
        holidays = loaded.catalogue.calendars["Feed"]["holidays"] if loaded.catalogue else []
        return [reason for _, _, reason in holidays], "\n".join(map(str, loaded.problems))

    return reasons


@pytest.mark.parametrize("fold", [b"\r\n ", b"\n\t"])
def test_a_line_may_be_folded_after_any_byte(reasons, fold):
    name = "Fête du 元日 🎉 day"
    summary = name.encode()
    events = [f"DTSTART:{2001 + at}0101\nSUMMARY:@" for at in range(len(summary) + 1)]
    data = ics(*events).encode()
    for at in range(len(summary)):
        data = data.replace(b"@", summary[:at] + fold + summary[at:], 1)
    data = data.replace(b"@", fold.join(bytes([each]) for each in summary))
    assert reasons(data) == ([name] * len(events), "")


def test_a_feed_in_another_encoding_is_still_refused(reasons):
    assert (
        "Feed.ics:6: this file is not UTF-8"
        in reasons(ics("DTSTART:20270101\nSUMMARY:Fête").encode("cp1252"))[1]
    )


FEED = ics(
    "DTSTART:20270101\nSUMMARY:New Year\nDESCRIPTION:Public holiday\\, not an observance",
    "DTSTART:20270214\nSUMMARY:Valentine\nDESCRIPTION:Observance\\nTo hide observances, go to Settings",
    "DTSTART:20270220\nSUMMARY:春节 补班",
    "DTSTART:20270430\nSUMMARY:Eve\nDESCRIPTION:A shortened\\nworking day",
    "DTSTART:20271126\nSUMMARY:Friday\nCATEGORIES:Markets,Early close",
).encode()


def test_observances_and_what_the_settings_leave_out_are_not_holidays(reasons):
    assert reasons(FEED) == (["New Year", "春节 补班", "Eve", "Friday"], "")
    texts = ["补班", "SHORTENED working", "early close"]
    assert reasons(FEED, calendars={"FEED": {"leave_out": texts}}) == (["New Year"], "")


def test_a_setting_that_leaves_nothing_out_is_reported(reasons):
    assert (
        '"halfday", which nothing in calendars/Feed.ics'
        in reasons(FEED, calendars={"feed": {"leave_out": "halfday"}})[1]
    )
    assert '"fed", which is not a file' in reasons(FEED, calendars={"fed": {"leave_out": "x"}})[1]


def test_what_is_not_an_event_gets_a_warning(reasons):
    busy = b"BEGIN:VFREEBUSY\r\nFREEBUSY:20270101T100000Z/PT1H\r\nEND:VFREEBUSY\r\nBEGIN:VEVENT"
    holidays, problems = reasons(FEED.replace(b"BEGIN:VEVENT", busy, 1))
    assert len(holidays) == 4 and 'Feed.ics:3: "VFREEBUSY" is not an event' in problems


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (ics("DTSTART;VALUE=DATE:20270230"), "x:3: this event has a bad DTSTART"),
        (ics("SUMMARY:when?"), "x:3: this event has no DTSTART"),
        (ics("DTSTART;TZID=Mars/Base:20270101T100000"), "unknown time zone"),
        (ics("DTSTART:20270101T100000\nRRULE:FREQ=SECONDLY"), "more than once an hour"),
        (ics("DTSTART:20270101T100000Z\nDTEND;TZID=Mars/Base:20270101T110000"), "unknown time zone"),
        (ics("DTSTART:20270101T100000Z\nEXDATE;TZID=Mars/Base:20270101T110000"), "unknown time zone"),
        (ics("DTSTART:20270105\nDTEND:20270101"), "x:3: this event ends before it starts"),
        (ics("DTSTART:20270105T100000\nDURATION:-PT1H"), "ends before it starts"),
        (ics("DTSTART:20270101\nDTEND:20270102\nDURATION:P3D"), "a DTEND and a DURATION that disagree"),
        (ics("DTSTART:20270101\nDTSTART:20270102"), "more than one DTSTART"),
        (BANK + BANK.replace("END:VEVENT", "X:", 1), "a BEGIN has no END"),
        (BANK[:-40], "not a valid iCalendar file"),
        ("<html>Not found</html>", "not a valid iCalendar file"),
    ],
)
def test_a_damaged_file_is_refused(text, fault):
    with pytest.raises(InvalidDefinitions, match=fault):
        read_ics("x", text)


def test_any_text_gives_dates_or_errors():
    rng = random.Random(1)
    for _ in range(100):
        text = list(BANK)
        for _ in range(rng.randint(1, 4)):
            text[rng.randrange(len(text))] = rng.choice(["", *':;=,\n 09TZ\\"é'])
        with suppress(InvalidDefinitions):
            plain(read_ics("x", "".join(text)))
