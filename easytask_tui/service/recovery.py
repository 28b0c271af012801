"""What a starting scheduler found, in words."""

from collections import Counter
from collections.abc import Iterable

from easytask_tui.engine.runs import Origin, Run
from easytask_tui.engine.wording import counted

_FATES = {
    "running": "adopted {} still running",
    "ended": "collected {} that had ended",
    "launched": "started {} that had been decided",
    "lost": "lost {}",
}


def summary(fates: Counter[str], new_runs: Iterable[Run], *, after_a_crash: bool) -> str | None:
    found = [words.format(counted(fates[fate], "attempt")) for fate, words in _FATES.items() if fates[fate]]
    if missed := sum(run.count for run in new_runs if run.origin is Origin.MISSED):
        found.append(f"missed {counted(missed, 'trigger')}")
    if after_a_crash:
        return (
            f"the last scheduler ended without stopping; {', '.join(found) or 'nothing was lost or missed'}"
        )
    return ", ".join(found) or None
