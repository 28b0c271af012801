"""Which values of other jobs, and of earlier runs, a task may read."""

import pytest

from easytask_tui.definitions.renames import Renames
from tests.definitions.documents import errors_in
from tests.support.play import group, single, task

UP = group("up", a=task(), b=task(depends_on="a"), c=task())


@pytest.mark.parametrize(
    ("fields", "value", "fault"),
    [
        ({"after": "S:up"}, "up/c.x", ""),
        ({"after": "S:up/b"}, "up/a.x", ""),
        ({"wait_for": "S:up/b"}, "up/b.x", ""),
        ({}, "down.x previous", ""),
        ({"after": "S:up/b"}, "up/c.x", "is not upstream of it"),
        ({}, "up/a.x", "is not upstream of it"),
        ({"after": "S:up"}, "a.x", "Write up/a."),
        ({"after": "S:up"}, "up.x", "is not a task"),
        ({}, "down.x", '" previous"'),
        ({"after": "S:up"}, "up/a.x previous", "is not a task of its own job"),
    ],
)
def test_it_must_have_ended_by_then(fields, value, fault):
    found = errors_in(UP, single("down", env={"X": f"${{V:{value}}}"}, **fields))
    assert fault in found and bool(found) == bool(fault)


def test_a_previous_value_is_only_for_env():
    assert '"env"' in errors_in(single("a", cmd="echo ${V:a.x previous}"))


def test_renames_reach_both_kinds():
    env = {"A": "${V:up/a.x}", "B": "${V:one.x}", "C": "${V:a.x previous}"}
    renames = Renames({"up": "top", "one": "uno", "a": "no"}, {"down": {"a": "z"}})
    (member,) = renames.of_document(group("down", a=task(env=env)))["tasks"]
    assert list(member["env"].values()) == ["${V:top/a.x}", "${V:uno.x}", "${V:z.x previous}"]
