"""The syntax of `ordinal_day`. It raises `BadValue`."""

import re

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.values import listed, shown, text
from easytask_tui.schedule.ordinals import ANY_DAY, BUSINESS_DAY, LONGEST, PLACES, WEEKDAYS, OrdinalDay

_KINDS = "|".join((*WEEKDAYS, BUSINESS_DAY, ANY_DAY))
_PHRASE = re.compile(f"(.+?) ({_KINDS})s? of (?:every|each|the) ({'|'.join(LONGEST)})")
_BETWEEN_PLACES = re.compile(r" ?, ?(?:and )?| and ")
_PLACE = re.compile(r"(?:the )?(.+?)( (?:to |from )?last)?")
_IN_DIGITS = re.compile(r"([1-9][0-9]{0,2})(?:st|nd|rd|th)")
_IN_WORDS = {
    **{word: place for place, word in enumerate(PLACES, 1)},
    **{f"twenty {word}": place for place, word in enumerate(PLACES[:9], 21)},
    "thirtieth": 30,
    "thirty first": 31,
}
_FORM = (
    'Give a position, such as "first", "10th", "last" or "second last"; then a weekday, "day" or "business day"; '
    'then "of every week", month, quarter or year. For example, "last friday of every month".'
)


def ordinal_day(value: object) -> tuple[OrdinalDay, ...]:
    return tuple(dict.fromkeys(day for phrase in listed(value) for day in _days_in(phrase)))


def _days_in(phrase: object) -> list[OrdinalDay]:
    match = _PHRASE.fullmatch(" ".join(text(phrase).lower().replace("-", " ").split()))
    places = [_place(each) for each in _BETWEEN_PLACES.split(match[1])] if match else []
    if not match or not all(places) or text(phrase).lstrip().startswith("-"):
        raise BadValue(f"is {shown(phrase)}", _FORM)
    days = [OrdinalDay(place, match[2], match[3]) for place in places]
    for day in days:
        if abs(day.place) > day.most():
            remedy = f"Give a position up to {day.most()}: no {day.period} has more such days."
            raise BadValue(f"is {shown(phrase)}, which never comes", remedy)
    return days


def _place(written: str) -> int:
    """0 if the text is not a position."""
    if not (match := _PLACE.fullmatch(written)):
        return 0
    if match[1] == "last":
        return 0 if match[2] else -1
    place = int(digits[1]) if (digits := _IN_DIGITS.fullmatch(match[1])) else _IN_WORDS.get(match[1], 0)
    return -place if match[2] else place
