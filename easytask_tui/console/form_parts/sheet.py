"""A large box for making something that is then saved. Ctrl-S saves, and Esc asks before it discards."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.drawing import Drawn, Hanging, wrap
from easytask_tui.console.look import Look
from easytask_tui.console.prompt import key_of
from easytask_tui.console.text import lines_of, one_line, spread

_FRAME = 6  # lines of border, title and keys


class EditorScreen(ModalScreen[None]):
    CSS_PATH = Path(__file__).with_suffix(".tcss")  # a relative one is looked for beside each subclass
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s,f2", "save", priority=True),  # GNU screen may keep Ctrl-S
        Binding("escape", "leave", priority=True),
    ]

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self._page = Drawn(self._draw, id="page")
        self._box = Vertical(self._page, classes="box")
        self._may_discard = False
        self.remark = ""  # why the last key did nothing
        self.prompt = self  # the app hands a prompt each key, before it looks at the next

    # What a sheet fills in

    @property
    def has_changes(self) -> bool:
        raise NotImplementedError

    @property
    def tallest(self) -> int:
        """The most lines that its body has a use for."""
        raise NotImplementedError

    def heading(self, width: int) -> Text:
        raise NotImplementedError

    def body(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def hints(self) -> list[tuple[str, str]]:
        """The last are the first to go when room is short."""
        raise NotImplementedError

    def press(self, event: events.Key | events.Paste) -> bool:
        """Returns whether the key was used."""
        raise NotImplementedError

    async def save(self) -> None:
        """Closes the sheet, or raises WorkspaceError with the reason why not."""
        raise NotImplementedError

    # The box

    def compose(self) -> ComposeResult:
        yield self._box

    def on_resize(self) -> None:
        self._page.styles.height = max(min(self.tallest + _FRAME, self.app.size.height) - 2, 1)

    def take(self, event: events.Key | events.Paste) -> bool:
        if key_of(event) == "escape":
            return False
        self._may_discard, self.remark = False, ""
        is_taken = self.press(event)
        self._page.redraw()
        return is_taken

    async def action_save(self) -> None:
        try:
            await self.save()
        except WorkspaceError as error:
            self.remark = str(error)
            self._page.redraw()

    def action_leave(self) -> None:
        if self._may_discard or not self.has_changes:
            self.app.pop_screen()
        else:
            self._may_discard = True
            self._page.redraw()

    def _draw(self, width: int) -> list[Text]:
        height = max(self._page.size.height - _FRAME + 2, 1)
        body = self.body(width, height)[:height]
        return [self.heading(width), Text(), *body, *[Text()] * (height - len(body) + 1), self._keys(width)]

    def _keys(self, width: int) -> Text:
        look = self._look
        if self._may_discard:
            warning = Text("This is not saved.  ", f"bold {look.warning}")
            return Text.assemble(warning, look.keys(("esc", "discard it"), ("ctrl+s", "save")))
        hints, ending = self.hints(), look.keys(("ctrl+s", "save"), ("esc", "cancel"))
        while hints and look.keys(*hints).cell_len + ending.cell_len + 2 > width:
            hints.pop()
        return spread(look.keys(*hints), ending, width)

    # Parts of a body

    def rule(self, title: str, width: int) -> Text:
        look = self._look
        return Text.assemble((f"{title} ", look.muted), ("─" * (width - len(title) - 1), look.faint))

    def choice(self, labels: Sequence[str], chosen: int) -> Text:
        look = self._look
        return Text("  ").join(
            Text.assemble(("● ", look.accent), (label, look.strong))
            if number == chosen
            else Text(f"○ {label}", look.muted)
            for number, label in enumerate(labels)
        )

    def complaint(self, message: str, remedy: str = "", *, is_error: bool = True) -> list[Text]:
        look = self._look
        sign, ink = ("✗ ", look.bad) if is_error else ("! ", look.warning)
        said = Hanging(Text(sign, ink), Text(one_line(message), ink))
        return [said, Hanging(Text("  "), Text(one_line(remedy), look.muted))] if remedy else [said]

    def refusal(self) -> list[Text]:
        first, *rest = lines_of(self.remark)
        return self.complaint(first, " ".join(rest)) if first else []

    def wrapped_to_fit(self, lines: Iterable[Text], width: int, height: int) -> list[Text]:
        """Wraps the lines. If they do not fit, the last one is "…"."""
        wrapped: list[Text] = []
        for line in lines:
            wrapped += wrap(self, line, width)
            if len(wrapped) > height:
                return [*wrapped[: max(height - 1, 0)], Text("…", self._look.muted)]
        return wrapped
