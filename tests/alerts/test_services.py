"""What each kind of service is handed. Nothing here leaves loopback."""

import json
import ssl
from contextlib import closing
from urllib.parse import quote

import pytest
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack
from apprise.plugins.workflows import NotifyWorkflows

from easytask_tui.config.settings import Settings
from easytask_tui.service.alerts import sending, wording
from easytask_tui.store.records import Delivery
from tests.support.brokers import certificate
from tests.support.listening import WebServer

OUTPUT = "<!channel> <b>bold</b> [mend](http://127.0.0.1/x) <at>Dana</at> & more"


def try_to_deliver(url, body=OUTPUT, **addresses):
    delivery = Delivery(1, 0, "x", 1, "FAILED", "it", addresses, wording.as_subject(body), body)
    return sending.send(delivery, Settings(notifiers={"it": url}))


def deliver(url, body=OUTPUT, **addresses):
    assert try_to_deliver(url, body, **addresses)[:2] == (True, None)


@pytest.fixture(params=["discord", "discord?format=markdown", "mattermost", "rocket"])
def chat(request, web, monkeypatch):
    """A chat service's URL, and the most characters that it takes."""
    monkeypatch.setattr(NotifyDiscord, "notify_url", f"http://{web.up().address}")
    name, _, query = request.param.partition("?")
    return {
        "discord": (f"discord://{'1' * 24}/{'t' * 64}?{query or 'tts=no'}", 2000),
        "mattermost": (f"mmost://{web.address}/token", 4000),
        "rocket": (f"rocket://hook/token@{web.address}", 1000),
    }[name]


def text_in(posted):
    cards = [f"{each['title']}\n{each['description']}" for each in posted.get("embeds", ())]
    return "".join([posted.get("content", ""), posted.get("text", ""), *cards])


def test_output_mentions_no_one_and_hides_no_link_in_a_chat(chat, web):
    live = [
        "@everyone",
        "@channel",
        "@all",
        "@here",
        "@dana",
        "<@1>",
        "<@&2>",
        "[a](http://b)",
        "[c]: http://d",
    ]
    deliver(chat[0], f"a@everyone {' '.join(live)} of dana@example.org")
    text = text_in(web.requests[0].json).replace("\\", "")
    assert [each for each in live if each in text] == [] and "dana@example.org" in text
    assert " ".join(live) in text.replace("\N{ZERO WIDTH SPACE}", "")


@pytest.mark.parametrize("filler", ["word ", "*_[]@x"])
def test_a_long_alert_fits_the_service_and_keeps_both_its_ends(chat, web, filler):
    url, limit = chat
    deliver(url, f"the cause\n{filler * 1000}\nwhat to do")
    (text,) = [text_in(each.json) for each in web.requests]
    assert limit / 2 < len(text) <= limit and "the cause\n" in text and text.endswith("what to do")


@pytest.mark.parametrize("status", [301, 302, 303])
@pytest.mark.parametrize("scheme", ["http", "json", "mmost"])
def test_a_redirect_that_would_drop_the_alert_is_no_delivery(web, scheme, status):
    web.up().moved = dict.fromkeys(["/old", "/hooks/old"], (status, "/new"))
    outcome = try_to_deliver(f"{scheme}://{web.address}/old")
    assert not outcome.taken and str(status) in outcome.error and len(web.requests) == 1


def test_a_redirect_that_keeps_the_alert_is_followed_with_no_login_for_another_server(web):
    with closing(WebServer().up()) as other:
        web.up().moved = {"/old": (307, "/new"), "/new": (308, f"http://{other.address}/last")}
        deliver(f"http://bot:pw@{web.address}/old")
    assert (web.logins, other.logins, other.requests[0].json["message"]) == (["bot:pw"] * 2, [], OUTPUT)


def test_a_login_is_decoded_once(web, mail):
    login, meant = "b%2541:p%2541%40ss", "b%41:p%41@ss"
    deliver(f"http://{login}@{web.up().address}/")
    deliver(f"json://{login}@{web.address}/")
    deliver(f"json://{web.address}/?user=b%2541&pass=p%2541%40ss")
    assert sending.send_heartbeat(Settings(heartbeat=f"http://{login}@{web.address}/a;b//c")).taken
    assert (web.logins, web.requests[-1].path) == ([meant] * 4, "/a;b//c")
    deliver(f"{mail.up().url}&user=b%2541&pass=p%2541%40ss")
    deliver(mail.url.replace("//", f"//{login}@"))
    assert mail.logins == [tuple(meant.split(":"))] * 2


@pytest.mark.parametrize(
    "address", ["o'neil@example.org", "a+b=c@example.org", "ops@db", "a!b@example.org", "zoë@example.org"]
)
def test_mail_goes_to_an_address_as_it_is_written(mail, address):
    deliver(mail.up().url, to=f'"Neil, O" <{address}>', **{"from": "d'arcy@example.org"})
    deliver(f"{mail.url}&to={quote(address)}")
    deliver(mail.url, to="a@example.org", cc=address)
    assert mail.recipients == [address, address, "a@example.org", address]
    assert mail.mails[0]["From"] == "d'arcy@example.org"


