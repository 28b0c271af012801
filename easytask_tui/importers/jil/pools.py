"""What keeps jobs from running together: resources, a machine's load, and `notrunning`."""

import re
from collections import defaultdict

from easytask_tui.config.validation.wording import quoted
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.needs import EstateNeeds

_RESOURCE = re.compile(
    r"\(\s*([^\s,()]+)\s*,\s*QUANTITY\s*=\s*([0-9]{1,9}|ALL)\s*(?:,\s*FREE\s*=\s*([YNA])\s*)?\)", re.I
)


class Pools:
    def __init__(self, needs: EstateNeeds) -> None:
        self.taken: defaultdict[JilJob, dict[str, int]] = defaultdict(dict)
        self.guards: set[str] = set()  # those that stand for `notrunning`
        self._needs = needs

    def add(self, job: JilJob) -> None:
        if job["resources"] and job.is_box and job.box:
            job.needs_hand("A section cannot hold resources: give its members a pool.")
        elif not re.fullmatch(r"(?:\s|and|&)*", _RESOURCE.sub("", job["resources"]), re.I):
            job.cannot_read("resources")
        else:
            for name, quantity, free in _RESOURCE.findall(job["resources"]):
                self._add_resource(job, name, quantity, free.upper())
        # With no priority, AutoSys starts a job at once whatever the load.
        if not job.is_box and (load := job.number("job_load")) and job.number("priority"):
            size = _count(self._needs.estate.machines.get(job["machine"], {}).get("max_load"))
            if pool := self._needs.pool(f"{job['machine']}-load", size):
                self.taken[job][pool] = load
            else:
                job.differs(
                    "Its job_load limits nothing, since its machine's max_load is not in these files."
                )

    def keep_apart(self, job: JilJob, other: JilJob) -> None:
        """A pool for the pair. An inner box's members share it, and the other of the two takes all of it."""
        if job is other:
            return
        inner = [each for each in (job, other) if each.is_box and each.box]
        if len(inner) > 1 or other in job.boxes or job in other.boxes:
            job.needs_hand(
                f"A pool cannot stand for notrunning({other.name}) here, as it holds no section as a whole."
            )
            return
        sharing = inner[0].tasks if inner else []
        size = len(sharing) or 1
        if pool := self._needs.pool("{}-or-{}".format(*sorted((job.new_name, other.new_name))), size):
            self.guards.add(pool)
            for taker in (job, other):
                for each in sharing if taker in inner else [taker]:
                    self.taken[each][pool] = 1 if taker in inner else size
        between = ", and one may run between two of the inner box's members" if inner else ""
        for each in (*job.top.subtree, *other.top.subtree):
            each.starts_otherwise(
                f"A notrunning becomes a pool, so each of the two jobs waits for the other{between}."
            )

    def _add_resource(self, job: JilJob, name: str, quantity: str, free: str) -> None:
        resource = self._needs.estate.resources.get(name, {})
        size = _count(resource.get("amount"))
        amount = _count(quantity) or size
        if resource.get("res_type", "R").upper() != "R" or free == "N":
            job.needs_hand(
                f"The resource {quoted(name)} is not given back when it ends, and a pool always is."
            )
        elif amount and (pool := self._needs.pool(name, size)):
            self.taken[job][pool] = amount
            if free != "A":
                job.differs(f"It gives {quoted(name)} back even when it fails.")
        else:
            job.needs_hand(
                f"The amount of the resource {quoted(name)} is not in these files, nor under [pools]."
            )


def _count(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch("[0-9]{1,9}", text) else None
