"""Random estates, as people write them: a night's boxes, with conditions across boxes and midnight.

python -m tests.importers.estates 1000    # so many seeds; the suite plays only the first few
"""

import random
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.engine.model.policy import Policy
from easytask_tui.importers.jil.agreement import Comparison
from easytask_tui.importers.jil.estate import Estate
from easytask_tui.importers.jil.importing import plan, world_of
from easytask_tui.importers.writing import write

TODAY = date(2027, 1, 4)
_DAYS = ("mo", "tu", "we", "th", "fr", "sa", "su")


def _times(minute, weekdays_only):
    """`minute` counts from the midnight before the evening."""
    days = ",".join(_DAYS[minute // 1440 :][:5]) if weekdays_only else "all"
    return f'date_conditions: 1 days_of_week: {days} start_times: "{minute // 60 % 24:02}:{minute % 60:02}"'


def estate_of(seed):
    rng, lines, earlier = random.Random(seed), [], []
    weekdays_only, minute = rng.random() < 0.6, rng.choice([7, 17, 19, 21]) * 60

    def across():
        lookback = rng.choice(["", ",12.00", ",12.00", ",16.00", ",0"])
        return f"s({rng.choice(earlier)}{lookback})"

    def members(box, depth):
        names = []
        for number in range(rng.randint(1, 4)):
            name, is_a_box = f"{box}_{number}", depth < 2 and rng.random() < 0.25
            needs = [f"s({each})" for each in rng.sample(names, min(len(names), rng.randint(0, 2)))]
            needs += [across()] if earlier and rng.random() < 0.1 else []
            lines.append(
                f"insert_job: {name} box_name: {box} " + ("job_type: b" if is_a_box else "command: true")
            )
            lines.extend([f"condition: {' & '.join(needs)}"] * bool(needs))
            if is_scheduled and not depth and rng.random() < 0.1:
                lines.append(_times(minute + rng.choice([20, 40]), weekdays_only))
            names.append(name)
            if is_a_box:
                members(name, depth + 1)
        return names

    for number in range(rng.randint(3, 7)):
        name, is_a_box = f"J{number}", rng.random() < 0.6
        minute += rng.choice([60, 90, 120])
        is_scheduled = not earlier or rng.random() < 0.6
        lines.append(f"insert_job: {name} " + ("job_type: b" if is_a_box else "command: true"))
        lines.extend([_times(minute, weekdays_only and rng.random() < 0.9)] * is_scheduled)
        if earlier and (not is_scheduled or rng.random() < 0.6):
            needs = (
                [across()]
                if rng.random() < 0.7
                else [f"s({each},12.00)" for each in rng.sample(earlier, min(2, len(earlier)))]
            )
            lines.append(f"condition: {' & '.join(needs)}")
        earlier += [name, *(members(name, 0) if is_a_box else ())[:1]]
    return "\n".join(lines)


def tried(seed, root):
    """Its counts. It asserts that the files, as written, agree a month later too, and after a failure."""
    (root / "easytask.toml").write_text('timezone = "UTC"')
    workspace, estate = Workspace(root), Estate()
    estate.read("x.jil", estate_of(seed))
    loaded, settings = read_workspace(workspace)
    done = plan(estate, workspace, settings, loaded.catalogue, active=True, today=TODAY)
    write(workspace, done.files, done.edits)
    classes = {estate.jobs[each["job"]]: each["class"] for each in done.jobs}
    commands = [job for job in classes if not job.is_box]
    hands = sum(classes[job] == "needs a hand" for job in commands)
    catalogue, world = read_workspace(workspace)[0].catalogue, world_of(estate, settings)
    for failing, kept in (((), ("same", "differs")), ([random.Random(seed).choice(commands)], ("same",))):
        comparison = Comparison(
            catalogue, Policy.of(settings), world._replace(failing=failing), TODAY + timedelta(31)
        )
        # What needs a hand is written as inactive, which stops what follows it.
        for job, verdict in comparison.of(estate.jobs).items() if failing or not hands else ():
            assert classes[job] not in kept or verdict.agrees is not False, (seed, job.name, verdict)
    return Counter(commands=len(commands), hands=hands, same=sum(classes[job] == "same" for job in commands))


if __name__ == "__main__":
    counts = Counter()
    for each in range(int(sys.argv[1])):
        with tempfile.TemporaryDirectory() as folder:
            counts += tried(each, Path(folder))
    print(dict(counts))
