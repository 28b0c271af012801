"""The scheduler's loop: an input goes to the engine, its changes are committed, and only then is anything done.

That order is why no job is lost or run twice. A crash before the commit has started nothing. After a crash that follows
it, the next scheduler finds the attempt in the store, and the attempt's status file says whether it began.

For example, `fetch` ends. Its runner queues a report, and `step` gives that to the engine, which decides to launch
`load`. `commit` stores both facts, and then hands the launch to a runner.
"""

import asyncio
import logging
import socket
import time
from collections.abc import Container, Sequence
from contextlib import suppress

from easytask_tui.config.settings import Settings, with_secrets
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.definitions.states import State
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain.files import about_earlier_files
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.attempts import Launch, Report, Stop, WaitsForDisk, Worker
from easytask_tui.engine.model.changes import Changes
from easytask_tui.engine.model.events import Adhoc, Answer, Event, Refused
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.runners.files import is_a_look
from easytask_tui.runners.local_runner import LocalRunner
from easytask_tui.runners.remote.runner import RemoteRunner, SchedulerAccess
from easytask_tui.runners.router import RunnerRouter
from easytask_tui.service import recovery, renaming, state_folder, taking_the_store
from easytask_tui.service.alerts.outbox import Outbox
from easytask_tui.service.calendar_watch import CalendarWatch
from easytask_tui.service.commit_buffer import CommitBuffer
from easytask_tui.service.disk_watch import watch_disk
from easytask_tui.service.lock import Lock
from easytask_tui.service.log import log
from easytask_tui.service.outage import OutageHandler
from easytask_tui.service.peers.membership import Membership
from easytask_tui.service.peers.other_machine import OtherMachineRunner
from easytask_tui.service.peers.own_files import LeaderFiles, OwnFiles
from easytask_tui.service.presence import Mode
from easytask_tui.service.pruner import Pruner
from easytask_tui.service.roles import user_name
from easytask_tui.service.state_watch import StateWatch
from easytask_tui.store.archive import Archive, stored_settings
from easytask_tui.store.database import LeaseLost, StoreError, StoreLost
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import Delivery
from easytask_tui.store.writer import Extras, Writer

# Timers run on the monotonic clock, which stands still while the machine sleeps. Triggers do not.
_LONGEST_SLEEP = 1.0
# Reports that start nothing can share a commit: they are in the attempts' own files until then.
_COMMIT_DELAY = 0.03
_HEARTBEAT_EVERY = 10.0
_ROWS_AT_ONCE = 500
REPLACED = "REPLACED"  # for `stopped_by`, when another scheduler has taken the lease


