"""Parameters, approvals and items, from the command line."""

from tests.support.play import group, task


def test_a_run_is_given_values_repaired_by_item_and_approved(make_workspace, easytask):
    load = task(
        for_each=["a/b", "*?"], cmd='echo "$n $EASYTASK_ITEM"; [ "$EASYTASK_ITEM" = a/b ] || [ -e ok ]'
    )
    params = {"n": {"type": "integer"}}
    place = make_workspace(
        group("job", {"params": params}, load=load, pay={"approval": "Pay?", "depends_on": "load"})
    )
    place.serve()
    assert "is not like region=eu" in place.cli("run", "job", "-p", "n", exits=2).stderr
    assert "needs a value for n" in place.cli("run", "job", exits=1).stderr
    assert "job/load[*?]  exit 1" in place.cli("run", "job", "-p", "n=7", exits=1).stderr
    assert (
        easytask(place, "scheduler", "task-run-logs", "load[a/b]", "-o", "json").json["stdout"] == "7 a/b\n"
    )

    (place.root / "ok").touch()
    easytask(place, "events", "rerun", "load[*?]")
    place.wait_for("load", "SUCCESS")
    listed = easytask(place, "scheduler", "task-runs", "load", "-o", "json").json
    assert [(each["name"], each["attempt"], each["params"]) for each in listed] == [
        (name, attempt, {"n": "7"})
        for name, attempt in (("job/load", 0), ("job/load[a/b]", 1), ("job/load[*?]", 2))
    ]
    easytask(place, "events", "approve", "pay")
    place.wait_for("job", "SUCCESS")
    assert (place.events()[-1].event, place.events()[-1].target) == ("APPROVE_TASK", "job/pay")
