"""Naming a run, bypassing a step, and following a repair downstream."""

import re
import shlex
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.play import after, group, single, task
from tests.support.waiting import until
from tests.support.workspaces import counted

DAY = (datetime.now(UTC) - timedelta(days=3)).strftime("%Y%m%d")
TWICE = single(
    "rates", trigger_times="03:00,04:00", timezone="UTC", cmd="echo ${E:HHMM} >> times; test -e fixed"
)
CHAIN = group("eod", accrue=task(), fees=after("S:accrue", cmd=counted("fees")), post=after("S:fees"))
FEEDS = group("feeds", load=task(cmd=counted("load")))
LEDGER = group("ledger", {"dependency": "S:feeds"}, post=task(cmd=counted("post")))


def states(place, name):
    return "".join(run.state.value for run in place.runs(name) if run.name == name)


def pasted(printed):
    """The arguments of the last command that was printed."""
    return shlex.split(printed.rpartition(": easytask ")[2].splitlines()[0])


@pytest.fixture
def failed_twice(served, easytask):
    place = served(TWICE)
    easytask(place, "events", "backfill", "rates", "--from", DAY, "--to", DAY)
    until(lambda: states(place, "rates") == "FF")
    (place.root / "fixed").touch()
    return place


@pytest.mark.parametrize("how", ["rates --at 03:00 -d {day}", "rates --run {id}", "--run {id}", "why"])
def test_an_earlier_run_of_a_date_is_rerun(failed_twice, easytask, how):
    place, first = failed_twice, failed_twice.runs("rates")[0].run_id
    if how == "why":
        easytask(place, *pasted(easytask(place, "why", "rates", "--at", "03:00", "-d", DAY).out))
    else:
        easytask(place, "events", "rerun", *how.format(day=DAY, id=first).split())
    until(lambda: states(place, "rates") == "SF")
    assert (place.root / "times").read_text().split() == ["0300", "0400", "0300"]


@pytest.mark.parametrize("of", ["the job", "the workspace"])
def test_a_time_that_is_copied_from_a_table_names_the_same_run(served, easytask, of):
    zone = {"timezone": "Pacific/Kiritimati"}  # its 03:00 is 13:00 in UTC
    twice = single(
        "rates", trigger_times="03:00,13:00", cmd="echo ${E:HHMM} >> times", **zone if of == "the job" else {}
    )
    place = served(
        twice,
        single("local", trigger_times="03:00", timezone="UTC"),
        settings=f'timezone = "{"UTC" if of == "the job" else zone["timezone"]}"',
    )
    told = easytask(place, "events", "force-run", "rates", "--at", "03:00", "-d", DAY).err
    assert "--at 03:00 is read in Pacific/Kiritimati" in told
    until(lambda: states(place, "rates") == "S")
    day, time = re.findall(r"(\S+) (\S+) \+14", easytask(place, "history").out)[-1]
    assert (day.replace("-", ""), time) == (DAY, "03:00:00")
    easytask(place, "rerun", "rates", "--at", time, "-d", day)
    until(lambda: (place.root / "times").read_text().split() == ["0300", "0300"])

    assert ":00:00 +14" in easytask(place, "status", "rates").out
    assert " +14" in easytask(place, "history", "--attempts").out
    other = "rates .* in its own zone, Pacific" if of == "the job" else "local .* 03:00 in its own zone, UTC"
    assert re.search(other, easytask(place, "scheduler", "upcoming").out)


def test_a_run_is_marked_noted_and_explained_by_its_id_alone(failed_twice, easytask):
    place, first = failed_twice, failed_twice.runs("rates")[0].run_id
    easytask(place, "events", "modify-status", "--run", first, "-s", "SKIPPED")
    easytask(place, "events", "note", "--run", first, "vendor was down")
    why = easytask(place, "why", "--run", first, "-o", "json").json
    assert (why["name"], why["state"], why["run_id"]) == ("rates", "SKIPPED", first)
    assert "vendor was down" in why["facts"][0]
    assert states(place, "rates") == "KF"
    assert "ended" in easytask(place, "events", "terminate", "--run", first, exits=1).err


@pytest.mark.parametrize(
    ("arguments", "exits", "words"),
    [
        ("events rerun", 2, "give a TARGET"),
        ("why", 2, "give a TARGET"),
        ("events note text", 2, "give a TARGET"),
        ("events rerun rates --run 1 --at 03:00", 2, "leave out --at"),
        ("why rates --run 1 -d 20270104", 2, "leave out -d"),
        ("events freeze rates --at 25:00", 2, "HH:MM"),
        ("events terminate rates --run 0", 2, "--run"),
        ("events bypass rates --next --always", 2, "only one of"),
        ("events bypass rates --always --at 03:00", 2, "runs to come"),
        ("events rerun rates --run 999", 1, "999"),
        ("events rerun --run 999 --dry-run", 1, "999"),
        ("why --run 999", 1, "999"),
        ("why rates --run 999", 1, "999"),
        ("why rates --at 03:07", 1, "03:07"),
    ],
)
def test_bad_options_say_what_is_wrong(served, easytask, arguments, exits, words):
    assert words in "".join(easytask(served(TWICE), *arguments.split(), exits=exits))


def test_stale_is_foretold_listed_explained_and_cleared(served, easytask):
    place = served(FEEDS, LEDGER)
    easytask(place, "events", "force-run", "feeds")
    place.wait_for("ledger", "SUCCESS")
    assert "left stale: ledger" in easytask(place, "events", "rerun", "load", "--dry-run").out
    assert "stale" not in easytask(place, "events", "rerun", "load", "--downstream", "--dry-run").out
    easytask(place, "events", "rerun", "load")
    until(lambda: len(place.starts("load")) == 2 and place.state("feeds") == "SUCCESS")

    def stale(*command):
        return {each["name"] for each in easytask(place, *command, "-o", "json").json if each["stale"]}

    assert stale("scheduler", "task-statuses") == {"ledger", "ledger/post"}
    assert stale("scheduler", "task-runs") == {"ledger/post"}
    for command in (["scheduler", "task-statuses"], ["scheduler", "task-runs"], ["why"]):
        assert "SUCCESS (stale)" in easytask(place, *command, "ledger/post").out
    assert easytask(place, "why", "ledger", "-o", "json").json["stale"] is True

    easytask(place, "events", "rerun", "load", "--downstream")
    until(lambda: len(place.starts("post")) == 2 and place.state("ledger") == "SUCCESS")
    assert stale("scheduler", "task-statuses") == set()


def test_a_bypass_lasts_until_it_is_undone(served, easytask):
    place = served(CHAIN)
    easytask(place, "events", "bypass", "fees", "--always")
    for _ in range(2):
        easytask(place, "run", "eod")
    assert "SUCCESS (bypassed)" in easytask(place, "scheduler", "task-statuses", "fees").out
    assert [
        each["bypassed"] for each in easytask(place, "scheduler", "task-runs", "fees", "-o", "json").json
    ] == [True] * 2
    assert place.starts("fees") == []
    easytask(place, "events", "bypass", "fees", "--undo")
    easytask(place, "run", "eod")
    assert len(place.starts("fees")) == 1


def test_an_offer_is_a_command_that_works(served, easytask):
    place = served(CHAIN)
    offer = pasted(easytask(place, "events", "disable", "fees", "--dry-run").out)
    assert offer == pasted(easytask(place, "events", "disable", "fees").err)
    assert offer[:3] == ["events", "bypass", "eod/fees"]
    easytask(place, *offer)
    easytask(place, "run", "eod")
    assert (place.state("post"), place.starts("fees")) == ("SUCCESS", [])
