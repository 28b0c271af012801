"""Who did what with which command, and what the next shift is told."""

import getpass
import json
from datetime import UTC, datetime, timedelta

from tests.support.play import after, group, single, task
from tests.support.serving import send


def test_each_attempt_keeps_its_command_its_parameters_and_its_values(served, easytask):
    def export(end):
        cmd = "echo try=$EASYTASK_ATTEMPT > $EASYTASK_OUTPUT; : ${E:YYYYMMDD} ${E:zone} ${E:DB_PASSWORD} hunter22; "
        params = {"zone": "eu", "API_TOKEN": "unset"}
        return single("export", cmd=cmd + end, params=params, env={"DB_PASSWORD": "hunter22"})

    place = served(export("false"))
    easytask(place, "run", "export", "-p", "zone=us", "-p", "API_TOKEN=t0ps3cret", exits=1)
    place.define(export("true"))
    easytask(place, "reload")
    easytask(place, "rerun", "export")
    day = place.wait_for("export", "SUCCESS").run_date

    attempts = easytask(place, "history", "export", "--attempts", "-o", "json").json
    assert [(each["cmd"].partition(": ")[2], each["values"], each["exit_code"]) for each in attempts] == [
        (f"{day:%Y%m%d} us ${{E:DB_PASSWORD}} ***; false", {"try": "1"}, 1),
        (f"{day:%Y%m%d} us ${{E:DB_PASSWORD}} ***; true", {"try": "2"}, 0),
    ]
    assert attempts[1]["params"] == {"zone": "us", "API_TOKEN": "***"}
    for listing in (["history"], ["events", "list"]):
        assert "t0ps3cret" not in easytask(place, *listing, "-o", "json").out
    shown = easytask(place, "history", "export", "--attempts").out
    assert all(each in shown for each in ("attempt 1: exit 1", "zone=us", "try=2", attempts[0]["cmd"]))


def test_a_wait_before_a_command_is_no_attempt_of_its_own(make_workspace, easytask):
    place = make_workspace(single("x", cmd="echo ${T:task_name}", wait_for={"cmd": "true"}))
    easytask(place, "run", "x")
    attempts = easytask(place, "history", "--attempts", "-o", "json").json
    assert [(each["attempt"], each["cmd"]) for each in attempts] == [(1, "echo x")]


def test_a_reload_and_a_start_store_their_differences(make_workspace, easytask):
    place = make_workspace(single("x", cmd="echo 1"))
    easytask(place, "run", "x")
    place.define(single("x", cmd="echo 2"))
    place.serve()
    place.define(single("x", cmd="echo 3"))
    place.workspace.settings_file.write_text(
        'max_parallel = 3\n[notifiers]\nhook = "json://127.0.0.1/s3cret"'
    )
    easytask(place, "reload")
    start, reload = (
        each for each in easytask(place, "events", "list", "-o", "json").json if each["differences"]
    )
    assert (start["event"], start["differences"]) == (
        "START",
        ["x: changed", '- cmd: "echo 1"', '+ cmd: "echo 2"'],
    )
    assert {"+ max_parallel: 3", '+ cmd: "echo 3"'} <= set(reload["differences"])
    assert "s3cret" not in json.dumps(reload)


def test_events_are_listed_by_time_actor_and_target(served, easytask):
    def targets(*options):
        listed = easytask(place, "events", "list", *options, "-o", "json").json
        return [each["target"] for each in listed if each["target"]]

    place = served(group("etl", load=task()), single("etl-2"), single("gone"))
    send(place, "HOLD", "etl", "gone")
    between = datetime.now(UTC).isoformat()
    send(place, "HOLD", "etl/load", "etl-2")
    place.define(group("etl", load=task()), single("etl-2"))
    send(place, "REFRESH_GRAPH")
    assert (targets("--until", between), targets("--since", between)) == (
        ["etl", "gone"],
        ["etl/load", "etl-2"],
    )
    assert (len(targets("--since", "yesterday", "--until", "2999-01-01")), targets("--until", "1h")) == (
        4,
        [],
    )
    assert [targets("--target", each) for each in ("etl", "load", "gone")] == [
        ["etl", "etl/load"],
        ["etl", "etl/load"],
        ["gone"],
    ]
    assert (
        targets("--actor", getpass.getuser(), "--target", "etl", "-n", 1),
        targets("--actor", "no one"),
    ) == (["etl/load"], [])
    assert "not a time" in easytask(place, "events", "list", "--since", "soon", exits=2).err
    assert "Did you mean" in easytask(place, "events", "list", "--target", "lod", exits=1).err


