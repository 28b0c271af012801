"""The question before an event. Only `y` sends it; other keys change what would be sent."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import starmap

from rich.text import Text
from textual.worker import Worker

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.dialogs.dialog import Choice, Dialog
from easytask_tui.console.live import POLL, Live
from easytask_tui.console.look import Look
from easytask_tui.console.operating import wording
from easytask_tui.console.operating.draft import LONGEST_TEXT, EventDraft, Field
from easytask_tui.console.operating.preview import PreviewText, preview
from easytask_tui.console.operating.targets import ResolvedTarget, resolve
from easytask_tui.console.prompt import Prompt
from easytask_tui.console.text import ending, one_line, shortened
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.model.events import Refused, Verb, parse_run_date
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.threads import abandonable

_MARKS = {"s": State.SUCCESS, "f": State.FAILED, "k": State.SKIPPED, "a": State.ACTIVE}
_BYPASSES = {
    "t": ("this run", None),
    "x": ("next run", "next"),
    "a": ("always", "always"),
    "u": ("undo", "undo"),
}
_CANCEL = Choice("escape,n,q", "esc", "cancel")
_SWITCHES = {
    Verb.BACKFILL: {"d": "downstream", "m": "missing", "i": "ignore_upstream"},
    Verb.RERUN_TASK: {"D": "downstream", "L": "latest_definition"},
}
_VALUE_WIDTH = 52


class Question(Dialog):
    def __init__(
        self,
        live: Live,
        look: Look,
        draft: EventDraft,
        targets: Sequence[ResolvedTarget],
        preface: str,
        confirmed: Callable[[EventDraft, Sequence[ResolvedTarget]], Awaitable[None]],
    ) -> None:
        super().__init__(look, "", "", [])
        self._live, self._preface, self._confirmed = live, preface, confirmed
        self._draft, self._targets = draft, targets
        self._files = live.on_disk  # as they were when it was asked, which is what `y` agrees to
        self.prompt: Prompt | None = None
        self._editing: Field | None = None
        self._fault = ""
        self._preview: PreviewText | None = None  # None while it is worked out, which `y` does not wait for
        self._outdated, self._previewed = asyncio.Event(), asyncio.Event()
        self._show_draft()
        self._edit(draft.missing)

    def on_mount(self) -> None:
        self._live.on_rows.append(self._on_rows)
        self._start_preview()

    def on_unmount(self) -> None:
        self._live.on_rows.remove(self._on_rows)

    def _on_rows(self, _: Sequence[Row] | None) -> None:
        self._outdated.set()

    @property
    def is_reading(self) -> bool:
        """A refresh shows its differences instead, and an acknowledgement starts nothing."""
        draft = self._draft
        return self._preview is None and not (
            draft.missing or draft.problems or draft.verb.startswith("REFRESH")
        )

    def _start_preview(self) -> None:
        self._preview = None
        self._previewed.clear()
        if self.is_reading:
            # Passed as a function, because the next key may cancel it before it has begun.
            _: Worker[None] = self.run_worker(self._follow_preview, group="preview", exclusive=True)

    async def _follow_preview(self) -> None:
        """Makes the preview again whenever rows change, so that it says what `y` would do now."""
        work = partial(preview, self._live, self._look, self._draft, self._targets)
        while True:
            self._outdated.clear()
            began = time.monotonic()
            self._preview = await abandonable(work)
            if self._preview.may_repeat:
                self._draft = replace(self._draft, may_repeat=True)
            self._previewed.set()
            self._show_draft()
            self._show_form()
            # Leave time for keys, however large the group.
            await asyncio.sleep(POLL + 2 * (time.monotonic() - began))
            await self._outdated.wait()

    def _show_draft(self) -> None:
        waiting = [Text("Loading the preview…", self._look.muted)] if self.is_reading else []
        text = self._preview or PreviewText(effects=waiting)
        body = wording.body(
            self._live, self._look, self._draft, self._targets, self._preface, self._files, text
        )
        self.show(wording.title(self._draft, self._targets), body)

    async def _change(self, draft: EventDraft) -> None:
        """If its targets cannot be described, the draft stays as it was."""
        try:
            self._targets, self._draft, self._fault = await resolve(self._live, draft), draft, ""
        except (WorkspaceError, Refused) as error:
            self._fault = str(error)
        self._start_preview()
        self._show_draft()
        self._show_form()

    # The form

    def _show_form(self) -> None:
        look, draft = self._look, self._draft
        lines = [self._variants_line()] if self._variants else []
        lines += map(self._field, draft.fields)
        if self._switches:
            lines.append(Text("   ").join(starmap(self._switch, self._switches.items())))
        if self._fault:
            lines.append(Text(one_line(self._fault), look.bad))
        elif self._editing:
            lines.append(self._labelled(" ", "", Text(self._editing.hint, look.muted)))
        self.offer(self._while_typing() if self._editing else self._answers(), lines)

    def _labelled(self, key: str, label: str, value: Text) -> Text:
        shown_key = " " if self._editing else key or " "
        return Text.assemble(self._look.keys((shown_key, f"{label:<11} ")), value)

    def _switch(self, key: str, option: str) -> Text:
        look, is_on = self._look, option in self._draft.options
        value = Text("yes", look.strong) if is_on else Text("no ", look.muted)
        return self._labelled(key, option.replace("_", " "), value)

    def _field(self, field: Field) -> Text:
        look = self._look
        if self.prompt and field is self._editing:
            value = Text.assemble((ending(self.prompt.text, _VALUE_WIDTH), look.strong), (" ", "reverse"))
        elif text := self._draft.text_of(field):
            value = Text(shortened(text, _VALUE_WIDTH), look.strong)
        else:
            value = Text(field.blank, look.muted)
        return self._labelled(field.key, field.label, value)

    @property
    def _variants(self) -> dict[str, tuple[str, EventDraft]]:
        """The forms of this event, of which one is chosen: by key, each with its label."""
        draft = self._draft
        if draft.verb is Verb.MODIFY_TASK_STATUS:
            return {key: (state.name, draft.given(status=state.name)) for key, state in _MARKS.items()}
        if draft.verb is Verb.BYPASS_TASK:
            return {key: (label, draft.bypassing(option)) for key, (label, option) in _BYPASSES.items()}
        return {}

    def _variants_line(self) -> Text:
        look = self._look
        return Text("  ").join(
            Text.assemble(
                (key, f"bold {look.accent}"),
                (f" [{label}]", look.strong) if variant == self._draft else (f" {label}", look.muted),
            )
            for key, (label, variant) in self._variants.items()
        )

    @property
    def _switches(self) -> dict[str, str]:
        """The options that are on or off, by their keys."""
        if self._draft.verb is Verb.FORCE_RUN_TASK and all(target.row.is_member for target in self._targets):
            return {"a": "alone"}
        if self._draft.verb is Verb.TERMINATE_TASK and any(target.has_several for target in self._targets):
            return {"a": "all_runs"}
        return _SWITCHES.get(self._draft.verb, {})

    def _answers(self) -> list[Choice]:
        draft = self._draft

        def becomes(key: str, changed: EventDraft, label: str = "") -> Choice:
            return Choice(key, key if label else "", label, partial(self._change, changed), closes=False)

        choices = [
            Choice("y", "y", wording.action_label(draft), partial(self._confirmed, draft, self._targets))
        ]
        if draft.verb is Verb.FORCE_RUN_TASK and any(target.state in BAD for target in self._targets):
            choices.append(becomes("R", replace(draft, verb=Verb.RERUN_TASK).given(), "rerun instead"))
        choices += [becomes(key, variant) for key, (_, variant) in self._variants.items()]
        offer = self._preview and self._preview.offer
        label = wording.instead(offer) if offer else ""
        choices.append(Choice("o", "o" if offer else "", label, self._accept_offer, closes=False))
        for key, option in self._switches.items():
            choices.append(becomes(key, draft.given(**{option: option not in draft.options})))
        choices += [
            Choice(each.key, "", "", partial(self._open, each), closes=False) for each in draft.fields
        ]
        return [*choices, Choice("enter", "", "", self._say_what_confirms, closes=False), _CANCEL]

    async def _say_what_confirms(self) -> None:
        self._fault = f"Press y to {wording.action_label(self._draft)}, or esc to cancel."
        self._show_form()

    async def _accept_offer(self) -> None:
        """Typed ahead, it waits for the preview, so that the `y` after it cannot send the first event."""
        if self.is_reading:
            await self._previewed.wait()
        if offer := self._preview and self._preview.offer:
            self._preface = ""
            await self._change(offer.given(note=self._draft.options.get("note")))

    # Typing in a field

    def _while_typing(self) -> list[Choice]:
        # With a field that it needs still blank, there is no question to go back to.
        undo = Choice("escape", "esc", "undo", partial(self._open, None), closes=False)
        choices = [
            Choice("enter", "enter", "done", self._take_typed, closes=False),
            Choice("escape", "esc", "cancel") if self._draft.missing else undo,
        ]
        if self._editing in self._draft.parameters or (self._editing and self._editing.is_a_first_date):
            choices.append(Choice("tab", "tab", "next", self._take_and_go_on, closes=False))
        if self._editing and self._editing.is_a_date:
            steps = {"up": -1, "down": 1}.items()
            choices += [Choice(key, "", "", partial(self._step, days), closes=False) for key, days in steps]
        return choices

    async def _open(self, field: Field | None) -> None:
        self._edit(field)

    def _edit(self, field: Field | None) -> None:
        self._editing, self._fault, self.prompt = field, "", None
        if field:
            # It has room beyond the limit, so that too long a text is refused rather than cut.
            self.prompt = Prompt("", self._typed, self._draft.text_of(field), longest=4 * LONGEST_TEXT)
        self._show_form()

    def _typed(self, _: str) -> None:
        self._fault = ""
        self._show_form()

    async def _step(self, days: int) -> None:
        assert self.prompt
        clock = self._live.clock
        day = (self._targets[0].run_date if self._targets else None) or clock.local(clock.now()).date()
        with suppress(ValueError):
            day = parse_run_date(self.prompt.text.strip())
        self.prompt.text = (day + timedelta(days)).isoformat()
        self._typed(self.prompt.text)

    async def _take_and_go_on(self) -> None:
        assert self._editing
        field = self._editing
        await self._take_typed()
        if not self._fault:
            fields = self._draft.fields  # a first date brings the last date with it
            self._edit(fields[fields.index(field) + 1])

    async def _take_typed(self) -> None:
        assert self.prompt and self._editing
        field, text = self._editing, self.prompt.text.strip()
        try:
            if len(text) > LONGEST_TEXT:
                raise ValueError(f"this is longer than the limit of {LONGEST_TEXT:,} characters")
            draft = self._draft.filled(field, text and field.read(text, self._live.clock))
            if draft.missing is field:
                raise ValueError(f"it needs a {field.label}")
        except ValueError as error:
            self._fault = str(error)
            self._show_form()
            return
        await self._change(draft)
        if not self._fault:
            self._edit(draft.missing)
