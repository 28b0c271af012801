import grp
import hashlib
import json
from zoneinfo import ZoneInfo

import pytest

from easytask_tui.config.settings import Settings, read_settings
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import read_workspace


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
    assert settings == Settings(zone_found=settings.zone_found)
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
    expected = {1: "not a duration", 2: '"max_parallel"', 4: '"A-B"', 5: "Give a list", 7: "neither a URL"}
    assert [problem.line for problem in raised.value.problems] == list(expected)
    assert all(expected[problem.line] in problem.message for problem in raised.value.problems)


def test_bad_toml_has_its_line(read):
    with pytest.raises(InvalidDefinitions, match=r"easytask\.toml:2: this is not valid TOML"):
        read("embed = true\ngrace = 5m\n")


def test_world_writable_settings_are_refused(read):
    with pytest.raises(InvalidDefinitions, match=r"chmod o-w easytask\.toml"):
        read("", mode=0o666)


def token(name="ci", role="operator", sha256="ab" * 32):
    return f'[[api.tokens]]\nname = "{name}"\nrole = "{role}"\nsha256 = "{sha256}"\n'


LOCAL = '[api]\nlisten = "127.0.0.1:8750"\n'


def test_settings_survive_being_stored_whatever_became_of_the_machine(read):
    settings = read(
        f'share_with = "{grp.getgrgid(0).gr_name}"\noperators = "dana"\nstate_dir = "~/state"\nday_starts = 12:00:00\n'
        f'[pools]\ndb = 2\n[api]\nlisten = "[::1]:8750"\n{token()}'
    )
    assert (settings.api.host, settings.api.port, settings.pools) == ("::1", 8750, {"db": 2})
    stored = json.loads(json.dumps(settings.model_dump(mode="json")))
    assert Settings.model_validate(stored) == settings
    assert Settings.model_validate(stored | {"share_with": "since-removed"}).operators == ("dana",)


def test_any_address_may_be_used_with_tls(read):
    text = f'[api]\nlisten = "0.0.0.0:8750"\ncertificate = "c.pem"\nprivate_key = "k.pem"\n{token()}'
    assert not read(text).api.is_loopback


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('share_with = "no-such-group"', ":1: .*not a Unix group"),
        ('operators = ["dana"]', 'needs "share_with"'),
        ('state_dir = "state"', "not an absolute path"),
        ('state_dir = "~no-such-user/x"', "home folder is unknown"),
        ("[pools]\na = 1\nb = 0", ':3: "b" in "pools" is 0'),
        (LOCAL, "has no tokens"),
        ("[api]\n" + token(), '"listen" in "api" is missing'),
        ('[api]\nlisten = "::1:80"\n' + token(), ':2: "listen" in "api"'),
        ('[api]\nlisten = "localhost:0"\n' + token(), "address and a port"),
        ('[api]\nlisten = "0.0.0.0:8750"\n' + token(), "in clear"),
        (LOCAL + 'certificate = "c.pem"\n' + token(), "only one of"),
        (LOCAL + "grace = 5\n" + token(), ':3: "grace" in "api" is an unknown key'),
        (LOCAL + token() + token("b", "admin", "cd" * 32), 'role "admin", which is not defined'),
        (LOCAL + token() + token(sha256="cd" * 32), "two tokens called"),
        (LOCAL + token() + token("b"), 'same "sha256"'),
        (LOCAL + token(sha256=hashlib.sha256().hexdigest()), "empty token"),
    ],
)
def test_unsafe_or_unclear_settings_are_refused(read, text, fault):
    with pytest.raises(InvalidDefinitions, match=fault):
        read(text)


@pytest.mark.parametrize(
    "tokens", [token(sha256="hunter2"), 'tokens = ["hunter2"]', 'tokens = "hunter2"', 'token = "hunter2"']
)
def test_a_token_written_in_clear_is_not_repeated_in_the_error(read, tokens):
    with pytest.raises(InvalidDefinitions) as raised:
        read(LOCAL + tokens)
    assert "hunter2" not in str(raised.value)


def test_a_world_writable_workspace_is_refused_unless_it_is_sticky(read, tmp_path):
    tmp_path.chmod(0o1777)
    assert read("").timezone is None
    tmp_path.chmod(0o777)
    with pytest.raises(InvalidDefinitions, match="workspace is world-writable"):
        read("")


def test_one_bad_setting_does_not_make_the_others_count_as_absent(tmp_path):
    (tmp_path / "easytask.toml").write_text('grace = "soon"\n[pools]\ndb = 2\n')
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs" / "a.json").write_text(
        '{"name": "a", "cmd": "true", "pool": "db", "retry_attempts": -1}'
    )
    problems = read_workspace(Workspace(tmp_path))[0].problems
    assert [each.file for each in problems] == ["easytask.toml", "jobs/a.json"]
    assert "retry_attempts" in problems[1].message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('grace = "5m"\rembed = false\r', ":1: this is not valid TOML: its lines end with CR"),
        ('```toml\ngrace = "5m"\n```\n', ":1: this is not valid TOML: this is a Markdown fence"),
        ('embed = false\r\ngrace =\xa0"5m"\r\n', ":2: this is not valid TOML: this has a no-break space"),
        ('grace = "5\xa0m" x\r\n', ":1: this is not valid TOML: Expected newline"),
    ],
)
def test_a_cause_that_is_hard_to_see_is_named(tmp_path, text, cause):
    (tmp_path / "easytask.toml").write_bytes(text.encode())
    with pytest.raises(InvalidDefinitions, match=cause):
        read_settings(Workspace(tmp_path))
