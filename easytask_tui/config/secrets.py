"""Settings that hold passwords: a URL, or the name of a variable that holds one."""

import os
import re
from typing import Annotated
from urllib.parse import unquote

from pydantic import BeforeValidator, SecretStr

from easytask_tui.config.placeholders import VARIABLE_NAME
from easytask_tui.config.validation.problems import BadValue

BROKER_VARIABLE = "EASYTASK_BROKER"
STORE_SCHEMES = ("postgresql://", "postgres://")
_VARIABLE = re.compile(rf"\$?({VARIABLE_NAME.pattern})")
MASK = str(SecretStr("any"))  # stored in place of each secret


class Unavailable(Exception):
    """The message never holds the secret."""


def _url_or_variable(value: object) -> str:
    text = value.get_secret_value() if isinstance(value, SecretStr) else value
    if not isinstance(text, str) or not (text == MASK or "://" in text or _VARIABLE.fullmatch(text.strip())):
        raise BadValue("is neither a URL nor the name of a variable", "Give one or the other, in quotes.")
    return text.strip()


Secret = Annotated[SecretStr, BeforeValidator(_url_or_variable)]


def variable_of(secret: SecretStr) -> str | None:
    return named[1] if (named := _VARIABLE.fullmatch(secret.get_secret_value())) else None


def url_of(secret: SecretStr) -> str:
    if secret.get_secret_value() == MASK:
        raise Unavailable("its URL could not be read again from easytask.toml; fix that file, and refresh")
    if (variable := variable_of(secret)) is None:
        return secret.get_secret_value()
    # With a line end left on the URL, `scrubbed` would not find its last part.
    if not (url := os.environ.get(variable, "").strip()):
        raise Unavailable("the variable that should hold its URL is not set in the scheduler's environment")
    return url


def scrubbed(message: str, url: str) -> str:
    """Libraries quote URLs, whole or in part, in their errors."""
    pieces = {piece for piece in re.split(r"[:/@?&=#,]+", url.partition("://")[2]) if len(piece) > 2}
    for piece in sorted({url, *pieces, *map(unquote, pieces)} - {""}, key=len, reverse=True):
        message = re.sub(re.escape(piece), "…", message, flags=re.IGNORECASE)
    return message
