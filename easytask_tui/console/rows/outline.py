"""The rows as the operator has arranged them: folded, filtered, sorted, selected, with a cursor.

What the operator chose is kept by name, so it survives any change of the rows.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from easytask_tui.console.rows.order import SortOrder
from easytask_tui.console.rows.problems import ListedProblems, rank_of
from easytask_tui.console.rows.query import Query
from easytask_tui.console.rows.tree import ROOT, Tree, is_heading
from easytask_tui.console.rows.visible_lines import VisibleLines
from easytask_tui.console.shown import BY_URGENCY, Shown, shown
from easytask_tui.definitions.names import bare
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.model.rows import Row
from easytask_tui.store.problems import ProblemRecord


class Outline:
    def __init__(self) -> None:
        self.focus: str | None = None  # the line that the cursor is on, which may be a section's heading
        self.selected: set[str] = set()
        self.query = ""
        self.order = SortOrder.FILE
        self._folded: set[str] = set()
        self._folded_matches: set[str] = set()  # the folds made under a filter, which end with it
        self.problems = ListedProblems()
        self._visited: list[str] = []  # the names of the problems that the cursor has been taken to
        self._picked: int | None = None  # the id of the last of those problems, until the cursor moves
        self._tree = Tree()
        self._arrange()

    def replace(self, rows: Sequence[Row] | Tree) -> None:
        """Takes every row, in order."""
        line = self.cursor_line
        self._tree = rows if isinstance(rows, Tree) else Tree(rows)
        self.selected = {name for name in self.selected if name in self._tree.index}
        self._arrange()
        self._put_cursor(self.focus if self.focus in self._tree.index else None)
        self._move_cursor_out_of_folds()
        if self.focus is None:
            self.move_to(line)

    def update(self, rows: Iterable[Row]) -> None:
        """Takes changed rows. None may be new, or have moved."""
        for row in rows:
            self._visible.follow(self._tree.update(row))
        if self.focus is None:
            self.move_to(0)

    # Rows

    @property
    def total(self) -> int:
        return self._tree.size

    @property
    def rows(self) -> list[Row]:
        """Every group and task, in the order of the files."""
        return self._tree.nodes[: self.total]

    @property
    def counts(self) -> Counter[Shown]:
        """How many tasks are in each state."""
        return self._tree.tallies[ROOT]

    @property
    def widest_name(self) -> int:
        return self._tree.widest_name

    def row(self, name: str | None) -> Row | None:
        return self._tree.nodes[self._tree.index[name]] if name in self._tree.index else None

    def tally(self, group: str) -> Counter[Shown]:
        """How many of its members, or of a member's items, are in each state."""
        return self._tree.tallies[self._tree.index[group]]

    def first_member(self, group: str, states: Iterable[Shown]) -> Row | None:
        """The first member that is in the first of these states that any member has."""
        return self._tree.first_task(self._tree.index[group], states)

    # Lines

    def __len__(self) -> int:
        return len(self._visible.lines)

    @property
    def height(self) -> int:
        """In lines, with nothing folded or filtered."""
        return len(self._tree.nodes)

    @property
    def arrangement(self) -> object:
        """It changes whenever a line comes, goes or moves."""
        return id(self._visible), self._visible.moves

    def at(self, line: int) -> Row | None:
        return self._tree.nodes[self._visible.lines[line]] if 0 <= line < len(self) else None

    def line_of(self, name: str | None) -> int | None:
        return self._visible.line_of(self._tree.index[name]) if name in self._tree.index else None

    def sort(self, order: SortOrder) -> None:
        self.order = order
        self._arrange()
        self._put_cursor(self.focus)

    def _arrange(self) -> None:
        self._query = Query(self.query, self._tree, lambda row: self.problems.of(row.name))
        self._visible: VisibleLines = VisibleLines(self._tree, self._query, self.order, self.is_folded)

    # The cursor

    @property
    def current(self) -> Row | None:
        """The row at the cursor. On a section's heading, its most urgent member."""
        row = self.row(self.focus)
        return self.first_member(row.name, BY_URGENCY) if row and is_heading(row) else row

    @property
    def cursor_line(self) -> int:
        return self.line_of(self.focus) or 0

    def move_to(self, line: int) -> None:
        row = self.at(max(0, min(line, len(self) - 1)))
        self._put_cursor(row.name if row else None)

    def reveal(self, name: str) -> None:
        """Puts the cursor on a row, whatever filter or fold hides it."""
        if (node := self._tree.index.get(name)) is not None:
            if not self._visible.passes(node):
                self.filter("")
            self._open_above(node)
            self._put_cursor(name)

    def _put_cursor(self, name: str | None) -> None:
        """Its row stays even if it stops matching the filter. Otherwise a key could act on its neighbour."""
        if name != self.focus:
            self.focus, self._picked = name, None
        self._visible.keep(None if name is None else self._tree.index[name])

    def _move_cursor_out_of_folds(self) -> None:
        while self.focus and self.line_of(self.focus) is None:
            self._put_cursor(self._tree.nodes[self._tree.parents[self._tree.index[self.focus]]].name)

    def targets(self) -> list[Row]:
        """What an action is aimed at: the selection, else what is at the cursor."""
        if self.selected:
            return [
                self._tree.nodes[node] for node in sorted(map(self._tree.index.__getitem__, self.selected))
            ]
        return self._at_cursor()

    def toggle_selection(self) -> None:
        names = {row.name for row in self._at_cursor()}
        self.selected = self.selected - names if names <= self.selected else self.selected | names

    def _at_cursor(self) -> list[Row]:
        row, tree = self.row(self.focus), self._tree
        if row and is_heading(row):
            members = map(tree.nodes.__getitem__, tree.children[tree.index[row.name]])
            return sorted(members, key=lambda member: shown(member) is not shown(row))
        return [row] if row else []

    # Problems

    def set_problems(self, problems: ListedProblems) -> list[Row]:
        """Returns the rows whose problems have changed."""
        before, self.problems = self.problems, problems
        rows = list(filter(None, map(self.row, problems.names_that_differ(before))))
        self.update(rows)
        return rows

    def next_problem(self) -> ProblemRecord | None:
        """Each row that has one in turn, then one that has no row, and round again.

        It keeps within a filter that shows any.
        """
        index, visible = self._tree.index, self._visible
        on_rows = [first for name, (first, *_) in self.problems.by_name.items() if name in index]
        others = [each for each in self.problems if not (each.job and each.name in index)]
        if self.query and (in_filter := [each for each in on_rows if visible.passes(index[each.name])]):
            on_rows, others = in_filter, []
        visited = set(self._visited) if self._visited[-1:] == [self.focus] else set()
        if not (left := [each for each in on_rows if each.name not in visited]):
            left, visited, self._visited = on_rows, set(), []
            if others or not left:
                return next(iter(others), None)
        here = visible.path_of(index[self.focus]) if self.focus else ()
        problem = min(
            left, key=lambda each: (rank_of(each), (path := visible.path_of(index[each.name])) <= here, path)
        )
        self._visited = [*visited, problem.name]
        self.reveal(problem.name)
        self._picked = problem.id
        return problem

    def unpick(self) -> None:
        self._picked = None

    @property
    def earlier_problem(self) -> ProblemRecord | None:
        """The problem that `next_problem` went to, if its row shows another run. Keys then act on the problem's run."""
        row = None if self.selected else self.row(self.focus)
        earlier = self.problems.not_shown_by(row) if row else ()
        return next((each for each in earlier if each.id == self._picked), None)

    # Folds

    def is_folded(self, group: str) -> bool:
        """A member's items start folded, except under a filter. `_folds` has the rows that are not as they started."""
        starts_folded = not self.query and self.has_items(group)
        return group not in self._folds if starts_folded else group in self._folds

    def has_items(self, name: str) -> bool:
        node = self._tree.index.get(name)
        return node is not None and node in self._tree.children and self._tree.nodes[node].kind == "task"

    def failed_items(self, name: str) -> int:
        """Of a member that is still running. Its own state shows a failure only once all its items have ended."""
        row = self.row(name)
        is_running = row is not None and row.state is State.RUNNING and self.has_items(name)
        return sum(self.tally(name)[state] for state in BAD) if is_running else 0

    def fold(self, group: str, folded: bool) -> None:
        """`group` may also name a section's heading, or a member with items."""
        node = self._tree.index.get(group)
        if node is not None and node in self._tree.children and folded != self.is_folded(group):
            self._folds.symmetric_difference_update({group})
            self._visible.refold(node)
            self._move_cursor_out_of_folds()

    def fold_here(self) -> None:
        """Folds the innermost open group or section at the cursor."""
        if self.focus:
            node, tree = self._tree.index[self.focus], self._tree
            names = (tree.nodes[each].name for each in (node, *tree.above(node)) if each in tree.children)
            if name := next((name for name in names if not self.is_folded(name)), None):
                self.fold(name, True)

    def fold_all(self) -> None:
        """Folds every group. If all are folded already, unfolds everything."""
        tree = self._tree
        groups = {tree.nodes[node].name for node in tree.children[ROOT] if node in tree.children}
        if self._folds >= groups:
            self._folds.clear()
        else:
            self._folds.update(groups)
        self._visible.refold()
        self._move_cursor_out_of_folds()

    @property
    def _folds(self) -> set[str]:
        return self._folded_matches if self.query else self._folded

    def _open_above(self, node: int) -> None:
        for parent in self._tree.above(node):
            self.fold(self._tree.nodes[parent].name, False)

    # The filter

    @property
    def matches(self) -> int:
        return self.total if self._visible.matches is None else len(self._visible.matches)

    @property
    def fault(self) -> str:
        """Why the filter cannot be understood."""
        return self._query.fault

    def filter(self, query: str) -> None:
        """Shows the rows that match, with the cursor on the best of them."""
        if not (query or self.query):
            return
        focus, self.focus, self.query = self.focus, None, query
        self._folded_matches.clear()
        self._arrange()
        if self._query:
            self._put_cursor(self._best_match())
        elif focus:
            self._open_above(self._tree.index[focus])
            self._put_cursor(focus)
        else:
            self.move_to(0)

    def _best_match(self) -> str | None:
        """Best is the exact name, then the start of a row's own name, then any part of that, then of its group's."""
        tree, matches = self._tree, self._visible.matches or set()
        if tree.index.get(self.query.strip()) in matches:  # names may differ only in case
            return self.query.strip()
        word = self._query.words[-1] if self._query.words else None

        def rank(node: int) -> int:
            if word is None:
                return tree.nodes[node].kind == "group"
            name = tree.lower_names[node]
            own = bare(name)
            best_first = (word == name, word == own, own.startswith(word), word in own, True)
            return best_first.index(True)

        best = min(filter(matches.__contains__, self._visible.lines), key=rank, default=None)
        return None if best is None else tree.nodes[best].name
