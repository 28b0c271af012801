"""What the events that read the files would load."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from easytask_tui.config.sensitive import shown_definition
from easytask_tui.config.settings import SETTING_NAMES, Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.differences import Differences, compare
from easytask_tui.definitions.fingerprint import fingerprint
from easytask_tui.definitions.incremental_load import read_again
from easytask_tui.definitions.load_by_name import PartialRefresh, refresh_calendars
from easytask_tui.definitions.loader import Loaded
from easytask_tui.definitions.names import Names, UnknownName
from easytask_tui.definitions.renames import full_names
from easytask_tui.engine.model.events import Refused, Verb
from easytask_tui.service import state_folder

LINES_STORED = 2000
_WIDEST_VALUE = 200
VERBS = frozenset(
    {
        Verb.REFRESH_GRAPH,
        Verb.REFRESH_CALENDAR,
        Verb.REFRESH_TASK_DEFINITION,
        Verb.REFRESH_TASK_GROUP_DEFINITION,
        Verb.ENABLE_TASK,
    }
)


OTHER_FILES = (
    "the files of the machine that leads differed from those loaded when it began to, and may be older. "
    "Copy the right ones there, or load them with `easytask reload --accept-files`"
)


class Active(NamedTuple):
    workspace: Workspace
    settings: Settings
    catalogue: Catalogue
    names: Names  # that events can name, which include removed jobs that are still running


class Reload(NamedTuple):
    """What is to be in force after one event. The events of one request may share a catalogue."""

    catalogue: Catalogue
    settings: Settings
    differences: Differences
    summary: str
    name: str | None = None
    fingerprint: str | None = None  # of the files, if all of it came from them
    of_settings: Sequence[str] = ()  # their differences

    def details(self, limit: int = LINES_STORED) -> list[str]:
        return [*self.of_settings, *self.differences.details(limit)]


Reloads: TypeAlias = dict[str | None, Reload | Refused]  # by target, as it was given


def read_files(verb: Verb, targets: Sequence[str | None], expected: str | None, now: Active) -> Reloads:
    """Slow, and changes nothing. `expected` is the fingerprint that the operator was shown."""
    try:
        if verb is Verb.REFRESH_GRAPH:
            return {None: _everything(expected, now)}
        if verb is Verb.REFRESH_CALENDAR:
            catalogue = _catalogue_of(refresh_calendars(now.workspace, now.settings, now.catalogue))
            found = compare(now.catalogue, catalogue)
            return {None: Reload(catalogue, now.settings, found, found.summary())}
    except Refused as refused:
        return {None: refused}
    return _by_name(verb, targets, now)


def without_the_files(verb: Verb, targets: Sequence[str | None], now: Active) -> Reloads:
    """In place of `read_files`, while they may be older than what is loaded."""
    if verb is Verb.ENABLE_TASK:
        return dict.fromkeys(targets, Reload(now.catalogue, now.settings, Differences(), ""))
    return dict.fromkeys(targets, Refused(f"nothing was loaded: {OTHER_FILES}"))


def _everything(expected: str | None, now: Active) -> Reload:
    stamp = fingerprint(now.workspace, now.settings)
    if expected not in (None, stamp):
        raise Refused("the files have changed again since you saw the differences; nothing was loaded")
    loaded, settings = read_again(now.workspace, now.settings, now.catalogue, now.catalogue.files)
    catalogue = _catalogue_of(loaded)
    found, changed = compare(now.catalogue, catalogue), changed_settings(now.settings, settings)
    if "share_with" in changed and (
        problem := state_folder.why_not_shared(now.workspace, settings.share_with)
    ):
        raise Refused(problem)
    told = zone_change(now.settings, settings)
    if found or not (changed or told):
        told.append(found.summary())
    if changed:
        told.append(f"settings changed: {', '.join(changed)}")
    if _fixed_at_start(now.settings) != _fixed_at_start(settings):
        told.append("a new address, certificate or state_dir takes effect at the next start")
    return Reload(
        catalogue,
        settings,
        found,
        "; ".join(told),
        fingerprint=stamp,
        of_settings=setting_details(now.settings, settings),
    )


def _by_name(verb: Verb, targets: Sequence[str | None], now: Active) -> Reloads:
    """All together, which checks the definitions once. If that fails, one by one, to tell which can be loaded."""
    files = PartialRefresh(now.workspace, now.settings, now.catalogue.files)
    reloads: Reloads = {}
    wanted: dict[str | None, str] = {}
    for target in targets:
        try:
            wanted[target] = _name_of(verb, target, now.names)
        except Refused as refused:
            reloads[target] = refused

    def together(before: Catalogue, names: list[str]) -> list[Reload]:
        try:
            loaded, names = files.apply(before, names)
        except UnknownName as unknown:
            raise Refused(str(unknown)) from None
        catalogue = _catalogue_of(loaded)
        found = compare(before, catalogue)
        if verb is Verb.ENABLE_TASK:
            _check_still_there(names, catalogue, found.renamed)
        parts = map(found.within, names)
        return [
            Reload(catalogue, now.settings, part, part.summary(), name)
            for name, part in zip(names, parts, strict=True)
        ]

    if len(wanted) > 1:
        with suppress(Refused):
            return reloads | dict(zip(wanted, together(now.catalogue, [*wanted.values()]), strict=True))
    catalogue = now.catalogue
    for target, name in wanted.items():
        try:
            (reload,) = together(catalogue, [name])
            reloads[target], catalogue = reload, reload.catalogue
        except Refused as refused:
            reloads[target] = refused
    return reloads


def _name_of(verb: Verb, target: str | None, loaded: Names) -> str:
    if target is None:
        raise Refused(f"{verb} needs a target: the name or id of a task or a group")
    try:
        return loaded.resolve(target)
    except UnknownName as unknown:
        if verb is Verb.ENABLE_TASK:
            raise Refused(str(unknown)) from None
        return target  # it may be new in the files


def _check_still_there(names: Sequence[str], catalogue: Catalogue, renamed: Mapping[str, str]) -> None:
    present = full_names(catalogue)
    for name in names:
        for former in renamed.keys() & {name, name.partition("/")[0]}:
            raise Refused(
                f"{former} is {renamed[former]} in the files; load that first, with `easytask reload`"
            )
        if name not in present:
            raise Refused(f"{name} is no longer in the files")


def _catalogue_of(loaded: Loaded) -> Catalogue:
    if loaded.catalogue is None:
        raise Refused("\n".join(["nothing was loaded, because of these errors:", *map(str, loaded.errors)]))
    return loaded.catalogue


def _fixed_at_start(settings: Settings) -> object:
    return settings.state_dir, settings.store, settings.api and settings.api.model_dump(exclude={"tokens"})


def changed_settings(old: Settings, new: Settings) -> list[str]:
    return [name for name in SETTING_NAMES if getattr(old, name) != getattr(new, name)]


def setting_details(old: Settings, new: Settings) -> list[str]:
    """As definitions' differences are shown. URLs are masked, as in the store."""
    lines = zone_change(old, new)
    for name in changed_settings(old, new):
        lines.append(f"setting {name} changes")
        before, after = (
            json.dumps(shown_definition(each.model_dump(mode="json"), new.not_secret)[name])
            for each in (old, new)
        )
        if before != after:
            lines += (
                f"{sign} {name}: {text[:_WIDEST_VALUE]}" for sign, text in (("-", before), ("+", after))
            )
    return lines


def zone_change(old: Settings, new: Settings) -> list[str]:
    if old.zone_found and new.zone_found and old.zone_found != new.zone_found:
        return [f"the machine's time zone changed from {old.zone_found} to {new.zone_found}"]
    return []
