"""`--wait` on a backfill and a rerun."""

from tests.support.play import group, single, task

DATES = ("--from", "20240101", "--to", "20240103")


def test_it_exits_with_0_only_once_every_date_and_what_follows_has_succeeded(make_workspace):
    load = group("load", {"trigger_times": "09:00"}, a=task(cmd="test ! -e bad-$EASYTASK_RUN_DATE"))
    place = make_workspace(load, single("report", after="S:load", cmd="echo $EASYTASK_RUN_DATE >> reported"))
    (place.root / "bad-20240102").touch()
    place.serve()

    told = place.cli(
        "events", "backfill", "load", *DATES, "--parallel", "2", "--downstream", "--wait", exits=1
    )
    assert "load of 2024-01-02 is FAILED" in told.stderr
    assert sorted((place.root / "reported").read_text().split()) == ["20240101", "20240103"]

    (place.root / "bad-20240102").unlink()
    place.cli("events", "backfill", "load", *DATES, "--missing", "--wait")
    place.cli("rerun", "load", *DATES, "--downstream", "--wait")
    assert place.json("problems") == []
    assert (place.root / "reported").read_text().split().count("20240103") == 2
