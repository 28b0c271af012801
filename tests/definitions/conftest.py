import json

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import load_workspace
from tests.definitions.documents import group


@pytest.fixture
def in_utc(tmp_path):
    """Finding the machine's zone takes as long as a small load, so tests that load many times name a zone."""
    (tmp_path / "easytask.toml").write_text('timezone = "UTC"')


@pytest.fixture
def load(tmp_path):
    """Loads a workspace with one file for each argument: jobs/a.json, jobs/b.json and so on."""
    (tmp_path / "jobs").mkdir()

    def load(*contents, **settings):
        for letter, content in zip("abcdef", contents, strict=False):
            text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            (tmp_path / f"jobs/{letter}.json").write_bytes(text.encode() if isinstance(text, str) else text)
        return load_workspace(Workspace(tmp_path), Settings(timezone="UTC", **settings))

    return load


@pytest.fixture
def only_error(load):
    """The text of the error in these files, which must be their one problem."""

    def only_error(*contents):
        loaded = load(*contents)
        assert [problem.severity for problem in loaded.problems] == ["error"], loaded.problems
        assert loaded.catalogue is None
        return str(loaded.problems[0])

    return only_error


@pytest.fixture
def members(load):
    """The tasks of group "g", whose members are given by name. Each has a command unless it is a sensor."""

    def members(fields=None, /, **tasks):
        loaded = load(group("g", fields, **tasks))
        assert loaded.catalogue, loaded.problems
        return loaded.catalogue.jobs["g"].tasks

    return members


@pytest.fixture
def write_calendar(tmp_path):
    def write_calendar(name, text):
        (tmp_path / "calendars").mkdir(exist_ok=True)
        (tmp_path / f"calendars/{name}.csv").write_bytes(text.encode())

    return write_calendar
