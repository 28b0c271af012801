"""`on_output` with a real scheduler and real commands."""

import pytest

from tests.support.play import single
from tests.support.waiting import until


def load(cmd="cat listing", **fields):
    return single("load", on_output={"cmd": cmd, "every": 0.1}, cmd='echo "$EASYTASK_LINE" >> ran', **fields)


def ran(place):
    return (place.root / "ran").read_text().splitlines() if (place.root / "ran").exists() else []


def put(place, content):
    (place.root / "listing.new").write_bytes(content)
    (place.root / "listing.new").rename(place.root / "listing")


def test_new_lines_run_as_text_and_a_profiles_output_is_no_line(served, easytask):
    place = served(single("other"))
    put(place, b"old\n")
    (place.root / "noisy.sh").write_text("echo welcome $RANDOM\n")
    place.define(
        load("cat $SOURCE", profile="./noisy.sh", env={"SOURCE": "listing", "MINE": "${E:EASYTASK_LINE}"})
    )
    assert "load: 1 line already there" in easytask(place, "events", "refresh-graph").err
    put(place, b"\xef\xbb\xbfold\r\n\r\n$(touch x) *\r\nlast\nlast")
    until(lambda: len(ran(place)) == 2)
    easytask(place, "run", "load", "--line", "old")
    assert ran(place) == ["$(touch x) *", "last", "old"]
    assert easytask(place, "scheduler", "task-runs", "-o", "json").json[-1]["line"] == "old"


def test_a_listing_may_be_far_larger_than_published_values(served, easytask):
    place = served(single("other"))
    place.define(load("seq 30000; cat listing 2>/dev/null; true"))
    easytask(place, "events", "refresh-graph")
    until(lambda: "30,000 lines" in easytask(place, "why", "load").out)
    put(place, b"new\n")
    until(lambda: ran(place) == ["new"])


@pytest.mark.parametrize(
    ("cmd", "words"),
    [
        ("echo half; echo no route to host >&2; exit 3", "exit 3: no route to host"),
        ("echo $API_TOKEN", "holds a secret"),
        ("yes", "limit of 8 MB"),
        ("printf 'a\\0b'", "NUL"),
    ],
)
def test_a_listing_that_cannot_be_trusted_is_a_problem(served, easytask, cmd, words):
    place = served(load(cmd, env={"API_TOKEN": "hunter2-hunter2"}))
    (problem,) = until(lambda: easytask(place, "problems", "-o", "json").json)
    assert (words in problem["summary"], "hunter2" in problem["summary"], ran(place)) == (True, False, [])


def test_simulate_and_try_take_a_line(make_workspace, easytask):
    place = make_workspace(load())
    played = easytask(place, "simulate", "--from", "now", "--to", "1h", "--line", "load=a=b", "-o", "json")
    assert [each["state"] for each in played.json] == ["SUCCESS"]
    assert "--line" in place.cli("try", "load", exits=1).stderr
    place.cli("try", "load", "--line", "a b")
    assert ran(place) == ["a b"]
