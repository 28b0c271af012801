import pytest

from tests.definitions.documents import group

NIGHT = {"trigger_times": "22:00"}


@pytest.fixture(params=["scheduled", "follower", "follower of a follower"])
def warnings(request, load):
    def warnings(schedule, not_before):
        ups = [group("up", schedule, a={}), group("mid", {"dependency": "S:up"}, a={})]
        fields = {"scheduled": schedule, "follower": {"dependency": "S:up"}}.get(
            request.param, {"dependency": "S:mid"}
        )
        loaded = load([*ups, group("eod", fields, post={"not_before": not_before})])
        assert loaded.catalogue
        return [problem.message for problem in loaded.problems]

    return warnings


@pytest.mark.parametrize(
    ("schedule", "not_before"),
    [
        (NIGHT, "21:00"),
        (NIGHT, "22:00"),
        (NIGHT, "10:00"),
        ({"every": "1h"}, "00:00"),
        ({"cron": "0 6 29 2 *"}, "05:00"),
    ],
)
def test_a_time_that_has_always_passed_is_pointed_out(warnings, schedule, not_before):
    (message,) = warnings(schedule, not_before)
    assert all(part in message for part in ('"not_before"', '"post"', "no effect", '"day_starts"'))


@pytest.mark.parametrize(
    ("schedule", "not_before"),
    [
        (NIGHT, "22:01"),
        (NIGHT, "09:59"),
        (NIGHT, "00:00"),
        ({"trigger_times": "06:00, 18:00"}, "12:00"),
        ({"every": "7h"}, "01:30"),
        ({}, "01:00"),
    ],
)
def test_a_time_that_can_hold_a_member_back_is_not(warnings, schedule, not_before):
    assert warnings(schedule, not_before) == []


def test_a_follower_is_judged_by_every_group_that_can_open_it(load):
    ups = [group("early", {"trigger_times": "18:00"}, a={}), group("late", NIGHT, a={})]
    either = group("eod", {"dependency": "S:early or S:late"}, post={"not_before": "20:00"})
    assert load([*ups, either]).problems == []


def test_a_default_is_pointed_out_once(load):
    (problem,) = load(group("eod", NIGHT | {"defaults": {"not_before": "21:00"}}, a={}, b={})).problems
    assert "defaults" in problem.message
