import pytest

from tests.support.play import after, group, single, task

DEFINITIONS = (
    group(
        "etl",
        {"gid": 1, "every": "1d", "team": "data"},
        fetch=task(tid=11),
        load=after("S:fetch", cmd="load"),
    ),
    single("rotate", cmd="logrotate"),
)


@pytest.fixture
def place(make_workspace):
    return make_workspace(*DEFINITIONS)


def names(printed):
    return [each["name"] for each in printed.json]


def test_lists_need_no_scheduler_and_can_be_narrowed(place, easytask):
    assert names(easytask(place, "tasks", "list", "-o", "json")) == ["etl/fetch", "etl/load", "rotate"]
    for narrowed in (["--group", 1], ["--team", "data"]):
        assert names(easytask(place, "tasks", "list", *narrowed, "-o", "json")) == ["etl/fetch", "etl/load"]
    assert easytask(place, "groups", "list").out.splitlines()[1].split()[:4] == ["etl", "1", "yes", "2"]
    assert not place.workspace.state_dir.exists()


def test_the_table_shows_a_dependency_that_a_flow_gives(make_workspace, easytask):
    place = make_workspace(group("etl", {"flow": "fetch >> load"}, fetch=task(), load=task()))
    assert "all_success of fetch" in easytask(place, "tasks", "list").out


def test_get_takes_a_name_or_an_id_and_points_to_the_right_command(place, easytask):
    assert easytask(place, "tasks", "get", 11, "-o", "json").json["name"] == "etl/fetch"
    assert names(easytask(place, "tasks", "export", "load")) == ["etl"]
    assert "S:fetch" in easytask(place, "groups", "get", "etl").out
    assert "groups get etl" in easytask(place, "tasks", "get", "etl", exits=1).err
    assert "tasks get rotate" in easytask(place, "groups", "get", "rotate", exits=1).err
    assert "rotate" in easytask(place, "tasks", "get", "rotat", exits=1).err


def test_a_running_scheduler_decides_what_is_listed(served, easytask):
    place = served(*DEFINITIONS)
    place.define(single("edited"))
    assert len(easytask(place, "tasks", "list", "-o", "json").json) == 3
    assert names(easytask(place, "tasks", "list", "--files", "-o", "json")) == ["edited"]


def test_an_export_loads_again_and_overwrites_nothing(place, make_workspace, easytask):
    other = make_workspace()
    file = other.root / "jobs" / "jobs.json"
    easytask(place, "tasks", "export", "--file", file)
    assert easytask(other, "tasks", "export").json == easytask(place, "tasks", "export").json
    assert "exists" in easytask(place, "tasks", "export", "rotate", "--file", file, exits=1).err
