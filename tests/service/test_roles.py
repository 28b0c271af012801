"""Every event, by every way of naming its target, from tokens with each kind of role."""

import http.client
import socket

import pytest

from easytask_tui.config.event_names import COMMANDS
from easytask_tui.engine.model.events import OPTIONS, Verb
from easytask_tui.service.roles import digest_of
from tests.support.play import single
from tests.support.serving import exchange, send

ROLES = """
[roles.pay]
teams = "PAY"
[roles.careful]
teams = ["PAY"]
events = ["rerun", "hold"]
[roles.everywhere]
"""
JOBS = [
    single(name, cmd="false", tid=f"id-{name}", team=team)
    for name, team in [("ours", "PAY"), ("theirs", "OPS"), ("nobodys", None)]
]


def serve_with_tokens(served, jobs, keys):
    """`keys` has the further lines of each token, whose name is also its secret."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    tokens = "".join(
        f'[[api.tokens]]\nname = "{name}"\nsha256 = "{digest_of(name)}"\n{lines}'
        for name, lines in keys.items()
    )
    made = served(*jobs, settings=f'{ROLES}[api]\nlisten = "127.0.0.1:{port}"\n{tokens}')

    def ask(role, path="/events", **body):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        return exchange(connection, path, body or None, Authorization=f"Bearer {role}")

    made.ask = ask
    return made


@pytest.fixture
def place(served):
    roles = "pay", "careful", "everywhere", "viewer"
    made = serve_with_tokens(served, JOBS, {role: f'role = "{role}"\n' for role in roles})
    for job in JOBS:
        send(made, "FORCE_RUN_TASK", job["name"])
        made.wait_for(job["name"], "FAILED")
    return made


def ways_to_name(place, verb, name):
    if verb is Verb.ACKNOWLEDGE:
        return [{"target": str(each["id"])} for each in place.json("problems") if each["name"] == name]
    ways = [{"target": name}, {"target": f"id-{name}"}]
    if "run_id" in OPTIONS[verb]:
        ways += [{"run_id": place.row(name).run_id}, {"target": name, "all_runs": True}]
    if verb is Verb.RERUN_TASK:
        ways += [{"target": name, "problems": True}, {"target": name, "stale": True}]
    return ways


@pytest.mark.parametrize("role", ["pay", "careful", "everywhere", "viewer"])
def test_a_role_must_allow_both_the_event_and_the_work(place, role):
    for verb in (each for each in Verb if "target" in OPTIONS[each]):
        has_event = role in ("pay", "everywhere") or (
            role == "careful" and verb in (Verb.RERUN_TASK, Verb.HOLD)
        )
        for name in ("theirs", "nobodys", "ours"):
            is_allowed = has_event and (name == "ours" or role == "everywhere")
            for way in ways_to_name(place, verb, name):
                reply = place.ask(role, event=verb, dry_run=is_allowed, **way)
                assert (reply.status == 403) is not is_allowed, (verb, way, reply.text)
                assert is_allowed or reply.json["id"], "a refusal is recorded"


def test_what_covers_everything_needs_a_role_with_no_teams(place):
    bodies = [{"event": verb} for verb in COMMANDS.values() if "target" not in OPTIONS[Verb(verb)]]
    bodies += [{"event": "ACKNOWLEDGE", "all": True}]
    bodies += [
        {"event": verb, **way} for verb in ("HOLD", "RELEASE") for way in ({"all": True}, {"host": "db"})
    ]
    assert {place.ask("pay", **body).status for body in bodies} == {403}
    assert 403 not in {place.ask("everywhere", **body).status for body in bodies}
    assert place.ask("everywhere", event="ADHOC_TASK", name="x", cmd="true").status == 403


def test_every_event_but_the_owners_can_be_named_in_a_role():
    assert {*COMMANDS.values(), Verb.ADHOC_TASK} == set(Verb)


def test_a_team_cannot_load_another_teams_edit_or_take_over_its_job(place):
    place.define(*(job | {"cmd": "true", "team": "PAY"} for job in JOBS))
    for targets in (["theirs"], ["ours", "theirs"]):
        assert place.ask("pay", event="REFRESH_TASK_DEFINITION", targets=targets).status == 403
    assert place.ask("pay", event="ENABLE_TASK", target="ours").status == 200
    assert place.ask("pay", "/differences").json["changed"] == ["theirs", "nobodys"]


def test_a_repeat_of_a_forbidden_request_is_forbidden(place):
    assert [place.ask("pay", event="HOLD", target="theirs", key="k").status for _ in range(2)] == [403, 403]
    assert place.ask("pay", "/health").json["role"] == "pay"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('[roles.pay]\nevents = ["rerunn"]', 'Did you mean "rerun"'),
        ('[roles.pay]\nevents = ["adhoc"]', "no event that a role may send"),
        ('[roles.pay]\nteam = "PAY"', "unknown key"),
        ("[roles.pay]\nteams = []", "leave it out"),
        ('[roles.pay]\ngroups = "no-such-group"', "not a Unix group"),
        ("[roles.viewer]", "built in"),
        (
            f'[api]\nlisten = "127.0.0.1:1"\n[[api.tokens]]\nname = "a"\nrole = "pay"\nsha256 = "{"a" * 64}"',
            "not defined",
        ),
    ],
)
def test_a_role_that_cannot_be_meant_is_an_error(make_workspace, easytask, settings, words):
    printed = easytask(make_workspace(single("x"), settings=settings), "check", exits=1)
    assert words in printed.out + printed.err


def test_a_token_answers_only_as_a_person_who_did_not_ask_for_the_work(served):
    holders = {"nameless": "", "kim-ci": 'user = "kim"\n', "kim": 'user = "kim"\n', "sam": 'user = "sam"\n'}
    pay = single("pay", team="PAY", approval={"question": "Pay?", "by": "pay"})
    place = serve_with_tokens(
        served, [pay], {name: f'role = "pay"\n{user}' for name, user in holders.items()}
    )
    assert place.ask("kim-ci", event="FORCE_RUN_TASK", target="pay").status == 200
    assert [each["kind"] for each in place.json("problems")] == ["approval"]
    answers = [place.ask(name, event="APPROVE_TASK", target="pay").status for name in holders]
    assert answers == [403, 403, 403, 200]
    place.wait_for("pay", "SUCCESS")
