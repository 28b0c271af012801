"""The spool of the first release, whose entries hold a task's fields in place of an assignment."""

from datetime import date, datetime
from typing import Any

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source, Task
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.runners.assignment import assignment_for
from easytask_tui.runners.remote.spool import Spool


def upgrade(spool: Spool) -> None:
    """An entry that is found in the spool is never started, so it needs only what it takes to watch and stop it."""
    for entry in spool.entries():
        old: dict[str, Any] = dict(entry.assignment)
        if "terms" in old:
            fields = {name: old[name] for name in ("name", "full_name", "run_as_user")}
            task = Task(source=Source("", 0), cmd="", **fields)
            dates = date.fromisoformat(old["run_date"]), datetime.fromisoformat(old["scheduled"])
            launch = Launch(entry.key, task, old["run_id"], old["number"], *dates)
            settings = Settings(kill_grace=old["terms"][1])
            spool.add(entry._replace(assignment=assignment_for(launch, settings)))
