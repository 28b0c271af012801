"""What the body of `POST /events` may say."""

from datetime import date
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from easytask_tui.engine.events import OPTIONS, Event, Verb, parse_run_date


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a NUL character")
    return text


Name = Annotated[str, StringConstraints(min_length=1, max_length=1000), AfterValidator(_storable)]
Prose = Annotated[str, StringConstraints(max_length=4000), AfterValidator(_storable)]
RunDate = Annotated[date, BeforeValidator(lambda value: parse_run_date(str(value)))]


class EventRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    event: Verb
    target: Name | None = None
    targets: list[Name] = Field(default=[], max_length=100_000)
    key: Name | None = None
    note: Prose | None = None
    run_date: RunDate | None = None
    alone: bool = False

    @model_validator(mode="after")
    def _takes_what_is_given(self) -> Self:
        given = {*self.options, *(["target"] if self.all_targets else [])}
        if unwanted := sorted(given - OPTIONS[self.event]):
            raise ValueError(f"{self.event} takes no {unwanted[0]}")
        return self

    @property
    def all_targets(self) -> list[str]:
        return list(dict.fromkeys([*filter(None, [self.target]), *self.targets]))

    @property
    def options(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True, exclude=_ENVELOPE)

    def events(self, actor: str) -> list[Event]:
        options = self.model_dump(exclude=_ENVELOPE)
        targets: list[str | None] = [*self.all_targets] or [None]
        return [
            Event(verb=self.event, actor=actor, target=each, note=self.note, **options) for each in targets
        ]


_ENVELOPE = {"event", "target", "targets", "key", "note"}


def explain(invalid: ValidationError) -> str:
    faults = (
        ": ".join(
            filter(None, [".".join(map(str, error["loc"]))[:80], error["msg"].removeprefix("Value error, ")])
        )
        for error in invalid.errors()[:5]
    )
    return f'{"; ".join(faults)}. A request looks like {{"event": "FREEZE_TASK", "target": "rotate-logs"}}.'


class StopRequest(BaseModel):
    handing_over: bool = False
