"""A systemd unit for a workspace's scheduler."""

import re
import sys
from pathlib import Path

from easytask_tui.config.settings import read_settings
from easytask_tui.config.workspace import SETTINGS_FILE, Workspace, WorkspaceError
from easytask_tui.definitions.editing import saving
from easytask_tui.service.roles import user_name

_UNIT = """\
[Unit]
Description=easytask scheduler
RequiresMountsFor={root}
Wants=network-online.target
After=network-online.target time-sync.target
{limits}
[Service]
Type=exec
User={user}
ExecStart={python} -P -m easytask_tui -C {command_root} serve{options}
Restart=on-failure
RestartSec=2
# Jobs outlive the scheduler, and the next one adopts them. The default would kill them on a restart.
KillMode=process
# Likewise when the kernel kills one job for its memory.
OOMPolicy=continue

[Install]
WantedBy=multi-user.target
"""
_PLAIN_START = re.compile(r"^ExecStart=.* serve$", re.MULTILINE)
_EMBED = re.compile(r"^[ \t]*embed[ \t]*=[^\r\n]*", re.MULTILINE)
_NEVER_EMBED = "embed = false  # systemd runs the scheduler; consoles only attach"


def write_unit(workspace: Workspace, *, standby: bool = False) -> Path:
    """Also turns `embed` off, so that a console never takes the service's place during a restart."""
    settings = read_settings(workspace)  # a file that is at fault is reported, not rewritten
    if standby and not settings.store:
        raise WorkspaceError("a standby needs a store in PostgreSQL.\n  Give `store` in easytask.toml first.")
    name = re.sub(r"[^A-Za-z0-9_.-]+", "-", workspace.root.name)
    path = workspace.root / f"easytask-{name}.service"
    if standby and path.exists():
        path.write_text(_PLAIN_START.sub(r"\g<0> --standby", path.read_text()))
    if not path.exists():
        path.touch(0o644)
        path.write_text(
            _UNIT.format(
                root=_word(str(workspace.root)),
                command_root=_word(str(workspace.root)).replace("$", "$$"),
                python=_word(sys.executable),
                options=" --standby" if standby else "",
                limits="# It tries until the database answers.\nStartLimitIntervalSec=0\n" if standby else "",
                user=user_name(workspace.owner),
            )
        )
    original = workspace.settings_file.read_bytes().decode()
    written = original.removeprefix("\ufeff")
    changed, found = _EMBED.subn(_NEVER_EMBED, written)
    text = changed if found else f"{_NEVER_EMBED}\n{written}"
    saving.write([saving.Rewrite(workspace.settings_file, SETTINGS_FILE, original, text)])
    return path


def _word(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'
