"""Each sample says in its comments what running it gives. This holds it to that."""

import re
import shutil
from pathlib import Path

import pytest

from easytask_tui.service.starting import demo
from tests.support.waiting import until
from tests.support.workspaces import is_running

SAMPLES = Path(__file__).parent.parent / "sample_configs"
PROMISE = re.compile(r"(?://|#)\s+easytask ((?:run|events) .+?)\s+->\s+(.+)")
PAUSE = re.compile(r'(sleep |"retry_delay": )([\d.]+)')


def copy_of(name, make_workspace):
    place = make_workspace()
    shutil.copytree(
        SAMPLES / name, place.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "work")
    )
    return place


@pytest.mark.parametrize(
    "name", sorted(path.name for path in SAMPLES.iterdir() if path.name not in ("demo", "autosys"))
)
def test_a_sample_keeps_its_promises(name, make_workspace):
    place = copy_of(name, make_workspace)
    assert place.json("check")["problems"] == []
    promises = [
        each for path in sorted(place.root.glob("jobs/*")) for each in PROMISE.findall(path.read_text())
    ]
    assert promises
    place.serve()
    for command, outcome in promises:
        outcomes = outcome.split(", ")
        if command.startswith("run"):
            result = outcomes.pop(0)
            assert place.json(*command.split(), exits=int(result != "SUCCESS"))[0]["state"] == result
        else:
            place.cli(*command.split())
        for each in outcomes:
            comes_true(place, each)
    if name == "drop-folder":
        assert place.cli("scheduler", "task-run-logs", "load[eu]").stdout == "connecting with ***\n"


def comes_true(place, outcome):
    """`NAME STATE`, or `FILE has TEXT`."""
    name, _, text = outcome.partition(" has ")
    if text:
        until(
            lambda: (place.root / name).exists() and (place.root / name).read_text().strip() == text, outcome
        )
    else:
        place.wait_for(*outcome.rsplit(" ", 1))


def test_the_demo_shows_a_retry_a_failure_and_a_long_task_and_can_be_repaired(make_workspace):
    place = copy_of("demo", make_workspace)
    for path in place.root.glob("jobs/*"):  # its pace is for a person to watch
        path.write_text(PAUSE.sub(lambda pause: f"{pause[1]}{float(pause[2]) / 5}", path.read_text()))
    place.serve()
    demo.force_some_jobs(place.workspace)
    assert place.wait_for("upload", "SUCCESS").attempt == 2
    place.wait_for("clean-us", "FAILED")
    place.wait_for("publish", "BLOCKED")
    place.cli("events", "force-run", "clean-us")
    place.wait_for("billing", "SUCCESS")
    until(lambda: "3 runs running" in place.row("export").marks, "runs side by side")
    assert place.row("invoice").done == 4 and place.state("invoice[online]") == "SUCCESS"

    (attempt,) = place.read(lambda reader: reader.attempts(reader.row("reindex-search").run_id))
    assert is_running(attempt.pid)
    place.cli("stop")
    demo.terminate_everything(place.workspace)
    assert not is_running(attempt.pid)
