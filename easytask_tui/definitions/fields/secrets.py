"""Where a secret is read from."""

import re

from easytask_tui.config.placeholders import VARIABLE_NAME, placeholders
from easytask_tui.config.validation.problems import BadValue

_PATH = re.compile(r"[^\x00-\x1f\ud800-\udfff]+")


def secret_source(value: object) -> str:
    """What was written is never repeated in an error, as it may be the secret itself."""
    kind, _, place = value.strip().partition(":") if isinstance(value, str) else ("", "", "")
    place = place.strip()
    if kind == "file" and any(placeholders(place)):
        raise BadValue("has a placeholder, which is not filled in here", "Write the whole path.")
    if (kind == "file" and _PATH.fullmatch(place)) or (kind == "env" and VARIABLE_NAME.fullmatch(place)):
        return f"{kind}:{place}"
    raise BadValue(
        "does not say where to read the secret",
        'Give "file:PATH" or "env:NAME", as in "file:/etc/easytask/db-password". The secret itself does not go here.',
    )
