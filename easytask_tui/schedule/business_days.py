"""Business days: those that are neither in the weekend nor holidays of some calendars."""

from dataclasses import dataclass
from datetime import date

from easytask_tui.schedule.calendars import Calendar
from easytask_tui.schedule.days import ONE_DAY, Weekdays

SATURDAY_AND_SUNDAY: Weekdays = frozenset({5, 6})


@dataclass(frozen=True, slots=True)
class BusinessDays:
    calendars: tuple[Calendar, ...] = ()
    weekend: Weekdays | None = None  # None is that of the built-in calendars, else Saturday and Sunday

    def __contains__(self, day: date) -> bool:
        return not self.is_weekend(day) and all(each.holiday_on(day) is None for each in self.calendars)

    def is_weekend(self, day: date) -> bool:
        built_ins = [each.built_in for each in self.calendars if each.built_in]
        if self.weekend is None and built_ins:
            # By the date, since some countries have moved their weekend.
            return any(each.is_weekend(day) for each in built_ins)
        return day.weekday() in self.present_weekend

    @property
    def weekends(self) -> dict[Weekdays, str]:
        """Each weekend that a built-in calendar has, with the name of one that has it."""
        return {each.built_in.weekend: each.name for each in self.calendars if each.built_in}

    @property
    def present_weekend(self) -> Weekdays:
        if self.weekend is not None:
            return self.weekend
        return frozenset[int]().union(*self.weekends) or SATURDAY_AND_SUNDAY

    @property
    def first_weekday(self) -> int:
        """The day on which the working week starts."""
        return (max(self.present_weekend, default=6) + 1) % 7

    def counted_from(self, day: date, count: int, *, back: bool = False) -> date:
        """The day itself is not counted. A count of 0 gives the day itself or the next business day that way."""
        step = -ONE_DAY if back else ONE_DAY
        while count or day not in self:
            day += step
            if count and day in self:
                count -= 1
        return day
