from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from easytask_tui.console.rows.outline import Outline
from easytask_tui.definitions.states import State
from easytask_tui.engine.changes import Row

NAMES = ["etl", "etl/reload", "etl/load-us", "etl/load", "loader", "loader/a", "empty", "single"]
GROUPS = ["etl", "loader", "empty"]


def rows(names=NAMES):
    return [
        Row(
            name,
            name.partition("/")[0],
            "group" if name in GROUPS else "task",
            0,
            "/" in name,
            None,
            State.IDLE,
            "",
        )
        for name in names
    ]


def outline_of(names=NAMES):
    outline = Outline()
    outline.replace(rows(names))
    return outline


def shown(outline):
    return [outline.at(line).name for line in range(len(outline))]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("load", "etl/load"),
        ("LOAD-", "etl/load-us"),
        ("loader", "loader"),
        ("etl rel", "etl/reload"),
        ("zz", None),
    ],
)
def test_a_filter_puts_the_cursor_on_the_best_match(query, best):
    outline = outline_of()
    outline.filter(query)
    assert outline.cursor == best


def test_a_filter_looks_inside_folded_groups_and_clearing_it_keeps_the_cursor_in_sight():
    outline = outline_of()
    outline.fold_all()
    outline.filter("-us")
    assert shown(outline) == ["etl", "etl/load-us"]
    outline.filter("")
    assert outline.cursor == "etl/load-us"
    assert shown(outline) == [name for name in NAMES if name != "loader/a"]


def test_cursor_and_selection_hold_on_to_names():
    outline = outline_of()
    outline.move_to(7)
    outline.selected = {"single", "etl/load"}
    outline.replace(rows(["new", "single", "other"]))
    assert outline.cursor == "single"
    assert [row.name for row in outline.targets()] == ["single"]


STEPS = st.one_of(
    st.tuples(st.just("fold"), st.sampled_from(NAMES), st.booleans()),
    st.tuples(st.just("fold_all")),
    st.tuples(st.just("filter"), st.sampled_from(["", " ", "l", "lo", "load", "load e", "e", "zz"])),
    st.tuples(st.just("move_to"), st.integers(-1, 9)),
    st.tuples(st.just("change"), st.sampled_from(NAMES), st.sampled_from(State)),
    st.tuples(st.just("reload")),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(STEPS, max_size=12))
def test_what_is_kept_step_by_step_equals_what_is_worked_out_afresh(steps):
    outline = outline_of()
    for step, *arguments in steps:
        if step == "change":
            outline.update([outline.row(arguments[0])._replace(state=arguments[1])])
        elif step == "reload":
            outline.replace([outline.row(name) for name in NAMES])
        else:
            getattr(outline, step)(*arguments)

        every = [outline.row(name) for name in NAMES]
        matches = [row for row in every if all(word in row.name for word in outline.query.split())]
        heads = {row.job for row in matches}
        assert shown(outline) == [
            row.name
            for row in every
            if row.name in heads or (row in matches and not outline.is_folded(row.job))
        ]
        assert outline.cursor in (shown(outline) or [None])
        assert +outline.counts == Counter(row.state for row in every if row.kind == "task")
        assert +outline.tally("etl") == Counter(row.state for row in every[1:4])
