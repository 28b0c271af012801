"""What a draft would start or stop, and how a question says so."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.operating.draft import EventDraft, drafts_of
from easytask_tui.console.operating.summary import listed, summary_of
from easytask_tui.console.operating.targets import ResolvedTarget, requests_for
from easytask_tui.console.text import one_line, shortened
from easytask_tui.definitions.names import labelled
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.events import Answer
from easytask_tui.service.transport import BadRequest

if TYPE_CHECKING:
    from easytask_tui.engine.simulate.preview import Effect, Preview

_EFFECTS_SHOWN = 50  # at once, and as many for later
_ANSWERS_SHOWN = 3
_LONGEST_NAME = 28
_LONGEST_DETAIL = 160
_ORDER = {"stops": 0, "starts": 1}


class PreviewText(NamedTuple):
    summary: Sequence[Text] = ()  # short, and shown first, so that no list pushes it out of view
    effects: Sequence[RenderableType] = ()
    offer: EventDraft | None = None  # what the answers suggest sending instead
    may_repeat: bool = False


def preview(live: Live, look: Look, draft: EventDraft, targets: Sequence[ResolvedTarget]) -> PreviewText:
    """Slow, so for a thread. The engine is imported here, where it costs the first rows nothing."""
    from pydantic import ValidationError

    from easytask_tui.service.api import dry_run, requests

    try:
        first, *others = (
            requests.EventRequest.model_validate({"event": draft.verb, "targets": names, **options})
            for names, options in requests_for(draft, targets)
        )
        return text_of(dry_run.ask(live.place, live.reads, first, live.clock.now(), others).preview, look)
    except ValidationError as invalid:
        return PreviewText([_refusal("It", requests.explain(invalid), look)])
    except BadRequest as refused:
        return PreviewText([_refusal("It", str(refused), look)])
    except WorkspaceError as error:
        return PreviewText([Text(one_line(f"What would follow is not known: {error}"), look.warning)])


def text_of(found: "Preview", look: Look) -> PreviewText:
    refused = [answer for answer in found.answers if not answer.accepted]
    several = len(found.answers) > 1
    summary = [
        _refusal(labelled(each.target) if several and each.target else "It", each.reason, look)
        for each in refused[:_ANSWERS_SHOWN]
    ]
    if unshown := len(refused) - len(summary):
        summary.append(Text(f"✗ So would {unshown:,} more.", look.bad))
    summary += (Text(line.words, look.warning if line.is_warning else "") for line in summary_of(found))
    accepted = [answer for answer in found.answers if answer.accepted and answer.reason]
    offering = [answer for answer in accepted if answer.offer]
    if stale := found.stale:
        summary.append(Text(listed("! Becomes stale: ", _outermost(stale)), look.warning))
    known = set(stale)
    if others := [name for name in found.ran_on_the_old_result if name not in known]:
        summary.append(
            Text(
                one_line(f"! Ran on the old result, and will not again: {some([*map(labelled, others)])}"),
                look.warning,
            )
        )
    summary += [Text(one_line(f"! {_said_of(each)}"), look.warning) for each in offering[:1]]

    effects: list[RenderableType] = []
    for at_once, when, assumption in ((True, "At once", ""), (False, "Later", ", if every task succeeds")):
        if these := [effect for effect in found.effects if effect.at_once is at_once]:
            effects += _section(when, assumption, these, look)
    if not effects and len(refused) < len(found.answers):
        effects = [Text("Nothing starts or stops.")]
    if stale:
        effects += _listed("Ran on the old result, and left stale", [*map(labelled, stale)], look, ", ")
    if commands := [
        f"{labelled(each.name)}: {_detail_of(each)}"
        for each in found.effects
        if each.does == "starts" and each.detail
    ]:
        effects += _listed("Commands", commands, look)
    if remaining := [each for each in accepted if each not in offering[:1]]:
        reasons = [_said_of(each) if several else each.reason for each in remaining]
        effects += _listed("The answer would be", reasons, look)
    offers = drafts_of(each.offer for each in found.answers if each.offer)
    return PreviewText(
        summary, effects, next(iter(offers), None), any(each.unrepeated for each in found.answers)
    )


def _said_of(answer: Answer) -> str:
    return f"{labelled(answer.target)}: {answer.reason}" if answer.target else answer.reason


def _outermost(names: Sequence[str]) -> list[str]:
    """A group stands for its members."""
    groups = {name for name in names if "/" not in name}
    return [labelled(name) for name in names if name in groups or name.partition("/")[0] not in groups]


def _listed(heading: str, lines: Sequence[str], look: Look, between: str = "\n") -> Iterator[RenderableType]:
    yield Text(heading, look.strong)
    yield Padding.indent(Text(between.join(map(one_line, lines[:_EFFECTS_SHOWN]))), 2)
    if len(lines) > _EFFECTS_SHOWN:
        yield Text(f"  and {len(lines) - _EFFECTS_SHOWN:,} more", look.muted)


def _refusal(what: str, reason: str, look: Look) -> Text:
    return Text(one_line(f"✗ {what} would be refused: {reason}"), look.bad)


def _section(when: str, assumption: str, effects: Sequence["Effect"], look: Look) -> Iterator[RenderableType]:
    """Under a heading for each run date."""
    shown = sorted(effects, key=lambda each: (each.run_date, _ORDER.get(each.does, len(_ORDER))))
    for day, on_that_day in groupby(shown[:_EFFECTS_SHOWN], lambda each: each.run_date):
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for effect in on_that_day:
            table.add_row(
                Text(f"  {effect.does}", _ink(effect.does, look)),
                Text(shortened(labelled(effect.name), _LONGEST_NAME)),
                Text("" if effect.does == "starts" else _detail_of(effect), look.muted),
            )
        yield Text.assemble((when, look.strong), f", for {day}", (assumption, look.muted))
        yield table
    if len(effects) > _EFFECTS_SHOWN:
        yield Text(f"  and {len(effects) - _EFFECTS_SHOWN:,} more", look.muted)


def _detail_of(effect: "Effect") -> str:
    return shortened(one_line(effect.detail), _LONGEST_DETAIL)


def _ink(does: str, look: Look) -> str:
    if does in State.__members__:
        return look.ink(State[does])
    return {"starts": look.good, "stops": look.bad}.get(does, look.warning)
