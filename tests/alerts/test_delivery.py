"""From a real command, through a real scheduler, to real servers."""

import io
import json
import logging

from easytask_tui.service.presence import probe
from tests.support.play import after, group, single, task
from tests.support.serving import send
from tests.support.waiting import until

SECRET = "s3cret-t0ken"


def settings(top="", **notifiers):
    return f"{top}\n[notifiers]\n" + "".join(f'{name} = "{url}"\n' for name, url in notifiers.items())


def by_mail(**fields):
    action = {"send_email": {"to_address": "oncall@example.org"} | fields}
    return {
        "integrations": [
            {"integration": "genericsmtp", "init": {"vault_path_key": "mail"}, "action": [action]}
        ]
    }


def deliveries(place):
    return place.read(lambda reader: reader.deliveries())


def outcomes(place):
    return [each.outcome for each in deliveries(place)]


def test_a_failure_reaches_a_webhook_once_with_its_output(served, web):
    job = group("etl", fetch=task(cmd="echo no route >&2; exit 3"), load=after("S:fetch"))
    place = served(job, settings=settings('alert = "hook"', hook=f"http://{web.up().address}/in?key=a%2Bb"))
    send(place, "FORCE_RUN_TASK", "etl")
    until(lambda: outcomes(place) == ["delivered"])
    ((path, posted),) = web.requests
    assert (path, posted["title"], posted["type"]) == ("/in?key=a%2Bb", "etl/fetch FAILED", "failure")
    assert all(each in posted["message"] for each in ("exit 3", "no route", "why etl/fetch"))


def test_a_failed_item_gives_its_cause_and_output_and_good_news_is_no_failure(served, web):
    each = task(for_each=["eu", "us"], cmd="echo in $EASYTASK_ITEM; [ $EASYTASK_ITEM = eu ] || exit 3")
    job = group("etl", load=each, pay=after("S:load", approval="Pay?"))
    place = served(job, settings=settings('alert = "hook"', hook=f"http://{web.up().address}/"))
    send(place, "FORCE_RUN_TASK", "etl")
    until(lambda: outcomes(place) == ["delivered"])
    send(place, "MODIFY_TASK_STATUS", "etl/load", status="SUCCESS")
    until(lambda: outcomes(place) == ["delivered"] * 3)
    posted = {each["title"]: each for _, each in web.requests}
    assert "etl/load[us] is FAILED: exit 3.\n\nin us\n" in posted["etl/load FAILED"]["message"]
    assert {title: each["type"] for title, each in posted.items()} == {
        "etl/load FAILED": "failure",
        "etl/load RESOLVED": "success",
        "etl/pay WAITING FOR APPROVAL": "info",
    }


def test_placeholders_are_filled_in_a_mail(served, mail, monkeypatch):
    monkeypatch.setenv("MAIL_URL", mail.up().url)
    body = "${T:task_id} ${P:status} ${V:7.rows} ${E:FILE} ${E:ROWS} ${E:MAIL_URL} ${P:stdout}|${P:pid}"
    job = group(
        count=task(tid=7, cmd="echo rows=12 > $EASYTASK_OUTPUT"),
        load=after(
            "S:count",
            cmd="echo $$; exit 1",
            env={"FILE": "${T:task_name}.csv", "ROWS": "n=${V:7.rows}"},
            alert=by_mail(to_address="on+call@example.org", subject="${T:task_name} ✗", body=body),
        ),
    )
    send(served(job, settings=settings(mail="MAIL_URL")), "FORCE_RUN_TASK", "job")
    (sent,) = until(lambda: mail.mails)
    words, pid = sent.get_content().split("|")
    assert (sent["To"], sent["Subject"]) == ("on+call@example.org", "load ✗")
    assert words == f"load FAILED 12 load.csv n=12 $MAIL_URL {int(pid)}"


