"""Which editor to run, and how to open it at a line."""

import os
import shlex
import shutil
from pathlib import Path

from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import WorkspaceError

_PLUS = ("+{line}", "{file}")
# An editor with a window of its own is also told to wait until that is closed.
_ARGUMENTS = {
    **dict.fromkeys(("vi", "vim", "nvim", "nvi", "vis", "kak", "nano", "pico", "micro", "joe", "jed"), _PLUS),
    **dict.fromkeys(("emacs", "emacsclient", "mg", "ne", "mcedit", "editor", "sensible-editor"), _PLUS),
    **dict.fromkeys(("gvim", "mvim"), ("-f", *_PLUS)),
    **dict.fromkeys(("code", "codium", "cursor"), ("--wait", "--goto", "{file}:{line}")),
    **dict.fromkeys(("subl", "zed"), ("--wait", "{file}:{line}")),
    **dict.fromkeys(("hx", "helix"), ("{file}:{line}",)),
    **dict.fromkeys(("idea", "pycharm"), ("--wait", "--line", "{line}", "{file}")),
    "kate": ("--block", "--line", "{line}", "{file}"),
    "gedit": ("--wait", *_PLUS),
}


def editor_command(file: Path, line: int) -> list[str]:
    """An editor that is not known gets only the file: it might take `+12` for a second one."""
    named = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    named = named or next(filter(shutil.which, ("editor", "nano")), "vi")
    try:
        program, *options = [named] if shutil.which(named) else shlex.split(named)
    except ValueError as error:
        raise WorkspaceError(f"The editor {quoted(named)} is not a command: {error}.") from None
    if shutil.which(program := os.path.expanduser(program)) is None:
        raise WorkspaceError(f"There is no editor called {quoted(program)}. Set $VISUAL or $EDITOR.")
    name = Path(program).name
    family = name.partition(".")[0].partition("-")[0]  # vim.tiny, code-insiders
    arguments = _ARGUMENTS.get(name) or _ARGUMENTS.get(family, ("{file}",))
    return [program, *options, *(argument.format(file=file, line=line) for argument in arguments)]
