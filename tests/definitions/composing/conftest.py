import pytest

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.composing.dependency import Dependency
from easytask_tui.definitions.composing.survey import Survey


@pytest.fixture
def survey(load, tmp_path, in_utc):
    def survey(*contents):
        load(*contents)
        return Survey(Workspace(tmp_path))

    return survey


@pytest.fixture
def dependency(survey):
    def dependency(name, *contents):
        files = survey(*contents)
        return Dependency(files, files.find(name))

    return dependency
