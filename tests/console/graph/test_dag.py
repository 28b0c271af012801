"""What becomes a node, an edge and a label; and how a graph is folded and walked."""

import re
from random import Random

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.console.graph.folding import folded
from easytask_tui.console.graph.navigator import Navigator
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.loader import job_of
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.reading.dag import Dag, Node, Shape, of_jobs, of_members


def group(name="g", *, fields=None, **members):
    tasks = [
        {"name": task, **({} if "wait_for" in own else {"cmd": "true"}), **own}
        for task, own in members.items()
    ]
    return job_of(Source("jobs.json", 1), {"name": name, "tasks": tasks, **(fields or {})}, Settings())


@pytest.mark.parametrize(
    ("condition", "labels", "rule"),
    [
        ({"dependency": "(S:a) and (S:b)"}, ["", ""], ""),
        ({"dependency": "(F:a) or (S:b)"}, ["F", ""], "any of"),
        ({"dependency": "not ((F:a) or (F:b))"}, ["not F", "not F"], ""),
        ({"dependency": "(S:a) and ((V:a.rows > 10) or (K:b))"}, ["S, rows > 10", "K"], "and/or"),
        ({"depends_on": ["a", "b"]}, ["", ""], ""),
        ({"depends_on": ["a", "b"], "run_if": "one_failed"}, ["", ""], "one_failed"),
    ],
)
def test_whatever_is_not_plain_success_is_written_down(condition, labels, rule):
    dag = of_members(group(a={}, b={}, c=condition))
    assert dag.upstream["g/c"] == dict(zip(("g/a", "g/b"), labels, strict=True))
    assert dag.nodes["g/c"].rule == rule


def test_a_teardown_hangs_from_its_setup_and_the_last_of_the_work():
    job = group(up={}, a={"depends_on": ["up"]}, b={"depends_on": ["a"]}, down={"teardown_of": "up"})
    assert of_members(job).upstream["g/down"] == {"g/up": "teardown", "g/b": ""}


def test_a_sensor_links_to_the_task_that_it_watches_and_its_group_to_that_group():
    job = group(ready={"wait_for": "(F:feeds/unpack)"}, fields={"dependency": "(S:rates)"})
    members = of_members(job)
    assert members.upstream["g/ready"] == {"feeds/unpack": "sensor F"}
    assert members.nodes["feeds/unpack"].shape is Shape.FOREIGN
    assert of_jobs(["feeds", "g"], {"g": job}).upstream["g"] == {"rates": "", "feeds": "sensor on unpack F"}


def test_groups_of_different_ages_that_name_each_other_are_still_drawn():
    jobs = {name: group(name, a={}, fields={"dependency": f"(S:{other})"}) for name, other in ("xy", "yx")}
    assert sorted(of_jobs("xy", jobs).layers.values()) == [0, 1]


def test_a_folded_section_takes_over_the_edges_of_its_members():
    inside = {"section": "s", "depends_on": ["a"]}
    dag = folded(of_members(group(a={}, b=inside, c=inside, d={"dependency": "(S:b) and (F:c)"})), ["s"])
    assert dag.upstream == {"g/a": {}, "/s": {"g/a": ""}, "g/d": {"/s": "S, F"}}
    assert dag.nodes["/s"].rows == ("g/b", "g/c")


def test_a_section_that_a_path_leaves_and_comes_back_to_stays_open():
    job = group(
        a={"section": "s"},
        b={"depends_on": ["a"]},
        c={"section": "s", "depends_on": ["b"]},
        d={"section": "t"},
    )
    assert set(folded(of_members(job), ["s", "t"]).nodes) == {"g/a", "g/b", "g/c", "/t"}


def walk_over(upstream, cursor, failed=None):
    dag = Dag()
    for name, needs in upstream.items():
        dag.add(name, Node(Shape.TASK, name, (name,)), dict.fromkeys(needs, ""))
    walk = Navigator(
        lambda name: Row(name, "g", "task", 0, 1, None, State.FAILED if name == failed else State.IDLE, ""),
        cursor,
    )
    walk.show(dag)
    return walk


def test_a_chain_of_ten_thousand_is_drawn_round_the_cursor_and_walked_on():
    walk = walk_over({f"t{step}": [f"t{step - 1}"] * bool(step) for step in range(10_000)}, "t5000")
    for step in range(5001, 5100):
        walk.follow(downstream=True)
        drawn = walk.picture.dag.nodes
        assert (
            walk.cursor == f"t{step}"
            and {f"t{step - 1}", f"t{step + 1}"} <= drawn.keys()
            and len(drawn) <= 50
        )


def test_a_fan_in_of_ten_thousand_shows_its_failure_counts_the_rest_and_leads_to_each():
    parts = [f"t{part}" for part in range(10_000)]
    walk = walk_over({**dict.fromkeys(parts, ()), "join": parts}, "join", failed="t77")
    drawn = walk.picture.dag
    assert drawn.nodes["<join"].title == f"{10_000 - len(drawn.upstream['join']) + 1:,} more"
    walk.follow(downstream=False)
    for part in parts[77:140]:
        assert walk.cursor == part
        walk.step(1)
    for part in parts[140::-1]:
        assert walk.cursor == part
        walk.step(-1)


@pytest.mark.parametrize("needs", [3, 40])
def test_in_a_tangle_few_edges_are_drawn_and_every_other_is_counted(needs):
    chance = Random(needs)
    earlier = {f"t{task}": [f"t{each}" for each in range(max(task - 60, 0), task)] for task in range(300)}
    tangle = {name: chance.sample(some, min(needs, len(some))) for name, some in earlier.items()}
    walk = walk_over(tangle, "t150")
    for _ in range(30):
        here, downstream = walk.cursor, chance.random() < 0.5
        walk.follow(downstream=downstream)
        drawn, whole = walk.picture.dag, walk.dag
        assert here in (walk.cursor, *(drawn.upstream if downstream else drawn.downstream)[walk.cursor])
        assert drawn.edge_count < 2 * len(drawn.nodes)
        for name in drawn.nodes.keys() & whole.nodes.keys():
            ends = (*drawn.upstream[name], *drawn.downstream[name])
            told = [
                drawn.nodes[name].undrawn,
                *("1" if end in tangle else drawn.nodes[end].title for end in ends),
            ]
            counted = sum(map(int, re.findall(r"\d+", " ".join(told))))
            assert counted == len(whole.upstream[name]) + len(whole.downstream[name])


def test_the_opposite_arrow_goes_back_the_way_it_came():
    walk = walk_over({"a": [], "b": [], "c": [], "join": "abc"}, "c", failed="a")
    walk.follow(downstream=True)
    walk.follow(downstream=False)
    assert walk.cursor == "c"
