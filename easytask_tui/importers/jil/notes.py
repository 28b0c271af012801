"""What the report says of a job, whatever it is converted to."""

from collections.abc import Mapping

from easytask_tui.config.validation.wording import nearest, quoted
from easytask_tui.engine.explain.phrases import some
from easytask_tui.importers.jil import attributes
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.links import Waits
from easytask_tui.importers.jil.model import condition_in, waits_for_trouble


def after_a_failure(top: JilJob, waits: Mapping[JilJob, Waits]) -> None:
    """These differences affect the whole box, so each job in it gets the note."""
    jobs, found = top.subtree, []
    if any(waits[job].inside or job["box_success"] or job["box_failure"] for job in jobs):
        found.append(
            "After a failure in its box, that is FAILED and starts again the next time. AutoSys may keep it RUNNING."
        )
    if any(waits[job].outside for job in jobs):
        found.append(
            "After a failure or a night off in another box, it waits for that night's run. "
            "AutoSys reads the latest status."
        )
    if top.is_box and top.is_on("term_run_time"):
        found.append(
            "At its box's term_run_time, that is FAILED and not TERMINATED, and all that runs in it is stopped."
        )
    if any(job.is_on("box_terminator") for job in jobs[1:]):
        found.append("No failure of a box_terminator stops its box.")
    for job in jobs:
        job.outcome.timing += found


def on_handlers(top: JilJob) -> None:
    for job in top.subtree[1:]:
        condition = condition_in(job)
        if job.box and not job.box["box_success"] and condition and waits_for_trouble(condition):
            job.starts_otherwise(
                "When its condition does not hold, it is skipped and its box ends. AutoSys keeps the box RUNNING."
            )


def on_guessed_run_times(follower: JilJob, waits: Waits) -> None:
    """For one that has days, and no time."""
    untimed = [
        other.name for other, _ in waits.upstreams if not all(each.is_timed for each in other.top.tasks)
    ]
    if untimed:
        follower.starts_otherwise(
            f"Its days were worked out from when {some(untimed)} ends, which is a guess. "
            "If that can be past midnight, import again with --durations."
        )


def on_attributes(job: JilJob) -> None:
    for key in job.attributes:
        if key in attributes.LEFT_OUT and job.is_on(key):
            job.starts_otherwise(f"Its {key} is left out: {attributes.LEFT_OUT[key]}.")
        elif key in attributes.OF_NO_EFFECT and job.is_on(key):
            job.remark(f"Its {key} is left out: {attributes.OF_NO_EFFECT[key]}.")
        elif key in attributes.OBSTACLES and job.is_on(key):
            job.needs_hand(f"Its {key} does not carry over.")
        elif key in attributes.UNUSED.get(job.kind, ()) and job.is_on(key):
            job.remark(f"Its {key} is left out, since a job of the type {job.kind} has no use for it here.")
        elif key not in attributes.OF_JOBS:
            # A misspelt attribute could change how the job runs, so that needs a hand.
            meant = nearest(key, attributes.CARRIED)
            is_misspelt = meant and _is_typo(key, meant) and not job[meant]
            if is_misspelt and job.is_on(key):
                job.needs_hand(f"The attribute {quoted(key)} is unknown. Did you mean {meant}?")
            else:
                job.differs(f"The attribute {quoted(key)} is unknown, and is left out.")
    for key in ("alarm_if_fail", "alarm_if_terminated"):
        if job[key] and not job.is_on(key):
            job.remark(
                f'Its failures are listed as problems, though {key} is off; "alert": false silences them.'
            )
    given = [key for key in ("fail_codes", "success_codes", "max_exit_success") if job[key]]
    for key in filter(job.is_on, given[1:]):
        job.remark(f"Its {key} is left out, since its {given[0]} decides.")
    status = job["status"].upper()
    if status in ("ON_ICE", "ON_NOEXEC"):
        job.needs_hand(
            f"It is {status}. To let what follows go: easytask events bypass {job.outcome.name} --always"
        )
    elif status not in ("", "INACTIVE"):
        job.needs_hand(f"It starts out as {quoted(status)}. Enable it by name when it should run.")


def _is_typo(key: str, meant: str) -> bool:
    return abs(len(key) - len(meant)) <= 2 and len(set(key) ^ set(meant)) <= 3
