import random
from contextlib import suppress
from datetime import date

import pytest

from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.definitions.calendars.folder import plain
from easytask_tui.definitions.calendars.ics_files import read_ics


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
    ("text", "fault"),
    [
        (ics("DTSTART;VALUE=DATE:20270230"), "x:3: this event has a bad DTSTART"),
        (ics("SUMMARY:when?"), "x:3: this event has no DTSTART"),
        (ics("DTSTART;TZID=Mars/Base:20270101T100000"), "unknown time zone"),
        (ics("DTSTART:20270101T100000\nRRULE:FREQ=SECONDLY"), "more than once an hour"),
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
