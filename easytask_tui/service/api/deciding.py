"""Deciding the events of a request. The live scheduler and a dry run differ only in what they are applied to."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.definitions.names import is_within, section_in
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain.phrases import some, when
from easytask_tui.engine.model.events import (
    Adhoc,
    Answer,
    Event,
    Forbidden,
    Force,
    Refused,
    Rerun,
    Verb,
    refusal,
)
from easytask_tui.service import local_files
from easytask_tui.service.api import reload_plan
from easytask_tui.service.api.requests import EventRequest
from easytask_tui.service.roles import ApiCaller
from easytask_tui.store.records import EventRecord


class SchedulerState(Protocol):
    """A `Scheduler`, or a copy of one."""

    workspace: Workspace
    settings: Settings
    engine: Engine

    @property
    def catalogue(self) -> Catalogue: ...

    @property
    def store_error(self) -> str | None: ...

    def submit(self, event: Event) -> Answer: ...

    def reload(self, catalogue: Catalogue, settings: Settings, fingerprint: str | None) -> None: ...

    def set_debug(self, on: bool) -> None: ...

    def send_test_alert(self, notifier: str, actor: str) -> None: ...


class Decider:
    """Call `read_files` once, and then `decide` for each of `events` in turn."""

    def __init__(
        self,
        state: SchedulerState,
        request: EventRequest,
        caller: ApiCaller,
        earlier: Sequence[EventRecord],
        *,
        has_other_files: bool = False,
    ) -> None:
        """`earlier` is what was recorded under the request's key. A repeat finishes what was cut short."""
        self._state, self._request, self._caller = state, request, caller
        self.answered = [_recorded_answer(record) for record in earlier]
        events = list(_with_sections_as_members(request.events(caller.name, state.settings), state.engine))
        self.events = events[len(earlier) :]
        self.reloads: reload_plan.Reloads = {}
        self._may_load, self._has_other_files = False, has_other_files
        self._files: dict[str | None, str | Refused] = {}  # the file of a forced run, by target
        # Here, as only this thread may ask the engine.
        self._jobs = {each.target: state.engine.job_meant_by(each) for each in self.events if request.file}
        if earlier and earlier[0].digest != request.digest:
            reason = f"this key belongs to a different request: event {earlier[0].id}"
            self.answered, self.events = [Answer(accepted=False, reason=reason)], []

    @property
    def needs_files(self) -> bool:
        verb = self._request.event
        reads = verb in reload_plan.VERBS or self._request.file is not None
        return reads and bool(self.events) and not self._caller.why_not(verb)

    def read_files(self) -> None:
        """Slow. It changes nothing of the scheduler, so it may run in another thread."""
        if self.needs_files and self._request.file:
            self._files = {event.target: self._file_for(event) for event in self.events}
        elif self.needs_files:
            state, request = self._state, self._request
            now = reload_plan.Active(state.workspace, state.settings, state.catalogue, state.engine.names)
            targets = [event.target for event in self.events]
            self.reloads = (
                reload_plan.without_the_files(request.event, targets, now)
                if self._has_other_files and not request.accept_files
                else reload_plan.read_files(request.event, targets, request.fingerprint, now)
            )

    def _file_for(self, event: Event) -> str | Refused:
        state, file = self._state, self._request.file
        assert file
        try:
            job = state.catalogue.jobs[self._jobs[event.target] or ""]
            return local_files.file_to_force(file, job, state.workspace, state.settings)
        except KeyError:
            return os.path.normpath(file)  # the engine refuses an unknown target
        except Refused as refused:
            return refused

    def decide(self, event: Event) -> Answer:
        try:
            return self._decide(event)
        except Refused as refused:
            return refusal(refused, event.target or self._request.name)

    def _decide(self, event: Event) -> Answer:
        state = self._state
        if reason := self._caller.why_not(event.verb):
            raise Forbidden(reason)
        event = replace(event, rights=self._caller.rights_for(event.verb))
        if state.store_error and event.verb is not Verb.TERMINATE_TASK:
            raise Refused(f"the scheduler {state.store_error}")
        if event.verb in (Verb.ENABLE_DEBUG, Verb.DISABLE_DEBUG):
            state.set_debug(on := event.verb is Verb.ENABLE_DEBUG)
            return Answer(accepted=True, reason=f"debug is {'on' if on else 'off'}")
        if event.verb is Verb.TEST_ALERT:
            return self._test_alert(self._request.name, event.actor)
        if event.verb in reload_plan.VERBS:
            reload = self.reloads[event.target]
            self._check_what_it_loads(event, reload)
            if isinstance(reload, Refused):
                raise reload
            if reload.catalogue is not state.catalogue:
                state.reload(reload.catalogue, reload.settings, reload.fingerprint)
            if event.verb is not Verb.ENABLE_TASK:
                return Answer(
                    accepted=True,
                    reason=reload.summary + _about_open_runs(state.engine, reload),
                    target=reload.name,
                )
        if isinstance(event, Adhoc):
            event = replace(event, job=self._request.adhoc_job(state.settings))
        if isinstance(file := self._files.get(event.target), Refused):
            raise file
        return state.submit(replace(event, file=file) if isinstance(event, Force | Rerun) else event)

    def _check_what_it_loads(self, event: Event, reload: reload_plan.Reload | Refused) -> None:
        """Each name must be the sender's, both as it is loaded and as the files have it."""
        if event.rights.teams is None:
            return
        engine = self._state.engine
        if isinstance(reload, Refused):
            engine.check_rights(event, engine.full_name_in(event))
            return
        # The targets of one request are loaded together, so one that is refused must keep all from loading.
        if self._may_load:
            return
        together = (each for each in self.reloads.values() if isinstance(each, reload_plan.Reload))
        for each in together:
            for name in filter(None, (each.name, *each.differences.names)):
                engine.check_rights(event, name, each.catalogue.jobs.get(name.partition("/")[0]))
        self._may_load = True

    def _test_alert(self, notifier: str | None, actor: str) -> Answer:
        known = list(self._state.settings.notifiers)
        if not known:
            raise Refused("the settings have no notifier; add one under [notifiers] in easytask.toml")
        if notifier not in (None, *known):
            raise Refused(
                f"there is no such notifier under [notifiers] in the settings, which have {some(known)}"
            )
        chosen = [notifier] if notifier else known
        for each in chosen:
            self._state.send_test_alert(each, actor)
        return Answer(accepted=True, reason=f"sending a test alert through {some(chosen)}")

    def final_answers(self, decided: Sequence[Answer]) -> list[Answer]:
        error = self._state.store_error
        pending = f"; not stored yet, as the scheduler {error}" if error else ""
        return [
            replace(each, reason=each.reason + pending) if each.accepted else each
            for each in (*self.answered, *decided)
        ]


