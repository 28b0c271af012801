"""From the jobs that were read to files that load, and the report. One bad job never stops the rest."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from pathlib import PurePath
from typing import Any
from zoneinfo import ZoneInfo

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.validation.wording import printable
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import Catalogue, Source
from easytask_tui.definitions.editing.saving import Rewrite
from easytask_tui.definitions.loader import load_documents
from easytask_tui.engine.model.policy import Policy
from easytask_tui.importers.jil.agreement import Agreement, Comparison
from easytask_tui.importers.jil.commands import NOT_CARRIED
from easytask_tui.importers.jil.converting import Definition, JilConverter
from easytask_tui.importers.jil.estate import Estate
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.model import World
from easytask_tui.importers.jil.needs import KINDS, EstateNeeds
from easytask_tui.importers.jil.times import zone_of
from easytask_tui.importers.jil.yaml_text import yaml_of
from easytask_tui.importers.report import Outcome
from easytask_tui.importers.settings_text import additions
from easytask_tui.importers.writing import Folder, NewFile

_NEW = "(imported)"  # the source of new definitions while they are checked; the line is an index
_CAREFUL_ROUNDS = 5  # removing one fault may show another, as with cycles
_UNUSABLE = re.compile("[\0\ud800-\udfff]")


@dataclass
class Import:
    jobs: list[dict[str, Any]]
    outcomes: list[Outcome]
    day_starts: str
    untimed: int  # how many jobs' run times were guessed
    needs: dict[str, list[str]]
    files: list[NewFile]
    edits: list[Rewrite]


def plan(
    estate: Estate,
    workspace: Workspace,
    settings: Settings,
    existing: Catalogue,
    *,
    active: bool,
    day_starts: time | None = None,
    today: date | None = None,
) -> Import:
    estate.fill_boxes()
    needs = EstateNeeds(estate, settings, existing.calendars)
    turn = None if day_starts is None else 60 * day_starts.hour + day_starts.minute
    converter, tops = JilConverter(needs, settings, existing, turn), []
    for top in converter.definitions():
        if there := existing.jobs.get(top.job.new_name):
            for job in top.job.subtree:
                job.needs_hand(
                    f"It is not written, since {there.name} is already defined in {there.source.file}."
                )
        else:
            tops.append(top)
    with_pools = settings.model_copy(update={"pools": {**settings.pools, **needs.pools}})
    catalogue = _make_loadable(tops, with_pools, existing, needs)
    new = Catalogue(
        {name: job for name, job in catalogue.jobs.items() if name not in existing.jobs}, catalogue.calendars
    )
    policy = replace(Policy.of(settings), pools={name: with_pools.pools[name] for name in converter.guards})
    verdicts = Comparison(
        new, policy, world_of(estate, settings), today or datetime.now(settings.zone).date()
    ).of(estate.jobs)
    for job, verdict in verdicts.items():
        if verdict.first:
            job.outcome.obstacles.insert(0, f"On the night of {verdict.first.night}, {verdict.first.words}.")
        elif not verdict.was_played:
            job.starts_otherwise(
                "It was not played beside AutoSys's rules, as it depends on a job that was here before."
            )
    by_file: defaultdict[tuple[str, bool], list[Definition]] = defaultdict(list)
    for top in tops:
        _set_active(top, active)
        stem = top.job.new_name if top.job.is_box else PurePath(top.job.outcome.source.file).stem.strip("()")
        by_file[stem, top.job.is_box].append(top)
    folder = Folder(workspace, "jobs")
    files = [NewFile(folder.new(stem, ".yaml"), yaml_of(each)) for (stem, _), each in by_file.items()]
    tables: dict[str, Mapping[str, object]] = {"env": needs.env, "pools": needs.pools, "hosts": needs.hosts}
    return Import(
        jobs=[_record(job, verdict) for job, verdict in verdicts.items()],
        outcomes=[job.outcome for job in verdicts],
        day_starts=converter.day_starts,
        untimed=sum(not (job.is_box or job.is_timed) for job in verdicts),
        needs={kind: sorted(needs.listed[kind]) for kind in KINDS},
        files=needs.files + files if files else [],
        edits=additions(workspace, tables) if files else [],
    )


def world_of(estate: Estate, settings: Settings) -> World:
    def zone(job: JilJob) -> ZoneInfo:
        name = zone_of(job) if job.is_on("date_conditions") else None
        return ZoneInfo(name) if name else settings.zone

    return World(zone, estate.calendars)


def _record(job: JilJob, verdict: Agreement) -> dict[str, Any]:
    night = verdict.first and verdict.first.night.isoformat()
    return {
        "job": job.name,
        "type": job.kind,
        **job.outcome.record(),
        "agrees": verdict.agrees,
        "disagrees_on": night,
    }


def _make_loadable(
    tops: list[Definition], settings: Settings, existing: Catalogue, needs: EstateNeeds
) -> Catalogue:
    """What `check` would refuse needs a hand, and keeps no more than its name and its command."""
    everything = [each for top in tops for each in (top, *top.members)]
    sources = {each: Source(_NEW, line) for line, each in enumerate(everything, 1)}
    groups = {each for each in tops if each.job.is_box or each.members}
    for round_number in range(_CAREFUL_ROUNDS + 2):
        documents = [(job.source, job.document) for job in existing.jobs.values()]
        for top in tops:  # members apart from their group, so that each fault has its own place
            documents.append((sources[top], top.fields))
            documents += [
                (sources[each], each.fields | {"task_group": top.job.new_name}) for each in top.members
            ]
        loaded = load_documents(documents, settings, calendars=needs.calendars)
        if loaded.catalogue:
            return loaded.catalogue
        errors = loaded.errors
        faults = [
            (everything[each.line - 1], each.message) for each in errors if each.file == _NEW and each.line
        ]
        if round_number >= _CAREFUL_ROUNDS:
            faulty_tops = {each.job.top for each, _ in faults}
            faults += [
                (each, "its box has too many faults.") for each in everything if each.job.top in faulty_tops
            ]
        for definition, message in faults:
            definition.job.needs_hand(f"It would not load: {message.splitlines()[0]}")
            command = definition.fields.get("cmd", NOT_CARRIED)
            is_usable = not (_UNUSABLE.search(command) or re.search(r"\$\{[A-Z]:", command))
            kept = {} if definition in groups else {"cmd": command if is_usable else NOT_CARRIED}
            definition.fields = {"name": definition.fields["name"], **kept}
    raise InvalidDefinitions(errors)


def _set_active(top: Definition, active: bool) -> None:
    """Only the group is switched off for the cut-over, so that enabling it runs all that is ready."""
    for job in top.job.subtree:
        if job.box and job.box.box and job.box.outcome.obstacles:
            job.needs_hand(f"Its box, {job.box.name}, needs a hand.")
    for each in (top, *top.members):
        is_said_by_its_group = each is not top and each.job is top.job
        why = "" if is_said_by_its_group else " ".join(dict.fromkeys(each.job.outcome.obstacles))
        leading = {"name": each.fields["name"]}
        if why or (each is top and not active):
            leading["active"] = False
        if why:
            leading["needs_hand"] = printable(why)
        each.fields = leading | each.fields
