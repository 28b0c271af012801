"""`on_output`: each line that a listing has, and no earlier one had, opens one run. A failure is a problem."""

from itertools import combinations

from tests.referee.complete_reasons import accuse, problems_of
from tests.referee.excuses import Fault
from tests.referee.timetable import seconds


class Lines:
    def __init__(self, ledger):
        self._ledger = ledger
        self._first, self._printed, self._last = {}, {}, {}  # by job

    def hear(self, listing):
        job = self._ledger.names.first(listing.job)
        self._last[job] = listing
        if listing.lines is not None:
            self._first.setdefault(job, set(listing.lines))
            self._printed.setdefault(job, set()).update(listing.lines)

    def check(self, judge):
        ledger = self._ledger
        for job in (each for each in ledger.jobs.values() if each.get("on_output")):
            if all(version for _, version in ledger.versions[job.name]):
                self._check_runs(job.name)
                self._check_looks(judge, job)

    def _check_runs(self, job):
        runs = [run for run in self._ledger.runs_of[job] if run.file and not run.work.params]
        fired = [run.file for run in runs if run.is_by_itself and run.has_begun]
        owed = self._printed.get(job, set()) - self._first.get(job, set())
        has_run_before = any(
            later.is_by_itself and later.has_begun and earlier.has_begun and earlier.file == later.file
            for earlier, later in combinations(runs, 2)
        )
        if has_run_before or set(fired) - owed:
            raise Fault("done once", "a line that was known has fired", f"{job}, for {fired}")
        if lost := owed - {run.file for run in runs}:
            accuse("a line got no run", f"{job}, for {lost}")

    def _check_looks(self, judge, job):
        last = self._last.get(job.name)
        if judge.orders.was_disabled(job.name, last.at if last else 0, self._ledger.now):
            return
        if last is None or self._ledger.now - last.at > seconds(job.get("on_output")["every"]):
            accuse("a command is no longer tried", job.name)
        if last.lines is None and not problems_of(judge, [job.name], ["unreachable"]):
            accuse("a command that fails is no problem", job.name)
