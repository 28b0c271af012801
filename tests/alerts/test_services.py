"""What each kind of service is handed. Nothing here leaves loopback."""

import json

import pytest
from apprise.plugins.slack import NotifySlack
from apprise.plugins.workflows import NotifyWorkflows

from easytask_tui.config.settings import Settings
from easytask_tui.service.alerts import sending, wording
from easytask_tui.store.records import Delivery

OUTPUT = "<!channel> <b>bold</b> [mend](http://127.0.0.1/x) <at>Dana</at> & more"


def deliver(url, **addresses):
    delivery = Delivery(1, 0, "x", 1, "FAILED", "it", addresses, wording.as_subject(OUTPUT), OUTPUT)
    assert sending.send(delivery, Settings(notifiers={"it": url})) == (True, None)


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


@pytest.mark.parametrize("path", ["/", "/hook", "/a%2Fb/?key=a+b%2B%26&format=x"])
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
    taken, error = sending.send(delivery, Settings(notifiers={"it": "HOOK"}))
    assert not taken and "invalid" in error and "hunter2" not in error
