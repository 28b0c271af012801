"""One person's console: its theme, its mouse and its keys, from a file that the console never writes."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from easytask_tui.config.validation.problems import BadValue, FileProblem, error, in_order, not_toml
from easytask_tui.config.validation.wording import nearest, quoted
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.personal import keymap
from easytask_tui.console.personal.themes import THEMES

_SETTINGS = ("theme", "mouse", "keys")
_FORM = 'Write one setting a line, with text in straight quotes, as in theme = "light".'


@dataclass(frozen=True)
class Preferences:
    theme: str = "dark"
    mouse: bool = True
    keys: Mapping[str, str] = field(default_factory=dict)  # by action, as Textual names them


def preferences_file() -> Path:
    folder = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    return (folder if folder.is_absolute() else Path.home() / ".config") / "easytask" / "console.toml"


def read_preferences(path: Path) -> Preferences:
    """A file with a fault is refused whole: a key must never do other than what its owner believes."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        written = tomllib.loads(text)
    except (FileNotFoundError, NotADirectoryError):
        return Preferences()
    except OSError as cause:
        if not os.path.lexists(path):  # someone else's home, as after `sudo -u`
            return Preferences()
        raise _refusal(
            [error(str(path), None, f"this cannot be read: {cause.strerror}", "Fix or remove it.")]
        ) from None
    except UnicodeError:
        raise _refusal([error(str(path), None, "this is not UTF-8 text", "Save it as UTF-8.")]) from None
    except (ValueError, RecursionError) as cause:
        raise _refusal([not_toml(str(path), text, cause, _FORM)]) from None

    faults = list(_faults(written))
    keys: dict[str, str] = {}
    if isinstance(written.get("keys"), dict):
        keys, key_faults = keymap.read_keys(written["keys"])
        faults += key_faults
    if faults:
        raise _refusal(
            [error(str(path), _line_of(text, name), bad.fault, bad.remedy) for name, bad in faults]
        )
    return Preferences(_theme(written), written.get("mouse", True), keys)


def _theme(written: Mapping[str, Any]) -> str:
    return str(written.get("theme", "dark")).casefold().replace("color", "colour")


def _faults(written: Mapping[str, Any]) -> Iterator[tuple[str, BadValue]]:
    for name in written.keys() - set(_SETTINGS):
        if name in keymap.NAMES:
            remedy = "To give that action a key, move this under a line that says [keys]."
        elif guess := nearest(name, _SETTINGS):
            remedy = f"Did you mean {quoted(guess)}?"
        else:
            remedy = f"Remove it. The settings are {', '.join(_SETTINGS)}."
        yield name, BadValue(f"{quoted(name)} is not a setting", remedy)
    if (theme := _theme(written)) not in THEMES:
        yield "theme", BadValue(f"{quoted(theme)} is not a theme", f"Use one of {', '.join(THEMES)}.")
    if not isinstance(written.get("mouse", True), bool):
        yield "mouse", BadValue('"mouse" must be true or false', "Write mouse = false, with no quotes.")
    if not isinstance(written.get("keys", {}), dict):
        yield (
            "keys",
            BadValue('"keys" must be a table', 'Write [keys], and under it lines such as rerun = "ctrl+r".'),
        )


def _line_of(text: str, name: str) -> int | None:
    """tomllib keeps no positions."""
    naming = re.compile(rf"""^[^#]*?(?<![\w-]){re.escape(name)}["']?\s*(=|\.|\]\s*$)""")
    return next((number for number, line in enumerate(text.split("\n"), 1) if naming.match(line)), None)


def _refusal(problems: list[FileProblem]) -> WorkspaceError:
    return WorkspaceError("\n".join(map(str, in_order(problems))))
