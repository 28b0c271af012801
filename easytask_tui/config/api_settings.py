"""The `[api]` table of the settings: where the Events API listens on TCP, and who may call it."""

import hashlib
import ipaddress
import re
from collections import Counter
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from easytask_tui.config.role_settings import BUILT_IN
from easytask_tui.config.validation import values
from easytask_tui.config.validation.fields import Fields, Label, Name, Text
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted

_ADDRESS = re.compile(r"(?:\[(?P<v6>[0-9A-Fa-f:.]+)\]|[A-Za-z0-9][A-Za-z0-9.-]*):(?P<port>[0-9]{1,5})")
_DIGEST = re.compile("[0-9a-f]{64}")
_EMPTY_DIGEST = hashlib.sha256(b"").hexdigest()
_HOW_TO_DIGEST = 'Give the digest, not the token: printf %s "$TOKEN" | sha256sum'


def _address(value: object) -> str:
    match = _ADDRESS.fullmatch(value.strip()) if isinstance(value, str) else None
    if not match or not 0 < int(match["port"]) < 65_536 or (match["v6"] and not _ip(match["v6"])):
        remedy = 'Give an address and a port from 1 to 65535, as in "127.0.0.1:8750" or "[::1]:8750".'
        raise BadValue(f"is {values.shown(value)}", remedy)
    return match[0]


def _ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _digest(value: object) -> str:
    """A bad value is not shown, since it may be the token itself."""
    digest = str(value).strip().lower()
    if not _DIGEST.fullmatch(digest):
        raise BadValue("is not 64 hexadecimal digits", _HOW_TO_DIGEST)
    if digest == _EMPTY_DIGEST:
        raise BadValue("is the digest of an empty token", _HOW_TO_DIGEST)
    return digest


class ApiToken(Fields):
    name: Name
    role: Annotated[Name, AfterValidator(lambda name: name.lower() if name.lower() in BUILT_IN else name)]
    user: Label | None = None  # the person who holds it
    sha256: Annotated[str, BeforeValidator(_digest)]


class Api(Fields):
    listen: Annotated[str, BeforeValidator(_address)]
    certificate: Text | None = None
    private_key: Text | None = None
    tokens: tuple[ApiToken, ...] = ()

    @property
    def host(self) -> str:
        return self.listen.rpartition(":")[0].strip("[]")

    @property
    def port(self) -> int:
        return int(self.listen.rpartition(":")[2])

    @property
    def is_loopback(self) -> bool:
        address = _ip(self.host)
        return address.is_loopback if address else self.host.lower() == "localhost"

    @model_validator(mode="after")
    def _check_tls(self) -> Self:
        if bool(self.certificate) != bool(self.private_key):
            raise BadValue('has only one of "certificate" and "private_key"', "Give both.")
        if not (self.certificate or self.is_loopback):
            raise BadValue(
                f"listens on {quoted(self.listen)} without TLS, so tokens would cross the network in clear",
                'Give "certificate" and "private_key", or listen on 127.0.0.1.',
            )
        return self

    @model_validator(mode="after")
    def _check_tokens(self) -> Self:
        if not self.tokens:
            raise BadValue("has no tokens", 'Add an [[api.tokens]] table with "name", "role" and "sha256".')
        name, uses = Counter(token.name for token in self.tokens).most_common(1)[0]
        if uses > 1:
            raise BadValue(f"has two tokens called {quoted(name)}", "Give each a name of its own.")
        if len({token.sha256 for token in self.tokens}) < len(self.tokens):
            raise BadValue('has two tokens with the same "sha256"', "Give each caller a token of its own.")
        return self
