"""What keeps jobs from running together: resources, a machine's load, and `notrunning`."""

import re
from collections import defaultdict

from easytask_tui.config.validation.wording import quoted
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.needs import Needs

_RESOURCE = re.compile(
    r"\(\s*([^\s,()]+)\s*,\s*QUANTITY\s*=\s*([0-9]{1,9}|ALL)\s*(?:,\s*FREE\s*=\s*([YNA])\s*)?\)", re.I
)


class Pools:
    def __init__(self, needs: Needs) -> None:
        self.taken: defaultdict[JilJob, dict[str, int]] = defaultdict(dict)
        self._needs = needs

    def add(self, job: JilJob) -> None:
        if job["resources"] and job.is_box:
            job.needs_hand("A group cannot hold resources: give its members a pool.")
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
        """A pool for the pair. A box's members share it, and the job takes all of it."""
        if job is other:
            return
        if (job.is_box and other.is_box) or other in job.boxes or job in other.boxes:
            job.needs_hand(
                f"A pool cannot stand for notrunning({other.name}) here, as it holds no box as a whole."
            )
            return
        one, many = (other, job) if job.is_box else (job, other)
        size = len(many.tasks)
        if pool := self._needs.pool("{}-or-{}".format(*sorted((job.new_name, other.new_name))), size):
            self.taken[one][pool] = size
            for task in many.tasks:
                self.taken[task][pool] = 1
        between = ", and the single job may run between two of the box's members" * many.is_box
        job.differs(
            f"notrunning({other.name}) becomes a pool, so the two never run at once. "
            f"The end of {other.name} does not start this job{between}."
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
