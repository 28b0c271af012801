"""Approvals: who answers one that has `by`, when one expires, and that each is a problem while it asks."""

from tests.referee.excuses import Fault
from tests.referee.facts import FINISHED
from tests.referee.timetable import seconds

ASKING = ("FORCE_RUN_TASK", "RERUN_TASK", "MODIFY_TASK_STATUS", "BACKFILL")
ANSWERS = ("APPROVE_TASK", "REJECT_TASK")


def terms_of(task):
    approval = task.get("approval")
    return approval if isinstance(approval, dict) else {"question": approval}


def is_asking(step):
    return step.state not in FINISHED and step.reason.startswith("waits for approval")


class FourEyes:
    def __init__(self, ledger):
        self._ledger = ledger
        self._asked = set()  # each run, with a person who asked for it
        self._ends = {}  # by step, when its question expires

    def hear(self, event):
        """Before the turn's changes are known to the ledger. Every `person` has the role."""
        if event is None or "target" not in event.body:
            return
        name, run = event.body["event"], self._ledger.run_of(event.run_id)
        has_asked = any(person == event.person for _, person in self._asked)
        if event.is_forbidden and event.person and not has_asked:
            raise Fault("obedient", "an approver who asked for nothing is refused", event.reason)
        if event.accepted and run:
            self._check(event, run)
        if event.accepted and name in ASKING:
            self._asked.add((run, event.person))

    def _check(self, event, run):
        name, member = event.body["event"], self._ledger.split(event.body["target"])[1]
        step = run.steps.get(member or "")
        if name in ANSWERS:
            asking = [each for each in run.steps.values() if is_asking(each)]
            guarded = [step] if step else asking if len(asking) == 1 else []
        elif step and name == "FORCE_RUN_TASK":
            before = (run.steps.get(each) for each in _named_by(step))
            guarded = [each for each in before if each and is_asking(each)]
        elif step and (name == "BYPASS_TASK" or event.body.get("status") == "SUCCESS"):
            guarded = [] if "undo" in event.body else [step]
        else:
            return
        for each in (each for each in guarded if self._is_guarded(each)):
            if event.person is None:
                raise Fault("obedient", "an approval was passed without its role", str(each))
            if name in ANSWERS and any((it, event.person) in self._asked for it in _leading_to(run)):
                raise Fault("obedient", "one person asked for work and answered for it", str(each))

    def _is_guarded(self, step):
        loaded = self._ledger.jobs.get(step.run.job.name)
        tasks = step.task, loaded and loaded.tasks.get(step.member)
        return all(task and "by" in terms_of(task) for task in tasks)

    def note(self, step):
        """For a step that has changed. Each asking shows as a change, with its new time."""
        self._ends.pop(step, None)
        if is_asking(step) and (expires := terms_of(self._ledger.loaded_task(step)).get("expires")):
            self._ends[step] = self._ledger.now + seconds(expires)

    def look(self, problems):
        named = {each for problem in problems if problem.kind == "approval" for each in problem.runs}
        for step in self._ledger.steps.values():
            if is_asking(step) and step.id not in named:
                raise Fault("complete", "a question is no problem", str(step))
            if step.state in FINISHED and step.id in named:
                raise Fault("complete", "a question that is over is still a problem", str(step))
            if self._ends.get(step, self._ledger.now) < self._ledger.now:
                raise Fault("obedient", "a question outlasts its `expires`", str(step))


def _named_by(step):
    return [] if step.run.work.kind == "alone" else step.task.get("depends_on", [])


def _leading_to(run):
    while run:
        yield from (run, *run.callers)
        run = run.opener
