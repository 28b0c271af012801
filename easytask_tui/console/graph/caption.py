"""The words under the graph, about the node at the cursor."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from easytask_tui.console.drawing import Hanging
from easytask_tui.console.look import Look
from easytask_tui.console.shown import CAUSES, MEANINGS, Shown, shown, worst_first
from easytask_tui.console.text import one_line
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.reading.dag import Node, Shape

_OF_A_GROUP: dict[Shown, str] = {State.RUNNING: "Its run is open.", State.SUCCESS: "Its run succeeded."}


def title(node: Node, rows: Sequence[Row], look: Look) -> Text:
    if node.shape is Shape.SECTION:
        return Text.assemble(("section ", look.muted), (one_line(node.section or ""), look.strong))
    name = Text.assemble((node.rows[0], look.strong))
    return Text("  ").join([name, *(look.badge(shown(row)) for row in rows)])


def lines(node: Node, rows: Sequence[Row], users: Sequence[str], look: Look) -> list[Text]:
    facts = {
        "now": _now(node, rows, look),
        "needs": Text(one_line(node.needs)),
        "downstream": Text(some(users) if users else ""),
    }
    return [Hanging(Text(f"{label:<12}", look.muted), value) for label, value in facts.items() if value]


def _now(node: Node, rows: Sequence[Row], look: Look) -> Text:
    if not rows:
        return Text("It is no longer in the loaded definitions.", look.muted)
    if node.shape is Shape.SECTION:
        counts = worst_first(Counter(map(shown, rows)))
        return Text("   ").join(
            Text(f"{count:,} {state.name}", look.badges[state].word) for state, count in counts
        )
    (row,) = rows
    ink = look.bad if row.state in CAUSES and not row.ignored else ""
    meaning = (MEANINGS | _OF_A_GROUP if row.kind == "group" else MEANINGS)[shown(row)]
    reason = Text.assemble((one_line(row.reason), ink) if row.reason else (meaning, look.muted))
    marks = [Text(one_line(mark), look.warning) for mark in row.marks]
    return Text(" · ").join(marks if row.stale and not row.reason else [reason, *marks])
