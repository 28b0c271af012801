"""A `[roles.NAME]` table of the settings: who has a role, and which events it may send for whose work."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from easytask_tui.config.event_names import COMMANDS
from easytask_tui.config.validation import values
from easytask_tui.config.validation.fields import Fields, Label
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import did_you_mean, quoted

BUILT_IN = ("owner", "operator", "viewer")
_NAMES = (
    COMMANDS
    | {verb.lower().replace("_", "-"): verb for verb in COMMANDS.values()}
    | {
        "run": "FORCE_RUN_TASK",
        "force": "FORCE_RUN_TASK",
        "mark": "MODIFY_TASK_STATUS",
        "reload": "REFRESH_GRAPH",
    }
)


def _event(name: str) -> str:
    if verb := _NAMES.get(name.lower().replace("_", "-")):
        return verb
    remedy = did_you_mean(name, COMMANDS) or f"The events are {', '.join(COMMANDS)}."
    raise BadValue(f"has {quoted(name)}, which is no event that a role may send", remedy)


_LISTED = BeforeValidator(values.one_or_more)


def _not_empty(given: tuple[str, ...]) -> tuple[str, ...]:
    if not given:
        raise BadValue("is empty", "Name at least one team. To allow all, leave it out.")
    return given


class RoleSettings(Fields):
    users: Annotated[tuple[Label, ...], _LISTED] = ()
    groups: Annotated[tuple[Label, ...], _LISTED] = ()
    teams: Annotated[tuple[Label, ...], _LISTED, AfterValidator(_not_empty)] | None = None  # None is all work
    events: Annotated[tuple[Annotated[Label, AfterValidator(_event)], ...], _LISTED] = tuple(
        COMMANDS.values()
    )
