import pytest

PLANT = """\
date,end,reason,kind
2027-12-31,2028-01-01,Stocktaking,closed
2027-04-30,,Eve,Half day
2027-02-20 22:00,2027-02-21 02:00,Disk swap,closed
"""


@pytest.fixture
def place(make_workspace):
    job = {"name": "t", "cmd": "true", "calendar": ["plant", "il_holidays"]}
    place = make_workspace(job, settings='[calendars.plant]\nleave_out = "half day"')
    (place.root / "calendars").mkdir()
    (place.root / "calendars" / "Plant.csv").write_text(PLANT)
    return place


def test_show_lists_each_day_and_blackout_that_counts(place):
    times = {"from": "2027-02-20T22:00:00", "until": "2027-02-21T02:00:00"}
    assert place.json("calendars", "show", "plant") == [
        {"date": "2027-02-20", "reason": "Disk swap", **times},
        {"date": "2027-12-31", "reason": "Stocktaking"},
        {"date": "2028-01-01", "reason": "Stocktaking"},
    ]
    table = place.cli("calendars", "show", "plant", "--year", 2028).stdout
    assert table.split() == ["DATE", "FROM", "UNTIL", "REASON", "2028-01-01", "Stocktaking"]
    nyse = place.json("calendars", "show", "NYSE", "--year", 2027)
    assert len(nyse) == 10 and {"date": "2027-03-26", "reason": "Good Friday"} in nyse


def test_list_has_the_files_and_the_built_in_calendars_in_use(place):
    israel, plant = place.json("calendars", "list")
    assert (israel["name"], israel["weekend"], israel["used_by"]) == ("IL_HOLIDAYS", "Fri, Sat", ["t"])
    assert (plant["name"], plant["first"], plant["last"]) == ("Plant", "2027-02-20", "2028-01-01")


def test_an_unknown_or_faulty_calendar_is_an_error_and_hides_no_other(place):
    assert 'Did you mean "Plant"' in place.cli("calendars", "show", "Plnt", exits=1).stderr
    (place.root / "calendars" / "bad.csv").write_text("03/04/2027")
    assert "calendars/bad.csv:1" in place.cli("calendars", "show", "bad", exits=1).stderr
    assert "Plant" in place.cli("calendars", "list", exits=1).stdout
    assert len(place.json("calendars", "show", "plant")) == 3
