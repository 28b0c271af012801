"""The scheduler's open problems, in the order that the console visits them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from easytask_tui.console.text import one_line
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rows import Row, Sign
from easytask_tui.store.problems import ProblemRecord

_RANKS = {ProblemKind.BLOCKED: 1, ProblemKind.STALE: 2}  # any other kind comes before these


def rank_of(problem: ProblemRecord) -> int:
    return _RANKS.get(problem.kind, 0)


def is_shown_by(row: Row, problem: ProblemRecord) -> bool:
    """Whether it is about the run that the row shows, and not an earlier one."""
    is_late = problem.kind is ProblemKind.LATE and Sign.LATE in row.signs
    is_stale = problem.kind is ProblemKind.STALE and row.stale
    return is_late or is_stale or problem.run_id in (None, row.run_id)


def in_words(problem: ProblemRecord, *, earlier: bool = False) -> str:
    repeats = f" {problem.count:,} times" if problem.count > 1 else ""
    if earlier:
        repeats += " earlier"
    says_its_kind = problem.summary.startswith(problem.kind)
    return one_line(problem.summary if says_its_kind else f"{problem.kind}{repeats}: {problem.summary}")


class ListedProblems:
    def __init__(
        self, records: Iterable[ProblemRecord] = (), approvers: Mapping[str, str | None] | None = None
    ) -> None:
        self.approvers = approvers or {}  # for each step that waits for an answer, the role that must give it
        self.records = sorted(records, key=rank_of)
        self.by_name: dict[str, list[ProblemRecord]] = {}  # those of a group or a task
        for each in self.records:
            if each.job:
                self.by_name.setdefault(each.name, []).append(each)
        self.of_members = Counter(each.job for each in self.records if each.job and each.job != each.name)

    def __iter__(self) -> Iterator[ProblemRecord]:
        return iter(self.records)

    def __len__(self) -> int:
        return len(self.records)

    def of(self, name: str) -> Sequence[ProblemRecord]:
        return self.by_name.get(name, ())

    def not_shown_by(self, row: Row) -> list[ProblemRecord]:
        return [each for each in self.of(row.name) if not is_shown_by(row, each)]

    def names_that_differ(self, other: "ListedProblems") -> set[str]:
        return {name for name in {*self.by_name, *other.by_name} if self.of(name) != other.of(name)}
