from unittest.mock import Mock

import pytest

from easytask_tui.definitions import load_by_name
from easytask_tui.service import on_disk, scheduler
from easytask_tui.store.archive import loaded_catalogue
from easytask_tui.store.reader import Reader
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


@pytest.mark.parametrize("event", ["ENABLE_TASK", "REFRESH_TASK_DEFINITION"])
@pytest.mark.parametrize("broken", [False, True])
def test_a_request_with_many_targets_reads_the_files_once(served, monkeypatch, event, broken):
    names = [f"t{number}" for number in range(12)]
    place = served(group(**{name: task(cmd="old") for name in names}))
    members = {name: task(cmd="new") for name in names}
    place.define(group(**members | ({"t3": after("S:nobody")} if broken else {})))
    read, checked = Mock(wraps=load_by_name.read_drafts), Mock(wraps=load_by_name.load_drafts)
    monkeypatch.setattr(load_by_name, "read_drafts", read)
    monkeypatch.setattr(load_by_name, "load_drafts", checked)

    answers = post(place, {"event": event, "targets": names[:10]}).json["answers"]
    loaded = [f"job/{name}" for name in names[:10] if not (broken and name == "t3")]
    assert [each["target"] for each in answers if each["accepted"]] == loaded
    assert list(commands(place)) == [f"job/{name}" for name in names]
    assert [name for name, cmd in commands(place).items() if cmd == "new"] == loaded
    assert read.call_count == 1
    assert broken or checked.call_count == 1


def test_each_target_of_a_refresh_is_told_its_own_changes(served):
    place = served(*everything("old"))
    new = group(a=task(cmd="new"), c=after("S:d"), d=task(), b=task(cmd="old"))
    place.define(single("x", cmd="old"), new, single("z"))
    body = {"event": "REFRESH_TASK_DEFINITION", "targets": ["c", "x", "y", "z", "d", "a", "job/a"]}
    assert [each["reason"] for each in post(place, body).json["answers"]] == [
        *("added job/c", "nothing changed", "removed y", "added z"),
        *("added job/d", "changed job/a", "changed job/a"),
    ]
    left = on_disk.ask(place.workspace)
    assert (left.added, left.changed, left.removed) == ([], [], [])


def test_enabling_what_has_left_the_files_removes_nothing(served):
    place = served(*everything("old"))
    place.define(single("x", cmd="new"), group(a=task(cmd="old")))
    answers = post(place, {"event": "ENABLE_TASK", "targets": ["y", "x", "b"]}).json["answers"]
    assert [each["accepted"] for each in answers] == [False, True, False]
    assert commands(place) == {"x": "new", "y": "old", "job/a": "old", "job/b": "old"}


def test_rows_that_are_drawn_in_parts_are_all_stored_before_an_answer(served, monkeypatch):
    monkeypatch.setattr(scheduler, "_ROWS_AT_ONCE", 2)
    names = [f"job{number}" for number in range(40)]
    place = served(*map(single, names))
    assert [row.name for row in place.read(Reader.rows)] == names
    place.define(*map(single, reversed(["old", *names, "new"])))
    send(place, "REFRESH_GRAPH")
    assert [row.name for row in place.read(Reader.rows)] == ["new", *reversed(names), "old"]