def _with_sections_as_members(events: Iterable[Event], engine: Engine) -> Iterator[Event]:
    """A section stands for its members, and those of the sections inside it. Any other target stays as it is."""
    for event in events:
        group, section = section_in(event.target or "") or ("", "")
        job = engine.jobs.get(engine.names.resolve(group)) if group and engine.names.knows(group) else None
        members = _members(job.definition, section, event) if job else []
        if members:
            yield from (replace(event, target=each) for each in members)
        else:
            yield event


def _members(job: Job, section: str, event: Event) -> list[str]:
    names = [name for name, task in job.tasks.items() if is_within(task.section, section)]
    if isinstance(event, Force | Rerun):  # the others follow these, in their order
        after = (each for name in names for each in job.dependents.get(name, ()))
        following = job.with_downstream(after)
        names = [name for name in names if name not in following]
    return [job.tasks[name].full_name for name in names]


def _about_open_runs(engine: Engine, reload: reload_plan.Reload) -> str:
    found = reload.differences
    names = (*found.added, *found.changed, *found.removed, *found.renamed.values())
    changed = {name.partition("/")[0] for name in names}
    runs = [run for run in engine.runs_of_an_old_shape() if run.job.name in changed] if changed else []
    if not runs:
        return ""
    named = some([f"{run.job.name} of {when(run.local_time)} (run {run.id})" for run in runs])
    keep = "the open run keeps its" if len(runs) == 1 else "the open runs keep their"
    return f"; {keep} old members and dependencies: {named}"


def _recorded_answer(record: EventRecord) -> Answer:
    return Answer(
        accepted=record.accepted,
        reason=record.reason,
        target=record.target,
        run_id=record.run_id,
        id=record.id,
        forbidden=record.forbidden,
        reached=tuple(record.reached),
    )
