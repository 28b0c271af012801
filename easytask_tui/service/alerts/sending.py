"""Sending alerts and heartbeats. Everything here blocks, and its errors hold no secret."""

import logging
import re
import urllib.request
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.error import URLError
from urllib.parse import parse_qsl, quote, urlencode

from easytask_tui.config import secrets
from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.wording import printable
from easytask_tui.store.records import Delivery

if TYPE_CHECKING:
    from apprise import NotifyLogEntry

# Apprise's own four seconds would have a slow server take the same alert again and again.
_PATIENCE = 30
_LONGEST_ERROR = 300
_MAIL_FIELDS = {"to": "targets", "cc": "cc", "bcc": "bcc", "from": "from_addr"}
_WITH_CHANNELS = ("slack", "mmost", "rocket", "matrix")
_WEB = ("http://", "https://")
_KINDS = {"SUCCESS": "success", "RESOLVED": "success", "TEST": "info"}
# Apprise gives the cause only in its debugging lines, next to the URL. This much of them is safe.
_CAUSE = re.compile(r"(?<=\d\] )[A-Z][a-z ]+|timed out|certificate verify failed|\b[45]\d\d, b'[^']*'")
_TO_NOTHING = re.compile(r' to "?…"?(?=;|$)')  # where a host's name was


class Outcome(NamedTuple):
    taken: bool
    error: str | None = None  # with `taken`, some of its recipients were refused


def send(delivery: Delivery, settings: Settings) -> Outcome:
    if (secret := settings.notifiers.get(delivery.notifier)) is None:
        return Outcome(False, "there is no such notifier in the settings")
    try:
        url = secrets.url_of(secret)
    except secrets.Unavailable as fault:
        return Outcome(False, str(fault))
    try:
        taken, error = _notify(url, delivery)
    except Exception as fault:
        taken, error = False, f"its URL cannot be used: {fault}"
    return Outcome(taken, error and _safe(error, url))


def _notify(url: str, delivery: Delivery) -> Outcome:
    import apprise

    # Its lines are read from the result. If logged, they would be printed over the console, and might quote the URL.
    its_log = logging.getLogger("apprise")
    its_log.propagate = False
    its_log.setLevel(logging.DEBUG)
    # With any time limit it would send from a pool of its own, which a hung server keeps from ever ending.
    asset = apprise.AppriseAsset(async_mode=False, service_timeout=0)
    asset.app_id = "easytask"
    service = apprise.Apprise.instantiate(
        options_for(url, delivery.addresses), asset, suppress_exceptions=False
    )
    if service is None:
        raise ValueError("Apprise lacks a package that this service needs")
    result = apprise.Apprise(service).notify(
        delivery.body,
        delivery.subject,
        _KINDS.get(delivery.status, "failure"),
        apprise.NotifyFormat.TEXT,
        log_level=logging.DEBUG,
    )
    return Outcome(True) if result else _failure(list(result.logs()))


def options_for(url: str, addresses: Mapping[str, str]) -> dict[str, Any]:
    """What Apprise reads from the URL, with the addresses of the definition in place of its own."""
    from apprise import plugins

    parse: Callable[[str], dict[str, Any] | None] = plugins.url_to_dict
    options = parse(url) or (parse(_as_webhook(url)) if url.startswith(_WEB) else None)
    if options is None:
        raise ValueError("Apprise does not understand it")
    if options["schema"].startswith("mailto"):
        options |= {name: addresses[key] for key, name in _MAIL_FIELDS.items() if key in addresses}
    elif options["schema"].startswith(_WITH_CHANNELS) and "channel" in addresses:
        options["targets"] = re.split(r"[,\s]+", addresses["channel"])
    return {"rto": _PATIENCE, **options}


def _as_webhook(url: str) -> str:
    """Apprise posts JSON to `json://`, and passes on the parameters that start with a dash."""
    address, _, query = url.replace("http", "json", 1).partition("?")
    passed = [(f"-{name}", value) for name, value in parse_qsl(query, keep_blank_values=True)]
    return f"{address}?{urlencode(passed, quote_via=quote)}" if passed else address


def _failure(entries: Iterable["NotifyLogEntry"]) -> Outcome:
    """What reached anyone is not sent again, or one bad address would bring the rest a copy every minute."""
    taken, said = False, []
    for entry in entries:
        taken |= entry.message.startswith(("Sent ", "SMTP recipient "))
        if entry.level in ("WARNING", "ERROR"):
            said.append(entry.message.rstrip("."))
        elif entry.message.startswith("Socket Exception"):
            said += (cause.replace(", b'", " ").rstrip("'") for cause in _CAUSE.findall(entry.message))
    return Outcome(taken, "; ".join(dict.fromkeys(said)) or "the service did not take it")


def beat(settings: Settings) -> Outcome:
    assert settings.heartbeat
    url = ""
    try:
        url = secrets.url_of(settings.heartbeat)
        if not url.startswith(_WEB):
            return Outcome(False, "its URL must start with http:// or https://")
        with urllib.request.urlopen(url, timeout=_PATIENCE):
            return Outcome(True)
    except Exception as error:
        return Outcome(False, _safe(str(error.reason if type(error) is URLError else error), url))


def _safe(error: str, url: str) -> str:
    return printable(_TO_NOTHING.sub("", secrets.scrubbed(error, url)))[:_LONGEST_ERROR]
