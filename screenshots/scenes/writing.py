"""The dependency builder, the form, and errors in the files."""

from pathlib import Path

from rich.terminal_theme import DEFAULT_TERMINAL_THEME

from easytask_tui.console.look import NO_COLOUR, SIXTEEN
from screenshots import night
from screenshots.scene import TO_THE_FAILURE, Scene


def _typed(text: str) -> str:
    return " ".join("space" if character == " " else character for character in text)


def _with_a_slip(root: Path) -> None:
    night.play(root)
    file = root / "jobs" / "nightly.json"
    file.write_text(file.read_text().replace('"retry_delay": "2m"', '"retry_dealy": "2m"'))


_ON_MERGE = f"{TO_THE_FAILURE} down b"
_TICKED = f"{_ON_MERGE} down down space"
_ADVANCED = f"{_ON_MERGE} tab ctrl+u {_typed('(S:fetch) and not (F:clean-eu) and ((S:clean-us) or (K:clean')}"
_NESTED = f"{_ADVANCED} down tab )"
_CYCLE = f"{_ON_MERGE} tab {_typed(' and (S:publish) and cl')} backspace backspace {_typed('fe')} tab"
_FORM = (
    f"end N {_typed('vacuum')} tab {_typed('vacuumdb --all --analyze')} tab {_typed('04:30')} tab {_typed('mon-fri')}"
    f" tab {_typed('US/Eastern')} up up"
)
_MEMBER = f"N {_typed('archive')} tab {_typed('bin/archive')} tab tab {_typed('(S:invoice)')}"

SCENES = {
    "builder": Scene(keys=_TICKED),
    "builder-advanced": Scene((100, 28), keys=_NESTED),
    "builder-cycle": Scene(keys=_CYCLE),
    "builder-large": Scene((200, 60), keys=f"{_ON_MERGE} tab {_typed(' or (F:cl')}"),
    "builder-sixteen": Scene(keys=f"{_ON_MERGE} end space", look=SIXTEEN, terminal=DEFAULT_TERMINAL_THEME),
    "builder-no-colour": Scene(keys=f"{_ON_MERGE} tab {_typed(' and (F:clean-us)')}", look=NO_COLOUR),
    "form": Scene(keys=_FORM),
    "form-large": Scene((200, 60), keys=f"{_FORM} ctrl+u {_typed('0 7 * * mon')}"),
    "form-sixteen": Scene(keys=_MEMBER, look=SIXTEEN, terminal=DEFAULT_TERMINAL_THEME),
    "form-no-colour": Scene(keys=f"{_FORM} backspace", look=NO_COLOUR),
    "file-errors": Scene(keys="b", folder="slip", make=_with_a_slip),
}
