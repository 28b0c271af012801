"""What an alert says of its problem."""

import shlex
import socket
from datetime import tzinfo

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.states import State
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain.phrases import clock
from easytask_tui.engine.explain.problems import summary_of
from easytask_tui.engine.model.changes import Incident, ProblemNews
from easytask_tui.engine.model.events import Refused, Which
from easytask_tui.engine.model.problems import Problem, ProblemKind

RESOLVED = "RESOLVED"


def compose(news: ProblemNews, workspace: Workspace, zone: tzinfo) -> tuple[str, str, str]:
    """The status, the subject and the body."""
    problem = news.problem
    if news.is_resolved:
        body = f"The {problem.kind} problem of {problem.name}, open since {clock(problem.since, zone)}, is resolved."
        return RESOLVED, f"{problem.name} {RESOLVED}", body
    lines = [f"{problem.name}: {summary_of(problem)}", "", _reminder_line(problem, workspace, zone)]
    return problem.kind.name, f"{problem.name} {problem.kind.name}", "\n".join(lines)


def footer(incident: Incident, engine: Engine, workspace: Workspace) -> str:
    """For the standard body of an alert about a run."""
    if incident.problem is None:
        return ""
    awaited = _what_it_waits_for(incident, engine) if incident.problem.kind is ProblemKind.LATE else None
    return "\n".join(filter(None, [awaited, _reminder_line(incident.problem, workspace, engine.policy.zone)]))


def _what_it_waits_for(incident: Incident, engine: Engine) -> str | None:
    name, run = incident.task.full_name if incident.task else incident.run.job.name, incident.run
    try:
        root = engine.explain(name, Which(run_id=run.id if run.tasks or run.is_record else None)).root
    except Refused:
        return None
    if root.state is State.SUCCESS:  # it was too quick, or ended late
        return None
    facts = "; ".join([*filter(None, [root.reason]), *root.facts[:2]])
    return f"It waits for {root.name}, which is {root.state.name}" + (f": {facts}." if facts else ".")


def _reminder_line(problem: Problem, workspace: Workspace, zone: tzinfo) -> str:
    since, count = clock(problem.since, zone), problem.count
    history = f"Still open since {since}. " if problem.messages > 1 else ""
    history += f"It has happened {count:,} times. " if count > 1 else ""
    command = shlex.join(["easytask", "-C", str(workspace.root), "ack", str(problem.id)])
    return f"{history}To stop reminders, on {socket.gethostname()}: {command}"
