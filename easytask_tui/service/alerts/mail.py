"""Mail. Apprise reads the URL, but it alters some addresses, and does not say which ones were refused."""

import re
import smtplib
import ssl
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email import policy
from email.message import EmailMessage
from email.utils import formataddr, formatdate, make_msgid
from typing import Any, NamedTuple

from easytask_tui.service.alerts.outcome import TIMEOUT, SendResult
from easytask_tui.service.alerts.plain_text import converted
from easytask_tui.store.records import Delivery

_PIECE = re.compile(r'(?:"[^"]*"|[^,;])+')
_MAILBOX = re.compile(r'(?:(?:"([^"]*)"|([^<>"@]*?))\s*<)?((?:"[^"]+"|[^\s<>:"()@]+)@[^\s<>"()]+)')
_FIRST_PERMANENT_CODE = 500


class Mailbox(NamedTuple):
    name: str
    address: str

    def __str__(self) -> str:
        return formataddr(self) if self.address.isascii() else self.address


def mailboxes(written: str | Iterable[str] | None) -> list[Mailbox]:
    """A piece with no @ is left for the server to accept or refuse."""
    text = written if isinstance(written, str) else ",".join(written or ())
    return [
        Mailbox((quoted or name).strip(), address)
        for piece in filter(None, map(str.strip, _PIECE.findall(text)))
        for quoted, name, address in _MAILBOX.findall(piece) or [("", "", piece)]
    ]


def send(service: Any, options: Mapping[str, Any], delivery: Delivery) -> SendResult:
    """`service` is Apprise's, made from `options`. Addresses that an earlier try reached get no second copy."""
    written = options.get("from_addr") or ""
    sender = (
        mailboxes(written)[-1]
        if "@" in written
        else Mailbox(service.from_addr[0] or "", service.from_addr[1])
    )
    to = mailboxes(options.get("targets")) or [Mailbox("", sender.address)]
    cc, bcc, reply_to = (mailboxes(options.get(key)) for key in ("cc", "bcc", "reply_to"))
    message = _message(service, delivery, {"From": [sender], "To": to, "Cc": cc, "Reply-To": reply_to})
    everyone = dict.fromkeys(each.address for each in (*to, *cc, *bcc))
    waiting = [address for address in everyone if address not in delivery.reached]
    try:
        refused = _submit(service, message, sender.address, waiting) if waiting else {}
    except smtplib.SMTPResponseException as error:
        return SendResult(False, _answer(error.smtp_code, error.smtp_error))
    except OSError as error:
        return SendResult(False, error.strerror or str(error))
    reached = tuple(address for address in waiting if address not in refused)
    causes = "; ".join(f"{address}: {_answer(*answer)}" for address, answer in refused.items()) or None
    if (reached or delivery.reached) and all(code >= _FIRST_PERMANENT_CODE for code, _ in refused.values()):
        return SendResult(True, causes)
    return SendResult(False, causes, reached)


def _message(service: Any, delivery: Delivery, people: Mapping[str, list[Mailbox]]) -> EmailMessage:
    from apprise import NotifyFormat

    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    headers = {name: ", ".join(map(str, each)) for name, each in people.items() if each} | {
        "Subject": delivery.subject,
        "Date": formatdate(localtime=True),
        "Message-ID": make_msgid(domain=service.smtp_host),
        "X-Application": service.app_id,
    }
    for name, value in (headers | service.headers).items():
        del message[name]
        message[name] = value
    message.set_content(delivery.body)
    if service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.HTML:
        message.add_alternative(converted(delivery.body, NotifyFormat.HTML), "html")
    return message


def _submit(
    service: Any, message: EmailMessage, sender: str, recipients: list[str]
) -> dict[str, tuple[int, bytes]]:
    """Returns the server's answer for each recipient that it refused."""
    context = ssl.create_default_context()
    if not service.verify_certificate:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    where = service.smtp_host, service.port
    server = (
        smtplib.SMTP_SSL(*where, timeout=TIMEOUT, context=context)
        if service.secure_mode == "ssl"
        else smtplib.SMTP(*where, timeout=TIMEOUT)
    )
    try:
        if service.secure_mode == "starttls":
            server.starttls(context=context)
        if service.user and service.password:
            server.login(service.user, service.password)
        return server.send_message(message, sender, recipients)
    except smtplib.SMTPRecipientsRefused as error:
        # After a 421 the other recipients were not tried, and no one got the mail.
        last = [*error.recipients.values()][-1]
        return dict.fromkeys(recipients, last) | error.recipients
    finally:
        with suppress(OSError):  # a failed QUIT does not undo the delivery
            server.quit()
        server.close()


def _answer(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
