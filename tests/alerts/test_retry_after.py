"""A server that asks for a wait gets it."""

import time

import pytest

from easytask_tui.service.alerts import outbox, retry_after
from tests.support.play import single
from tests.support.serving import send
from tests.support.waiting import until

JOBS = [single(name, cmd="false") for name in "ab"]


def settings(url):
    return f'alert = "hook"\n[notifiers]\nhook = "{url}"\n'


def deliveries(place):
    return sorted(place.read(lambda reader: reader.deliveries()))


@pytest.mark.parametrize(("scheme", "status"), [("http", 429), ("http", 503), ("json", 429)])
def test_neither_a_new_alert_nor_a_reload_cuts_the_wait_short(served, web, monkeypatch, scheme, status):
    monkeypatch.setattr(outbox, "_PAUSE_STEP", 0.01)
    web.status, web.retry_after = status, "3"
    place = served(*JOBS, settings=settings(f"{scheme}://{web.up().address}/"))
    send(place, "FORCE_RUN_TASK", "a")
    until(lambda: web.requests)
    web.status, web.retry_after = 200, None
    send(place, "FORCE_RUN_TASK", "b")
    send(place, "REFRESH_GRAPH")
    until(lambda: [each.outcome for each in deliveries(place)] == ["delivered"] * 2)
    assert len(web.times) == 3 and web.times[1] - web.times[0] >= 3


@pytest.mark.parametrize("scheme", ["http", "json"])
def test_a_long_wait_outlasts_a_restart_and_ends_with_another_url(make_workspace, web, scheme):
    web.status, web.retry_after = 429, "120"
    place = make_workspace(*JOBS, settings=settings(f"{scheme}://{web.up().address}/busy"))
    scheduler = place.serve()
    send(place, "FORCE_RUN_TASK", "a")
    (first,) = until(lambda: [each for each in deliveries(place) if each.tries])
    assert first.due_at > time.time() + 100 and "429" in first.error and "2m" in first.error
    scheduler.kill()
    scheduler.wait()
    place.serve()
    place.cli("alerts", "test", "hook", exits=1)  # an operator's test goes at once
    assert [each.json["title"] for each in web.requests] == ["a FAILED", "easytask test alert"]

    web.status, web.retry_after = 200, None
    place.workspace.settings_file.write_text(settings(f"{scheme}://{web.address}/other"))
    send(place, "REFRESH_GRAPH")
    until(lambda: deliveries(place)[0].outcome == "delivered")


def test_a_heartbeat_waits_too(served, web):
    web.status, web.retry_after = 429, "3"
    served(settings=f'heartbeat = "http://{web.up().address}/"\nheartbeat_every = "0.2s"')
    until(lambda: len(web.times) > 1)
    assert web.times[1] - web.times[0] >= 3


@pytest.mark.parametrize(
    ("written", "wait"),
    [
        (" 120 ", 120),
        ("1.5", 1.5),
        ("Fri, 01 Jan 2027 00:05:00 GMT", 300),
        ("Fri Jan  1 00:05:00 2027", 300),
        ("Thu, 31 Dec 2026 00:00:00 GMT", 0),
        ("9" * 400, 6 * 3600),
        *((each, 0) for each in ("", "-5", "soon", "nan")),
    ],
)
def test_the_header_is_seconds_or_a_date_by_the_servers_clock(written, wait):
    assert retry_after.wait_in({"Retry-After": written, "Date": "Fri, 01 Jan 2027 00:00:00 GMT"}) == wait
