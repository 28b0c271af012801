"""A new workspace."""

import json
import os
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.schema import json_schema

_SCHEMA_FILE = "easytask.schema.json"
_EDITOR_SETTINGS = {
    "files.associations": {"**/jobs/**/*.json": "jsonc"},
    "json.schemas": [{"fileMatch": ["/jobs/**/*.json"], "url": f"./{_SCHEMA_FILE}"}],
    "yaml.schemas": {f"./{_SCHEMA_FILE}": ["jobs/**/*.yaml", "jobs/**/*.yml"]},
}

_SETTINGS = """\
# Settings for this workspace. All are optional; these are the defaults.

# timezone = "Europe/London"  # for schedules that name none; default: this machine's
# max_parallel = 64           # how many commands run at once on each host
# grace = "5m"                # a trigger noticed later than this is recorded as missed
# kill_grace = "10s"          # between TERM and KILL
# pass_env = []               # variables that commands get from the scheduler's environment
# local_hosts = []            # other names for this machine in run_on_host
"""

_EXAMPLE = """\
// An example to edit or delete. Try it with: easytask run hello
{
  "$schema": "../easytask.schema.json",
  "name": "hello",
  "description": "Two steps in order, and a handler that runs only on failure",

  // Weekdays at nine. The seven digits start with Monday.
  "trigger_times": "09:00",
  "day_of_week": "1111100",

  "tasks": [
    {"name": "greet", "cmd": "echo Hello, the run date is ${E:YYYYMMDD}"},

    // S is SUCCESS and F is FAILED. Combine them with and, or and not.
    {"name": "disk-space", "cmd": "df -h .", "dependency": "(S:greet)", "retry_attempts": 2},
    {"name": "on-failure", "cmd": "echo Something broke >&2", "dependency": "(F:greet) or (F:disk-space)"}
  ]
}
"""


def create(workspace: Workspace) -> list[Path]:
    """Writes what is missing, and returns it. The example goes only where there are no jobs yet."""
    jobs = workspace.root / "jobs"
    workspace.root.mkdir(mode=0o755, parents=True, exist_ok=True)
    jobs.mkdir(mode=0o755, exist_ok=True)
    wanted = {
        workspace.settings_file: _SETTINGS,
        workspace.root / _SCHEMA_FILE: json.dumps(json_schema(), indent=2) + "\n",
        workspace.root / ".vscode/settings.json": json.dumps(_EDITOR_SETTINGS, indent=2) + "\n",
    }
    if not any(jobs.iterdir()):
        wanted[jobs / "hello.json"] = _EXAMPLE
    missing = [path for path in wanted if not os.path.lexists(path)]
    for path in missing:
        path.parent.mkdir(mode=0o755, exist_ok=True)
        path.touch(0o600 if path == workspace.settings_file else 0o644)  # it may come to hold URLs with keys
        path.write_text(wanted[path])
    return missing
