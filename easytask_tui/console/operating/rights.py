"""Which actions the user's roles allow, so that no other is shown. The scheduler has the last word."""

from easytask_tui.console.action import KeyAction
from easytask_tui.console.live import Live
from easytask_tui.console.operating.subject import Subject
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.rows import Row, Sign
from easytask_tui.service.roles import Role

_REFRESH_ONE = Verb.REFRESH_TASK_DEFINITION, Verb.REFRESH_TASK_GROUP_DEFINITION
# By action, the events that it may send.
_FOR_A_ROW = {
    "rerun": (Verb.RERUN_TASK,),
    "force_run": (Verb.FORCE_RUN_TASK,),
    "force_alone": (Verb.FORCE_RUN_TASK,),
    "backfill": (Verb.BACKFILL,),
    "terminate": (Verb.TERMINATE_TASK,),
    "freeze": (Verb.FREEZE_TASK, Verb.UNFREEZE_TASK),
    "hold": (Verb.HOLD, Verb.RELEASE),
    "disable": (Verb.DISABLE_TASK, Verb.ENABLE_TASK),
    "mark": (Verb.MODIFY_TASK_STATUS,),
    "bypass": (Verb.BYPASS_TASK,),
    "approve": (Verb.APPROVE_TASK,),
    "reject": (Verb.REJECT_TASK,),
    "note": (Verb.NOTE,),
    "acknowledge": (Verb.ACKNOWLEDGE,),
    **dict.fromkeys(("refresh_one", "edit", "build", "create"), _REFRESH_ONE),  # an edit ends with a refresh
}
_FOR_EVERYTHING = {
    "refresh": Verb.REFRESH_GRAPH,
    "refresh_calendars": Verb.REFRESH_CALENDAR,
    "hold_host": Verb.HOLD,
    "hold_all": Verb.HOLD,
    "release_host": Verb.RELEASE,
    "release_all": Verb.RELEASE,
    "acknowledge_all": Verb.ACKNOWLEDGE,
    "accept_clock": Verb.ACCEPT_CLOCK,
    "debug": Verb.ENABLE_DEBUG,
    "adhoc": Verb.ADHOC_TASK,
}


def allow(live: Live, action: KeyAction, subject: Subject | None) -> bool:
    user = live.user
    if action.id in ("approve", "reject") and subject and not _has_the_role_to_answer(live, subject):
        return False
    if user.role is not Role.VIEWER or not action.sends:
        return True
    if action.id in _FOR_EVERYTHING:
        return user.may(_FOR_EVERYTHING[action.id], [None])
    rows = subject.rows if subject else ()
    teams = {row.team for row in rows if not _may_be_called(live, row)}
    verbs = _FOR_A_ROW[action.id]
    if subject and action.id in ("freeze", "hold", "disable"):
        do, undo = verbs
        verbs = (undo,) if action.id in subject.undoing() else (do,)
    return any(user.may(verb, teams) for verb in verbs)


def _may_be_called(live: Live, row: Row) -> bool:
    """A called run is its caller's work, whichever team its row has."""
    return Sign.CALLED in (live.outline.row(row.job) or row).signs


def _has_the_role_to_answer(live: Live, subject: Subject) -> bool:
    """For any question of these rows, or of their members."""
    names, roles = {row.name for row in subject.rows}, live.user.rights_for(Verb.APPROVE_TASK).roles or ()
    asking = live.outline.problems.approvers.items()
    needed = [role for name, role in asking if name in names or name.partition("/")[0] in names]
    return not needed or any(role is None or role in roles for role in needed)
