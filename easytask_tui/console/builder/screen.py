"""The dependency builder: a condition is ticked in a list or typed, and checked at each key."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from rich.text import Text
from textual import events

from easytask_tui.config.validation.wording import printable
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.builder.expression_editor import ExpressionEditor
from easytask_tui.console.builder.tick_list import TickList
from easytask_tui.console.form_parts.conditions import meaning
from easytask_tui.console.form_parts.sheet import EditorScreen
from easytask_tui.console.look import Look
from easytask_tui.console.prompt import key_of
from easytask_tui.console.text import shortened, spread
from easytask_tui.definitions.composing.candidates import CheckResult
from easytask_tui.definitions.composing.dependency import CHOICES, Dependency, Ticks, expression_of, ticks_of
from easytask_tui.definitions.expression import show

_MOST_LISTED = 24
_LEAST_TO_WORK_IN = 7  # lines; a long restatement may have the rest


class Builder(EditorScreen):
    def __init__(
        self,
        look: Look,
        name: str,
        dependency: Dependency,
        write: Callable[[dict[str, Any]], Awaitable[None]],
    ) -> None:
        super().__init__(look)
        self._name_shown, self._dependency, self._write = name, dependency, write
        self._tick_list = TickList(dependency, dependency.ticks or Ticks(), look)
        self._editor = None if dependency.ticks else ExpressionEditor(dependency, self._as_written, look)
        self._ticks_as_text: str | None = None  # while the text is this, it is only a view of the ticks
        self._last_checked: Ticks | str | None = None
        self._meaning: list[Text] | None = None  # cached, because a condition can name thousands of tasks
        self._check()

    @property
    def _as_written(self) -> str:
        return str(self._dependency.written.get("dependency", ""))

    @property
    def _candidate(self) -> Ticks | str:
        if self._editor and self._editor.entry.text != self._ticks_as_text:
            return self._editor.entry.text
        return self._tick_list.ticks

    def _text_of(self, ticks: Ticks) -> str:
        """If the ticks are unchanged, the text stays as its author wrote it."""
        was = self._dependency.ticks
        if was and (was.rule, set(was.names)) == (ticks.rule, set(ticks.names)) and self._as_written:
            return self._as_written
        return show(expression) if (expression := expression_of(ticks)) else ""

    def _check(self) -> None:
        dependency, candidate = self._dependency, self._candidate
        if candidate == self._last_checked:
            return
        self._last_checked, self._meaning = candidate, None
        if isinstance(candidate, str):
            self._result = dependency.checker.check_text(candidate)
            self._fields = dependency.fields_for_text(candidate)
            return
        condition = dependency.condition_of(candidate)
        self._result = dependency.checker.check(condition) if condition else CheckResult()
        if dependency.is_a_rule:
            self._fields = dependency.fields_for_rule(candidate)
        else:
            self._fields = dependency.fields_for_text(self._text_of(candidate))

    # Keys

    @property
    def has_changes(self) -> bool:
        return bool(self._fields)

    def press(self, event: events.Key | events.Paste) -> bool:
        key = key_of(event)
        if self._editor and key == "shift+tab":
            self._to_ticks()
        elif not self._editor and key in ("tab", "shift+tab"):
            self._to_text()
        elif not (self._editor or self._tick_list).press(event):
            return False
        self._check()
        return True

    def _to_text(self) -> None:
        if self._dependency.is_teardown:
            self.remark = "A teardown runs however the tasks before it ended, so it takes no expression."
        elif self._dependency.fixed:
            self.remark = (
                'A task that follows others in its group\'s "flow" can have no expression.\n'
                "To give it one, first take it out of the flow, by editing the group."
            )
        else:
            self._ticks_as_text = self._text_of(self._tick_list.ticks)
            self._editor = ExpressionEditor(self._dependency, self._ticks_as_text, self._look)

    def _to_ticks(self) -> None:
        if isinstance(text := self._candidate, str):
            is_parsed = self._result.condition or not text.strip()
            if not is_parsed or (ticks := ticks_of(self._result.condition)) is None:
                self.remark = "This expression cannot be shown as ticks.\nTo use ticks, clear it first."
                return
            self._tick_list = TickList(self._dependency, ticks, self._look)
        self._editor = None

    async def save(self) -> None:
        if fault := self._result.fault:
            raise WorkspaceError(f"Not saved. {fault.kind}: {fault.message}\n{fault.remedy}")
        await self._write(self._fields)

    # What is shown

    @property
    def tallest(self) -> int:
        return min(max(len(self._dependency.peers), 8), _MOST_LISTED) + 17

    def heading(self, width: int) -> Text:
        title = Text(f"Dependency of {shortened(self._name_shown, max(width - 42, 8))}", self._look.strong)
        return spread(title, self.choice(("beginner", "advanced"), bool(self._editor)), width)

    def hints(self) -> list[tuple[str, str]]:
        if self._editor:
            return [("tab", "complete"), ("shift+tab", "beginner"), ("↑ ↓", "choose")]
        return [("space", "tick"), ("← →", "rule"), ("tab", "advanced"), ("ctrl+a", "tick all")]

    def body(self, width: int, height: int) -> list[Text]:
        writes = self._writes(width)
        words = self.wrapped_to_fit(self._words(), width, max(height - 3 - _LEAST_TO_WORK_IN, 2))
        words_height = max(len(words), (height - 2) // 3)
        room = max(height - words_height - 3, 2)
        fault = self._result.fault
        if self._editor:
            upper = self._editor.lines(width, room - 1, fault.spans if fault else ())
        else:
            listed = self._tick_list.lines(width, room - 2, set(fault.names if fault else ()))
            upper = [self._rules(), Text(), *listed]
        return [
            *(upper + [Text()] * room)[:room],
            self.rule("In plain English", width),
            *(words + [Text()] * words_height)[:words_height],
            *writes,
        ]

    def _rules(self) -> Text:
        rules = self._dependency.rules
        labels = [CHOICES[rule].label if rule in CHOICES else rule for rule in rules]
        return Text.assemble(
            ("When   ", self._look.muted), self.choice(labels, rules.index(self._tick_list.ticks.rule))
        )

    def _words(self) -> list[Text]:
        condition, fault, warning = self._result
        dependency, name = self._dependency, self._dependency.draft.name
        if self.remark:
            return self.refusal()
        lines = self.complaint(f"{fault.kind}: {fault.message}", fault.remedy) if fault else []
        if warning:
            lines += self.complaint(warning, is_error=False)
        if self._editor and dependency.is_a_rule:
            is_edited = isinstance(self._candidate, str)
            lead = "This takes" if is_edited else "This only approximates its rule. Once edited, it takes"
            lines += self.complaint(f'{lead} the place of "depends_on" and "run_if".', is_error=False)
        if condition:
            lead = f"{name} {'would start' if fault else 'starts'} when"
            self._meaning = self._meaning or meaning(lead, condition, self._look)
            lines += self._meaning
        elif not fault:
            alone = (
                "starts as soon as its group does" if dependency.draft.group else "waits for no other group"
            )
            lines.append(Text(f"{name} {alone}."))
        if dependency.has_rule_from_defaults and not isinstance(self._candidate, str):
            lines.append(
                Text(
                    'The group\'s "defaults" give its rule; another is written on this task alone.',
                    self._look.muted,
                )
            )
        return lines

    def _writes(self, width: int) -> list[Text]:
        look, source = self._look, self._dependency.draft.source
        changes = [
            Text(f'- "{key}"', look.bad)
            if value is None
            else Text(
                printable(f'+ "{key}": {json.dumps(value, ensure_ascii=False)}'[: width + 1]), look.good
            )
            for key, value in sorted(
                self._fields.items(), key=lambda field: (field[1] is not None, field[0] != "run_if")
            )
        ]
        if self._result.fault:
            changes = [Text("It cannot be saved like this.", look.muted)]
        return [
            self.rule(shortened(f"{source.file}:{source.line}", width - 4), width),
            Text("   ").join(changes or [Text("No change.", look.muted)]),
        ]