def test_a_variable_that_names_others_is_filled_in_and_masked_as_for_the_command(served, mail, monkeypatch):
    for name, value in {"SITE": "eu", "VAULT": "from-the-vault", "UNPASSED": "private"}.items():
        monkeypatch.setenv(name, value)
    env = {
        "FILE": "${E:DIR}/${E:zone}.csv",
        "DIR": "${E:DIR}/in",
        "URL": "db://${E:DB_PASSWORD}:${E:KEY}@${E:SITE}",
        "DB_PASSWORD": "hunter22",
        "A_TOKEN": "${E:SITE}-${E:zone}",
        "OTHER": "<${E:UNPASSED}>",
        "COPY": "${E:text}",
    }
    job = single(
        "x",
        cmd='echo "$FILE"; false',
        env=env,
        profile="p",
        secrets={"KEY": "env:VAULT"},
        params={"zone": "west", "text": "none"},
        alert=by_mail(body="${P:stdout} ${E:FILE} ${E:URL} ${E:A_TOKEN} ${E:OTHER} ${E:COPY}"),
    )
    place = served(
        job, settings=settings('pass_env = ["SITE"]\n[env]\nDIR = "/${E:SITE}"', mail=mail.up().url)
    )
    (place.root / "profiles").mkdir()
    (place.root / "profiles/p").write_text("UNPASSED=from-the-profile")
    send(place, "FORCE_RUN_TASK", "x", params={"text": "${E:SITE}"})
    (sent,) = until(lambda: mail.mails)
    assert sent.get_content().split() == [
        *["/eu/in/west.csv"] * 2,
        *("db://***:***@eu", "***", "<$UNPASSED>", "${E:SITE}"),
    ]


def test_a_line_break_in_output_never_becomes_a_header(served, mail):
    output = r"x\r\nBcc: a@example.org\n\n.\nRCPT TO:<b@example.org>\n=?utf-8?q?=0AX-Forged:_1?= \033[2J\0"
    alert = by_mail(subject="${P:stdout}", body="${P:stdout}")
    place = served(
        single("x", cmd=f"printf '{output}'; exit 1", alert=alert), settings=settings(mail=mail.up().url)
    )
    send(place, "FORCE_RUN_TASK", "x")
    (sent,) = until(lambda: mail.mails)
    assert mail.recipients == ["oncall@example.org"]
    assert "Bcc" not in sent and "X-Forged" not in sent
    assert sent["Subject"].startswith("x Bcc: a@example.org . RCPT") and sent["Subject"].isprintable()
    assert sent.get_content().splitlines()[:4] == ["x", "Bcc: a@example.org", "", "."]


def test_alerts_outlast_servers_that_are_down_and_a_scheduler_that_is_killed(make_workspace, mail, web):
    place = make_workspace(
        single("x", cmd="false", alert=[by_mail(), "hook"]),
        settings=settings(mail=mail.url, hook=f"json://{web.address}"),
    )
    scheduler = place.serve()
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: outcomes(place) == ["retrying", "retrying"])
    assert all("Connection refused" in each.error for each in deliveries(place))
    assert len(probe(place.workspace).warnings) == 2
    scheduler.kill()
    scheduler.wait()

    mail.up()
    place.serve()
    until(lambda: outcomes(place) == ["delivered", "retrying"])
    web.up()
    until(lambda: outcomes(place) == ["delivered", "delivered"])
    assert (len(mail.mails), len(web.requests), probe(place.workspace).warnings) == (1, 1, ())


def test_a_server_that_hangs_holds_up_no_job_no_other_notifier_and_no_stop(make_workspace, mail, web):
    web.up().answering.clear()
    place = make_workspace(
        single("x", cmd="false", alert="hook"),
        single("y", cmd="false", alert=by_mail()),
        settings=settings(mail=mail.up().url, hook=f"json://{web.address}?rto=3600"),
    )
    scheduler = place.serve()
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: web.requests)
    send(place, "FORCE_RUN_TASK", "y")
    until(lambda: outcomes(place) == ["sending", "delivered"])
    scheduler.terminate()
    until(lambda: scheduler.poll() is not None, "the scheduler to end")
    assert outcomes(place) == ["sending", "delivered"]


