"""A broker's URL. No error shows any part of it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote, urlsplit

from pydantic import SecretStr

from easytask_tui.config.secrets import Unavailable, url_of

_PORTS = {"redis": 6379, "rediss": 6379, "sentinel": 26379, "sentinels": 26379, "amqp": 5672, "amqps": 5671}
_KINDS = {"rediss": "redis", "sentinels": "sentinel", "amqps": "amqp"}  # the schemes with TLS
_TLS_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_cert_reqs", "ssl_check_hostname")
_SENTINEL_OPTIONS = ("master_name", "sentinel_username", "sentinel_password")
_NEXT_URL = re.compile(rf";(?=(?:{'|'.join(_PORTS)})://)")


@dataclass(frozen=True, repr=False)
class Broker:
    url: str  # as it was written
    kind: str  # "redis", "sentinel" or "amqp"
    has_tls: bool
    login: str  # escaped as in a URL, with its "@"
    addresses: tuple[str, ...]  # each with its port; only Sentinel has several
    path: str
    options: Mapping[str, str] = field(default_factory=dict)

    @property
    def checks_certificate(self) -> bool:
        return self.options.get("ssl_cert_reqs", "").lower() not in ("none", "cert_none")

    @property
    def checks_hostname(self) -> bool:
        return self.checks_certificate and self.options.get("ssl_check_hostname", "").lower() != "false"

    def without_passwords(self, message: str) -> str:
        """Only the passwords are hidden, since the rest of the URL helps to find a fault."""
        password = self.login[:-1].partition(":")[2]
        for secret in filter(None, [password, unquote(password), self.options.get("sentinel_password")]):
            message = message.replace(secret, "…")
        return message

    def describe(self, error: str) -> str:
        error, where = self.without_passwords(error), ", ".join(self.addresses)
        return error if where in error else f"{where}: {error}"


def read_broker(setting: SecretStr) -> Broker:
    url = url_of(setting)
    urls = [_parts(each) for each in _NEXT_URL.split(url)]
    scheme = urls[0].scheme
    kind = _KINDS.get(scheme, scheme)
    if len(urls) > 1 and (kind != "sentinel" or any(each.scheme != scheme for each in urls)):
        raise Unavailable("only Sentinel takes several URLs, all sentinel:// or all sentinels://")
    pairs = (pair.partition("=") for each in urls for pair in each.query.split("&") if pair)
    options = {name: unquote(value) for name, _, value in pairs}
    allowed = [
        *(_SENTINEL_OPTIONS if kind == "sentinel" else ()),
        *(_TLS_OPTIONS if scheme in _KINDS else ()),
    ]
    if options.keys() - allowed:
        only = (
            f"only the options {', '.join(allowed)}" if allowed else f"no options; for TLS, use {scheme}s://"
        )
        raise Unavailable(f"a {scheme}:// URL takes {only}")
    if kind == "sentinel" and not options.get("master_name"):
        raise Unavailable("its URL must end with ?master_name=NAME, as Sentinel's config has it")
    login = next(filter(None, (each.netloc.rpartition("@")[0] for each in urls)), "")
    return Broker(
        url=url,
        kind=kind,
        has_tls=scheme in _KINDS,
        login=f"{login}@" if login else "",
        addresses=tuple(map(_address, urls)),
        path=max((each.path for each in urls), key=len),
        options=options,
    )


def _parts(url: str) -> SplitResult:
    if url.partition("://")[0] not in _PORTS:
        raise Unavailable(
            "its URL must start with redis://, sentinel:// or amqp://, or with an s more for TLS"
        )
    try:
        parts = urlsplit(url.replace(";", "%3B"))  # to Celery, a semicolon starts another URL
        path = r"[^@]*" if parts.scheme.startswith("amqp") else r"/?\d*"
        is_valid = parts.hostname and parts.port != 0 and re.fullmatch(path, parts.path)
    except ValueError:
        is_valid = False
    if not is_valid or "#" in url or "@" in parts.query:
        raise Unavailable(
            "its URL is not like redis://USER:PASSWORD@HOST:6379/0; "
            "in a password, write / ? # [ ] @ as %2F %3F %23 %5B %5D %40"
        )
    return parts


def _address(parts: SplitResult) -> str:
    address = parts.netloc.rpartition("@")[2]
    return address if parts.port else f"{address.rstrip(':')}:{_PORTS[parts.scheme]}"
