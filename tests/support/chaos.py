"""Random workspaces, and random things to happen to them."""

from datetime import UTC, datetime, timedelta

from easytask_tui.engine.events.repair import MARKS
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.events import OPTIONS, Verb
from easytask_tui.engine.model.run_if import RULES
from tests.support.play import group, single, task

SCHEDULES = [
    {},
    {"every": "1h"},
    {"every": "2h", "on_overlap": "queue"},
    {"every": "6h", "catchup": "all"},
    {"trigger_times": "09:00", "catchup": "latest", "day_starts": "12:00"},
    {"trigger_times": "10:00, 23:30"},
]
VERBS = [verb for verb in Verb if "target" in OPTIONS[verb] and not verb.startswith("REFRESH")]


def _task(rng, earlier=(), elsewhere=()):
    fields = {"retry_attempts": rng.choice([0, 0, 1]), "retry_delay": rng.choice([0, 600])}
    fields |= {"ignore_failure": rng.random() < 0.1, "active": rng.random() > 0.05}
    kind = rng.random()
    if kind < 0.15 and elsewhere:
        return {"wait_for": f"S:{rng.choice(elsewhere)}", **_dependency(rng, earlier)}
    if kind < 0.25 and earlier:
        return task(**fields, teardown_of=earlier[0], depends_on=[earlier[-1]])
    if kind < 0.45 and earlier:
        return task(
            **fields,
            depends_on=earlier,
            run_if=rng.choice(list(RULES)),
            not_before=rng.choice([None, "11:00"]),
        )
    return task(**fields, **_dependency(rng, earlier))


def _dependency(rng, earlier):
    named = rng.sample(earlier, min(len(earlier), rng.randint(0, 2)))
    atoms = [f"{rng.choice(['S', 'S', 'S', 'F', 'not F', 'K'])}:{name}" for name in named]
    return {"dependency": rng.choice([" and ", " or "]).join(atoms)}


def random_workspace(rng):
    documents = []
    for name in "abc":
        fields = rng.choice(SCHEDULES) | _dependency(rng, [each["name"] for each in documents])
        members = {}
        for number in range(rng.randint(1, 4)):
            members[f"{name}{number}"] = _task(
                rng, list(members), [f"{each['name']}/{each['name']}0" for each in documents]
            )
        documents.append(group(name, fields, **members))
    return [*documents, single("lone", every="2h", **_task(rng) | {"active": True})]


def random_event(run, rng):
    verb, target = rng.choice([*VERBS, Verb.FORCE_RUN_TASK]), rng.choice(sorted(run.rows))
    today = datetime.fromtimestamp(run.now, UTC).date()
    options = {
        "run_date": today + timedelta(days=rng.randint(-2, 1)) if rng.random() < 0.15 else None,
        "alone": rng.random() < 0.2,
        "status": rng.choice(MARKS),
        "downstream": rng.random() < 0.5,
        "until": run.now + 4000,
    }
    options = {name: value for name, value in options.items() if name in OPTIONS[verb]}
    if verb is Verb.BACKFILL:
        options |= dict.fromkeys(["first", "last"], today - timedelta(days=1))
    return verb, target, {"note": "seen", **options}


def disturb(run, rng):
    roll = rng.random()
    if roll < 0.45 and run.live:
        name = rng.choice(sorted(run.live))
        endings = [(Ending.EXITED, 0)] * 5 + [(Ending.EXITED, 1)] * 2 + [(Ending.LOST, None)]
        run.ends(name, *((Ending.STOPPED, 143) if name in run.stopping else rng.choice(endings)))
    elif roll < 0.65:
        run.until(run.now + rng.choice([61, 1801, 3601, 5 * 3600 + 1]))
    elif roll < 0.68:
        run.jump(run.now + rng.choice([1000, 90_000]))
    else:
        run.until(run.now + 1)
        verb, target, options = random_event(run, rng)
        run.ask(verb, target, **options)
