"""Which variables are masked because of their names. Supervisors import this."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

MASKED = "***"
NAME_ENDINGS = ("PASSWORD", "PASSWD", "SECRET", "TOKEN", "API_KEY", "ACCESS_KEY", "SECRET_KEY")
SHORTEST = 6  # or USE_TOKEN=false would hide every "false" in the output


def is_sensitive(name: str, value: str) -> bool:
    return len(value.strip()) >= SHORTEST and name.upper().endswith(NAME_ENDINGS)


def shown_value(name: str, written: Any) -> Any:
    """A variable's value, masked if need be. A lone placeholder is shown, since it holds no secret."""
    text = str(written)
    is_placeholder = text.startswith(("${E:", "${V:")) and text.find("}") == len(text) - 1
    return MASKED if is_sensitive(name, text) and not is_placeholder else written


def shown_values(variables: Mapping[str, Any]) -> dict[str, Any]:
    return {name: shown_value(name, value) for name, value in variables.items()}


def shown_definition(document: Any) -> Any:
    """A copy of a definition, or of a part of one, with sensitive values masked."""
    if isinstance(document, list):
        return [shown_definition(each) for each in document]
    if not isinstance(document, dict):
        return document
    return {
        key: shown_values(value) if key == "env" and isinstance(value, dict) else shown_definition(value)
        for key, value in document.items()
    }