def test_events_on_an_item_are_listed_and_a_handler_keeps_its_times(served, easytask):
    def times():
        (handler,) = easytask(place, "history", "page", "-o", "json").json
        return handler["started_at"], handler["finished_at"]

    load = task(for_each=["a/b"], cmd="[ $EASYTASK_ATTEMPT = 2 ]")
    place = served(group("etl", load=load, page=after("F:load")))
    easytask(place, "run", "etl", exits=1)
    before = times()
    easytask(place, "rerun", "load[a/b]")
    place.wait_for("etl", "SUCCESS")
    assert times() == before
    for target in ("load", "load[a/b]"):
        listed = easytask(place, "events", "list", "--target", target, "-o", "json").json
        assert [each["target"] for each in listed if each["event"] == "RERUN_TASK"] == ["etl/load[a/b]"]


def test_the_handover_has_all_that_is_open_and_what_was_done(served, easytask):
    def hours_on(count):
        return f"{datetime.now(UTC) + timedelta(hours=count):%H:%M}"

    due = {"trigger_times": hours_on(2), "must_finish_by": hours_on(3), "timezone": "UTC"}
    place = served(
        single("broken", cmd="false"),
        group("pay", ask=task(approval="Send *all* of it?"), send=after("S:ask")),
        single("held", **due),
        single("fine", **due),
        group(
            "parts",
            {"trigger_times": hours_on(2), "timezone": "UTC"},
            first=task(must_start_by="+10m"),
            asleep=task(must_start_by="+10m", not_before=hours_on(3)),
            last=after("S:asleep", must_finish_by="+20m"),
        ),
        group("cold", a=task(), b=task()),
        group("eod", fees=task()),
        single("off"),
    )
    send(place, "FORCE_RUN_TASK", "broken", "pay")
    send(place, "HOLD", "held", note="disk swap")
    send(place, "FREEZE_TASK", "cold")
    send(place, "BYPASS_TASK", "eod/fees", always=True)
    send(place, "DISABLE_TASK", "off")
    place.wait_for("broken", "FAILED")
    send(place, "NOTE", "broken", note="see [this](http://x) <b>\n# now")

    found = easytask(place, "handover", "-o", "json").json
    names = {key: [each["name"] for each in items] for key, items in found.items() if isinstance(items, list)}
    assert names == {
        "problems": ["broken"],
        "approvals": ["pay/ask"],
        "at_risk": ["held", "parts/asleep", "parts/last"],
        "holds": ["held"],
        "freezes": ["cold"],
        "bypasses": ["eod/fees"],
        "disabled": ["off"],
        "not_saved": ["off"],
        "repairs": ["broken", "pay", "held", "cold", "eod/fees", "off", "broken"],
        "closed_problems": [],
    }
    text, markdown = easytask(place, "handover").out, easytask(place, "handover", "-o", "markdown").out
    assert "held: held by" in easytask(place, "health").err
    assert "disk swap" in text and "Send *all* of it?" in text
    assert "## Holds" in markdown and r"see \[this\](http://x) \<b\> \# now" in markdown
    later = easytask(place, "handover", "--since", "now", "-o", "json").json
    assert (later["repairs"], later["holds"]) == ([], found["holds"])


def test_import_with_prune_makes_a_workspace_match_an_export(make_workspace, easytask, tmp_path):
    wanted = make_workspace(group("etl", a=task(), b=after("S:a")), single("was-a-group"), single("new"))
    exported = easytask(wanted, "tasks", "export").json
    (file := tmp_path / "export.json").write_text(json.dumps(exported))
    place = make_workspace(
        group("etl", a=task(), old=task(), b=after("S:old")), group("was-a-group", x=task())
    )
    (place.root / "jobs/more.yaml").write_text(
        "- {name: extra, cmd: 'true'}\n- {name: stray, cmd: 'true', task_group: etl}"
    )
    before = easytask(place, "tasks", "export").json

    told = easytask(place, "tasks", "import", file, "--prune", "--dry-run").err
    assert {"etl/old", "was-a-group/x", "extra", "etl/stray"} <= set(told.split())
    assert easytask(place, "tasks", "export").json == before
    easytask(place, "tasks", "import", file, "--prune")
    after_it = easytask(place, "tasks", "export").json
    assert {each["name"]: each for each in after_it} == {each["name"]: each for each in exported}
    file.write_text("[]")
    assert "holds no definitions" in easytask(place, "tasks", "import", file, "--prune", exits=1).err
