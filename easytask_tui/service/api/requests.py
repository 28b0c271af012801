"""What the body of a POST may say."""

import dataclasses
import datetime
import hashlib
import time
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    ValidationError,
    create_model,
    model_validator,
)

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.definitions.catalogue import Job, Source
from easytask_tui.definitions.loader import job_of
from easytask_tui.definitions.moments import parse_moment
from easytask_tui.definitions.states import State, parse_state
from easytask_tui.engine.model.events import (
    ADHOC_FIELDS,
    OPTIONS,
    Event,
    Refused,
    Verb,
    Which,
    parse_run_date,
    parse_time,
)
from easytask_tui.service.transport import BadRequest


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a NUL character")
    return text


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it must be the id of a run or a task run")
    return value


Name = Annotated[str, StringConstraints(min_length=1, max_length=1000), AfterValidator(_storable)]
LongText = Annotated[str, StringConstraints(max_length=4000), AfterValidator(_storable)]
ParameterValue = Annotated[
    LongText, BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value)
]
RunDate = Annotated[datetime.date, BeforeValidator(lambda value: parse_run_date(str(value)))]
TimeOfDay = Annotated[datetime.time, BeforeValidator(lambda value: parse_time(str(value)))]
StateWord = Annotated[
    State, BeforeValidator(lambda value: parse_state(str(value))), PlainSerializer(lambda state: state.name)
]
# By the type that an event gives it: what an option must be in a request, and its default.
_CHECKED: dict[Any, tuple[Any, Any]] = {
    bool: (bool, False),
    int | None: (int | None, None),
    str | None: (Name | None, None),
    list[str]: (Annotated[list[Name], BeforeValidator(lambda it: [it] if isinstance(it, str) else it)], []),
    datetime.date | None: (RunDate | None, None),
    State | None: (StateWord | None, None),
}
_A_MOMENT = "from, as a time"  # for other events, `from` is a run date
_NOT_OPTIONS = {"event", "target", "targets", "key", "note", "dry_run"}


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    event: Verb
    target: Name | None = None
    targets: list[Name] = Field(default=[], max_length=100_000)
    key: Name | None = None
    note: LongText | None = None
    dry_run: bool = False

    run_id: Annotated[int, Field(gt=0, lt=2**63), BeforeValidator(_not_a_boolean)] | None = None
    run_date: RunDate | None = None
    at: TimeOfDay | None = None
    all_runs: bool = False
    # The options that the service reads itself. The others are added below.
    file: Annotated[LongText, StringConstraints(min_length=1)] | None = None
    line: Annotated[LongText, StringConstraints(pattern=r"^[^\r\n]+$")] | None = None
    params: dict[Name, ParameterValue] = Field(default={}, max_length=1000)
    since: Name | None = Field(default=None, validation_alias=_A_MOMENT, serialization_alias="from")
    until: Name | None = None
    fingerprint: Name | None = None
    accept_files: bool = False
    name: Name | None = None
    cmd: Annotated[str, AfterValidator(_storable)] | None = None
    queues: list[Name] = Field(default=[], max_length=1000)

    @model_validator(mode="before")
    @classmethod
    def _take_from_as_a_moment(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("event") == Verb.HOLD:
            return {_A_MOMENT if key == "from" else key: value for key, value in given.items()}
        return given

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        given = {*self.options, *(["target"] if self.all_targets else [])}
        if unwanted := sorted(given - OPTIONS[self.event]):
            raise ValueError(f"{self.event} takes no {unwanted[0]}")
        if self.run_id is not None and (self.run_date or self.at is not None):
            raise ValueError("run_id names a run by itself; leave out run_date and at")
        if self.all_runs and (self.run_id or self.at is not None):
            raise ValueError("all_runs means every open run; leave out run_id and at")
        return self

    @property
    def all_targets(self) -> list[str]:
        return list(dict.fromkeys([*filter(None, [self.target]), *self.targets]))

    @cached_property
    def options(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=_NOT_OPTIONS)

    @cached_property
    def digest(self) -> str:
        """Tells a repeat from another request that reuses its key."""
        return hashlib.sha256(
            repr((self.event, self.all_targets, self.note, self.options)).encode()
        ).hexdigest()

    def events(self, actor: str, settings: Settings) -> list[Event]:
        since = _moment("from", self.since, time.time(), settings)
        moments = {"since": since, "until": _moment("until", self.until, since or time.time(), settings)}
        targets: list[str | None] = [*self.all_targets] or [None]
        kind = Event.kinds[self.event]
        which = Which(run_id=self.run_id, run_date=self.run_date, at=self.at, all_runs=self.all_runs)
        own: dict[str, Any] = {
            name: moments[name] if name in moments else getattr(self, name) for name in kind.own_options()
        }
        return [kind(actor=actor, target=target, which=which, note=self.note, **own) for target in targets]

    def adhoc_job(self, settings: Settings) -> Job:
        """A single task for one host, or a group with a member for each."""
        if not self.name or not self.cmd:
            raise Refused("ADHOC_TASK needs a name and a cmd")
        hosts = list(dict.fromkeys(self.queues))
        document: dict[str, Any] = {"name": self.name}
        task = {key: getattr(self, key) for key in ("cmd", *ADHOC_FIELDS)}
        if len(hosts) > 1:
            document["tasks"] = [{"name": host, **task, "run_on_host": host} for host in hosts]
        else:
            document |= {**task, "run_on_host": hosts[0] if hosts else None}
        try:
            return job_of(Source("(ad hoc)", 1), document, settings)
        except InvalidDefinitions as invalid:
            raise Refused(invalid.problems[0].message) from None


def _moment(option: str, text: str | None, after: float, settings: Settings) -> float | None:
    try:
        return parse_moment(text, after, settings.zone) if text else None
    except ValueError as error:
        raise BadRequest(f"{option}: {error}") from None


def _other_options() -> dict[str, Any]:
    """Each field of an event's record, checked as its type says."""
    options = {}
    for kind in Event.kinds.values():
        types = {each.name: each.type for each in dataclasses.fields(kind)}
        for name, option in kind.own_options().items():
            if name not in _Request.model_fields:
                checked, default = _CHECKED[types[name]]
                options[name] = checked, Field(default=default, alias=option)
    return options


if TYPE_CHECKING:
    EventRequest = _Request
else:
    EventRequest = create_model("EventRequest", __base__=_Request, **_other_options())


class StopRequest(BaseModel):
    handing_over: bool = False


def explain(invalid: ValidationError, *, is_an_event: bool = True) -> str:
    faults = []
    for error in invalid.errors()[:5]:
        where, what = ".".join(map(str, error["loc"]))[:80], error["msg"].removeprefix("Value error, ")[:600]
        faults.append(f"{where}: {what}" if where else what)
    example = (
        ' A request looks like {"event": "FREEZE_TASK", "target": "rotate-logs"}.' if is_an_event else ""
    )
    return f"{'; '.join(faults)}.{example}"
