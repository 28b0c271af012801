from zoneinfo import ZoneInfo

import pytest

from easytask_tui.definitions.problems import InvalidDefinitions
from easytask_tui.definitions.settings import Settings, read_settings
from easytask_tui.definitions.workspace import Workspace


@pytest.fixture
def read(tmp_path):
    def read(text, mode=0o644):
        workspace = Workspace(tmp_path)
        workspace.settings_file.write_bytes(text.encode())
        workspace.settings_file.chmod(mode)
        return read_settings(workspace)

    return read


def test_with_no_file_the_defaults_hold(tmp_path):
    settings = read_settings(Workspace(tmp_path))
    assert settings == Settings()
    assert (settings.grace, settings.kill_grace, settings.max_parallel, settings.embed) == (300, 10, 64, True)


def test_settings_are_read_as_windows_saves_them(read):
    settings = read(
        '\ufefftimezone = "Asia/Tokyo"\r\ngrace = "15m"\r\npass_env = "TOKEN"\r\nembed = false\r\n'
    )
    assert settings == Settings(timezone="Asia/Tokyo", grace=900, pass_env=("TOKEN",), embed=False)
    assert settings.zone == ZoneInfo("Asia/Tokyo")


def test_every_problem_has_its_line(read):
    with pytest.raises(InvalidDefinitions) as raised:
        read('grace = true\nmax_paralel = 2\n\npass_env = ["A-B"]\nlocal_hosts = 3\n[notifiers]\ndb = 1\n')
    expected = {1: "not a duration", 2: '"max_parallel"', 4: '"A-B"', 5: "Give a list", 6: "not supported"}
    assert [problem.line for problem in raised.value.problems] == list(expected)
    assert all(expected[problem.line] in problem.message for problem in raised.value.problems)


def test_bad_toml_has_its_line(read):
    with pytest.raises(InvalidDefinitions, match=r"easytask\.toml:2: this is not valid TOML"):
        read("embed = true\ngrace = 5m\n")


def test_world_writable_settings_are_refused(read):
    with pytest.raises(InvalidDefinitions, match=r"chmod o-w easytask\.toml"):
        read("", mode=0o666)
