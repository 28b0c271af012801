import random
from datetime import UTC, datetime
from itertools import islice

import pytest

from easytask_tui.definitions.composing.proposal import QUESTIONS, Proposal
from tests.definitions.documents import group

FILES = [group("etl", {"trigger_times": "02:00"}, fetch={}), group("same", {"defaults": {"cmd": "true"}})]


@pytest.fixture
def propose(snapshot):
    files = snapshot(FILES)
    return lambda sort="task", **answers: Proposal(files, sort, {"name": "new", "cmd": "true"} | answers)


@pytest.mark.parametrize(
    ("answers", "fields"),
    [
        ({"when": "02:00, 14:30"}, {"trigger_times": "02:00, 14:30"}),
        ({"when": "09:00-17:00-30"}, {"run_frequency": "09:00-17:00-30"}),
        ({"when": "15m", "days": "Fri to Mon, wed"}, {"every": "15m", "day_of_week": "1010111"}),
        ({"when": "@daily", "days": "0111110"}, {"cron": "@daily", "day_of_week": "0111110"}),
        ({"days": "last day of every month"}, {"ordinal_day": "last day of every month"}),
        (
            {"when": "0 6 * * 1; @monthly", "days": "NYSE"},
            {"cron": ["0 6 * * 1", "@monthly"], "run_calendar": "NYSE"},
        ),
        (
            {"more": "warn_after=30m depends_on_past=yes retry_attempts=1 retry_on='[75, 76]'"},
            {"warn_after": "30m", "depends_on_past": True, "retry_attempts": 1, "retry_on": [75, 76]},
        ),
        ({"calendar": "NYSE, US_HOLIDAYS"}, {"calendar": ["NYSE", "US_HOLIDAYS"]}),
    ],
)
def test_answers_become_fields(propose, answers, fields):
    proposal = propose(**answers)
    assert proposal.first_error is None and proposal.fields == {"name": "new", "cmd": "true"} | fields


@pytest.mark.parametrize(
    ("sort", "question", "answer", "said"),
    [
        ("task", "name", "", "needs a name"),
        ("task", "name", "etl", "taken by the group at jobs/a.json:2"),
        ("group", "name", "a b", 'cannot hold " "'),
        ("member", "name", "fetch", "taken by the task"),
        ("task", "cmd", "", "needs a command"),
        ("task", "cmd", "echo ${X:y} ${T:nope}", "placeholder"),
        ("task", "when", "25:00", "not a time of day"),
        ("group", "when", "0 0 30 2 *", "never fires"),
        ("task", "days", "someday", "names no days"),
        ("task", "timezone", "Mars/Olympus", "Mars/Olympus"),
        ("task", "more", "priority=1 must_start_by=soon", "not a time of day"),
        ("task", "more", "max_run_alarm=5", "unknown key"),
        ("task", "more", "pool={db}", "not JSON"),
        ("member", "more", "depends_on=fetch", "cannot be given here"),
        ("task", "calendar", "NYSEE", "unknown calendar"),
        ("member", "task_group", "elt", "No group"),
        ("member", "dependency", "S:new", "Cycle"),
        ("group", "dependency", "S:fetch", "Scope"),
    ],
)
def test_a_fault_is_laid_at_its_answer(propose, sort, question, answer, said):
    proposal = propose(sort, **{"task_group": "etl", question: answer})
    assert list(proposal.remarks) == [question] == [proposal.first_error]
    assert said in proposal.remarks[question].message


def test_a_member_may_leave_its_command_to_the_defaults(propose):
    assert propose("member", task_group="same", cmd="").first_error is None


def test_a_warning_about_a_default_stops_nothing_and_hides_no_error(snapshot):
    files = snapshot(group("g", {"defaults": {"warn_after": "1h"}}, a={}))
    answers = {"name": "new", "cmd": "true", "task_group": "g"}
    warned = Proposal(files, "member", answers | {"more": "max_run_time=30m"})
    assert warned.first_error is None and "is not less than" in warned.remarks["more"].message
    assert Proposal(files, "member", answers | {"more": "max_run_time=30m pool=none"}).first_error == "more"


def test_the_times_to_come_say_which_a_calendar_skips(propose):
    proposal = propose(when="09:30", days="mon-fri", timezone="America/New_York", calendar="US_HOLIDAYS")
    triggers = islice(proposal.triggers_after(datetime(2025, 7, 3, tzinfo=UTC).timestamp()), 3)
    told = [(f"{datetime.fromtimestamp(at, UTC):%d %H:%M}", bool(skipped)) for at, skipped in triggers]
    assert told == [("03 13:30", False), ("04 13:30", True), ("07 13:30", False)]


def test_what_it_accepts_loads(propose, load):
    chance, outcomes = random.Random(3), set()
    good = {"when": "9:00", "days": "sat", "timezone": "UTC", "task_group": "etl", "name": "n", "cmd": "ls"}
    scraps = [
        "",
        ",",
        "-",
        ":",
        '"',
        "\\",
        "\0",
        "\n",
        "${",
        "*",
        "1",
        "5s",
        "mon",
        "etl",
        "S:etl",
        "month",
        "é",
    ]
    for _ in range(400):
        sort = chance.choice(list(QUESTIONS))
        odd = {chance.choice(QUESTIONS[sort]): "".join(chance.choices(scraps, k=chance.randint(1, 2)))}
        proposal = propose(sort, **good | odd)
        outcomes.add(proposal.first_error is None)
        if proposal.first_error is None:
            assert load(FILES, proposal.fields).catalogue, odd
    assert outcomes == {True, False}
