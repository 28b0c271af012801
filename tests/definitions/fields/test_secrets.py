import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.differences import compare
from easytask_tui.service.api.reload_plan import setting_details


def with_fields(**fields):
    return {"name": "x", "cmd": "true", **fields}


def test_a_member_adds_to_the_defaults_and_its_own_variable_wins(members):
    defaults = {"secrets": {"A": "file:a", "B": "env:B"}, "env": {"C": "1"}}
    task = members({"defaults": defaults}, a={"secrets": {"C": "file: c "}, "env": {"B": "2"}})["a"]
    assert (task.secrets, task.env) == ({"A": "file:a", "C": "file:c"}, {"B": "2"})


@pytest.mark.parametrize(
    "secrets",
    [
        {"A": each}
        for each in ("hunter2", "value:hunter2", "file:", "env:hunter2!", ["hunter2"], "file:${E:X}")
    ]
    + ["hunter2", ["hunter2"], {"EASYTASK_TASK": "file:a"}, {"A": "env:EASYTASK_BROKER"}, {"1": "file:a"}],
)
def test_a_bad_secret_is_refused_and_not_repeated(only_error, secrets):
    told = only_error(with_fields(secrets=secrets))
    assert "secret" in told and "hunter2" not in told


def test_a_notifiers_variable_and_a_name_in_both_fields_are_refused(load, only_error):
    assert "in both" in only_error(with_fields(secrets={"A": "file:a"}, env={"A": "1"}))
    (problem,) = load(with_fields(secrets={"A": "env:HOOK"}), notifiers={"hook": "$HOOK"}).problems
    assert "a URL that the settings keep secret" in str(problem)


def test_a_changed_password_is_a_difference_that_shows_neither(load):
    old, new = (load(with_fields(env={"DB_PASSWORD": each})).catalogue for each in ("hunter22", "hunter33"))
    told = "\n".join(compare(old, new).details())
    assert 'env.DB_PASSWORD: "***"' in told and "hunter" not in told
    old, new = (Settings(env={"DB_PASSWORD": each, "SITE": each[-2:]}) for each in ("hunter22", "hunter33"))
    told = "\n".join(setting_details(old, new))
    assert '"SITE": "33"' in told and "hunter" not in told
