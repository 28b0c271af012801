"""Checks a new dependency of one member or group, by the loader's rules, after each key press.

The rest of the graph does not change meanwhile. So what waits for this member or group is worked out once,
and a dependency makes a cycle if it names any of that.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.checking.contradictions import can_never_hold
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.graph import Graph, reversed_graph
from easytask_tui.definitions.composing.snapshot import FilesSnapshot
from easytask_tui.definitions.composing.tokens import tokens
from easytask_tui.definitions.expression import And, BadExpression, Compare, Expression, atoms, names, renamed
from easytask_tui.definitions.parsing import parse

_CYCLE_ENDS_SHOWN = 4
_MOST_TO_NARROW = 40  # operands


class ConditionFault(NamedTuple):
    kind: str
    message: str
    remedy: str
    names: Collection[str] = ()  # the names that cause it, as they are written
    spans: Sequence[tuple[int, int]] = ()  # in the text, if there is one


class CheckResult(NamedTuple):
    condition: Expression | None = None  # with names for ids; None if it is blank or cannot be parsed
    fault: ConditionFault | None = None
    warning: str = ""


class CandidateChecker:
    def __init__(self, snapshot: FilesSnapshot, draft: Draft, graph: Graph) -> None:
        """`graph` is what each of its peers needs. The draft may be one that no file has yet."""
        self._snapshot, self._draft = snapshot, draft
        self.in_scope = [name for name in snapshot.peers(draft) if name != draft.name]
        self._next_step = _next_steps_to(graph, draft.name or "")

    def would_make_a_cycle(self, name: str) -> bool:
        return name in self._next_step

    def check_text(self, text: str) -> CheckResult:
        if not text.strip():
            return CheckResult()
        try:
            result = self.check(parse(text))
        except BadExpression as bad:
            at = bad.column - 1
            end = next((each.end for each in tokens(text) if each.start <= at < each.end), at + 1)
            return CheckResult(
                fault=ConditionFault("Syntax", f"It {bad.fault}.", bad.remedy, spans=[(at, end)])
            )
        if fault := result.fault:
            named = ((each.start, each.end) for each in tokens(text) if each.kind == "name")
            spans = [(start, end) for start, end in named if text[start:end] in fault.names]
            return result._replace(fault=fault._replace(spans=spans))
        return result

    def check(self, written: Expression) -> CheckResult:
        self._snapshot.directory.renew_suggestions()
        compared = {atom.name for atom in atoms(written) if isinstance(atom, Compare)}
        if compared and self._draft.group is None:
            message = "Only a member of a group can compare a value."
            return CheckResult(
                written, ConditionFault("Scope", message, "Values stay within a group.", compared)
            )
        found: dict[str, Draft] = {}
        for name in names(written):
            try:
                is_itself = name == self._draft.name
                found[name] = self._draft if is_itself else self._snapshot.scope.upstream(self._draft, name)
            except BadValue as bad:
                return CheckResult(
                    written, ConditionFault("Scope", f"{quoted(name)} {bad.fault}.", bad.remedy, {name})
                )
        meant = {name: draft.name or name for name, draft in found.items()}
        condition = written if all(name == each for name, each in meant.items()) else renamed(written, meant)
        inactive = (draft for draft in found.values() if draft.value_or_default("active") is False)
        warning = next(
            (f"{each.name} is inactive, so what needs its success is BLOCKED." for each in inactive), ""
        )
        return CheckResult(condition, self._cycle(meant) or _contradiction(condition, meant), warning)

    def _cycle(self, meant: dict[str, str]) -> ConditionFault | None:
        written = next((written for written, name in meant.items() if name in self._next_step), None)
        if written is None:
            return None
        cycle = [self._draft.name or "", meant[written]]
        while cycle[-1] != cycle[0]:
            cycle.append(self._next_step[cycle[-1]])
        if (hidden := len(cycle) - 2 * _CYCLE_ENDS_SHOWN) > 1:
            cycle[_CYCLE_ENDS_SHOWN:-_CYCLE_ENDS_SHOWN] = [f"({hidden:,} more)"]
        return ConditionFault(
            "Cycle", " → ".join(cycle), "Each waits for the next, so none can start.", {written}
        )


def _next_steps_to(graph: Graph, start: str) -> dict[str, str]:
    """For each name that waits for `start`, itself included, the next step of the shortest way to it."""
    dependents, steps, frontier = reversed_graph(graph), {start: start}, [start]
    for name in frontier:
        for dependent in dependents.get(name, ()):
            if dependent not in steps:
                steps[dependent] = name
                frontier.append(dependent)
    return steps


def _contradiction(condition: Expression, meant: dict[str, str]) -> ConditionFault | None:
    if not can_never_hold(condition):
        return None
    uses = Counter(atom.name for atom in atoms(_narrowed(condition)))
    causes = {written for written, name in meant.items() if uses[name] > 1}
    first = next(name for name, count in uses.items() if count > 1)
    message = f"No state of {quoted(first)} makes this true."
    return ConditionFault(
        "Never holds", message, 'Nothing is in two states at once. Should an "and" be an "or"?', causes
    )


def _narrowed(impossible: Expression) -> Expression:
    """Without the operands that have no part in making it impossible."""
    if not isinstance(impossible, And) or len(impossible.operands) > _MOST_TO_NARROW:
        return impossible
    kept = list(impossible.operands)
    for operand in impossible.operands:
        rest = list(kept)
        rest.remove(operand)
        if can_never_hold(And(tuple(rest))):
            kept = rest
    return And(tuple(kept))
