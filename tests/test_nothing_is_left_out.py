"""Lists that a new field, event or kind of problem must join, and where a missed one would otherwise go unnoticed."""

import dataclasses
import re
from unittest.mock import Mock

import pytest

from easytask_tui.console.actions import ACTIONS
from easytask_tui.console.operating import rights, wording
from easytask_tui.definitions.catalogue import Task
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.problems import Problem, ProblemKind
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.engine.rules import redefining
from easytask_tui.runners.order import Assignment
from easytask_tui.runners.remote.messages import PROTOCOL
from easytask_tui.service.roles import Role
from easytask_tui.store.tables import ATTEMPT, PROBLEM
from reference.pages import DOCS

CHANGE_NO_RESULT = """
    name full_name source tid description team instance task_owner section renamed_from unreadable
    max_run_time warn_after warn_under must_start_by must_finish_by task_accept_expiry_time alert
    retry_attempts retry_delay retry_backoff retry_max_delay retry_on ignore_failure success_exit_codes repeatable
    call max_parallel approval not_before pool priority weekend
"""
ASSIGNED_IN_PROTOCOL = {
    3: """
        name accept_within pass_env shared_env script script_variables user profile profile_text env secrets
        secret_profiles facts not_secret upstream_values success_exit_codes cwd stdout stderr max_run_time
        kill_grace watch lists_lines
    """
}


@pytest.mark.parametrize(
    ("kind", "table", "elsewhere"), [(Problem, PROBLEM, {"occurrences"}), (Attempt, ATTEMPT, set())]
)
def test_every_field_has_a_column(kind, table, elsewhere):
    assert {each.name for each in dataclasses.fields(kind)} - set(table.c.keys()) == elsewhere, (
        "Add a migration"
    )


def test_a_rerun_with_the_latest_definition_sees_every_field_that_can_change_a_result():
    names = Task(*Task._fields)
    compared = {*redefining._WHAT_IT_DOES(names), *redefining._WHETHER_IT_RUNS(names)}
    assert set(Task._fields) - compared == set(CHANGE_NO_RESULT.split()), (
        "Add it to rules/redefining.py, or here"
    )


def test_the_protocol_goes_up_when_an_assignment_changes():
    expected = set(ASSIGNED_IN_PROTOCOL.get(PROTOCOL, "").split())
    assert set(Assignment.__annotations__) == expected, "An older worker would ignore it: raise PROTOCOL"


@pytest.mark.parametrize("action", [each for each in ACTIONS if each.sends], ids=lambda each: each.id)
def test_an_action_that_sends_needs_a_right(action):
    viewer = Mock(user=Mock(role=Role.VIEWER, may=lambda *_: False))
    assert not rights.allow(viewer, action, None)


def test_every_event_that_the_console_asks_about_has_its_words():
    assert set(Verb) - wording._WORDS.keys() == {Verb.ENABLE_DEBUG, Verb.DISABLE_DEBUG, Verb.TEST_ALERT}


@pytest.mark.parametrize(("page", "members"), [("api.md", Verb), ("concepts.md", ProblemKind)])
def test_the_manual_names_each(page, members):
    named = set(re.findall(r"`(\w+)`", (DOCS / page).read_text("utf-8")))
    assert [each.value for each in members if each.value not in named] == []
