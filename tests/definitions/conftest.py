import json

import pytest

from easytask_tui.definitions.loader import load_workspace
from easytask_tui.definitions.settings import Settings
from easytask_tui.definitions.workspace import Workspace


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
