import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.definitions.reading.json_reader import read_json

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@settings(derandomize=True, database=None, deadline=None)
@given(json_values, st.booleans())
def test_plain_json_means_what_it_always_does(value, escaped):
    assert read_json("a.json", json.dumps(value, ensure_ascii=escaped)) == [value]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_json_is_read_as_people_write_it(line_end):
    text = '\ufeff// one\n{"a": "x // y # z", # two\n /* three\n */ "b": [1, 2,],}\n{"c": 3}, {}'
    first, second, third = read_json("a.json", text.replace("\n", line_end))
    assert (first, second, third) == ({"a": "x // y # z", "b": [1, 2]}, {"c": 3}, {})
    assert (first.line_of("a"), first.line_of("b"), second.lines.number(second.start)) == (2, 4, 5)


def test_a_span_covers_exactly_its_value():
    text = '\ufeff{\r\n "é" : /* why */ [1, 2] ,}'
    span = read_json("a.json", text)[0].spans["é"]
    assert text[span.value : span.end] == "[1, 2]"


@pytest.mark.parametrize(
    ("text", "line", "fault"),
    [
        ('{"a": 1\n"b": 2}', 2, "comma is missing"),
        ('{"a"\n 1}', 1, "no colon"),
        ('\n{"a": [1,\n', 2, "never closed"),
        ('{"a": "b\n"}', 1, "does not end on its line"),
        ('{"a": "\\d"}', 1, "backslash"),
        ("{\n'a': 1}", 2, "straight double quotes"),
        ("{\n“a”: 1}", 2, "straight double quotes"),
        ('{"day_of_week": 0111110}', 1, "start with 0"),
        ("{} /* a", 1, "comment is never closed"),
        ("[1,,2]", 1, "expected a value"),
        ("[" * 101, 1, "limit of 100 levels"),
        ("9" * 5000, 1, "not a JSON value"),
    ],
)
def test_bad_syntax_is_placed_and_named(text, line, fault):
    with pytest.raises(InvalidDefinitions, match=f"(?s)^a.json:{line}: .*{fault}"):
        read_json("a.json", text)


@pytest.mark.parametrize("definition", ['{"name": "a"}', "{}"])
def test_too_many_definitions_are_refused(definition):
    assert len(read_json("a.json", definition * 3, room=3)) == 3
    with pytest.raises(InvalidDefinitions, match="limit of 2,000,000 definitions"):
        read_json("a.json", definition * 4, room=3)
