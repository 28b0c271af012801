"""The personal settings file, and the themes that it can name."""

import string

import pytest
from rich.style import Style
from textual.color import Color

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.action import shown_key
from easytask_tui.console.personal.keymap import read_keys
from easytask_tui.console.personal.preferences import Preferences, preferences_file, read_preferences
from easytask_tui.console.personal.themes import THEMES
from easytask_tui.console.shown import Success
from easytask_tui.definitions.states import State


def test_it_is_looked_for_under_home_unless_a_whole_path_says_otherwise(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", "relative")
    assert preferences_file() == tmp_path / ".config/easytask/console.toml"
    assert read_preferences(preferences_file()) == Preferences()


def test_it_is_read_as_people_write_it(personal_file):
    keys = ['rerun = "Ctrl-R"', 'sort = ","', 'page_down = ["PgDn", "ctrl+d"]', "hold = []"]
    lines = ['\ufefftheme = "Color-Blind"', "mouse = false", "[keys]", *keys]
    personal_file.write_text("\r\n".join(lines), encoding="utf-8")
    assert read_preferences(personal_file) == Preferences(
        "colour-blind",
        False,
        {"rerun": "ctrl+r", "sort": "comma", "page_down": "pagedown,ctrl+d", "hold": ""},
    )


@pytest.mark.parametrize("sign", string.punctuation)
def test_a_sign_is_shown_as_it_is_written(sign):
    keys, _ = read_keys({"sort": sign})
    assert shown_key(keys["sort"]) == sign


def test_two_keys_may_be_swapped(personal_file):
    personal_file.write_text('[keys]\nrerun = "r"\nforce_run = "R"')
    assert read_preferences(personal_file).keys == {"rerun": "r", "force_run": "R"}


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("\ntheme = light", 2, "not valid TOML"),
        ('theme = "solarized"', 1, "Use one of dark, light, colour-blind"),
        ('# them = 1\nthem = "dark"', 2, 'Did you mean "theme"?'),
        ('mouse = "no"', 1, "true or false"),
        ('rerun = "ctrl+r"', 1, "under a line that says [keys]"),
        ('keys = "vi"', 1, "must be a table"),
        ('[keys]\ntheme = "light"', 2, "Move it above [keys]"),
        ('[keys]\nreurn = "f5"', 2, 'Did you mean "rerun"?'),
        ('[keys]\nwhy_mend = "f5"', 2, 'Did you mean "why_fix"?'),
        ("[keys]\nrerun = 5", 2, "must be text"),
        ('[keys]\nrerun = "hyper+r"', 2, "is not a key"),
        ('[keys]\nrerun = "ctrl+c"', 2, "always quits"),
        ('[keys]\nrerun = "ctrl+m"', 2, "as enter"),
        ('[keys]\nterminate = "y"', 2, '"y" confirms'),
        ('[keys]\nconfirm = "enter"', 2, "only y confirms"),
        ("[keys]\ndown = []", 2, "needs a key"),
        ('[keys]\nterminate = "j"', 2, '"j" would do both "terminate" and "down"'),
        ('[keys]\nterminate = "]"', 2, "on the logs screen"),
    ],
)
def test_a_fault_is_refused_with_its_line_and_a_remedy(personal_file, text, line, said):
    personal_file.write_text(text)
    with pytest.raises(WorkspaceError) as refusal:
        read_preferences(personal_file)
    assert f"{personal_file}:{line}: " in str(refusal.value) and said in str(refusal.value)


def test_a_file_that_is_not_text_or_not_a_file_is_refused(personal_file):
    personal_file.write_text('theme = "light"', encoding="utf-16")
    with pytest.raises(WorkspaceError, match="Save it as UTF-8"):
        read_preferences(personal_file)
    with pytest.raises(WorkspaceError, match="cannot be read"):
        read_preferences(personal_file.parent)


async def test_a_faulty_file_starts_no_scheduler(make_workspace, console, personal_file):
    personal_file.write_text('theme = "pink"')
    place = make_workspace({"name": "a", "cmd": "true"})
    with pytest.raises(WorkspaceError, match="not a theme"):
        async with console(place.workspace):
            pass
    assert not place.workspace.state_dir.exists()


def contrast(*colours):
    """The ratio that WCAG 2 defines."""

    def luminance(colour):
        linear = [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in colour.normalized]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(luminance(Color.parse(colour)) for colour in colours)
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", THEMES)
def test_every_word_of_a_theme_stands_out_from_what_is_behind_it(theme):
    look = THEMES[theme].rich
    assert set(look.badges) == set(THEMES[theme].sixteen.badges) == {*State, *Success}
    inks = [look.strong, look.muted, look.accent, look.good, look.warning, look.bad, look.alarm, look.caution]
    for style in map(Style.parse, [*inks, *(ink for badge in look.badges.values() for ink in badge)]):
        behind = style.bgcolor.name if style.bgcolor else look.theme.background
        assert contrast(style.color.name, behind) >= 4.5, style
