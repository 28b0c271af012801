"""What a screen may ask of the app."""

from typing import Protocol

from easytask_tui.console.action import KeyAction
from easytask_tui.console.base_app import BaseApp
from easytask_tui.console.operating.subject import Subject
from easytask_tui.engine.model.events import Remedy


class HasSubject(Protocol):
    def subject(self) -> Subject: ...


class ScreenApp(BaseApp, Protocol):
    @property
    def front(self) -> HasSubject: ...

    @property
    def can_send(self) -> bool: ...

    @property
    def is_embedded(self) -> bool: ...

    def offers(self, action: KeyAction, subject: Subject | None = None) -> bool: ...

    async def perform(self, action: KeyAction, subject: Subject) -> None: ...

    async def offer_remedy(self, remedy: Remedy) -> None: ...

    async def change_theme(self, theme: str) -> None: ...
