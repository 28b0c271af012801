"""When a job may start: its time attributes, which count only with `date_conditions`."""

import re
from dataclasses import dataclass, field
from functools import cache
from zoneinfo import available_timezones

from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Document
from easytask_tui.importers.jil.attributes import TIMES
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.needs import EstateNeeds
from easytask_tui.schedule.ordinals import WEEKDAYS
from easytask_tui.schedule.run_days import EVERY_DAY, mask_of

DAY = 24 * 60  # minutes
_DAY_NUMBERS = {name[:length]: at for at, name in enumerate(WEEKDAYS) for length in (2, 3, 9)}
_CLOCK = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::00)?")


@dataclass
class Timing:
    starts: list[int] = field(default_factory=list)  # minutes of the day, in order
    weekdays: frozenset[int] = EVERY_DAY
    run_calendar: str | None = None  # these two as AutoSys names them
    exclude_calendar: str | None = None
    zone: str | None = None
    window_opens: int | None = None  # only where it has no start times to narrow
    window_closes: int | None = None

    @property
    def limits_days(self) -> bool:
        return bool(self.weekdays != EVERY_DAY or self.run_calendar or self.exclude_calendar)

    def trigger(self) -> Document:
        minutes = sorted({start % 60 for start in self.starts})
        hours = sorted({start // 60 for start in self.starts})
        if len(self.starts) > 6 and len(minutes) * len(hours) == len(self.starts):
            hour_field = "*" if len(hours) == 24 else ",".join(map(str, hours))
            return {"cron": f"{','.join(map(str, minutes))} {hour_field} * * *"}
        return {"trigger_times": ", ".join(map(clock, self.starts))}


def clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def mask(weekdays: frozenset[int]) -> str | None:
    return None if weekdays == EVERY_DAY else mask_of(weekdays)


def timing_of(job: JilJob, needs: EstateNeeds) -> Timing:
    if not job.flag("date_conditions"):
        if ignored := [key for key in TIMES if job[key]]:
            job.remark(
                f"Without date_conditions AutoSys ignores its {', '.join(ignored)}; so does the import."
            )
        return Timing()
    timing = Timing(_starts(job, needs), _weekdays(job), zone=zone_of(job))
    timing.run_calendar = job["run_calendar"] or None
    timing.exclude_calendar = job["exclude_calendar"] or None
    for pair in (("start_times", "start_mins"), ("days_of_week", "run_calendar")):
        if all(job[key] for key in pair):
            job.needs_hand("It has both {} and {}, which AutoSys does not allow.".format(*pair))
    if timing.starts and not (job["days_of_week"] or job["run_calendar"]):
        job.starts_otherwise("It names no days, so it is taken to run on all of them.")
    if job["run_window"]:
        _narrow_to_window(job, timing)
    return timing


def deadlines(job: JilJob, timing: Timing) -> Document:
    fields = {}
    for key, new_key in (("must_start_times", "must_start_by"), ("must_complete_times", "must_finish_by")):
        if not (job[key] and job.flag("date_conditions")):
            continue
        first, *others = _items(job[key]) or [""]
        if others or len(timing.starts) > 1:
            job.remark(f"Its {key} is left out: {new_key} takes one time a day.")
        elif re.fullmatch(r"\+[0-9]{1,4}", first) and timing.starts and int(first) < DAY:
            fields[new_key] = clock(timing.starts[0] + int(first))
        elif found := re.fullmatch(r"([0-3]?[0-9]|4[0-7]):([0-5][0-9])", first):
            fields[new_key] = clock(int(found[1]) * 60 + int(found[2]))
        else:
            job.remark(f"Its {key}, {quoted(job[key])}, is left out: it gives no time of day.")
    return fields


def _items(text: str) -> list[str]:
    return re.findall(r"""[^\s,"']+""", text.lower())


def _clocks(job: JilJob, key: str, texts: list[str]) -> list[int]:
    found = list(map(_CLOCK.fullmatch, texts))
    if not all(found):
        job.cannot_read(key)
    return [int(each[1]) * 60 + int(each[2]) for each in found if each]


def _starts(job: JilJob, needs: EstateNeeds) -> list[int]:
    if job["start_times"]:
        return sorted(set(_clocks(job, "start_times", _items(job["start_times"]))))
    if job["start_mins"]:
        minutes = _clocks(job, "start_mins", [f"0:{each.zfill(2)}" for each in _items(job["start_mins"])])
        return sorted({hour * 60 + minute for hour in range(24) for minute in minutes})
    if not job["run_calendar"] or job.box:
        return []
    rows = set(needs.estate.calendars.get(job["run_calendar"], ()))
    starts = sorted({row.hour * 60 + row.minute for row in rows})
    if len(starts) * len({row.date() for row in rows}) != len(rows):
        job.needs_hand("It starts at the times in its calendar, which differ from day to day.")
    return starts or [0]


def _weekdays(job: JilJob) -> frozenset[int]:
    words = _items(job["days_of_week"])
    if not _DAY_NUMBERS.keys() >= set(words) - {"all"}:
        job.cannot_read("days_of_week")
        return EVERY_DAY
    if not words or "all" in words:
        return EVERY_DAY
    return frozenset(_DAY_NUMBERS[word] for word in words)


def _narrow_to_window(job: JilJob, timing: Timing) -> None:
    ends = _clocks(job, "run_window", _items(job["run_window"].replace("-", " ")))
    if len(ends) != 2:
        job.cannot_read("run_window")
    elif not timing.starts:
        timing.window_opens = ends[0]
        job.starts_otherwise(
            "It waits for its run_window to open, and may start after the window has closed."
        )
    elif inside := [
        each for each in timing.starts if (each - ends[0]) % DAY <= ((ends[1] - ends[0]) % DAY or DAY)
    ]:
        timing.starts, timing.window_closes = inside, ends[1]
        job.starts_otherwise(
            "Start times outside its run_window are left out. It is not caught up after an outage, "
            "and a wait for another job may take it past the window."
        )
    else:
        job.needs_hand("None of its start times is within its run_window.")


def zone_of(job: JilJob) -> str | None:
    zone = _zones().get(job["timezone"].lower())
    if job["timezone"] and not zone:
        job.needs_hand(f"Its timezone, {quoted(job['timezone'])}, is not an IANA name or a city in one.")
    return zone


@cache
def _zones() -> dict[str, str]:
    """Zones such as Etc/GMT+5 need their full name, since AutoSys may read the sign either way."""
    zones = sorted(available_timezones())
    cities = {zone.rpartition("/")[2].lower(): zone for zone in zones if not zone.startswith("Etc/")}
    joined = {city.replace("_", ""): zone for city, zone in cities.items()}
    return joined | cities | {zone.lower(): zone for zone in zones}
