"""Which variables, and which parts of their values, are masked without being declared. Supervisors import this."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

MASKED = "***"
SHORTEST = 6  # or USE_TOKEN=false would hide every "false" in the output

# The manual lists these.
ENDINGS = ("PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "TOKEN", "SECRET_KEY_BASE", "WEBHOOK_URL")
LAST_WORDS = ("PASS", "PWD", "PW", "PAT", "SSHPASS", "PGPASS", "DBPASS", "REDISCLI_AUTH")
KINDS_OF_KEY = (
    *("ACCESS", "ACCOUNT", "API", "APP", "APPLICATION", "AUTH", "ENCRYPTION", "FERNET", "HMAC", "JWT"),
    *("LICENSE", "MASTER", "PRIVATE", "SECRET", "SIGNING", "STORAGE", "SUBSCRIPTION"),
)
QUALIFIERS = ("PROD", "PRODUCTION", "STAGING", "TEST", "DEV", "OLD", "NEW", "B64", "BASE64")

_SECRET_NAME = re.compile(
    rf"(?:{'|'.join(ENDINGS)}|(?<![A-Z])(?:{'|'.join(LAST_WORDS)})|(?:{'|'.join(KINDS_OF_KEY)})_?KEY)"
    rf"(?:_?[0-9]+|_(?:{'|'.join(QUALIFIERS)}))?\Z"
)
_LOGIN = r"://[^:/\s\[]*:(?![0-9]+[/?#,])"  # digits and then a path are a port
_PASSWORDS_IN_URLS = (
    re.compile(rf"{_LOGIN}((?:(?!://)\S)+)@"),  # people leave a / or a # in it as it is
    re.compile(rf"{_LOGIN}([^/?#\s]+)@"),  # but the last @ may also belong to the path
    re.compile(r"https://([\w-]{20,})@"),  # a token in place of the user
    re.compile(r"\A[\w.-]*:(\S+)@(?:tcp|unix)\("),  # Go's form for MySQL
)
_OPTION = re.compile(r"(?<![\w.-])([\w.-]+)=")
_OPTION_VALUE = re.compile(r"""'([^']+)'|"([^"]+)"|\{([^}]+)\}|([^\s;&'"]+)""")
_PLACEHOLDER = re.compile(r"\$\{[EV]:[^{}]*\}")


def is_sensitive(name: str, value: str) -> bool:
    """Whether the whole value is a secret. PWD alone is the shell's folder."""
    return name != "PWD" and len(value.strip()) >= SHORTEST and _is_secret_name(name)


def _is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name.upper().replace("-", "_").replace(".", "_")) is not None


def passwords_in(value: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends, in a URL or a connection string such as `host=db password=hunter22`."""
    if "@" in value:
        for pattern in _PASSWORDS_IN_URLS:
            yield from (match.span(1) for match in pattern.finditer(value))
    if "=" not in value:
        return
    for option in _OPTION.finditer(value):
        if _is_secret_name(option[1]) and (match := _OPTION_VALUE.match(value, option.end())):
            start, end = match.span(match.lastindex or 0)
            if end - start >= SHORTEST:
                yield start, end


def shown_value(name: str, written: Any, not_secret: Collection[str] = ()) -> Any:
    """A variable's value, masked if need be. A placeholder is shown, since it holds no secret."""
    text = str(written)
    if name in not_secret or _PLACEHOLDER.fullmatch(text):
        return written
    if is_sensitive(name, text):
        return MASKED
    shown, position = "", 0
    searched = _PLACEHOLDER.sub(lambda match: "$" * len(match[0]), text)  # its colon is not that of a login
    for start, end in sorted(passwords_in(searched)):
        if not _PLACEHOLDER.fullmatch(text, start, end):
            if start >= position:  # or else it overlaps the last one
                shown += text[position:start] + MASKED
            position = max(position, end)
    return shown + text[position:] if position else written


def shown_values(variables: Mapping[str, Any], not_secret: Collection[str] = ()) -> dict[str, Any]:
    return {name: shown_value(name, value, not_secret) for name, value in variables.items()}


def shown_definition(document: Any, not_secret: Collection[str] = ()) -> Any:
    """A copy of a definition, or of a part of one, with sensitive values masked."""
    if isinstance(document, list):
        return [shown_definition(each, not_secret) for each in document]
    if not isinstance(document, dict):
        return document
    return {key: _shown_field(key, value, not_secret) for key, value in document.items()}


def _shown_field(key: str, value: Any, not_secret: Collection[str]) -> Any:
    if key in ("env", "with") and isinstance(value, dict):
        return shown_values(value, not_secret)
    if key == "params" and isinstance(value, dict):
        return {name: _shown_parameter(name, each, not_secret) for name, each in value.items()}
    return shown_definition(value, not_secret)


def _shown_parameter(name: str, written: Any, not_secret: Collection[str]) -> Any:
    if not isinstance(written, dict):
        return shown_value(name, written, not_secret)
    return {
        key: shown_value(name, each, not_secret) if key == "default" else each
        for key, each in written.items()
    }
