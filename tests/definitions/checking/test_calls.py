"""What `check` says of a step with `call`."""

import pytest

from tests.definitions.documents import errors_in
from tests.support.play import group, single

EXPORT = single("export", params={"region": {"choices": ["eu", "us"]}})


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ({"with": {"region": "eu"}}, ""),
        ({"with": {"region": "${E:EASYTASK_ITEM}"}, "for_each": ["eu"]}, ""),
        ({}, 'needs a value for "region"'),
        ({"with": {"region": "eu", "regoin": "eu"}}, "does not have"),
        ({"with": {"region": "mars"}}, "not one of its choices"),
        ({"with": {"region": "${E:HOME}"}}, "which its run does not have"),
        ({"with": {"region": "${V:other.x}"}}, "other"),
        ({"with": {"region": "eu"}, "cmd": "true"}, "a call runs no command"),
        ({"with": {"region": "eu"}, "retry_attempts": 2}, "Give it to the job that it calls"),
        ({"call": "exprot"}, '"export"'),
        ({"call": None, "cmd": "true", "with": {"region": "eu"}}, 'has "with", but no "call"'),
    ],
)
def test_it_gives_the_called_job_what_that_takes(step, fault):
    found = errors_in(EXPORT, group("job", eu={"call": "export"} | step))
    assert fault in found and bool(found) == bool(fault)


def test_a_groups_defaults_for_commands_pass_a_call_by():
    job = group("job", {"defaults": {"retry_attempts": 2, "env": {"A": "1"}}}, eu={"call": "plain"})
    assert not errors_in(single("plain"), job)


@pytest.mark.parametrize("last", ["a", "b"])
def test_a_cycle_of_calls_is_an_error(last):
    assert "cycle" in errors_in({"name": "a", "call": "b"}, group("b", step={"call": last}))


def test_a_job_that_runs_for_files_cannot_be_called():
    assert "feed" in errors_in(single("feed", on_file="in/*"), {"name": "a", "call": "feed"})
