"""What `import jil` prints of the jobs that it has read. Imported only for that."""

import shutil
import sys
import textwrap
from collections import Counter, defaultdict

from easytask_tui.cli.output import Format, lines_of, print_data
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.importers.jil.importing import Import
from easytask_tui.importers.jil.jobs import USUAL_SECONDS
from easytask_tui.importers.report import Match

_NAMES_LISTED = 8


def print_report(done: Import, output: Format) -> None:
    counts = {match.value: sum(job["class"] == match for job in done.jobs) for match in Match}
    if output is not Format.TABLE:
        files = [each.name for each in done.files] + [each.name for each in done.edits]
        facts = {"counts": counts, "day_starts": done.day_starts, "files": files, "needs": done.needs}
        print_data({"jobs": done.jobs, **facts}, output)
        return
    for title, notes in _notes_by_kind(done).items():
        if notes:
            print(f"{title}:")
            for note, names in notes.items():
                print(_with_names(note, names))
            print()
    played = Counter(job["agrees"] for job in done.jobs)
    print(", ".join(f"{name}: {count:,}" for name, count in counts.items()))
    print(
        f"Played beside AutoSys's rules: {played[True]:,} agree, {played[False]:,} do not, "
        f"{played[None]:,} never start or were not played"
    )
    if untimed := done.untimed:
        print(
            f"{counted(untimed, 'job')} taken to need {USUAL_SECONDS:g} seconds; --durations gives real run times"
        )
    print(f"The day starts at {done.day_starts}")
    for kind, names in done.needs.items():
        if names:
            print(lines_of(f"{kind.capitalize()} that must exist: {', '.join(names)}"))


def _notes_by_kind(done: Import) -> dict[str, dict[str, list[str]]]:
    """Each note once, with the jobs that it applies to. What changes when jobs run comes first."""
    kinds: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for job, outcome in zip(done.jobs, done.outcomes, strict=True):
        disagreement, obstacles = [], outcome.obstacles
        if job["agrees"] is False:  # its first obstacle says how
            disagreement, obstacles = obstacles[:1], obstacles[1:]
        for title, notes in {
            "Would start at other times than in AutoSys, and so need a hand": disagreement,
            "Need a hand": obstacles,
            "Can change when they run": outcome.timing,
            "Differ in other ways": outcome.differences,
            "No effect on running": outcome.remarks,
        }.items():
            of_the_kind = kinds[title]
            for note in dict.fromkeys(notes):
                of_the_kind.setdefault(note, []).append(outcome.name)
    return kinds


def _with_names(note: str, names: list[str]) -> str:
    listed = ", ".join(names[:_NAMES_LISTED])
    if len(names) > _NAMES_LISTED:
        listed += f" and {len(names) - _NAMES_LISTED:,} more"
    return f"{_wrapped(listed, 2)}\n{_wrapped(note, 4)}"


def _wrapped(text: str, indent: int) -> str:
    """Only for a terminal, so that grep finds a whole note."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    margin = " " * indent
    return textwrap.fill(
        lines_of(text), width, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False
    )
