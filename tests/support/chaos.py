"""Random workspaces, and random things to happen to them."""

from datetime import UTC, datetime, timedelta

from easytask_tui.engine.events.mark import MARKS
from easytask_tui.engine.model.attempts import Ending, Unheard, WaitsForDisk
from easytask_tui.engine.model.events import OPTIONS, Verb
from easytask_tui.engine.model.rows import Sign
from easytask_tui.engine.model.run_if import RULES
from tests.support.play import group, single, task

SCHEDULES = [
    {},
    {},
    {"every": "1h"},
    {"on_file": "in/*", "day_of_week": "1011111"},
    {"every": "3h", "lookback": "1d", "day_of_week": "1010101"},
    {"every": "2h", "on_overlap": "queue"},
    {"every": "4h", "self_healing": True},
    {"every": "6h", "catchup": "all"},
    {"trigger_times": "09:00", "catchup": "latest", "day_starts": "12:00"},
    {"trigger_times": "10:00, 23:30"},
    {"cron": ["0 9 * * *", "0 */4 * * *"], "ordinal_day": "first, second and third day of every week"},
]
GROUPS = "abcd"
VERBS = [verb for verb in Verb if "target" in OPTIONS[verb] and not verb.startswith(("REFRESH", "ACK"))]


def _task(rng, earlier=(), elsewhere=()):
    fields = {"retry_attempts": rng.choice([0, 0, 1]), "retry_delay": rng.choice([0, 600])}
    fields |= {"ignore_failure": rng.random() < 0.1, "active": rng.random() > 0.05}
    fields |= {"run_on_host": rng.choice([None, None, "db1"])}
    fields |= {"retry_backoff": 2, "retry_on": rng.choice([None, None, 1, 2])}
    fields |= {"approval": "Go on?" if rng.random() < 0.1 else None}
    fields |= {"pool": rng.choice([None, None, "db", {"db": 2}]), "priority": rng.choice([0, 0, 1])}
    fields |= {"depends_on_past": rng.random() < 0.1}
    if elsewhere and rng.random() < 0.25:
        fields |= {
            "for_each": rng.sample(["x", "y/z", "a b"], rng.randint(0, 3)),
            "max_parallel": rng.choice([None, 1]),
        }
    fields |= _limits(rng)
    kind = rng.random()
    if kind < 0.03 and elsewhere:
        awaited = rng.choice([{"file": "in/feed"}, {"cmd": "true"}])
        return {"wait_for": awaited, "cmd": rng.choice([None, "true"]), **_dependency(rng, earlier)}
    if kind < 0.15 and elsewhere:
        awaited = f"S:{rng.choice(elsewhere)}"
        return {"wait_for": awaited, "cmd": rng.choice([None, "true"]), **_dependency(rng, earlier)}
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


def _limits(rng):
    limits = [
        {"warn_after": "1h"},
        {"warn_under": "1m"},
        {"must_start_by": "+30m"},
        {"must_finish_by": "13:00"},
    ]
    return rng.choice(limits) if rng.random() < 0.2 else {}


def _dependency(rng, earlier):
    named = rng.sample(earlier, min(len(earlier), rng.randint(0, 2)))
    atoms = [f"{rng.choice(['S', 'S', 'S', 'F', 'not F', 'K'])}:{name}" for name in named]
    return {"dependency": rng.choice([" and ", " or "]).join(atoms)}


def _group(rng, name, earlier):
    fields = rng.choice(SCHEDULES) | _dependency(rng, list(earlier))
    members, elsewhere = {}, [*earlier, *(f"{each}/{each}0" for each in earlier), "lone"]
    if rng.random() < 0.15:
        fields = {"after": _dependency(rng, elsewhere)["dependency"]}
    fields |= _limits(rng) | {"max_run_time": rng.choice([0, 0, 0, "4h"])}
    for number in range(rng.randint(1, 4)):
        members[f"{name}{number}"] = _task(rng, list(members), elsewhere)
    if rng.random() < 0.2:
        members[rng.choice(list(members))]["day_of_week"] = "0101010"
    fields |= {"params": rng.choice([None, {"region": "eu"}])}
    if "lookback" in fields and not fields["dependency"]:
        fields.pop("lookback")
    return group(name, fields, **members)


def random_workspace(rng):
    groups = [_group(rng, name, GROUPS[:place]) for place, name in enumerate(GROUPS)]
    return [*groups, single("lone", every="2h", **_task(rng) | {"active": True})]


