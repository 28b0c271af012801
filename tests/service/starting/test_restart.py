"""A start that has the last one's checked definitions loads just what a first start would."""

import json

import pytest

from easytask_tui.definitions import loader
from easytask_tui.service.presence import Mode
from easytask_tui.service.starting.startup import open_scheduler


@pytest.fixture
def place(make_workspace):
    place = make_workspace()
    for name in "abcd":
        write(place, name)
    return place


@pytest.fixture
def start(place, monkeypatch):
    """Starts and stops a scheduler. Gives it, and the files that it parsed."""
    parsed, parse = set(), loader.parse
    monkeypatch.setattr(
        loader, "parse", lambda name, *rest, **more: parsed.add(name) or parse(name, *rest, **more)
    )

    def run():
        parsed.clear()
        scheduler = open_scheduler(place.workspace, Mode.SERVICE)
        scheduler.commit()
        scheduler.close()
        return scheduler, sorted(parsed)

    return run


def write(place, name, cmd="true", before=""):
    (place.root / f"jobs/{name}.json").write_text(before + json.dumps({"name": name, "cmd": cmd}))


def test_only_changed_files_are_checked_and_their_changes_are_stored(place, start):
    assert len(start()[1]) == 4
    assert start()[1] == []
    write(place, "a", cmd="false")
    write(place, "b", before="\n\n")
    (place.root / "jobs/c.json").unlink()
    write(place, "e")
    write(place, "f")
    start()
    write(place, "a", cmd="echo")
    assert start()[1] == ["jobs/a.json"]
    assert [row.name for row in place.read(lambda reader: reader.rows())] == list("abdef")
    assert place.read(lambda reader: reader.definition("a")).document["cmd"] == "echo"
    assert place.read(lambda reader: reader.definition("b")).sources["b"].line == 3


def test_an_unchanged_file_that_has_become_unsafe_is_refused(place, start):
    start()
    (place.root / "jobs/a.json").chmod(0o666)
    [problem] = start()[0].problems
    assert "world-writable" in problem


def test_a_damaged_cache_costs_one_whole_load(place, start):
    start()
    cache = place.workspace.state_dir / "definitions.cache"
    cache.write_bytes(cache.read_bytes()[:100] + bytes(4096))
    assert [len(start()[1]), len(start()[1])] == [4, 0]


def test_a_large_refresh_is_kept_for_the_next_start(place, start, easytask):
    place.serve()
    for name in "abcd":
        write(place, name, cmd="false")
    easytask(place, "reload")
    easytask(place, "stop")
    scheduler, parsed = start()
    assert (parsed, scheduler.changed_at_start) == ([], [])
