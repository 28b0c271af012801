import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from easytask_tui.config.validation.fields import validate
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions import scaffold
from easytask_tui.definitions.fields.glossary import GLOSSARY
from easytask_tui.definitions.fields.models import GroupFields, TaskFields
from easytask_tui.definitions.reading.files import parse
from easytask_tui.definitions.schema import json_schema

SAMPLES = sorted((Path(__file__).parents[2] / "sample_configs").glob("*/jobs/*.*"))
VALIDATOR = Draft7Validator(json_schema())


def test_it_is_a_schema():
    Draft7Validator.check_schema(json_schema())


def test_the_samples_are_valid():
    assert SAMPLES
    for path in SAMPLES:
        for value in parse(path.name, path.read_text()):
            VALIDATOR.validate(value)


def test_yaml_is_valid_as_an_editor_types_it():
    VALIDATOR.validate(yaml.safe_load("x-a: 1\ntasks: [{name: 7, cmd: true, day_of_week: 1111100, team: }]"))


@pytest.mark.parametrize(
    "value",
    [
        {"name": "a", "comand": "x"},
        {"cmd": "x"},
        {"name": "a", "cmd": ["x"]},
        {"name": "a", "cmd": "x", "flow": "a >> b"},
        [{"name": "g", "tasks": [{"name": "a", "cmd": "x", "retries": 1}]}],
        {"groups": [{"name": "g", "defaults": {"cron": "@daily"}}]},
    ],
)
def test_a_slip_is_invalid(value):
    assert not VALIDATOR.is_valid(value)


@pytest.mark.parametrize("model", [TaskFields, GroupFields])
def test_every_example_that_an_editor_offers_is_accepted(model):
    for key in model.model_fields:
        for example in GLOSSARY[key].examples:
            assert validate(model, {key: example})[1] == []


def test_init_points_editors_at_the_schema_and_keeps_their_settings(tmp_path):
    scaffold.create(Workspace(tmp_path))
    settings = json.loads((tmp_path / ".vscode/settings.json").read_text())
    (example,) = parse("hello.json", (tmp_path / "jobs/hello.json").read_text())
    for pointer in (
        settings["json.schemas"][0]["url"],
        *settings["yaml.schemas"],
        f"jobs/{example['$schema']}",
    ):
        assert json.loads((tmp_path / pointer).read_text()) == json_schema()
    VALIDATOR.validate(example)

    (tmp_path / ".vscode/settings.json").write_text("{}")
    assert scaffold.create(Workspace(tmp_path)) == []
