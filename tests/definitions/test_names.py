import pytest

from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.names import Names, UnknownName

NAMES = Names(
    [
        ("etl", "1"),
        ("etl/fetch", "1"),
        ("etl/load", "7"),
        ("web/load", None),
        ("web/etl", "fetch"),
        ("7up", "8"),
    ]
)


@pytest.mark.parametrize(
    ("text", "full_name"),
    [("etl", "etl"), ("web/load", "web/load"), ("fetch", "etl/fetch"), ("7", "etl/load")],
)
def test_a_full_name_comes_before_a_bare_name_and_that_before_an_id(text, full_name):
    assert NAMES.resolve(text) == full_name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("load", 'could be "etl/load" or "web/load"'),
        ("1", 'could be "etl" or "etl/fetch"'),
        ("fecth", 'Did you mean "etl/fetch"'),
        ("ETL/LOAD", 'Did you mean "etl/load"'),
        ("zzz", 'is called "zzz".$'),
    ],
)
def test_what_cannot_be_resolved_says_what_could(text, message):
    with pytest.raises(UnknownName, match=message):
        NAMES.resolve(text)


def test_quoted_text_cannot_drive_the_terminal():
    assert quoted("é\x1b[2J\ud800") == r'"é\x1b[2J\ud800"'
