from easytask_tui.service import on_disk
from easytask_tui.store.archive import loaded_catalogue
from tests.support.play import after, group, single, task
from tests.support.serving import post, send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated


def commands(place):
    return {task.full_name: task.cmd for task in place.read(loaded_catalogue).tasks()}


def everything(command):
    return single("x", cmd=command), single("y", cmd=command), group(a=task(cmd=command), b=task(cmd=command))


def test_refreshing_the_graph_says_what_was_added_changed_and_removed(served):
    place = served(single("kept"), single("edited"), single("dropped"))
    place.define(single("kept"), single("edited", cmd=counted("edited")), single("new"))
    seen = on_disk.ask(place.workspace)
    assert (seen.added, seen.changed, seen.removed) == (["new"], ["edited"], ["dropped"])
    told = send(place, "REFRESH_GRAPH", fingerprint=seen.fingerprint).reason
    assert all(name in told for name in ("new", "edited", "dropped")) and "kept" not in told
    assert on_disk.ask(place.workspace).changed == []
    send(place, "FORCE_RUN_TASK", "edited")
    until(lambda: place.starts("edited"))


def test_a_refresh_is_all_or_nothing(served):
    place = served(*everything("old"))
    before = commands(place)
    place.define(*everything("new")[:2], group(a=task(cmd="new"), b=after("S:nobody")))
    place.workspace.settings_file.write_text("max_parallel = 1")
    for body in ({"event": "REFRESH_GRAPH"}, {"event": "REFRESH_TASK_GROUP_DEFINITION", "target": "job"}):
        reply = post(place, body)
        assert (reply.status, "jobs/jobs.json:" in reply.json["reason"]) == (409, True)
    assert commands(place) == before
    assert place.read(lambda reader: reader.scheduler().settings["max_parallel"]) == 64
    assert "nobody" in on_disk.ask(place.workspace).problems[0]


def test_files_that_changed_again_since_they_were_shown_are_not_loaded(served):
    place = served(single("x"))
    place.define(single("x", cmd="seen"))
    seen = on_disk.ask(place.workspace)
    place.define(single("x", cmd="never seen"))
    assert post(place, {"event": "REFRESH_GRAPH", "fingerprint": seen.fingerprint}).status == 409
    assert commands(place) == {"x": "true"}


def test_each_narrow_refresh_loads_only_what_it_names(served, easytask):
    place = served(*everything("old"))
    easytask(place, "events", "disable", "y")
    place.define(*everything("new"))
    for command, new in [
        (["refresh-calendar"], set()),
        (["refresh-task", "x"], {"x"}),
        (["refresh-task", "a"], {"x", "job/a"}),
        (["refresh-group", "job"], {"x", "job/a", "job/b"}),
        (["enable", "y"], {"x", "job/a", "job/b", "y"}),
    ]:
        easytask(place, "events", *command)
        assert {name for name, cmd in commands(place).items() if cmd == "new"} == new
    assert place.state("y") == "IDLE"


def test_a_removed_task_that_is_running_finishes_even_across_a_restart(served, easytask):
    place = served(single("x", cmd=f"{gated('x')}; exit 5"), single("y"))
    send(place, "FORCE_RUN_TASK", "x")
    place.wait_for("x", "RUNNING")
    place.define(single("y"))
    easytask(place, "events", "refresh-graph")
    easytask(place, "stop")
    served(root=place.root)
    assert place.state("x") == "RUNNING"
    place.open_gate("x")
    until(lambda: [run.exit_code for run in place.runs("x")] == [5])
    assert post(place, {"event": "FORCE_RUN_TASK", "target": "x"}).status == 409
    assert "FAILED" in easytask(place, "scheduler", "task-runs", "x").out
