"""The five time fields, from the forms of other crons to the one that `cron` takes."""

import re
import zlib

_RANGES = ((0, 59), (0, 23), (1, 28), (1, 12), (0, 6))  # 28, so that a day that is picked comes every month
_RANDOM = re.compile(r"([0-9]{0,2}|[a-z]{3})~([0-9]{0,2}|[a-z]{3})")
_DAYS, _MONTHS = "sun mon tue wed thu fri sat", "jan feb mar apr may jun jul aug sep oct nov dec"
_NUMBERS = {
    name: at for names, first in ((_DAYS, 0), (_MONTHS, 1)) for at, name in enumerate(names.split(), first)
}
_TO_SUNDAY = re.compile(r"\b(0?[1-6]|mon|tue|wed|thu|fri|sat)-(?:0|sun)\b")


def plain_times(times: str, seed: str) -> str:
    """What cronie picks at random is picked by `seed`, so that a second import picks the same."""
    if times.startswith("@"):
        return times
    fields = [
        ",".join(_picked(term, limits, seed) for term in field.split(","))
        for field, limits in zip(times.lower().split(), _RANGES, strict=True)
    ]
    fields[4] = _TO_SUNDAY.sub(lambda found: f"{_NUMBERS.get(found[1], found[1])}-7", fields[4])
    plain = " ".join(fields)
    return times if plain == times.lower() else plain


def _picked(term: str, limits: tuple[int, int], seed: str) -> str:
    if not (found := _RANDOM.fullmatch(term)):
        return term
    low = _number(found[1]) if found[1] else limits[0]
    high = _number(found[2]) if found[2] else limits[1]
    if not found[2]:
        high = max(low, high)
    return str(low + zlib.crc32(ascii(seed).encode()) % (high - low + 1)) if 0 <= low <= high else term


def _number(written: str) -> int:
    """-1 for a name that is no day or month."""
    return int(written) if written.isdigit() else _NUMBERS.get(written, -1)
