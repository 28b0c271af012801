import pytest

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.composing.dependency import Dependency
from easytask_tui.definitions.composing.snapshot import FilesSnapshot


@pytest.fixture
def snapshot(load, tmp_path, in_utc):
    def snapshot(*contents):
        load(*contents)
        return FilesSnapshot(Workspace(tmp_path))

    return snapshot


@pytest.fixture
def dependency(snapshot):
    def dependency(name, *contents):
        files = snapshot(*contents)
        return Dependency(files, files.find(name))

    return dependency
