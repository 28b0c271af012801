"""Roles: an event from a sender with one team acts on that team's work alone."""

from tests.referee.excuses import Fault
from tests.referee.facts import FINISHED


def team_of(ledger, run):
    """A called run is its caller's."""
    return ledger.every_version([run, *run.callers][-1].job.name)[-1].get("team")


def check(ledger, turn):
    """Before the turn's changes are known to the ledger."""
    event = turn.event
    if event is None or event.team is None:
        return
    job = ledger.split(event.body["target"])[0] if "target" in event.body else None
    own = ledger.every_version(job)[-1].get("team") if job in ledger.versions else None
    is_called = any(run.caller for run in ledger.runs_of.get(job, ()))
    is_for_its_team = event.is_forbidden and "needs the approval" not in event.reason
    if is_for_its_team and own == event.team and not is_called and len(ledger.versions[job]) == 1:
        raise Fault("obedient", "a team may not act on its own work", event.reason)
    if not event.accepted:
        return
    run = ledger.run_of(event.run_id)
    if event.team not in (own, run and team_of(ledger, run)):
        raise Fault("obedient", "an event was accepted for another team's work", event.reason)
    for change in turn.changes:
        step = ledger.steps.get(change.id)
        is_repeated = step and step.state == "SUCCESS" and change.state not in FINISHED
        if is_repeated and team_of(ledger, step.run) != event.team and not _follows(step.run):
            raise Fault("done once", "another team's work runs again", str(step))


def _follows(run):
    """A follower's run that is open again stands in for the new one that its upstream would open."""
    return run.job.is_follower and not run.is_finished
