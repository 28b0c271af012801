from easytask_tui.definitions.checking.graph import cycles, upstream_first


def test_each_name_follows_what_it_needs_and_otherwise_keeps_its_place():
    assert upstream_first({"c": ["b"], "a": [], "b": [], "d": []}) == ["a", "b", "c", "d"]


def test_every_separate_cycle_is_found_once():
    graph = {"a": ["b"], "b": ["a"], "c": ["a", "d"], "d": ["c"], "e": ["e"], "behind": ["d"]}
    assert list(cycles(graph)) == [["a", "b"], ["c", "d"], ["e"]]


def test_one_tangle_is_not_reported_for_each_way_round_it():
    assert list(cycles({"a": ["b", "c"], "b": ["a", "c"], "c": ["a", "b"]})) == [["a", "b"]]
