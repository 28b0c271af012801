"""Which definitions are the same under a new name, and what `check` says of `renamed_from`."""

import json

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.differences import compare
from easytask_tui.definitions.incremental_load import read_again
from easytask_tui.definitions.renames import find_renames
from tests.definitions.documents import group


def task(name, cmd="true", **fields):
    return {"name": name, "cmd": cmd, **fields}


@pytest.mark.parametrize(
    ("before", "after", "renames"),
    [
        ([task("a")], [task("b")], {}),
        ([task("a")], [task("b", "other", renamed_from="a")], {"a": "b"}),
        ([task("a")], [task("c", renamed_from=["a", "b"])], {"a": "c"}),
        ([task("b")], [task("b", renamed_from="a")], {}),
        ([task("a"), task("b")], [task("b", renamed_from="a")], {"a": "b"}),
        ([task("a")], [group("b", {"renamed_from": "a"}, x={})], {"a": "b"}),
        ([task("a", tid=1)], [task("b", "other", tid=1)], {"a": "b"}),
        ([task("a", tid=1)], [task("b", tid=1), task("a", tid=2)], {"a": "b"}),
        ([task("a", tid=1)], [group("b", {"gid": 1}, x={})], {}),
        ([task("a", tid=1)], [task("b", tid=1), task("c", renamed_from="a")], {"a": "c"}),
        # A swap, and then ids that were only given out afresh.
        (
            [task("a", "x", tid=1), task("b", "y", tid=2)],
            [task("b", "x", tid=1), task("a", "y", tid=2)],
            {"a": "b", "b": "a"},
        ),
        ([task("a", "x", tid=1), task("b", "y", tid=2)], [task("a", "x", tid=2), task("b", "y", tid=1)], {}),
        ([task("a", "x", tid=1)], [task("new", "y", tid=1), task("a", "x", tid=2)], {}),
    ],
)
def test_a_job_is_the_same_if_it_says_so_or_keeps_its_id(load, before, after, renames):
    assert find_renames(load(before).catalogue.jobs, load(after).catalogue.jobs).jobs == renames


def test_a_member_is_the_same_only_within_its_group(load):
    before = load([group("g", a={"tid": 1}, b={}, c={"tid": 3}), group("other", x={})]).catalogue
    renamed = group("h", {"renamed_from": "g"}, one={"tid": 1}, two={"renamed_from": "b"})
    after = load([renamed, group("other", x={}, c={"tid": 3})]).catalogue
    assert find_renames(before.jobs, after.jobs).members == {"g": {"a": "one", "b": "two"}}


def naming(g, a, s, former=lambda _: {}):
    """A workspace that names a group, a member and a single task in every way there is."""
    values = {"env": {"N": f"${{V:{a}.n}}"}, "for_each": f"${{V:{g}/{a}.list}}"}
    alert = {"integrations": {"init": {"vault_path_key": "n"}, "action": {"send": {"body": f"${{V:{a}.n}}"}}}}
    members = {
        a: former("a"),
        "b": {"dependency": f"(S:{a}) and V:{a}.n == 'S:a'"},
        "c": {"depends_on": [a, "b"], **values},
        "d": {"teardown_of": a},
        "e": {},
    }
    fields = {"flow": f"[{a}, b] >> e", "success_when": f"not F : {a}", "alert": alert, **former("g")}
    return [
        group(g, fields, **members),
        task(s, after=f"S:{g}/{a} or F:{g}", **former("s")),
        group("dn", {"dependency": f"(S:{g})"}, a={"wait_for": f"S:{s} and S:{g}/{a}"}),
    ]


def test_a_stored_document_gets_the_new_names_just_as_a_file_would_have_them(load):
    before, after = load(naming("g", "a", "s")).catalogue, load(naming("g2", "a.2", "s2")).catalogue
    claiming = load(naming("g2", "a.2", "s2", lambda name: {"renamed_from": name})).catalogue
    renames = find_renames(before.jobs, claiming.jobs)
    assert [renames.of_document(job.document) for job in before.jobs.values()] == [
        job.document for job in after.jobs.values()
    ]
    assert compare(before, claiming).summary() == "renamed g to g2, g/a to g2/a.2, s to s2"


def test_a_claim_that_does_nothing_is_told_once(load):
    before, after = load(task("b")).catalogue, load(task("b", renamed_from="a")).catalogue
    told = 'changed b; the "renamed_from" of b names nothing that is loaded'
    assert compare(before, after).summary() == told
    assert compare(after, load(task("b", "other", renamed_from="a")).catalogue).summary() == "changed b"


@pytest.mark.parametrize(
    ("definitions", "words"),
    [
        ([task("a"), task("b", renamed_from="a")], 'but task "a" is still defined, at jobs/a.json:3'),
        ([group("g", a={}, b={"renamed_from": "a"})], 'but task "a" is still defined'),
        ([task("b", renamed_from="a"), task("c", renamed_from=["x", "a"])], 'and so has task "b", at'),
        ([task("a", renamed_from="a")], "its own name"),
        ([group("g", b={"renamed_from": "other/a"})], "History cannot move from one job to another"),
        ([task("b", renamed_from="a b")], 'cannot hold " "'),
        ([group("g", {"defaults": {"renamed_from": "a"}}, b={})], "cannot have a default"),
    ],
)
def test_check_refuses_a_former_name_that_is_not_free(only_error, definitions, words):
    assert words in only_error(definitions)


def test_a_member_may_have_had_the_name_of_a_job(load):
    assert load([task("a"), group("g", b={"renamed_from": "a"})]).problems == []


@pytest.mark.parametrize("last", [task("a"), task("other", renamed_from="a")])
def test_a_reload_checks_a_changed_file_against_claims_in_the_others(load, tmp_path, in_utc, last):
    before = load(task("b", renamed_from="a"), task("c"), task("d"), task("e")).catalogue
    (tmp_path / "jobs/d.json").write_text(json.dumps(last))
    loaded, _ = read_again(Workspace(tmp_path), Settings(timezone="UTC"), before, before.files)
    assert '"renamed_from"' in str(loaded.errors[0])
