"""How the files differ from what the scheduler has loaded."""

from dataclasses import dataclass, field

from easytask_tui.service.server import Place, request


@dataclass(frozen=True)
class OnDisk:
    """The reply to `GET /differences`."""

    fingerprint: str = ""
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # errors; with any, nothing else is known
    # For each line of the details, the name that it is about; "" for a setting.
    subjects: list[str] = field(default_factory=list)


def ask(place: Place) -> OnDisk:
    """Cheap until the files change. It is the scheduler that looks, since only it need be able to read them."""
    return OnDisk(**request(place, "/differences"))