def changed_workspace(run, rng):
    """One group is written anew, or the last comes or goes."""
    documents = {each["name"]: each for each in run.documents}
    place = rng.randrange(len(GROUPS))
    if GROUPS[place] == GROUPS[-1] and GROUPS[-1] in documents and rng.random() < 0.5:
        del documents[GROUPS[-1]]
    else:
        documents[GROUPS[place]] = _group(rng, GROUPS[place], GROUPS[:place])
    return documents.values()


def _which(run, rng, target):
    """Often no run, else a recent one by its id, a task run's id, its time or its date."""
    today, roll = datetime.fromtimestamp(run.now, UTC).date(), rng.random()
    if roll < 0.1:
        return {"run_date": today + timedelta(days=rng.randint(-2, 1))}
    if roll < 0.15:
        return {"at": f"{rng.randrange(24):02}:00"}
    if roll < 0.45 and (recent := run.runs(target.partition("/")[0])[-6:]):
        chosen = rng.choice(recent)
        by_time = {"at": f"{chosen.local_time:%H:%M:%S}", "run_date": chosen.run_date}
        return rng.choice(
            [
                by_time,
                {"run_id": chosen.id},
                {"run_id": max([chosen.id, *(each.id for each in chosen.tasks.values())])},
            ]
        )
    return {}


def random_event(run, rng):
    verb, target = rng.choice([*VERBS, Verb.FORCE_RUN_TASK, Verb.RERUN_TASK]), rng.choice(sorted(run.rows))
    options = {
        **_which(run, rng, target),
        **{name: rng.random() < 0.2 for name in ("alone", "next", "always", "undo")},
        "params": rng.choice([{}, {}, {"region": "eu"}, {"region": "us"}]),
        "status": rng.choice(MARKS),
        "downstream": rng.random() < 0.5,
        "until": run.now + 4000,
        "file": "/in/x" if run.engine.jobs[target.partition("/")[0]].watch and rng.random() < 0.5 else None,
    }
    options = {name: value for name, value in options.items() if name in OPTIONS[verb]}
    if verb is Verb.BACKFILL:
        day = datetime.fromtimestamp(run.now, UTC).date() - timedelta(days=rng.randint(0, 1))
        options |= {"first": day, "last": day}
    return verb, target, {"note": "seen", **options}


def _asks(row):
    return Sign.AWAITS_APPROVAL in row.signs


def disturb(run, rng, may_refresh=True):
    roll = rng.random()
    if roll < 0.45 and run.live:
        name = rng.choice(sorted(run.live))
        endings = [(Ending.EXITED, 0)] * 5 + [(Ending.EXITED, 1)] * 2 + [(Ending.LOST, None)]
        run.ends(
            name,
            *((Ending.STOPPED, 143) if name in run.stopping and rng.random() < 0.8 else rng.choice(endings)),
        )
    elif roll < 0.5 and (asking := [name for name, row in sorted(run.rows.items()) if _asks(row)]):
        run.ask(Verb.APPROVE_TASK, rng.choice(asking))
    elif roll < 0.65:
        run.until(run.now + rng.choice([61, 1801, 3601, 5 * 3600 + 1]))
    elif roll < 0.68:
        run.jump(run.now + rng.choice([1000, 90_000]))
    elif roll < 0.71 and may_refresh:
        run.until(run.now + 1)
        run.load(*changed_workspace(run, rng))
    elif roll < 0.72 and run.live:
        run.hear(WaitsForDisk(run.live[rng.choice(sorted(run.live))].key, rng.random() < 0.7))
    elif roll < 0.74 and (remote := [each.key for _, each in sorted(run.live.items()) if each.queue]):
        run.hear(Unheard(rng.choice(remote), rng.choice([run.now, run.now, None])))
    elif roll < 0.76 and run.engine.problems:
        problem = run.engine.problems[rng.choice(sorted(run.engine.problems))]
        assert run.ask(Verb.ACKNOWLEDGE, str(problem.id)).accepted is (problem.kind != "approval")
    elif roll > 0.94 and (name := rng.choice("xyz")):
        if f"/in/{name}" in run.folder.files and rng.random() < 0.5:
            run.folder.remove(name)
            run.look()
        else:
            run.drop(name, is_ready=rng.random() < 0.8)
    else:
        run.until(run.now + 1)
        verb, target, options = random_event(run, rng)
        run.ask(verb, target, **options)
