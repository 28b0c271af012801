"""Figures and the targets that they are held to, printed as they come."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median


@dataclass
class Report:
    repeats: int
    missed: list[str] = field(default_factory=list)

    def heading(self, title: str) -> None:
        print(f"\n{title}", flush=True)

    def figure(self, what: str, value: float, unit: str) -> float:
        print(f"  {what:<52}{value:>10,.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}", flush=True)
        return value

    def by_turns(self, unit: str, rivals: dict[str, Callable[[], float]]) -> list[float]:
        """The median of each. They take turns, so that a busy moment of the machine hits all alike."""
        rounds = [[measure() for measure in rivals.values()] for _ in range(self.repeats)]
        medians = map(median, zip(*rounds, strict=True))
        return [self.figure(what, value, unit) for what, value in zip(rivals, medians, strict=True)]

    def at_most(self, what: str, ratio: float, limit: float) -> None:
        self._judge(what, ratio, f"at most {limit:.3g}", is_met=ratio <= limit)

    def at_least(self, what: str, ratio: float, limit: float) -> None:
        self._judge(what, ratio, f"at least {limit:.3g}", is_met=ratio >= limit)

    def _judge(self, what: str, ratio: float, target: str, *, is_met: bool) -> None:
        print(f"  {what:<52}{ratio:>10.3f} x   {'met' if is_met else 'MISSED'}: {target}", flush=True)
        if not is_met:
            self.missed.append(what)
