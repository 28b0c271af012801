import pytest

from easytask_tui.config.secrets import scrubbed
from easytask_tui.config.settings import read_settings
from easytask_tui.config.validation.alerts import AlertRoute, alert
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.workspace import Workspace
from tests.definitions.documents import group

URL = "json://bot:hunter2@127.0.0.1/s3cret"


def sending(**fields):
    return {"integrations": [{"init": {"vault_path_key": "mail"}, "action": [{"send_email": fields}]}]}


def test_easytasks_form_gives_a_route_for_each_action():
    mail = {"to_address": "oncall@example.org", "subject": "${T:task_name} failed", "body": "${P:stderr}"}
    written = {
        "alert_on": "failure",
        "integrations": [
            {
                "integration": "genericsmtp",
                "init": {"vault_path_key": "mail/oncall"},
                "action": [{"send_email": mail}],
            },
            {
                "integration": "slack",
                "alert_on": "always",
                "init": {"vault_path_key": "chat"},
                "action": [{"send_message": {"channel": "#batch", "message": "${P:status}"}}],
            },
        ],
    }
    assert alert(written) == (
        AlertRoute(
            "mail/oncall", {"failure"}, (("to", "oncall@example.org"),), mail["subject"], "${P:stderr}"
        ),
        AlertRoute("chat", {"failure", "success"}, (("channel", "#batch"),), None, "${P:status}"),
    )


@pytest.mark.parametrize(
    ("written", "names"), [("chat", ["chat"]), (["a", "b"], ["a", "b"]), (False, []), ("false", [])]
)
def test_the_short_forms(written, names):
    assert alert(written) == tuple(map(AlertRoute, names))


@pytest.mark.parametrize(
    "to", ["a@x.org, Bo <b@x.org>", "a@x.org; Bo <b@x.org>;", ["a@x.org", "Bo <b@x.org>"]]
)
def test_each_addressee_has_a_route_and_a_copy_goes_once(to):
    assert [dict(route.addresses) for route in alert(sending(to_address=to, cc="c@x.org"))] == [
        {"to": "a@x.org", "cc": "c@x.org"},
        {"to": "Bo <b@x.org>"},
    ]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ({"alert_on": "failure"}, "has no integrations"),
        (sending() | {"alert_on": "sometimes"}, "failure, success or always"),
        ({"integrations": [{"integration": "slack"}]}, "vault_path_key"),
        (sending(subjet="x"), 'Did you mean "subject"?'),
        (sending(body="${P:output}"), "unknown placeholder"),
        (sending(body="${V:other.rows}"), "not a task of its run"),
        (sending(to_address="oncall"), "not a mail address"),
        (sending(to_address="${E:WHO}@x.org"), "placeholder in the address"),
        (URL, "under [notifiers]"),
        ({"integrations": [{"init": {"vault_path_key": URL}}]}, "under [notifiers]"),
        ({"integrations": [{"init": {"password": "hunter2"}}]}, 'unknown key "password"'),
    ],
)
def test_a_bad_alert_is_refused_and_no_secret_is_repeated(load, written, said):
    (problem,) = load({"name": "x", "cmd": "true", "alert": written}, notifiers={"mail": URL}).problems
    assert problem.severity == "error"
    assert said in str(problem) and "hunter2" not in str(problem)


def test_an_alert_reads_values_of_its_own_group_only(load):
    def problems(name):
        fields = {"alert": sending(body=f"${{V:{name}.rows}}")}
        return load(group("g", fields, a={"tid": 7}), notifiers={"mail": URL}).problems

    assert not problems("a") and not problems("7")
    assert '"b", which is not a task of its run' in str(problems("b")[0])


def test_an_unknown_notifier_loads_with_a_warning(load):
    loaded = load({"name": "x", "cmd": "true", "alert": "chat"})
    assert loaded.catalogue and "no one would be told" in str(loaded.problems[0])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('alert = "chat"', "which is no notifier"),
        (f'alert = "{URL}"', "under [notifiers]"),
        (f'notifiers = "{URL}"', "of the wrong kind"),
        ('[notifiers]\nchat = "hunter2 and more"', "neither a URL nor the name of a variable"),
        ('pass_env = ["CHAT"]\n[notifiers]\nchat = "$CHAT"', "would give every job the secret"),
        (f'[notifiers]\nchat = "{URL}"\nalert = "chat"', "Move it above"),
        (f'[notifiers]\nheartbeat = "{URL}"', "Move it above"),
    ],
)
def test_bad_settings_are_refused_and_no_secret_is_repeated(tmp_path, text, said):
    (tmp_path / "easytask.toml").write_text(text)
    with pytest.raises(InvalidDefinitions) as refusal:
        read_settings(Workspace(tmp_path))
    assert said in str(refusal.value) and "hunter2" not in str(refusal.value)


def test_every_part_of_a_url_is_taken_out_of_an_error():
    assert scrubbed("no p@ss at HOST.example/T0KEN", "json://me:p%40ss@host.example/t0ken") == "no … at …/…"
