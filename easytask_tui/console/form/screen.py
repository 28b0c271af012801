"""The form for a new task or group, checked at every key."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from itertools import islice

from rich.text import Text
from textual import events

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.clock import Clock
from easytask_tui.console.form_parts.conditions import highlighter, meaning
from easytask_tui.console.form_parts.sheet import EditorScreen
from easytask_tui.console.form_parts.text_input import TextInput
from easytask_tui.console.look import Look
from easytask_tui.console.prompt import key_of
from easytask_tui.console.text import one_line, shortened
from easytask_tui.definitions.composing.completion import Completion, completions, matching
from easytask_tui.definitions.composing.proposal import QUESTIONS, Proposal, Sort
from easytask_tui.definitions.composing.snapshot import FilesSnapshot
from easytask_tui.engine.explain.phrases import span

_MARGIN = 16
_TIMES_SHOWN = 5
_SORT = "sort"  # the first line, which is chosen rather than typed
_SORTS: dict[Sort, str] = {"task": "single task", "member": "member of a group", "group": "group"}
_WORDS = {  # the label, what a blank means, and a hint
    "name": ("Name", "", 'Letters, digits, "_", "-" and ".".'),
    "cmd": ("Command", "", "It runs under bash, in the workspace. ${E:YYYYMMDD} is the run date."),
    "when": (
        "When",
        "only when forced",
        "Times: 02:00, 14:30   Every: 15m   Window: 09:00-17:00-30   Cron: 0 7 * * 1   "
        "After: S:backup   File: in/*.csv",
    ),
    "days": ("Days", "every day", "Such as mon-fri, or last friday of every month, or a calendar."),
    "timezone": ("Time zone", "", "Such as Europe/London or US/Eastern."),
    "calendar": ("Calendar", "none", "Triggers are skipped on its holidays. Such as US_HOLIDAYS or NYSE."),
    "task_group": ("Group", "", "The group whose runs it is part of."),
    "dependency": ("Dependency", "none", "Such as (S:fetch) and not (F:audit)."),
    "params": ("Parameters", "none", "Such as region=eu limit=10. A name with no default is required."),
    "approval": (
        "Approval",
        "none",
        "A question that an operator must answer before it starts, in each run.",
    ),
    "for_each": (
        "For each",
        "runs once",
        "Words, such as eu us apac, or ${V:list.parts}. Each run gets $EASYTASK_ITEM.",
    ),
    "more": ("More", "none", "Any other fields, such as warn_after=30m depends_on_past=true priority=5."),
    "description": ("Description", "none", "For whoever is on call."),
}


class JobForm(EditorScreen):
    def __init__(
        self,
        look: Look,
        clock: Clock,
        snapshot: FilesSnapshot,
        group: str | None,
        write: Callable[[Proposal], Awaitable[None]],
    ) -> None:
        """With a group, it begins as a form for a member of that."""
        super().__init__(look)
        self._clock, self._snapshot, self._write = clock, snapshot, write
        self._sort: Sort = "member" if group else "task"
        self._entries = {question: TextInput(lambda _: None) for question in _WORDS}
        self._entries["task_group"].put(group or "")
        self._asking = "name"
        self._left: set[str] = set()  # a blank field is an error only after the cursor has left it
        self._last_checked: tuple[Sort, dict[str, str]] | None = None
        self._check()

    def on_mount(self) -> None:
        self.set_interval(1, self._page.redraw)  # the times to come move on

    def _check(self) -> None:
        given = self._sort, {question: entry.text for question, entry in self._entries.items()}
        if given != self._last_checked:
            self._last_checked, self._proposal = given, Proposal(self._snapshot, *given)
        self._offers = self._completions()

    def _completions(self) -> list[Completion]:
        entry = self._entries.get(self._asking)
        if entry is None or entry.cursor < len(entry.text):
            return []
        if self._asking == "task_group" and self._proposal.group is None:
            names = matching(entry.text.strip(), self._snapshot.directory.groups)
            return [Completion(name, 0, entry.cursor, name) for name in names]
        if self._asking == "dependency" and "task_group" not in self._proposal.remarks:
            return completions(entry.text, entry.cursor, self._proposal.checker.in_scope)
        return []

    # Keys

    @property
    def has_changes(self) -> bool:
        return any(entry.text for question, entry in self._entries.items() if question != "task_group")

    def press(self, event: events.Key | events.Paste) -> bool:
        key = key_of(event)
        if key in ("up", "shift+tab", "down", "tab", "enter"):
            order = [_SORT, *QUESTIONS[self._sort]]
            self._left.add(self._asking)
            step = -1 if key in ("up", "shift+tab") else 1
            self._asking = order[(order.index(self._asking) + step) % len(order)]
        elif self._asking == _SORT:
            if key not in ("left", "right", "space"):
                return False
            sorts = list(_SORTS)
            self._sort = sorts[(sorts.index(self._sort) + (-1 if key == "left" else 1)) % len(sorts)]
        elif key == "right" and self._offers:
            self._entries[self._asking].splice(*self._offers[0][1:])
        elif not self._entries[self._asking].take(event):
            return False
        self._check()
        return True

    async def save(self) -> None:
        if question := self._proposal.first_error:
            self._left.update(_WORDS)
            self._asking, remark = question, self._proposal.remarks[question]
            self._check()
            raise WorkspaceError(f"Not saved. {remark.message}\n{remark.remedy}")
        await self._write(self._proposal)

    # What is shown

    @property
    def tallest(self) -> int:
        return 22

    def heading(self, width: int) -> Text:
        return Text(f"New {'group' if self._sort == 'group' else 'task'}", self._look.strong)

    def hints(self) -> list[tuple[str, str]]:
        if self._asking == _SORT:
            return [("← →", "choose"), ("↑ ↓", "field")]
        move = "↑ ↓ tab", "field"
        return [move, ("→", "complete")] if self._offers else [move]

    def body(self, width: int, height: int) -> list[Text]:
        times = self._times(width)
        sorts = self.choice(list(_SORTS.values()), list(_SORTS).index(self._sort))
        lines = [self._labelled(_SORT, "Kind", sorts)]
        spare = height - len(times) - len(QUESTIONS[self._sort]) - 5
        for question in QUESTIONS[self._sort]:
            lines += self._answer(question, width - _MARGIN, max(min(spare, 3), 0) + 1)
        room = max(height - len(lines) - len(times) - 1, 2)
        advice = self.wrapped_to_fit(self._advice(), width, room)
        gap = [Text()] if len(lines) + room + len(times) < height else []
        return [*lines, *gap, *advice, *[Text()] * (room - len(advice)), *times]

    def _is_at_fault(self, question: str) -> bool:
        is_due = question in self._left or (question in self._entries and self._entries[question].text)
        return bool(is_due) and question in self._proposal.remarks

    def _labelled(self, question: str, label: str, value: Text) -> Text:
        look, is_here = self._look, question == self._asking
        sign = Text("  ")
        if self._is_at_fault(question):
            sign = (
                Text("✗ ", look.bad)
                if self._proposal.remarks[question].is_error
                else Text("! ", look.warning)
            )
        return Text.assemble(
            ("▌ " if is_here else "  ", look.accent),
            (f"{label:<12}", look.strong if is_here else look.muted),
            sign,
            value,
        )

    def _answer(self, question: str, width: int, height: int) -> list[Text]:
        look, entry, is_here = self._look, self._entries[question], question == self._asking
        label, blank, _ = _WORDS[question]
        if not entry.text:
            blank = str(self._snapshot.settings.zone) if question == "timezone" else blank
            return [
                self._labelled(
                    question, label, Text.assemble((" " if is_here else "", "reverse"), (blank, look.faint))
                )
            ]
        fault = self._proposal.dependency_result.fault
        paint = (
            highlighter(entry.text, look, fault.spans if fault else ())
            if question == "dependency"
            else lambda *_: None
        )
        first, *rest = (
            line for line, _ in entry.folded(width, height if is_here else 1, paint, has_cursor=is_here)
        )
        return [
            self._labelled(question, label, first),
            *(Text.assemble(" " * _MARGIN, line) for line in rest),
        ]

    def _advice(self) -> list[Text]:
        """About the field at the cursor or, if that is valid, about another that is not."""
        look, proposal, asking = self._look, self._proposal, self._asking
        if self.remark:
            return self.refusal()
        lines = []
        if self._offers:
            first, *others = (shortened(offer.word, 30) for offer in self._offers[:12])
            lines.append(
                Text.assemble(
                    ("→ ", look.accent), (first, look.strong), (f"  {'  '.join(others)}", look.muted)
                )
            )
            lines[0].truncate(self._page.size.width, overflow="ellipsis")
        if faulty := next(filter(self._is_at_fault, (asking, *QUESTIONS[self._sort])), None):
            message, remedy, is_error = proposal.remarks[faulty]
            label = "" if faulty == asking else f"{_WORDS[faulty][0]}: "
            complaint = self.complaint(label + message, remedy, is_error=is_error)
            if faulty == asking:
                return lines + complaint
            lines += complaint[:1]
        if asking == "dependency" and proposal.dependency_result.condition:
            return lines + meaning("It starts when", proposal.dependency_result.condition, look)
        hint = (
            _WORDS[asking][2]
            if asking in _WORDS
            else "A group runs its members in order; a single task stands alone."
        )
        return [Text(hint, look.muted), *lines]

    def _times(self, width: int) -> list[Text]:
        proposal, title = self._proposal, "Next five times"
        if proposal.schedule:
            title += f" · {'its group: ' if proposal.group else ''}{proposal.schedule.describe()}"
        lines = _times_to_come(proposal, self._clock, self._look)
        lines = lines or [Text(f"  {self._why_no_times()}", self._look.muted)]
        return [
            self.rule(shortened(title, width - 4), width),
            *lines,
            *[Text()] * (_TIMES_SHOWN - len(lines)),
        ]

    def _why_no_times(self) -> str:
        if self._sort == "member":
            why = " That has no schedule." if self._proposal.group else ""
            return f"It runs when its group does.{why}"
        if "on_file" in self._proposal.fields:
            return "It runs once for each new or rewritten file that matches."
        if "after" in self._proposal.fields:
            return "It runs whenever that comes true."
        if self._entries["when"].text.strip():
            return "They are shown once the schedule is right."
        if self._sort == "group" and self._entries["dependency"].text.strip():
            return "With no schedule, it runs whenever its dependency comes true."
        return "With no schedule, it runs only when it is forced."


def _times_to_come(proposal: Proposal, clock: Clock, look: Look) -> list[Text]:
    """When the schedule would next fire: in its own zone, and in the console's if that differs."""
    if proposal.schedule is None:
        return []
    now, lines = clock.now(), []
    for at, skipped_for in islice(proposal.triggers_after(now), _TIMES_SHOWN):
        there, here = datetime.fromtimestamp(at, proposal.schedule.days.zone), clock.local(at)
        note = "" if there.utcoffset() == here.utcoffset() else f"{here:%a %H:%M %Z} here"
        line = Text.assemble(
            (f"  {there:%a %Y-%m-%d}  ", look.muted if skipped_for else ""),
            (f"{there:%H:%M:%S}", look.muted if skipped_for else look.strong),
            (f" {there:%Z}".ljust(7) + f"in {span(round(at - now))}".ljust(14), look.muted),
            (f"skipped: {one_line(skipped_for)}", look.warning) if skipped_for else (note, look.muted),
        )
        lines.append(line)
    return lines
