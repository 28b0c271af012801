"""Requests to a URL exactly as it was written. Apprise would tidy its path and its query."""

import base64
import json
import os
import ssl
import string
import urllib.request
from http.client import HTTPMessage
from typing import IO
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote_to_bytes, urlsplit

from easytask_tui.service.alerts import retry_after
from easytask_tui.service.alerts.outcome import TIMEOUT, SendResult

SCHEMES = ("http://", "https://")
_KEEPS_THE_METHOD = (307, 308)


def post(url: str, subject: str, body: str, kind: str) -> SendResult:
    """The keys are those of Apprise's `json://`."""
    content = {"version": "1.0", "title": subject, "message": body, "attachments": [], "type": kind}
    return _open(url, json.dumps(content).encode())


def get(url: str) -> SendResult:
    return _open(url, None)


def _open(url: str, content: bytes | None) -> SendResult:
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    address = f"{parts.scheme}://{host}" + quote(url.partition(parts.netloc)[2], safe=string.punctuation)
    request = urllib.request.Request(address, content, {"User-Agent": "easytask"})
    if content:
        request.add_header("Content-Type", "application/json")
    if login:
        user, _, password = map(unquote_to_bytes, login.partition(":"))
        request.add_header("Authorization", f"Basic {base64.b64encode(user + b':' + password).decode()}")
    secure = urllib.request.HTTPSHandler(context=_tls_context() if parts.scheme == "https" else None)
    try:
        with urllib.request.build_opener(_Redirects, secure).open(request, timeout=TIMEOUT):
            return SendResult(True)
    except HTTPError as refusal:
        refusal.close()
        advice = ", which is a redirect; give the URL that it leads to" if refusal.code // 100 == 3 else ""
        outcome = SendResult(False, f"the server answered {refusal.code} {refusal.reason}{advice}")
        return retry_after.with_wait(outcome, retry_after.wait_in(refusal.headers))
    except URLError as error:
        return SendResult(False, str(error.reason))


def _tls_context() -> ssl.SSLContext:
    """Trusts the machine's certificate authorities, and those that Apprise trusts."""
    import certifi

    context = ssl.create_default_context()
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or certifi.where()
    context.load_verify_locations(*((None, bundle) if os.path.isdir(bundle) else (bundle,)))
    return context


class _Redirects(urllib.request.HTTPRedirectHandler):
    """Never turns a POST into a GET, which would lose the alert, nor takes a login to another server."""

    def redirect_request(
        self,
        req: urllib.request.Request,
        fp: IO[bytes],
        code: int,
        msg: str,
        headers: HTTPMessage,
        newurl: str,
    ) -> urllib.request.Request | None:
        if not newurl.startswith(SCHEMES) or (req.data and code not in _KEEPS_THE_METHOD):
            return None
        onward = urllib.request.Request(newurl, req.data, req.headers)
        if urlsplit(newurl)[:2] != urlsplit(req.full_url)[:2]:
            onward.remove_header("Authorization")
        return onward