class Scheduler:
    """Made by `starting/startup.py`. Every method is for the loop's own thread."""

    def __init__(
        self,
        workspace: Workspace,
        mode: Mode,
        lock: Lock,
        reader: Reader,
        writer: Writer,
        settings: Settings,
        membership: Membership | None = None,
    ) -> None:
        self.workspace, self.mode, self.settings = workspace, mode, settings
        self.since, self.owner = time.time(), workspace.owner
        self.membership, self.reader = membership, reader
        self._lock, self._writer = lock, writer
        self.debug = False

        # What it found when it started
        self.follows_a_crash = False
        self.taken_from: str | None = None  # the place of the scheduler that led before
        self.recovery: str | None = None  # what it adopted, lost and missed
        self.changed_at_start: list[str] = []  # how the files differed from what was loaded before
        self.reached_at_start: list[str] = []  # the names that those differences are about

        # The files
        self.loaded_fingerprint: str | None = None  # if all that is loaded came from them
        self.problems: list[str] = []  # why they were not loaded
        self.files = LeaderFiles(OwnFiles(workspace), lambda: (self.catalogue, self.settings))
        self._calendar_watch = CalendarWatch()

        # The store
        self.buffer = CommitBuffer(writer, self.reader, user_name(self.owner))
        self.outage = OutageHandler(self, writer)
        self._state_watch = StateWatch(workspace, has_the_store=reader.store == workspace.database)
        self.state_lost: str | None = None  # why it had to stop, and what to do

        # The loop
        self._reports: list[Report] = []
        self._looks: set[str] = set()  # the keys of the triggers' looks at files that are under way
        self._woken = asyncio.Event()
        self._fault: Exception | None = None
        self.stopped_by: str | None = None  # the admin event
        self._last_commit = self._last_beat = 0.0

        access = SchedulerAccess(
            self._report_now,
            self._has_attempt,
            self._note_worker,
            self.set_condition,
            lambda host: self.engine.policy.is_a_schedulers(host),
        )
        stored, workers = self.reader.scheduler(), self.reader.workers()
        self.remote = RemoteRunner(
            workspace, settings, stored.identity, workers, access, restored_at=stored.restored_at
        )
        local = LocalRunner(workspace, settings, self._queue_report)
        others = [OtherMachineRunner(membership.peers, self._queue_report)] if membership else []
        self.runners = RunnerRouter([*others, local, self.remote], self._queue_report)
        self.outbox = Outbox(workspace, settings, self._note_delivery, self._note_notifier)

    # Loading

    def restore(self, catalogue: Catalogue | None = None) -> None:
        """Restores the stored state. `catalogue` only saves building the same definitions again."""
        self._archive = Archive(self.reader, self.settings)
        self._archive.know(catalogue.jobs if catalogue else {})
        only: frozenset[str] | None = frozenset() if self.mode is Mode.ONE_SHOT else None
        self._use(self._archive.engine(Policy(only=only), time.time(), is_a_copy=False))

    def _use(self, engine: Engine) -> None:
        self.engine = engine
        self.engine.limit_rows_at_once(_ROWS_AT_ONCE)
        self._apply_settings(self.settings)
        self.set_debug(self.reader.scheduler().debug)
        self.catalogue = self._archive.catalogue()

    def follow_renames(self, catalogue: Catalogue) -> bool:
        """Comes before a load, and says whether there were any renames. It may raise `Refused`."""
        old = self.engine
        engine = renaming.follow_renames(
            old, catalogue, time.time(), self._writer, self._archive, self._commit_or_refuse
        )
        if engine is old:
            return False
        # The runners go on with the attempts. Looks at files are not stored, so the new engine asks again.
        while self._looks:
            self.runners.forget(self._looks.pop())
        self._reports[:0] = (
            WaitsForDisk(task.attempt.key, True) for task in old.waiting_for_disk if task.attempt
        )
        self._use(engine)
        return True

    def _commit_or_refuse(self) -> None:
        self.commit()
        if self.buffer.error:
            raise Refused(f"nothing was loaded, because the scheduler {self.buffer.error}")

    def load(self, catalogue: Catalogue, settings: Settings, fingerprint: str | None) -> None:
        """At a start, or when the stored definitions have changed."""
        self._load(catalogue, settings, fingerprint, self._archive.already_stored(catalogue.jobs.values()))

    def _load(
        self, catalogue: Catalogue, settings: Settings, fingerprint: str | None, stored: Container[Job]
    ) -> None:
        self.catalogue, self.loaded_fingerprint = catalogue, fingerprint
        if fingerprint:
            self.problems = []
        self._woken.set()
        self.buffer.unstored.definitions += (job for job in catalogue.jobs.values() if job not in stored)
        self.buffer.unstored.scheduler |= {
            "settings": settings.model_dump(mode="json"),
            "calendars": catalogue.calendars,
        }
        self._archive.renew(settings, catalogue)
        self._apply_settings(settings)
        self.engine.load(catalogue, time.time())

    def reload(self, catalogue: Catalogue, settings: Settings, fingerprint: str | None) -> None:
        """`load`, for a scheduler that is running."""
        # Triggers that came while the files were being read belong to the schedules that were in force.
        self.step()
        try:
            self._share_with(settings.share_with, instead_of=self.settings.share_with)
            has_renames = self.follow_renames(catalogue)
        except Refused:
            self._share_with(self.settings.share_with, instead_of=settings.share_with)
            raise
        if has_renames:
            self.load(catalogue, settings, fingerprint)
        else:
            self._load(catalogue, settings, fingerprint, set(self.catalogue.jobs.values()))

    def _share_with(self, group: str | None, instead_of: str | None) -> None:
        if group != instead_of:
            try:
                state_folder.share(self.workspace, group)
            except WorkspaceError as error:
                raise Refused(str(error)) from None

    def _apply_settings(self, settings: Settings) -> None:
        self.settings = settings
        self.outbox.configure(settings)
        self.runners.configure(settings)
        self.renew_policy()

    def renew_policy(self) -> None:
        self.engine.policy = Policy.of(
            self.settings,
            machine=socket.gethostname(),
            machines=self.membership.machines if self.membership else frozenset(),
            only=self.engine.policy.only,
        )

    def set_debug(self, on: bool) -> None:
        log.setLevel(logging.DEBUG if on else logging.INFO)
        self.debug = on
        self.engine.set_debug(log.debug if on else None)
        self.buffer.unstored.scheduler["debug"] = on

    # Starting, and starting over

    async def catch_up(self, *, after_a_crash: bool) -> None:
        """Deals with all that happened while no scheduler ran."""
        place = self.membership.place if self.membership else None
        found = await recovery.adopt(self.engine, self._archive, self.runners, place)
        if self.membership and self.membership.roster.has_standbys:
            recovery.stop_given_up(self.reader, self.runners, self.membership.place)
        self._take_inputs()
        for problem in list(self.engine.problems.values()):
            if problem.kind is ProblemKind.ALERT and not self.outbox.is_failing(problem.name):
                self._note_notifier(problem.name, None)
        self.recovery = recovery.summary(
            found, self.engine.changes.runs.values(), after_a_crash=after_a_crash
        )
        if self.recovery:
            self.buffer.record_admin("RECOVERY", self.recovery)
        self.commit()
        await self.rows_stored()

    async def rows_stored(self) -> None:
        """Stores the rows that are still to be drawn, a part at a time, and keeps triggers firing meanwhile."""
        while self.engine.has_rows_to_draw and not self.buffer.error:
            await asyncio.sleep(0)
            with self.outage.noting_failures():
                self.engine.draw_more()
            if not self.stopped_by:
                self.step()
            self.commit()

    async def start_over(self) -> None:
        """The store is the truth, so a fault in the engine is handled as a crash would be."""
        self.runners.close()
        unstored = self.buffer.unstored  # alerts and hosts are not the engine's, and go on as they were
        self.buffer.unstored = Extras(deliveries=unstored.deliveries, workers=unstored.workers)
        self._reports, self._looks = [], set()
        if stored := stored_settings(self.reader):
            self.settings = with_secrets(stored, self.workspace)
        self.loaded_fingerprint = None
        self.restore()
        await self.catch_up(after_a_crash=False)

    async def _recover_from_outages(self) -> None:
        try:
            await self.outage.keep_recovering()
        except LeaseLost as lost:
            self._step_down(str(lost))
        except StoreLost as lost:
            self._give_up(str(lost), f"\n{taking_the_store.GONE_BACK}")
        except Exception as fault:
            self._fail(fault)

    # The loop

    async def run(self) -> None:
        self._writer.give_way_if_stuck()
        pruner = Pruner(
            self.workspace,
            self.reader,
            self._writer,
            self.buffer,
            settings=lambda: self.settings,
            let_go=lambda runs, horizon: self.engine.let_go(runs, horizon),
        )
        pruning = asyncio.create_task(pruner.run())
        watching = asyncio.create_task(watch_disk(self.workspace, lambda: self.engine, self.set_condition))
        recovering = asyncio.create_task(self._recover_from_outages())
        while not self.stopped_by:
            self._woken.clear()
            self.step()
            alarm = asyncio.get_running_loop().call_later(self._time_to_sleep(), self._woken.set)
            await self._woken.wait()
            alarm.cancel()
            if self._fault:
                raise self._fault
        pruning.cancel()
        watching.cancel()
        recovering.cancel()
        await self.rows_stored()

    def _time_to_sleep(self) -> float:
        if self.buffer.error:
            return _LONGEST_SLEEP
        due = self.engine.next_due()
        longest = _COMMIT_DELAY if self.engine.changes or self.buffer.unstored else _LONGEST_SLEEP
        return longest if due is None else max(0, min(due - time.time(), longest))

    def wake(self) -> None:
        self._woken.set()

    def _take_inputs(self) -> None:
        reports, self._reports = self._reports, []
        with self.outage.noting_failures():
            if self.outage.is_away:
                return
            self._writer.check()
            if self.buffer.error is None:
                self.engine.step(reports, time.time())
            elif reports:  # what cannot be stored is not decided; it will count as missed or late
                self.engine.apply_reports(reports, time.time())

    def step(self) -> None:
        if self._calendar_watch.is_due(self.catalogue):
            news = self._calendar_watch.look(
                self.catalogue, self.settings.zone, self.engine.problems.values()
            )
            for name, detail in news.items():
                self.set_condition(ProblemKind.CALENDAR, name, detail)
        self._take_inputs()
        now = time.monotonic()
        starts_or_stops_something = self.engine.changes.instructions or self.engine.changes.scans
        if starts_or_stops_something or now - self._last_commit >= _COMMIT_DELAY:
            self.commit()
        if now - self._last_beat >= _HEARTBEAT_EVERY:
            self._last_beat = now
            self._lock.beat()

    def commit(self) -> None:
        with self.outage.noting_failures():
            if self._has_its_state() and not self.outage.is_away:
                self._commit()

    def _commit(self) -> None:
        changes = self.engine.changes
        if not (changes or self.buffer.unstored):
            return
        # Alerts go out even while nothing can be stored, when they are needed most.
        self.outbox.post(changes.incidents, self.engine)
        self.outbox.post_news(changes.news)
        changes.incidents.clear()
        changes.news.clear()
        for job in changes.passed_over:
            self.buffer.record_admin("PASS_OVER_FILES", f"{job.name}: {about_earlier_files(job)}")
        changes.passed_over.clear()
        self.outbox.dismiss_acknowledged(changes.problems.values())
        stored = self.buffer.commit(changes)
        self._last_commit = time.monotonic()
        if not stored:
            # The job that fills the disk must still be stoppable.
            for stop in changes.instructions:
                if isinstance(stop, Stop):
                    self.runners.stop(stop.key)
            return
        self._writer.check()  # it may have stalled since, and been replaced
        self._carry_out(self.engine.take_stored_changes())

    def _carry_out(self, changes: Changes) -> None:
        for instruction in changes.instructions:
            if isinstance(instruction, Launch):
                self.runners.launch(instruction)
            else:
                self.runners.stop(instruction.key)
        for look in changes.scans:
            if isinstance(look, Launch):
                self._looks.add(look.key)
                self.runners.launch(look)
            else:
                self._looks.discard(look.key)
                self.runners.forget(look.key)
        for key, attempt in changes.attempts.items():
            if attempt.ending:
                self.runners.forget(key)
        for entry in changes.journal:
            if entry.state and entry.run_id:
                level = logging.WARNING if entry.state in (State.FAILED, State.REJECTED) else logging.DEBUG
                log.log(level, "%s: %s %s", entry.name, entry.state.name, entry.reason)

    # Inputs from the runners, the outbox and the API

    def _queue_report(self, report: Report) -> None:
        self._reports.append(report)
        self._woken.set()

    def _has_attempt(self, key: str) -> bool:
        with self.outage.noting_failures():
            return is_a_look(key) or (not self.outage.is_away and bool(self.reader.known_attempts([key])))
        return False

    def _report_now(self, reports: Sequence[Report]) -> bool:
        """Says whether these reports, and all before them, are stored."""
        self._reports += reports
        try:
            if reports:
                self._woken.set()
                self._take_inputs()
            self.commit()
        except Exception as fault:
            self._fail(fault)
        return self.buffer.error is None and self._fault is None

    def set_condition(self, kind: ProblemKind, name: str, detail: str | None) -> None:
        """A problem of a host or of the scheduler itself, which lasts until it is set with no detail."""
        with self.outage.noting_failures():
            if not self.outage.is_away:
                self.engine.set_condition(kind, name, detail, time.time())
        self.outage.remember_condition(kind, name, detail)
        if self.engine.changes.problems:
            self._woken.set()

    def review_waits_for_another_machine(self) -> None:
        with self.outage.noting_failures():
            if not self.outage.is_away:
                self.engine.review_waits_for_another_machine(time.time())

    def _note_notifier(self, name: str, error: str | None) -> None:
        told = f"alerts cannot be delivered: {error}. Fix its URL, or acknowledge this to dismiss them"
        self.set_condition(ProblemKind.ALERT, name, error and told)

    def _note_worker(self, worker: Worker) -> None:
        self.buffer.unstored.workers[worker.id] = worker
        self._woken.set()

    def _note_delivery(self, delivery: Delivery) -> None:
        self.buffer.unstored.deliveries[delivery.id] = delivery
        self._woken.set()

    def send_test_alert(self, notifier: str, actor: str) -> None:
        self.outbox.post_test(notifier, actor)

    def submit(self, event: Event) -> Answer:
        answer = self.engine.submit(event, time.time())
        if answer.accepted and isinstance(event, Adhoc) and event.job:
            self.buffer.unstored.definitions.append(event.job)
        if answer.accepted and answer.target and answer.run_id and event.names_work:
            self.engine.serve_also(answer.target.partition("/")[0])
        self._woken.set()  # there may be a new timer to sleep for
        return answer

    # Health, and stopping

    @property
    def store_error(self) -> str | None:
        return self.buffer.error

    @property
    def error(self) -> str | None:
        """Why it is not healthy. A job's failure is never a reason."""
        if self.buffer.error or not self.engine.clock_is_behind:
            return self.buffer.error
        return (
            "has a clock that is behind its last trigger; set it right, or run `easytask events accept-clock`"
        )

    def _fail(self, fault: Exception) -> None:
        """The loop ends with this fault, as it would with one of its own."""
        self._fault = fault
        self._woken.set()

    def _has_its_state(self) -> bool:
        if not self.state_lost and (lost := self._state_watch.what_is_lost()):
            self._give_up(
                lost,
                "\n  If the workspace was moved, start it in the new place, and it adopts what is running."
                "\n  Otherwise use `easytask restore FILE`: a new store forgets what was disabled, frozen or held.",
            )
        return not self.state_lost

    def _step_down(self, why: str) -> None:
        log.warning("it no longer leads, because %s", why)
        self.stopped_by = REPLACED
        self._woken.set()

    def _give_up(self, lost: str, remedy: str) -> None:
        """It stops as a crash would: what it has seen since may be false, so none of it is stored."""
        running = {task.full_name for task in self.engine.live.values()}
        self.state_lost = (
            f"the scheduler has stopped, because {lost}. No trigger fires until one is started."
            + (f" These may still be running: {some(running)}." if running else "")
            + remedy
        )
        self.stopped_by, self.buffer.error = "STATE_LOST", f"has lost its state: {lost}"
        self.outbox.post_to_everyone(
            "STOPPED", "easytask has stopped: its state is lost", self.state_lost, is_last=True
        )
        self._woken.set()

    def stop(self, event: str, reason: str, actor: str | None = None) -> None:
        if not self.stopped_by:
            self.stopped_by = event
            self.buffer.record_admin(event, reason, actor)
            self.buffer.unstored.scheduler["stopped_at"] = time.time()
            self._woken.set()

    def close(self) -> None:
        self.reader.close()
        with suppress(StoreError):
            self._writer.close()
        if self.membership:
            self.membership.close()
        self._lock.release()
