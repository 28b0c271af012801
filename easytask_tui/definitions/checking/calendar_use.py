"""Checks how a draft uses its calendars. Stored definitions are not checked, since calendars change."""

import json
from collections.abc import Iterator

from easytask_tui.config.placeholders import counts_business_days
from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.lookup import Calendars
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.schedules import business_days_of, has_business_day_ordinal
from easytask_tui.schedule.run_days import show_weekdays


def calendar_problems(draft: Draft, calendars: Calendars) -> Iterator[FileProblem]:
    for key, name in draft.calendar_names:
        if calendars.find(name) is None:
            fault = f"{draft.title} has the unknown calendar {quoted(name)}"
            yield draft.problem(key, fault, calendars.remedy_for(name))
        elif key == "run_calendar" and (column := calendars.working_day_column(name)):
            fault = (
                f'{draft.title} would run only on days off: its "run_calendar" {quoted(name)} is a file '
                f"with the column {quoted(column)}, so it stands for the days that are not working days"
            )
            remedy = (
                'To skip the days off, name it in "calendar" instead. Or keep only the rows of the days '
                "to run on, and remove that column."
            )
            yield draft.problem(key, fault, remedy)
    if "calendar" in draft.values:
        yield from _crowded_calendars(draft, calendars)
    if draft.role == "defaults":
        return  # each member is checked with them
    business_days = business_days_of(draft, calendars)
    if business_days.weekend is None and len(business_days.weekends) > 1:
        if _uses_business_days(draft):
            each = "; ".join(
                f"{name} has {show_weekdays(days)}" for days, name in business_days.weekends.items()
            )
            fault = f"{draft.title} counts business days, and its calendars have different weekends: {each}"
            remedy = 'Say which days are off, as in "weekend": "sat, sun", here or in the settings.'
            yield draft.problem("calendar", fault, remedy)
        return
    for day in draft.values.get("ordinal_day", ()):
        if abs(day.place) > (most := day.most(7 - len(business_days.present_weekend))):
            fault = f'{draft.title}: "ordinal_day" is {day.describe()}, which never comes'
            remedy = f"Give a position up to {most}: no {day.period} has more such days."
            yield draft.problem("ordinal_day", fault, remedy)


def _crowded_calendars(draft: Draft, calendars: Calendars) -> Iterator[FileProblem]:
    weekend = business_days_of(draft, calendars).present_weekend
    for name in draft.values["calendar"]:
        if crowd := calendars.crowd_in(name, weekend):
            fault = (
                f"{draft.title} would not run on most working days from {crowd.first} to {crowd.last}, "
                f"since the file of the calendar {quoted(name)} lists them as holidays"
            )
            remedy = (
                'If they are the days to run on, use "run_calendar". If a column says which are holidays, head it '
                '"is_holiday". If it is one long break, write it as one row, with its first and its last day.'
            )
            yield draft.problem("calendar", fault, remedy)


def _uses_business_days(draft: Draft) -> bool:
    fields = {key: value for key, value in draft.written.items() if key != "defaults"}
    if draft.group and draft.group.defaults:
        fields = draft.group.defaults.written | fields
    return has_business_day_ordinal(draft) or counts_business_days(json.dumps(fields))
