"""What becomes of the fields that name a definition, when it is deleted with `cascade`."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.validation.values import listed
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.editing.index import Index
from easytask_tui.definitions.expression import And, Expression, InState, Not, Or, names, show
from easytask_tui.definitions.fields.flow import without_names

IsGone: TypeAlias = Callable[[str], bool]

_RULES_OF_FAILURE = ("all_failed", "one_failed", "all_skipped")


def pruned_fields(gone: Draft, index: Index) -> dict[str, dict[str, Any]]:
    """By full name, each field that must change, with its new value or None."""

    def is_gone(name: str) -> bool:
        return index.peer_called(gone, name) is gone

    peers = (
        gone.group.members if gone.group else [each for each in index.drafts.values() if each.role == "group"]
    )
    changes = {each.full_name: dict(_of_peer(each, is_gone)) for each in peers if each is not gone}
    if gone.group:
        changes[gone.group.full_name] = dict(_of_group(gone.group, is_gone))
    return {name: fields for name, fields in changes.items() if fields}


def _of_peer(draft: Draft, is_gone: IsGone) -> Iterator[tuple[str, Any]]:
    yield from _of_condition(draft, "dependency", is_gone)
    if any(map(is_gone, needs := draft.values.get("depends_on", ()))):
        kept = [name for name in needs if not is_gone(name)]
        if not kept and draft.value_or_default("run_if") in _RULES_OF_FAILURE:
            raise _would_run_wrongly(draft, "depends_on")
        yield "depends_on", kept or None
        if not kept:
            yield "run_if", None


def _of_group(draft: Draft, is_gone: IsGone) -> Iterator[tuple[str, Any]]:
    yield from _of_condition(draft, "success_when", is_gone)
    if any(is_gone(name) for link in draft.values.get("flow", ()) for name in (*link.earlier, *link.later)):
        lines = [
            without_names(line, is_gone)
            for each in listed(draft.written["flow"])
            for line in str(each).splitlines()
        ]
        left_over = [line for line in lines if line]
        yield "flow", (left_over if isinstance(draft.written["flow"], list) else "\n".join(left_over)) or None


def _of_condition(draft: Draft, key: str, is_gone: IsGone) -> Iterator[tuple[str, Any]]:
    if any(map(is_gone, names(draft.values.get(key)))):
        left = _without(draft.values[key], is_gone)
        if left is False:
            raise _would_run_wrongly(draft, key)
        yield key, None if left is True else show(left)


def _without(expression: Expression, is_gone: IsGone) -> Expression | bool:
    """The expression without the deleted name.

    If nothing that matters is left, it is a boolean: whether the deleted one's success would have made it true.
    """
    match expression:
        case Not(operand):
            left = _without(operand, is_gone)
            return not left if isinstance(left, bool) else Not(left)
        case And(operands) | Or(operands):
            parts = [_without(operand, is_gone) for operand in operands]
            kept = tuple(part for part in parts if not isinstance(part, bool))
            if isinstance(expression, And) and False in parts:
                return False
            if not kept:
                return True in parts
            return kept[0] if len(kept) == 1 else type(expression)(kept)
    if not any(map(is_gone, names(expression))):
        return expression
    return isinstance(expression, InState) and expression.letter == "S"


def _would_run_wrongly(draft: Draft, key: str) -> InvalidDefinitions:
    fault = f"{draft.title} waits for more than the success of what would be deleted, so would run when it should not"
    return InvalidDefinitions([draft.problem(key, fault, f'Change its "{key}", or delete it, first.')])
