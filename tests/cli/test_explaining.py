from tests.support.play import after, group, task

BROKEN = group(
    a=task(cmd=r"printf 'no route \e]0;title\a to host\n' >&2; exit 2"),
    b=after("S:a", cmd="load ${E:YYYYMMDD}"),
)


def test_why_gives_the_root_cause_its_output_and_a_command_that_mends_it(make_workspace):
    place = make_workspace(BROKEN)
    place.cli("run", "job", exits=1)
    told = place.cli("why", "b").stdout
    assert told.startswith("job/b is BLOCKED")
    for words in (
        "false   (S:a)",
        "because job/a is FAILED",
        "exit 2",
        "no route  to host",
        "easytask events rerun job/a",
    ):
        assert words in told
    assert place.json("why", "job")["root_cause"]["exit_code"] == 2


def test_a_dry_run_says_what_would_start_and_changes_nothing(make_workspace):
    place = make_workspace(BROKEN)
    place.serve()
    place.cli("run", "job", "-d", "20260306", exits=1)
    before = place.events(), place.runs()
    assert "load 20260306" in place.cli("events", "modify-status", "a", "--status", "S", "--dry-run").stdout
    assert not place.json("events", "terminate", "job", "--dry-run", exits=1)["accepted"]
    place.define(group(a=task()))
    assert "job/b" in place.cli("events", "refresh-graph", "--dry-run").stdout
    assert (place.events(), place.runs()) == before


def test_listings_can_be_kept_to_one_state(make_workspace):
    place = make_workspace(BROKEN)
    place.cli("run", "job", exits=1)
    for listing in ("task-statuses", "task-runs"):
        assert [each["name"] for each in place.json("scheduler", listing, "--state", "blocked")] == ["job/b"]
