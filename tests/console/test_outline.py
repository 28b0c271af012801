from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from easytask_tui.console.rows.order import SortOrder
from easytask_tui.console.rows.outline import Outline
from easytask_tui.console.rows.problems import ListedProblems
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rows import Row, Sign
from easytask_tui.store.problems import ProblemRecord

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
    assert outline.focus == best


def test_a_filter_looks_inside_folded_groups_and_clearing_it_keeps_the_cursor_in_sight():
    outline = outline_of()
    outline.fold_all()
    outline.filter("-us")
    assert shown(outline) == ["etl", "etl/load-us"]
    outline.filter("")
    assert outline.focus == "etl/load-us"
    assert shown(outline) == [name for name in NAMES if name != "loader/a"]


def test_cursor_and_selection_hold_on_to_names():
    outline = outline_of()
    outline.move_to(7)
    outline.selected = {"single", "etl/load"}
    outline.replace(rows(["new", "single", "other"]))
    assert outline.focus == "single"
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
        assert outline.focus in (shown(outline) or [None])
        assert +outline.counts == Counter(row.state for row in every if row.kind == "task")
        assert +outline.tally("etl") == Counter(row.state for row in every[1:4])


def member(name, place, state, **fields):
    return Row(f"etl/{name}", "etl", "task", 0, place, None, State[state], "", **fields)


def single(name, place, state, reason="", **fields):
    return Row(name, name, "task", place, 0, None, State[state], reason, **fields)


def night():
    outline = Outline()
    outline.replace(
        [
            Row("etl", "etl", "group", 0, 0, None, State.RUNNING, "", started_at=10, next_at=900),
            member("merge", 1, "BLOCKED", team="Data Eng"),
            member("eu", 2, "SUCCESS", section="clean", host="db1", started_at=10, finished_at=20),
            member("check", 3, "FAILED", ignored=True, team="ops"),
            member("us", 4, "FAILED", section="clean", host="db2", team="ops", started_at=10, finished_at=50),
            single("backup", 1, "FREEZE", frozen=True, host="db1", next_at=500),
            single("report:daily", 2, "ACTIVE", "", instance="prod", signs={Sign.LATE}),
        ]
    )
    found = (
        (ProblemKind.BLOCKED, "etl/merge"),
        (ProblemKind.FAILED, "etl/us"),
        (ProblemKind.LATE, "report:daily"),
    )
    outline.set_problems(
        ListedProblems(
            ProblemRecord(number, kind, name, name.partition("/")[0], None, 0, 0, 1, "")
            for number, (kind, name) in enumerate(found)
        )
    )
    return outline


def tasks_shown(outline):
    return " ".join(row.bare_name for row in map(outline.at, range(len(outline))) if row.kind == "task")


@pytest.mark.parametrize(
    ("query", "tasks"),
    [
        ("state:failed", "us check"),
        ("STATE:f", "us check"),
        ("state:block,succ", "merge eu"),
        ("state:failed host:db2 team:ops", "us"),
        ("host:db", ""),
        ("host:db* -state:failed", "eu backup"),
        ('team:"data eng"', "merge"),
        ("section:clean !eu", "us"),
        ("instance:prod", "report:daily"),
        ("is:problem", "merge us report:daily"),
        ("is:late,frozen", "backup report:daily"),
        ("report:d", "report:daily"),
        ("back state:", "backup"),
    ],
)
def test_a_row_must_meet_every_term_of_a_filter(query, tasks):
    outline = night()
    outline.filter(query)
    assert (tasks_shown(outline), outline.fault) == (tasks, "")


@pytest.mark.parametrize(
    ("query", "said"), [("hots:db1", '"host:"'), ("-state:fialed", '"failed"'), ("is:xyz", "late, frozen")]
)
def test_a_filter_that_makes_no_sense_shows_nothing_and_says_why(query, said):
    outline = night()
    outline.filter(query)
    assert said in outline.fault and not outline.targets() and not len(outline)


def test_the_row_at_the_cursor_outstays_a_filter_until_the_cursor_leaves():
    outline = night()
    outline.filter("state:failed")
    outline.update([outline.row("etl/us")._replace(state=State.RUNNING)])
    assert (outline.focus, tasks_shown(outline)) == ("etl/us", "us check")
    outline.move_to(len(outline))
    assert (outline.focus, tasks_shown(outline)) == ("etl/check", "check")


@pytest.mark.parametrize(
    ("order", "tasks"),
    [
        (SortOrder.FILE, "merge eu us check backup report:daily"),
        (SortOrder.NAME, "backup check eu us merge report:daily"),
        (SortOrder.STATE, "us eu check merge report:daily backup"),
        (SortOrder.NEXT, "backup merge eu us check report:daily"),
        (SortOrder.DURATION, "us eu merge check backup report:daily"),
    ],
)
def test_sorting_keeps_members_in_their_group_and_section(order, tasks):
    outline = night()
    outline.sort(order)
    assert tasks_shown(outline) == tasks


def test_problems_are_visited_in_turn_with_causes_first_and_within_a_filter_that_has_any():
    outline = night()
    outline.fold_all()
    tour = ["etl/us", "report:daily", "etl/merge", "etl/us"]
    assert [outline.next_problem().name for _ in tour] == tour
    outline.filter("team:ops")
    assert [outline.next_problem().name for _ in range(2)] == ["etl/us", "etl/us"]
    outline.filter("backup")
    assert outline.next_problem().name == outline.focus == "report:daily"
    assert not outline.query


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(SortOrder),
    st.sampled_from(["", "state:failed", "-state:success", "is:problem"]),
    st.lists(st.tuples(st.integers(0, 6), st.sampled_from("FSRB"), st.integers(1, 60)), max_size=10),
)
def test_rows_that_change_under_a_sort_and_a_filter_stand_where_they_would_afresh(order, query, changes):
    def arranged(outline):
        outline.sort(order)
        outline.filter(query)
        return outline

    kept, afresh = arranged(night()), Outline()
    for number, letter, moment in changes:
        kept.update([kept.rows[number]._replace(state=State(letter), started_at=moment, next_at=moment)])
    afresh.replace(kept.rows)
    afresh.set_problems(kept.problems)
    arranged(afresh)
    at_cursor = {name for name in shown(kept) if name in (kept.focus, "etl", "etl//clean")}
    assert [name for name in shown(kept) if name in shown(afresh) or name not in at_cursor] == shown(afresh)
    assert kept.matches == afresh.matches