@pytest.fixture
def slack(web, monkeypatch):
    for name in ("webhook_url", "workflow_url", "workflow_trigger_url"):
        monkeypatch.setattr(NotifySlack, name, f"http://{web.address}")
    return web.up()


@pytest.mark.parametrize(
    "url",
    [
        "https://hooks.slack.com/services/T1/B2/c3",
        "slack://T1/B2/c3/#usual",
        "slack://T1/B2/c3?blocks=yes",
        "slack://T1/B2/c3?format=markdown",
    ],
)
def test_slack_gets_output_as_text_in_the_channel_of_the_definition(slack, url):
    deliver(url, channel="#batch")
    ((path, posted),) = slack.requests
    assert (path, posted["channel"]) == ("/T1/B2/c3", "#batch")
    assert "&lt;!channel&gt;" in json.dumps(posted) and "<" not in json.dumps(posted)


def test_output_mentions_no_one_through_a_slack_workflow(slack):
    deliver("slack://T1/22/c3?mode=trigger")
    text = slack.requests[0].json["text"]
    assert "channel" in text and "<!" not in text


def test_teams_gets_output_with_no_link_and_no_mention(web, monkeypatch):
    cards = []

    def keep(service, body, title, **_):
        cards.append(service.gen_payload(body, title)["attachments"][0]["content"])
        return True

    monkeypatch.setattr(NotifyWorkflows, "send", keep)
    deliver(f"workflow://{web.address}/abc123/signature")
    texts = [block["text"] for block in cards[0]["body"] if block["type"] == "TextBlock"]
    assert len(texts) == 2 and all("mend" in text and "](" not in text for text in texts)
    assert "entities" not in cards[0]["msteams"]


def test_the_url_that_teams_hands_out_is_read_as_teams():
    url = (
        "https://prod-1.westus.logic.azure.com:443/workflows/abc/triggers/manual/paths/invoke?sv=1.0&sig=xyz"
    )
    options = sending.options_for(url, {})
    assert (options["schema"], options["workflow"], options["signature"]) == ("workflow", "abc", "xyz")


@pytest.mark.parametrize(
    "path", ["/", "/hook", "/a%2Fb/?key=a+b%2B%26&format=x", "/a;b//c,d/../%7e?k=1&k=2;x&bare"]
)
def test_a_plain_url_is_posted_to_as_it_is(web, path):
    deliver(f"http://{web.up().address}{path}", channel="#batch")
    assert [(each.path, each.json["message"]) for each in web.requests] == [(path, OUTPUT)]


def test_mail_is_plain_text_and_goes_to_the_definitions_address_alone(mail):
    deliver(f"{mail.up().url}&to=usual@example.org", to="a@example.org")
    assert mail.recipients == ["a@example.org"]
    assert (mail.mails[0].get_content_type(), mail.mails[0].get_content().strip()) == ("text/plain", OUTPUT)


def test_output_is_escaped_in_an_html_mail(mail):
    deliver(f"{mail.up().url}&to=usual@example.org&format=html")
    html = mail.mails[0].get_body(["html"]).get_content()
    assert "&lt;b&gt;bold" in html and "<b>" not in html


@pytest.mark.parametrize("end", ["\n", "\r", " "])
def test_a_url_from_a_variable_with_a_line_end_is_kept_out_of_errors(web, monkeypatch, end):
    monkeypatch.setenv("HOOK", f"json://{web.up().address}/?method=hunter2{end}")
    delivery = Delivery(1, 0, "x", 1, "FAILED", "it", {}, "subject", "body")
    taken, error, *_ = sending.send(delivery, Settings(notifiers={"it": "HOOK"}))
    assert not taken and "invalid" in error and "hunter2" not in error


@pytest.mark.parametrize("kind", ["starttls", "ssl", "https"])
def test_tls_needs_a_certificate_that_is_trusted(mail, web, tmp_path, monkeypatch, kind):
    trusted, tls = certificate(tmp_path, "server"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(trusted, trusted.with_suffix(".key"))
    if kind == "https":
        web.socket = tls.wrap_socket(web.socket, server_side=True)
        url = f"https://bot:pw@{web.up().address}/"
    else:
        mail.up(tls) if kind == "ssl" else mail.up(tls_context=tls, require_starttls=True)
        url = f"{mail.url.replace('mailto', 'mailtos')}&mode={kind}&user=bot&pass=pw"
    assert "certificate verify failed" in try_to_deliver(url).error and not mail.logins + web.logins
    monkeypatch.setenv("REQUESTS_CA_BUNDLE" if kind == "https" else "SSL_CERT_FILE", str(trusted))
    deliver(url)
    assert len(mail.mails + web.requests) == len(mail.logins + web.logins) == 1
