"""What would arrive as it was written, or never match, is reported when the files are checked."""

import pytest

from easytask_tui.config.settings import Settings, read_settings
from easytask_tui.config.validation.alerts import alert
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.loader import job_of
from tests.definitions.documents import group


def single(**fields):
    return {"name": "x", "cmd": "true", **fields}


def only_warning(loaded):
    assert [problem.severity for problem in loaded.problems] == ["warning"], loaded.problems
    return str(loaded.problems[0])


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        (single(cmd="load {{ ds }}"), "Write ${E:YYYY-MM-DD}"),
        (single(cmd="load {{ds_nodash}}"), "Write ${E:YYYYMMDD}"),
        (single(env={"D": "{{ macros.ds_add(ds, -1) }}"}), "arrives as written"),
        (single(params={"day": "{{job.start_time.iso_date}}"}), "arrives as written"),
        (single(wait_for={"file": "in/{{ ds }}.csv"}), "arrives as written"),
        (group("g", {"defaults": {"stdout": "{{ run_id }}.log"}}, a={}), "arrives as written"),
        (single(stdout="$LOGS/x.log"), "write ${E:LOGS}"),
        (single(on_file="${INBOX}/*.csv"), "write ${E:INBOX}"),
        (single(env={"PATH": "/opt/bin:$PATH"}), "write ${E:PATH}"),
        (single(cmd="x ${E:extra}", params={"extra": ""}), 'Write "$extra"'),
        (single(cmd="x ${E:A}", env={"A": ""}), 'Write "$A"'),
        (group("g", {"params": {"m": {"choices": ["", "-v"]}}}, a={"cmd": "x ${E:m}"}), 'Write "$m"'),
        (single(on_file="in/"), 'write "in/*"'),
        (single(on_file="jobs"), "never fires"),
        (group("g", {"on_file": "jobs", "defaults": {"cwd": "."}}, a={}), "never fires"),
        (single(wait_for={"file": "jobs"}), 'write "jobs/*"'),
        (single(on_file="in/**.csv"), "no more than *"),
        (single(on_file="in/*.@(csv|txt)"), "write {a,b}"),
        (single(on_file="in/*.{csv, txt}"), "the space"),
        (single(on_file="in/*.{csv,txt"), "Close the brace"),
        (single(on_file=r"in/my\ file"), "only text"),
        (single(profile="db"), "is not in the workspace"),
        (group("g", {"defaults": {"profile": "env/db.sh"}}, a={}, b={}), "is not in the workspace"),
    ],
)
def test_a_warning(load, definition, words):
    assert words in only_warning(load(definition))


@pytest.mark.parametrize(
    "definition",
    [
        single(cmd="docker ps --format '{{.Names}} {{json .}}'; ansible all -a '{{ item }}'; echo $HOME"),
        single(cmd='x "$extra"', params={"extra": ""}, env={"PW": "pa$word"}),
        single(on_file="in/**/*_${E:SITE}.{csv,txt}"),
        single(on_file="jobs", run_on_host="far"),
        single(profile="/etc/on-its-host.sh"),
        single(profile="${T:task_name}"),
        group("g", a={"for_each": [0.5, 2, {"n": 1.25}]}),
    ],
)
def test_no_warning(load, definition):
    assert load(definition).problems == []


@pytest.mark.parametrize(
    "definition",
    [
        single(params={"day": "${E:YYYYMMDD}"}),
        single(run_on_host="${E:HOST}"),
        single(run_as_user="${E:USER}"),
        group("g", {"defaults": {"run_on_host": "db-${E:SITE}"}}, a={}),
        group("g", a={"for_each": ["${E:YYYYMMDD}"]}),
    ],
)
def test_a_placeholder_that_is_never_filled_in_is_an_error_but_a_stored_job_still_opens(
    only_error, definition
):
    assert "no placeholder is filled in" in only_error(definition)
    assert job_of(Source("jobs/a.json", 1), definition, Settings(timezone="UTC")).name == definition["name"]


@pytest.mark.parametrize("items", ["[1.10]", '[{"version": 1.10}]'])
def test_an_item_that_would_lose_a_digit_is_an_error(only_error, items):
    text = f'{{"name": "g", "tasks": [{{"name": "a", "cmd": "x", "for_each": {items}}}]}}'
    assert "1.10" in only_error(text)


def test_too_many_alternatives_are_an_error(only_error):
    assert "more than 1,000" in only_error(single(on_file="{1..99}{1..99}"))


def test_a_profile_is_suggested_and_its_line_ends_are_checked(load, tmp_path):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/orders.sh").write_bytes(b"A=1\nB=2\r\n")
    assert 'Did you mean "orders"' in only_warning(load(single(profile="order")))
    assert "on line 2" in only_warning(load(single(profile="orders")))


def test_a_file_that_is_nearly_a_definition_file_is_warned_of(load, tmp_path):
    for name in ("b.jsonc", "b.json.bak", "b.sh"):
        (tmp_path / "jobs" / name).touch()
    assert only_warning(load(single())).startswith("jobs/b.jsonc: this file is not read")


def test_a_shells_variable_in_the_env_setting_is_warned_of(load):
    assert "write ${E:PATH}" in only_warning(load(single(), env={"PATH": "/opt/bin:$PATH"}))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "name: x\ncmd: y\nnote: z\n",
            '3: task "x": "note" is an unknown key.\n  Remove it. A comment starts with #.',
        ),
        ("// nightly\nname: x\ncmd: y\n", "1: this is not a comment in YAML"),
        ("name: x\ncmd: y\n// nightly\n", "3: this is not a comment in YAML"),
        ("name: x\ncmd: git commit -m 'fix #12'\n", "2: YAML takes this # for the start of a comment"),
    ],
)
def test_yaml_is_told_of_its_own_comments(load, tmp_path, text, words):
    (tmp_path / "jobs/a.yaml").write_text(text)
    (problem,) = load().problems
    assert words in str(problem)


def test_a_comment_after_a_whole_command_is_a_comment(load, tmp_path):
    (tmp_path / "jobs/a.yaml").write_text("name: x\ncmd: echo 'a' # it's fine\n")
    assert load().catalogue.jobs["x"].tasks["x"].cmd == "echo 'a'"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[pools]\ndb = 2\nmax_parallel = 4", "would be a pool"),
        ('[notifiers]\nops = "HOOK"\ntimezone = "UTC"', "would be a notifier"),
        ('state_dir = "/var/${E:USER}"', "no placeholder is filled in"),
        ('env = "A=1"', '{NAME = "value"}'),
        ("// grace\n", "A comment starts with #"),
    ],
)
def test_settings_that_would_be_misread_are_refused_in_tomls_terms(tmp_path, text, words):
    (tmp_path / "easytask.toml").write_text(text)
    with pytest.raises(InvalidDefinitions) as refusal:
        read_settings(Workspace(tmp_path))
    assert words in str(refusal.value)


def test_two_keys_of_an_alert_that_mean_the_same_both_count():
    action = {"to": "a@example.org", "to_address": "b@example.org", "body": "one", "text": "two"}
    routes = alert({"integrations": {"init": {"vault_path_key": "mail"}, "action": {"send_email": action}}})
    assert [(dict(each.addresses)["to"], each.body) for each in routes] == [
        ("a@example.org", "one\ntwo"),
        ("b@example.org", "one\ntwo"),
    ]
