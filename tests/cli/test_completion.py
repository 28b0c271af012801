import os
import shlex
import subprocess

import pytest

from tests.support.play import group, single, task
from tests.support.workspaces import EASYTASK


@pytest.fixture
def place(make_workspace):
    return make_workspace(group("etl", fetch=task(), load=task()), single("rotate"))


def completions(root, typed):
    words = ["easytask", "-C", str(root), *typed.split(" ")]
    asking = {
        "_EASYTASK_COMPLETE": "complete_bash",
        "COMP_WORDS": shlex.join(words),
        "COMP_CWORD": str(len(words) - 1),
    }
    done = subprocess.run(EASYTASK, env=os.environ | asking, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.split()


def test_commands_and_names_are_completed_from_the_files(place):
    assert completions(place.root, "events for") == ["force-run"]
    assert completions(place.root, "why etl/") == ["etl/fetch", "etl/load"]
    assert completions(place.root, "events hold fe") == ["fetch"]
    assert not place.workspace.state_dir.exists()


def test_with_a_store_the_names_are_those_that_are_loaded(place):
    place.serve()
    place.define(single("renamed"))
    assert completions(place.root, "events freeze r") == ["rotate"]


def test_outside_a_workspace_nothing_is_offered(tmp_path):
    assert completions(tmp_path / "missing", "why e") == []
