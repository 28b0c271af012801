import resource
import subprocess

import pytest

from easytask_tui.config.settings import read_settings
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.service.starting.unit import write_unit
from tests.support.machine import program
from tests.support.play import single


@pytest.mark.parametrize("folder", ["ops", "100% o'dd $HOME"])
def test_systemd_accepts_the_unit_and_a_restart_spares_the_jobs(make_workspace, easytask, tmp_path, folder):
    place = make_workspace(single("x"), root=tmp_path / folder)
    easytask(place, "init", "--service")
    (unit,) = place.root.glob("*.service")
    copy = tmp_path / unit.name
    copy.write_text(unit.read_text())
    verdict = subprocess.run([program("systemd-analyze"), "verify", copy], capture_output=True, text=True)
    assert (verdict.returncode, unit.name in verdict.stderr) == (0, False), verdict.stderr
    assert "\nKillMode=process\n" in unit.read_text()


@pytest.mark.parametrize("written", ['grace = "1m"', '\ufeffembed = true\r\ngrace = "1m"\r\n'])
def test_it_turns_embedding_off_and_keeps_all_else(make_workspace, easytask, written):
    place = make_workspace(single("x"), settings=written)
    easytask(place, "init", "--service")
    (unit,) = place.root.glob("*.service")
    unit.write_text("mine")
    assert "made" not in easytask(place, "init", "--service").err
    settings = read_settings(place.workspace)
    assert (settings.embed, settings.grace, unit.read_text()) == (False, 60, "mine")


def test_settings_that_cannot_be_read_are_left_alone(make_workspace, easytask):
    place = make_workspace(single("x"))
    place.workspace.settings_file.write_bytes(written := "# café".encode("utf-16"))
    assert "easytask.toml" in easytask(place, "init", "--service", exits=1).err
    assert (place.workspace.settings_file.read_bytes(), list(place.root.glob("*.service"))) == (written, [])


def test_settings_that_cannot_be_written_whole_are_left_as_they_were(make_workspace):
    written = "# a long comment\n" * 300 + 'grace = "1m"\n'
    place = make_workspace(single("x"), settings=written)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(WorkspaceError, match="too large"):
            write_unit(place.workspace)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert place.workspace.settings_file.read_text().endswith(written)
