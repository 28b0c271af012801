"""What a draft would set off, and how a question says so."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.operating.draft import Draft
from easytask_tui.console.text import one_line, shortened
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.phrases import some

if TYPE_CHECKING:
    from easytask_tui.engine.simulate.preview import Effect, Preview

_EFFECTS_SHOWN = 50  # at once, and as many for later
_TAKEN_IN_AT_A_GLANCE = 6
_REFUSALS_SHOWN = 3
_LONGEST_NAME = 28
_LONGEST_DETAIL = 160
_ORDER = {"stops": 0, "starts": 1}
_PLURALS = {"stops": "stop", "starts": "start", "waits": "wait"}


class Outlook(NamedTuple):
    gist: Sequence[Text] = ()  # short, and shown first, so that no list pushes it out of view
    effects: Sequence[RenderableType] = ()


def foresee(live: Live, look: Look, draft: Draft) -> Outlook:
    """Slow, so for a thread. The engine is imported here, where it costs the first rows nothing."""
    from pydantic import ValidationError

    from easytask_tui.service.api import dry_run, requests

    body = {"event": draft.verb, "targets": draft.names, **draft.options}
    try:
        request = requests.EventRequest.model_validate(body)
        return outlook_of(dry_run.ask(live.workspace, request, live.clock.now()).preview, look)
    except ValidationError as invalid:
        return Outlook([_refusal("It", requests.explain(invalid), look)])
    except requests.BadRequest as refused:
        return Outlook([_refusal("It", str(refused), look)])
    except WorkspaceError as error:
        return Outlook([Text(one_line(f"What would follow is not known: {error}"), look.warning)])


def outlook_of(preview: "Preview", look: Look) -> Outlook:
    refused = [answer for answer in preview.answers if not answer.accepted]
    several = len(preview.answers) > 1
    gist = [
        _refusal((several and each.target) or "It", each.reason, look) for each in refused[:_REFUSALS_SHOWN]
    ]
    if unshown := len(refused) - len(gist):
        gist.append(Text(f"✗ So would {unshown:,} more.", look.bad))
    if stale := preview.ran_on_the_old_result:
        gist.append(
            Text(one_line(f"! Ran on the old result, and will not again: {some(stale)}"), look.warning)
        )

    effects: list[RenderableType] = []
    for at_once, when, supposing in ((True, "At once", ""), (False, "Later", ", if every task succeeds")):
        if these := [effect for effect in preview.effects if effect.at_once is at_once]:
            effects += _section(when, supposing, these, look)
            if len(preview.effects) > _TAKEN_IN_AT_A_GLANCE:
                gist.append(Text.assemble((f"{when}: ", look.strong), _tally(these)))
    if not effects and len(refused) < len(preview.answers):
        effects = [Text("Nothing starts or stops.")]
    return Outlook(gist, effects)


def _refusal(what: str, reason: str, look: Look) -> Text:
    return Text(one_line(f"✗ {what} would be refused: {reason}"), look.bad)


def _tally(effects: Sequence["Effect"]) -> str:
    counts = Counter(effect.does for effect in effects)
    return ", ".join(
        f"{count:,} {does if count == 1 else _PLURALS.get(does, does)}" for does, count in counts.items()
    )


def _section(when: str, supposing: str, effects: Sequence["Effect"], look: Look) -> Iterator[RenderableType]:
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
                Text(shortened(effect.name, _LONGEST_NAME)),
                Text(shortened(one_line(effect.detail), _LONGEST_DETAIL), look.muted),
            )
        yield Text.assemble((when, look.strong), f", for {day}", (supposing, look.muted))
        yield table
    if len(effects) > _EFFECTS_SHOWN:
        yield Text(f"  and {len(effects) - _EFFECTS_SHOWN:,} more", look.muted)


def _ink(does: str, look: Look) -> str:
    if does in State.__members__:
        return look.ink(State[does])
    return {"starts": look.good, "stops": look.bad}.get(does, look.warning)
