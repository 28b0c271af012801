"""Adds keys to tables of the settings file, and leaves every line that is there as it is."""

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from easytask_tui.config.workspace import SETTINGS_FILE, Workspace, WorkspaceError
from easytask_tui.definitions.editing.saving import Rewrite


def additions(workspace: Workspace, tables: Mapping[str, Mapping[str, object]]) -> list[Rewrite]:
    path = workspace.settings_file
    original = path.read_bytes().decode() if path.exists() else None
    text = original or ""
    for table, keys in tables.items():
        if keys:
            text = _added(text, table, keys)
    return [] if text == (original or "") else [Rewrite(path, SETTINGS_FILE, original, text)]


def _added(text: str, table: str, keys: Mapping[str, object]) -> str:
    """Tries each way in which the table may be written, until the result parses to the wanted settings."""
    pairs = [
        f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else _toml(key)} = {_toml(value)}"
        for key, value in keys.items()
    ]
    lines = "\n".join(pairs)
    wanted = _read(text)
    wanted[table] = {**(wanted.get(table) or {}), **keys}
    start = r"(?m)^[\ufeff \t]*"
    for candidate in (
        re.sub(rf"{start}\[ *{table} *\][^\n]*", lambda found: f"{found[0]}\n{lines}", text, count=1),
        re.sub(rf"{start}{table} *= *\{{", lambda found: f"{found[0]} {', '.join(pairs)},", text, count=1),
        re.sub(
            rf"{start}{table} *= *\{{(?= *\}})", lambda found: f"{found[0]} {', '.join(pairs)}", text, count=1
        ),
        f"{text}\n[{table}]\n{lines}\n",
    ):
        with suppress(ValueError):
            if _read(candidate) == wanted:
                return candidate
    raise WorkspaceError(
        f"Nothing was imported, since keys cannot be added to {table} as {SETTINGS_FILE} writes it.\n"
        f"  Write it under the heading [{table}]."
    )


def _read(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(each)}' for key, each in value.items())} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
