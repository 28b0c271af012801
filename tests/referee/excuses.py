"""Why the judge lets pass what looks like a fault. A long search says how many games used each excuse.

Beside these, it is silent where it cannot be sure: `needs.py` says when more than one upstream run may be meant.
"""

EXCUSES = {
    # Current
    "ran on a failure": "Repairing a failure makes nothing stale that ran because of that failure.",
    "did not wait": "Nor does the first result of an operand that an `or` or a `one_` rule did not wait for.",
    "teardown": "A teardown is never stale, and neither a freeze nor a failure keeps it from running.",
    "replaced": "Several runs may be for one piece of work, and the newest counts.",
    # Complete
    "frozen": "A freeze was in force for that date or that run.",
    "disabled": "The job or the member was disabled when the work came due.",
    "merged": "A later run did the work, and nothing tells the two apart.",
    "catchup": "With `catchup: latest`, or within `grace`, only the latest trigger runs.",
    "self-healing": "With `self_healing`, a later success closes the problem of an earlier run.",
    "rewritten": "A file that is rewritten before its run starts gives way to the new one.",
    "never seen": "A file was there before its trigger was first active, or came and went while nothing watched.",
    "cancelled": "An operator terminated, rejected or marked it, or sent an event whose answer counts it.",
    "acknowledged": "An operator acknowledged its problem.",
    "allowed failure": "`ignore_failure` or `success_when` allows the failure.",
    "no downstream": "A backfill opens runs of other jobs only with `downstream`, and none that `except` names.",
    "redefined": "The schedule or the dependency changed meanwhile, so it is open what was owed.",
    # Repairable
    "cannot run": "Its job or its file is gone, so only a mark or an acknowledgement is left.",
    "not repeatable": "A step that must not start twice is marked as done, if it has succeeded for that work.",
    "behind a sensor": "A job has one run running, so a repair waits for as long as a sensor of another run does.",
    "behind a pool": "A run holds its group's pool while it waits for a time, so a long queue takes days.",
    "long before loading": "Each trigger from before loading may need an earlier one, so at last all are marked.",
    "only late": "A `late` problem is about the past. The work is judged apart from it.",
}


class Fault(Exception):
    """`kind` is the same for all faults of one sort, and `details` names the work."""

    def __init__(self, check, kind, details):
        super().__init__(f"not {check}: {kind}: {details}")
        self.kind = f"not {check}: {kind}"
