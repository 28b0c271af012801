"""The `alert` field: who is alerted, when, and with what text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from easytask_tui.config import placeholders
from easytask_tui.config.validation import values
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import did_you_mean, quoted

_OUTCOMES = {"failure": {"failure"}, "success": {"success"}, "always": {"failure", "success"}}
_ACTION_KEYS = {
    "to_address": "to",
    "to": "to",
    "cc": "cc",
    "bcc": "bcc",
    "from_address": "from",
    "channel": "channel",
    "subject": "subject",
    "title": "subject",
    "body": "body",
    "message": "body",
    "text": "body",
}
_FORM = 'Give the name of a notifier, or {"alert_on": "failure", "integrations": [...]}.'
_ADDRESS_FORM = 'Write it like "oncall@example.org", with commas between several.'


@dataclass(frozen=True, slots=True)
class AlertRoute:
    notifier: str  # an entry of the `notifiers` setting
    on: frozenset[str] = frozenset({"failure"})
    addresses: tuple[tuple[str, str], ...] = ()  # to, cc, bcc, from and channel, where given
    subject: str | None = None  # None is the standard wording
    body: str | None = None

    @property
    def recipient(self) -> object:
        return self.notifier, frozenset(self.addresses)


# Empty means that no one is alerted. None means that the group or the workspace decides.
Alert: TypeAlias = tuple[AlertRoute, ...]


def alert(value: object) -> Alert:
    if value is False or (isinstance(value, str) and value.lower() == "false"):
        return ()
    if isinstance(value, str):
        return (AlertRoute(_notifier(value)),)
    if isinstance(value, list) and all(isinstance(each, str | Mapping) for each in value):
        return tuple(route for each in value for route in alert(each))
    written = _object(value, "", "alert_on", "integrations")
    if not (integrations := _listed(written.get("integrations"))):
        raise BadValue("has no integrations", _FORM)
    return tuple(
        route for each in integrations for route in _routes(each, written.get("alert_on", "failure"))
    )


def _routes(value: object, default_outcome: object) -> Iterator[AlertRoute]:
    # Which kind of service it is follows from the notifier's URL, so "integration" is only a label.
    written = _object(value, "an integration", "integration", "alert_on", "init", "action")
    notifier = _object(written.get("init", {}), '"init"', "vault_path_key").get("vault_path_key")
    if notifier is None:
        raise BadValue("has an integration with no notifier", 'Give it "init": {"vault_path_key": "NAME"}.')
    outcome = written.get("alert_on", default_outcome)
    if (on := _OUTCOMES.get(str(outcome).strip().lower())) is None:
        raise BadValue(f'has "alert_on" {values.shown(outcome)}', "Give failure, success or always.")
    for action in _listed(written.get("action")) or [{"send": {}}]:
        if not isinstance(action, Mapping):
            raise BadValue("has an action that is not an object", 'Write it like {"send_email": {...}}.')
        for name, fields in (action or {"send": {}}).items():
            given: dict[str, list[object]] = {}  # two keys that mean the same both count
            for key, each in _object(fields, quoted(name), *_ACTION_KEYS).items():
                is_wording = _ACTION_KEYS[key] in ("subject", "body")
                given.setdefault(_ACTION_KEYS[key], []).extend([each] if is_wording else _listed(each))
            subject, body = (
                "\n".join(dict.fromkeys(map(_wording, given.pop(key, ())))) or None
                for key in ("subject", "body")
            )
            for addresses in _per_recipient({key: _address(each) for key, each in given.items()}):
                yield AlertRoute(_notifier(notifier), frozenset(on), tuple(addresses.items()), subject, body)


def _notifier(value: object) -> str:
    if "://" in (name := values.label(value)):  # definitions are stored, shown and exported
        remedy = "Put the URL under [notifiers] in the settings, and give its name here."
        raise BadValue("has a URL where the name of a notifier belongs", remedy)
    return name


def _per_recipient(addresses: dict[str, str]) -> Iterator[dict[str, str]]:
    """A message for each recipient, so that one who cannot be reached is retried alone."""
    from email.utils import formataddr  # slow to import

    for key in addresses.keys() & {"to", "cc", "bcc"}:
        if not all("@" in mailbox for _, mailbox in _mailboxes(addresses[key])):
            raise BadValue(f"has {quoted(addresses[key])}, which is not a mail address", _ADDRESS_FORM)
    if "to" not in addresses:
        yield addresses
        return
    for mailbox in _mailboxes(addresses["to"]):
        yield addresses | {"to": formataddr(mailbox) if mailbox[1].isascii() else mailbox[1]}
        addresses = {key: each for key, each in addresses.items() if key not in ("cc", "bcc")}


def _mailboxes(written: str) -> list[tuple[str, str]]:
    from email.utils import getaddresses

    return getaddresses([written.replace(";", ",").strip(", ")]) or [("", "")]


def _object(value: object, what: str, *keys: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise BadValue(f"has {what} that is not an object" if what else f"is {values.shown(value)}", _FORM)
    for key in value:
        if key not in keys:
            remedy = did_you_mean(str(key), keys) or f"The keys there are {', '.join(keys)}."
            raise BadValue(f"has the unknown key {quoted(str(key))}{f' in {what}' if what else ''}", remedy)
    return {key: each for key, each in value.items() if not values.is_blank(each)}


def _listed(value: object) -> list[object]:
    return [] if value is None else values.listed(value)


def _wording(value: object) -> str:
    written = values.text(value)
    for placeholder in placeholders.placeholders(written):
        if placeholder not in placeholders.OF_A_PROCESS:
            values.template(f"${{{placeholder}}}", may_read_values=True)
    return written


def _address(value: object) -> str:
    written = ", ".join(map(values.label, _listed(value)))
    if any(placeholders.placeholders(written)):
        raise BadValue(f"has a placeholder in the address {quoted(written)}", "Write the address out.")
    return written
