import os
import resource
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.editing.saving import ChangedMeanwhile

A, B = '{"name": "a", "cmd": "x"}', '{"name": "b", "cmd": "x"}'


def on_disk(tmp_path):
    return {path.name: path.read_text() for path in (tmp_path / "jobs").iterdir()}


def test_a_result_that_would_not_load_is_refused_with_its_problems(open_editor, tmp_path):
    editor = open_editor(a_json=A, b_json=B)
    editor.set_all({"a": {"team": "t"}, "b": {"timezone": "Europe/Londn"}})
    with pytest.raises(InvalidDefinitions, match=r'(?s)b.json:1: .*Did you mean "Europe/London"'):
        editor.save()
    assert on_disk(tmp_path) == {"a.json": A, "b.json": B}


@pytest.mark.parametrize("file", ["b.json", "c.json"])
def test_a_file_that_changed_or_appeared_meanwhile_stops_every_write(file, open_editor, tmp_path):
    editor = open_editor(a_json=A, b_json=B)
    editor.set_all({"a": {"team": "t"}, "b": {"team": "t"}})
    editor.create("task", {"name": "c", "cmd": "x"})
    (tmp_path / "jobs" / file).write_text("// theirs")
    with pytest.raises(ChangedMeanwhile, match=file):
        editor.save()
    assert on_disk(tmp_path) == {"a.json": A, "b.json": B, file: "// theirs"}


def test_of_editors_that_read_the_same_file_only_one_saves(open_editor):
    editors = [open_editor(a_json=A) for _ in range(6)]
    for number, editor in enumerate(editors):
        editor.set_fields("a", {"retry_attempts": number})
    with ThreadPoolExecutor(len(editors)) as pool:
        failures = [future.exception() for future in [pool.submit(editor.save) for editor in editors]]
    assert sum(isinstance(failure, ChangedMeanwhile) for failure in failures) == len(editors) - 1


def test_a_write_that_fails_half_way_leaves_everything_as_it_was(open_editor, tmp_path):
    editor = open_editor(a_json=A, b_json=B)
    editor.set_all({"a": {"team": "t"}, "b": {"description": "long " * 2_000_000}})
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, usual[1]))
    try:
        with pytest.raises(WorkspaceError, match=r"b\.json cannot be written"):
            editor.save()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert on_disk(tmp_path) == {"a.json": A, "b.json": B}


def test_a_link_stays_a_link_and_its_target_keeps_its_mode_and_owner(open_editor, tmp_path):
    target, link = tmp_path / "kept-elsewhere.json", tmp_path / "jobs/a.json"
    target.write_text(A)
    target.chmod(0o640)
    os.utime(target, (0, 0))
    if os.geteuid() == 0:
        os.chown(target, 12345, 12346)
    link.parent.mkdir()
    link.symlink_to(target)
    before, editor = target.stat(), open_editor()
    editor.set_fields("a", {"cmd": "y"})
    editor.save()
    after = target.stat()
    assert link.is_symlink() and target.read_text() == A.replace("x", "y")
    assert (stat.S_IMODE(after.st_mode), after.st_uid, after.st_gid) == (0o640, before.st_uid, before.st_gid)
    assert after.st_mtime > 0