def test_one_bad_address_brings_the_others_no_second_copy(served, mail):
    mail.refused = {"gone@example.org", "left@example.org"}
    alert = by_mail(to_address="a@example.org, gone@example.org, b@example.org", cc="left@example.org")
    place = served(single("x", cmd="false", alert=alert), settings=settings(mail=mail.up().url))
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: outcomes(place) == ["partly delivered", "retrying", "delivered"])
    assert "550 no such mailbox" in deliveries(place)[1].error
    mail.refused = set()
    send(place, "REFRESH_GRAPH")
    until(lambda: outcomes(place)[1] == "delivered")
    assert mail.recipients == ["a@example.org", "b@example.org", "gone@example.org"]


def test_a_recipient_who_is_refused_for_now_is_tried_again_alone_across_a_restart(make_workspace, mail):
    mail.busy = {"b@example.org", "c@example.org"}
    url = f"{mail.up().url}&to=a@example.org,b@example.org&cc=c@example.org,o'neil@example.org"
    place = make_workspace(single("x", cmd="false", alert="mail"), settings=settings(mail=url))
    place.serve()
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: outcomes(place) == ["retrying"])
    assert "450 try later" in deliveries(place)[0].error
    place.cli("stop")
    mail.busy = set()
    place.serve()
    until(lambda: outcomes(place) == ["delivered"])
    assert mail.recipients == [f"{name}@example.org" for name in ("a", "o'neil", "b", "c")]


def test_run_with_no_scheduler_sends_its_alert_before_it_ends(make_workspace, easytask, web):
    place = make_workspace(
        single("x", cmd="false", alert="hook"), settings=settings(hook=f"json://{web.up().address}")
    )
    easytask(place, "run", "x", exits=1)
    assert outcomes(place) == ["delivered"] and len(web.requests) == 1


def test_the_test_command_says_whether_each_notifier_works(make_workspace, easytask, mail, web):
    place = make_workspace(
        settings=settings(hook=f"json://{web.up().address}", mail=mail.url, unset="NO_SUCH")
    )
    easytask(place, "alerts", "test", "hook")
    assert web.requests[0].json["type"] == "info"
    tried = easytask(place, "alerts", "test", "-o", "json", exits=1).json
    assert [each["delivery"] for each in tried] == ["delivered", "given up", "given up"]
    assert "not set" in tried[2]["error"]
    assert "no such notifier" in easytask(place, "alerts", "test", "other", exits=1).err


def test_a_test_with_no_notifier_says_where_to_add_one(served, easytask):
    assert "add one under [notifiers]" in easytask(served(), "alerts", "test", exits=1).err


def test_the_heartbeat_goes_on_and_a_failing_one_is_reported(served, web):
    place = served(settings=f'heartbeat = "http://{web.up().address}/{SECRET}"\nheartbeat_every = 0.1')
    until(lambda: len(web.requests) >= 2)
    assert web.requests[0] == (f"/{SECRET}", None)
    web.status = 500
    (warning,) = until(lambda: probe(place.workspace).warnings)
    assert "heartbeat" in warning and "500" in warning and SECRET not in warning


def test_no_secret_is_stored_logged_printed_or_given_to_a_job(served, easytask, web, monkeypatch):
    let_out = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(let_out)])
    url = f"json://bot:{SECRET}@{web.address}/{SECRET}?-key={SECRET}"
    monkeypatch.setenv("HOOK_URL", url)
    top = f'heartbeat = "http://{web.address}/{SECRET}"\nalert = ["written", "named", "odd", "port"]'
    others = {"odd": f"nosuch://{SECRET}", "port": f"json://127.0.0.1:{SECRET}"}
    place = served(
        single("x", cmd="env; false"), settings=settings(top, written=url, named="HOOK_URL", **others)
    )
    send(place, "ENABLE_DEBUG")
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: outcomes(place)[:4] == ["retrying"] * 4)
    commands = ("tasks export", "alerts list -o json", "scheduler health -o json", "events list", "check")
    printed = json.dumps([easytask(place, *each.split()) for each in commands])
    kept = b"".join(path.read_bytes() for path in place.workspace.state_dir.rglob("*") if path.is_file())
    assert "cannot be delivered" in printed and b"EASYTASK_TASK=x" in kept and b"DEBUG" in kept
    assert SECRET not in printed + let_out.getvalue() and SECRET.encode() not in kept
