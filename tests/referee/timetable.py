"""When a job is due, as docs/schedules.md gives it, for the forms of schedule that the generator writes."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

MONDAY = date(2027, 1, 4)
START = datetime(2027, 1, 4, 6, 0, 1, tzinfo=UTC).timestamp()
DAY = timedelta(days=1)
GRACE = 300
CALENDARS = {
    "tuesday": [MONDAY + DAY],
    "all-but-tuesday": [MONDAY + DAY * number for number in range(-7, 21) if number != 1],
}
ORDINAL_DAYS = {"1st and 3rd day of every week": (0, 2)}
TRIGGERS = ("trigger_times", "run_frequency", "cron", "every")
DAYS = ("day_of_week", "run_day_of_week", "ordinal_day", "run_calendar", "calendar")


def seconds(duration):
    if isinstance(duration, str):
        return float(duration[:-1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[duration[-1]]
    return duration or 0


def is_due_on(fields, day):
    weekday = day.weekday()
    return (
        fields.get("day_of_week", "1111111")[weekday] == "1"
        and (weekday < 5 or not fields.get("run_day_of_week"))
        and weekday in ORDINAL_DAYS.get(fields.get("ordinal_day"), range(7))
        and day not in CALENDARS.get(fields.get("calendar"), ())
        and day in CALENDARS.get(fields.get("run_calendar"), [day])
    )


class Timetable:
    def __init__(self, fields):
        self._fields = fields
        self.zone = ZoneInfo(fields.get("timezone", "UTC"))
        self._day_starts = time.fromisoformat(fields.get("day_starts", "00:00"))
        self.has_triggers = any(field in fields for field in TRIGGERS)
        self.text = [fields.get(field) for field in (*TRIGGERS, *DAYS)]
        self._triggers = {}

    def date_of(self, moment):
        local = datetime.fromtimestamp(moment, self.zone)
        return local.date() - DAY * (local.time() < self._day_starts)

    def moment(self, day, clock):
        """When the clock shows this time in that working day."""
        clock = time.fromisoformat(clock)
        return datetime.combine(day + DAY * (clock < self._day_starts), clock, self.zone).timestamp()

    def end_of(self, day):
        return self.moment(day + DAY, self._day_starts.isoformat())

    def triggers(self, day):
        if day not in self._triggers:
            self._triggers[day] = sorted(self._times(day)) if is_due_on(self._fields, day) else []
        return self._triggers[day]

    def between(self, start, end):
        """The triggers after `start` and up to `end`, each with its date."""
        first = self.date_of(start)
        days = (first + DAY * number for number in range((self.date_of(end) - first).days + 1))
        return [(day, at) for day in days for at in self.triggers(day) if start < at <= end]

    def _times(self, day):
        fields = self._fields
        if "every" in fields:
            step = int(seconds(fields["every"]))
            start, end = int(self.end_of(day - DAY)), int(self.end_of(day))
            return range(start + -start % step, end, step)
        if "run_frequency" in fields:
            first, last, minutes = fields["run_frequency"].split("-")
            return range(int(self.moment(day, first)), int(self.moment(day, last)) + 1, int(minutes) * 60)
        if "cron" in fields:
            minute, hours = fields["cron"].split()[:2]
            return [self.moment(day, f"{hour:0>2}:{minute:0>2}") for hour in hours.split(",")]
        return [self.moment(day, each) for each in fields.get("trigger_times", "").replace(",", " ").split()]
