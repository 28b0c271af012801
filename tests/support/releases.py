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
    command = ["git", "archive", request.param, "easytask_tui", "tests/support"]
    try:
        archive = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"this is not a git clone that has the commit {request.param}")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    compileall.compile_dir(folder, quiet=1)
    return Release(folder, RELEASES[request.param])
