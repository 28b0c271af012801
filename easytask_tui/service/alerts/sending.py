"""Sending alerts and heartbeats. Everything here blocks, and its errors hold no secret."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from easytask_tui.config import secrets
from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.wording import printable
from easytask_tui.service.alerts import mail, plain_text, retry_after, web
from easytask_tui.service.alerts.outcome import TIMEOUT, SendResult
from easytask_tui.store.records import Delivery

if TYPE_CHECKING:
    from apprise import NotifyLogEntry

_LONGEST_ERROR = 300
_MAIL_FIELDS = {"to": "targets", "cc": "cc", "bcc": "bcc", "from": "from_addr"}
_WITH_CHANNELS = ("slack", "mmost", "rocket", "matrix")
_WEBHOOK_SCHEMES = ("json", "xml", "form")  # they get the text as it is
_KINDS = {"SUCCESS": "success", "RESOLVED": "success", "TEST": "info", "WAITING FOR APPROVAL": "info"}
_AROUND_A_TITLE = 16  # what Apprise may put between a title and the body
# Apprise gives the cause only in its debugging lines, next to the URL. This much of them is safe.
_CAUSE = re.compile(r"(?<=\d\] )[A-Z][a-z ]+|timed out|certificate verify failed|\b[45]\d\d, b'[^']*'")
_REMOVED_HOST = re.compile(r' to "?…"?(?=;|$)')  # where a host's name was


def send(delivery: Delivery, settings: Settings) -> SendResult:
    if (secret := settings.notifiers.get(delivery.notifier)) is None:
        return SendResult(False, "there is no such notifier in the settings")
    try:
        url = secrets.url_of(secret)
    except secrets.Unavailable as fault:
        return SendResult(False, str(fault))
    try:
        outcome = _notify(url, delivery)
    except OSError as fault:
        outcome = SendResult(False, str(fault))
    except Exception as fault:
        outcome = SendResult(False, f"its URL cannot be used: {fault}")
    return _without_secrets(outcome, url)


def _notify(url: str, delivery: Delivery) -> SendResult:
    import apprise

    # Apprise's log is read from the result. If it were printed, it would draw over the console and might show the URL.
    apprise_log = logging.getLogger("apprise")
    apprise_log.propagate = False
    apprise_log.setLevel(logging.DEBUG)
    kind = _KINDS.get(delivery.status, "failure")
    if (options := options_for(url, delivery.addresses)) is None:
        return web.post(url, delivery.subject, delivery.body, kind)
    service = _service(url, options)
    subject, body = delivery.subject, delivery.body
    if options["schema"].startswith("mailto"):
        if service.pgp_mode == "no":
            return mail.send(service, options, delivery)
        _correct_recipients(service, options)
    elif not options["schema"].startswith(_WEBHOOK_SCHEMES):
        subject, body = _as_chat(service, options, subject, body)

    def notify() -> SendResult:
        result = apprise.Apprise(service).notify(
            body, subject, kind, apprise.NotifyFormat.TEXT, log_level=logging.DEBUG
        )
        return SendResult(True) if result else _failure(list(result.logs()))

    return retry_after.through_apprise(notify)


def options_for(url: str, addresses: Mapping[str, str]) -> dict[str, Any] | None:
    """What Apprise reads from the URL, with the definition's addresses for its own. None for a plain webhook."""
    from apprise import plugins

    parse: Callable[[str], dict[str, Any] | None] = plugins.url_to_dict
    if (options := parse(url)) is None:
        if url.startswith(web.SCHEMES):
            return None
        raise ValueError("Apprise does not understand it")
    if options["schema"].startswith("mailto"):
        options |= {name: addresses[key] for key, name in _MAIL_FIELDS.items() if key in addresses}
    elif options["schema"].startswith(_WITH_CHANNELS) and "channel" in addresses:
        options["targets"] = re.split(r"[,\s]+", addresses["channel"])
    if options["schema"].startswith(_WEBHOOK_SCHEMES):
        return {"rto": TIMEOUT, **options, "fullpath": urlsplit(url).path}
    return {"rto": TIMEOUT, "overflow": "truncate", **options}


def _service(url: str, options: dict[str, Any]) -> Any:
    import apprise

    # With a time limit, Apprise sends from its own thread pool, and a hung server then stops Python from exiting.
    # A redirect would turn the POST into a GET with no alert in it, and that would count as delivered.
    asset = apprise.AppriseAsset(async_mode=False, service_timeout=0, http_redirects=False)
    asset.app_id = "easytask"
    service = apprise.Apprise.instantiate(dict(options), asset, suppress_exceptions=False)
    if service is None:
        raise ValueError("Apprise lacks a package that this service needs")
    # Apprise decodes a login twice if it is in the query. For many services it always does.
    query = options.get("qsd", {})
    user, _, password = url.partition("://")[2].partition("/")[0].rpartition("@")[0].partition(":")
    written = {
        "user": query.get("user") or unquote(user),
        "password": query.get("pass") or query.get("password") or unquote(password),
    }
    for name, meant in written.items():
        if meant and getattr(service, name) in (unquote(meant), unquote(unquote(meant))):
            setattr(service, name, meant)
    return service


def _correct_recipients(service: Any, options: Mapping[str, Any]) -> None:
    """For mail with PGP, which Apprise sends itself."""
    service.targets = mail.mailboxes(options.get("targets")) or service.targets
    for key in ("cc", "bcc"):
        setattr(service, key, {each.address for each in mail.mailboxes(options.get(key))})


def _as_chat(service: Any, options: Mapping[str, Any], subject: str, body: str) -> tuple[str, str]:
    from apprise import NotifyFormat

    form = service.resolve_format(NotifyFormat.TEXT)

    def size_as_sent(text: str) -> int:
        converted = plain_text.converted(text, form)
        return max(len(converted), len(service.dialect_convert(converted, form)))

    is_slack = options["schema"] == "slack"
    subject, body = (plain_text.without_markup(each, escapes_tags=is_slack) for each in (subject, body))
    if options["overflow"] == "truncate":
        body = plain_text.fitted(
            body, service.body_maxlen - size_as_sent(subject) - _AROUND_A_TITLE, size_as_sent
        )
    return subject, body


def _failure(entries: Iterable["NotifyLogEntry"]) -> SendResult:
    """An alert that reached any channel counts as taken. A retry would send the good channels another copy."""
    taken, said = False, []
    for entry in entries:
        taken |= entry.message.startswith(("Sent ", "SMTP recipient "))
        if entry.level in ("WARNING", "ERROR"):
            said.append(entry.message.rstrip("."))
        elif entry.message.startswith("Socket Exception"):
            said += (cause.replace(", b'", " ").rstrip("'") for cause in _CAUSE.findall(entry.message))
    return SendResult(taken, "; ".join(dict.fromkeys(said)) or "the service did not take it")


def send_heartbeat(settings: Settings) -> SendResult:
    assert settings.heartbeat
    url = ""
    try:
        url = secrets.url_of(settings.heartbeat)
        if not url.startswith(web.SCHEMES):
            return SendResult(False, "its URL must start with http:// or https://")
        return _without_secrets(web.get(url), url)
    except Exception as error:
        return _without_secrets(SendResult(False, str(error)), url)


def _without_secrets(outcome: SendResult, url: str) -> SendResult:
    if outcome.error is None:
        return outcome
    error = printable(_REMOVED_HOST.sub("", secrets.scrubbed(outcome.error, url)))
    return outcome._replace(error=error[:_LONGEST_ERROR])
