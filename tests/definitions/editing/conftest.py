import pytest

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.editing.edits import Editor


@pytest.fixture
def open_editor(tmp_path):
    """Writes these files under jobs/, with `_` for the dot in their names, and opens an editor."""

    def open_editor(**files):
        (tmp_path / "jobs").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "jobs" / name.replace("_", ".")).write_bytes(text.encode())
        return Editor(Workspace(tmp_path))

    return open_editor


@pytest.fixture
def saved(tmp_path):
    """Saves, and gives the text of every file under jobs/."""

    def saved(editor):
        editor.save()
        return {path.name: path.read_bytes().decode() for path in (tmp_path / "jobs").iterdir()}

    return saved
