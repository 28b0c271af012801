"""Reaching the outside. Everything here blocks, and returns what went wrong, with no secret in it."""

import logging
import urllib.request
from urllib.parse import quote, urlencode

from easytask_tui.definitions import secrets
from easytask_tui.definitions.settings import Settings
from easytask_tui.store.records import Delivery

_PATIENCE = 30
_MAIL_FIELDS = ("to", "cc", "bcc", "from")


def send(delivery: Delivery, settings: Settings) -> str | None:
    import apprise

    # It would write to standard error, across the console, and might quote the URL.
    logging.getLogger("apprise").propagate = False
    if (secret := settings.notifiers.get(delivery.notifier)) is None:
        return "there is no such notifier in the settings"
    try:
        url = _addressed(secrets.url_of(secret), delivery.addresses)
    except secrets.Unavailable as fault:
        return str(fault)
    notifier = apprise.Apprise()
    if not notifier.add(url):
        return "Apprise does not understand its URL"
    kind = apprise.NotifyType.SUCCESS if delivery.status == "SUCCESS" else apprise.NotifyType.FAILURE
    result = notifier.notify(
        delivery.body, delivery.subject, kind, apprise.NotifyFormat.TEXT, timeout=_PATIENCE
    )
    if result:
        return None
    said = "; ".join(dict.fromkeys(entry.message for entry in result.logs()))
    return secrets.scrubbed(said, url)[:300] or "the service did not take it"


def _addressed(url: str, addresses: dict[str, str]) -> str:
    """A webhook has its address in its URL, and would be passed anything more as a query."""
    if url.startswith("mailto"):
        options = {key: addresses[key] for key in _MAIL_FIELDS if key in addresses}
        options |= {} if "format=" in url else {"format": "text"}
    else:
        takes_a_channel = url.startswith(("slack", "https://hooks.slack.com", "mmost", "rocket", "matrix"))
        options = {"to": addresses["channel"]} if takes_a_channel and "channel" in addresses else {}
    return f"{url}{'&' if '?' in url else '?'}{urlencode(options, quote_via=quote)}" if options else url


def beat(settings: Settings) -> str | None:
    assert settings.heartbeat
    url = ""
    try:
        url = secrets.url_of(settings.heartbeat)
        with urllib.request.urlopen(url, timeout=_PATIENCE):
            return None
    except Exception as error:
        return secrets.scrubbed(str(error), url) if url else str(error)
