"""Earlier releases, taken from the repository's history."""

import compileall
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

RELEASES = {"356c6a1": "0001", "82a9c7e": "0002"}  # the format that each commit writes


class Release(NamedTuple):
    folder: Path  # in which `python -m easytask_tui` is the release
    format: str


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    return Release(_checked_out(request.param, request, tmp_path_factory), RELEASES[request.param])


@pytest.fixture(scope="session")
def first_with_a_standby(request, tmp_path_factory):
    """It writes format 0004."""
    return _checked_out("b7fc6d4", request, tmp_path_factory)


def _checked_out(commit, request, tmp_path_factory):
    command = ["git", "archive", commit, "easytask_tui", "tests/support"]
    try:
        archive = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"this is not a git clone that has the commit {commit}")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    compileall.compile_dir(folder, quiet=1)
    return folder
