"""Run by an earlier release, in its own folder: plays random workspaces, and leaves their stores and what it saw."""

import json
import random
import sys
from pathlib import Path

sys.path.insert(0, "")

from tests.support.chaos import disturb, random_workspace
from tests.support.play import Play


def play(seed, folder):
    rng = random.Random(seed)
    documents = random_workspace(rng)
    run = Play(*documents, store=folder / f"{seed}.db")
    for _ in range(rng.choice([30, 80, 200])):
        disturb(run, rng)
    run.restart()
    seen = {
        "now": run.now,
        "documents": list(getattr(run, "documents", documents)),
        "rows": {name: row._asdict() for name, row in run.rows.items()},
        "problems": run.problems() if hasattr(run, "problems") else None,
        "live": sorted(launch.key for launch in run.live.values()),
    }
    run.close()
    (folder / f"{seed}.json").write_text(json.dumps(seen, default=plain))


def plain(value):
    if isinstance(value, frozenset):
        return sorted(each.name for each in value)
    return getattr(value, "name", None) or str(value)


if __name__ == "__main__":
    for each in sys.argv[2:]:
        play(int(each), Path(sys.argv[1]))
