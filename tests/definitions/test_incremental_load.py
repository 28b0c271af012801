import json
import random

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.incremental_load import read_again
from easytask_tui.definitions.loader import read_workspace
from tests.support.seeds import seeded

FILES = [f"f{number}.json" for number in range(10)]


def write(root, name, definitions):
    (root / "jobs").mkdir(exist_ok=True)
    (root / "jobs" / name).write_text(json.dumps(definitions, indent=1))


def random_definition(rng):
    """From few names, so that they often refer to each other, clash, or stand for another's id."""

    def group():
        return rng.choice([f"g{rng.randrange(8)}", f"{rng.randrange(8)}"])

    def task():
        made = {"name": f"t{rng.randrange(12)}", "cmd": f"echo {rng.randrange(3)}"}
        if rng.random() < 0.15:
            made["tid"] = str(rng.randrange(8))
        if rng.random() < 0.25:
            other = rng.choice(
                [f"t{rng.randrange(12)}", f"g{rng.randrange(8)}/t{rng.randrange(12)}", group()]
            )
            made = {"name": made["name"], "wait_for": f"(S:{other})"}
        return made

    if rng.random() < 0.3:
        return task() | ({"task_group": group()} if rng.random() < 0.7 else {})
    made = {"name": group(), "tasks": [task() for _ in range(rng.randrange(3))]}
    extras = {
        "gid": str(rng.randrange(8)),
        "dependency": f"(S:{group()})",
        "params": {"p": {"type": "string"}},
        "calendar": "closed",
    }
    return made | {key: value for key, value in extras.items() if rng.random() < 0.3}


def facts(loaded):
    if loaded.catalogue is None:
        return loaded.errors
    jobs = loaded.catalogue.jobs.values()
    return [(job.name, job.source, job.document, job.calendars, list(job.tasks.values())) for job in jobs]


@seeded(2)
def test_a_reload_gives_what_a_whole_load_does(tmp_path, seed, in_utc):
    rng, workspace = random.Random(seed), Workspace(tmp_path)
    (tmp_path / "calendars").mkdir()
    (tmp_path / "calendars/closed.csv").write_text("date,reason\n2027-01-01,closed\n")
    held = {name: [] for name in FILES}
    for name in FILES:
        write(tmp_path, name, [])
    loaded, settings = read_workspace(workspace)
    catalogue, reused = loaded.catalogue, 0
    for _ in range(120):
        name = rng.choice(FILES)
        edited = [each for each in held[name] if rng.random() < 0.9] + [random_definition(rng)]
        if rng.random() < 0.05:
            edited = []
            (tmp_path / "jobs" / name).unlink(missing_ok=True)
        else:
            write(tmp_path, name, edited)
        if rng.random() < 0.05:
            (tmp_path / "calendars/closed.csv").write_text(f"date\n2027-01-0{rng.randint(1, 9)}\n")
        again, whole = read_again(workspace, settings, catalogue, set)[0], read_workspace(workspace)[0]
        assert facts(again) == facts(whole)
        if again.catalogue is None:
            write(tmp_path, name, held[name])
        else:
            assert (again.groups, again.tasks) == (whole.groups, whole.tasks)
            reused += not set(again.catalogue.jobs.values()).isdisjoint(catalogue.jobs.values())
            catalogue, held[name] = again.catalogue, edited
    assert reused > 10


def test_only_what_a_change_can_affect_is_built_again(tmp_path):
    def group(name, needs=None, cmd="true"):
        return {"name": name, "dependency": needs and f"(S:{needs})", "tasks": [{"name": "step", "cmd": cmd}]}

    for name, needs in {"root": None, "a": "root", "b": "a", "c": "b", "other": "root"}.items():
        write(tmp_path, f"{name}.json", group(name, needs))
    loaded, settings = read_workspace(Workspace(tmp_path))
    write(tmp_path, "a.json", group("a", "root", "false"))
    before, after = (
        loaded.catalogue,
        read_again(Workspace(tmp_path), settings, loaded.catalogue, set)[0].catalogue,
    )
    assert after.jobs["a"].tasks["step"].cmd == "false"
    assert [name for name, job in after.jobs.items() if job is before.jobs[name]] == ["c", "other"]
