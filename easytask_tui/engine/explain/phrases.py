"""The small phrases that reasons are made of."""

from collections.abc import Collection
from datetime import datetime, tzinfo
from itertools import islice

NAMES_SHOWN = 3


def some(names: Collection[str], total: int | None = None) -> str:
    """`a, b, c and 7 more`: short however many there are."""
    shown = list(islice(names, NAMES_SHOWN))
    hidden = (len(names) if total is None else total) - len(shown)
    *leading, last = [*shown, f"{hidden:,} more"] if hidden else shown or ["nothing"]
    return f"{', '.join(leading)} and {last}" if leading else last


def file_name(path: str) -> str:
    """A name can hold line ends, and bytes that are no text."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in path)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def span(seconds: float) -> str:
    """A duration in its two largest units."""
    if 0 < seconds < 9.95 and seconds != int(seconds):
        return f"{seconds:.1f}s"
    minutes, second = divmod(round(max(seconds, 0)), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    if days:
        return f"{days}d {hour:02}h"
    if hours:
        return f"{hours}h {minute:02}m"
    return f"{minute}m {second:02}s" if minute else f"{second}s"


def memory(size: int) -> str:
    mebibytes = size / (1 << 20)
    return f"{mebibytes / 1024:.1f} GiB" if mebibytes >= 1000 else f"{mebibytes:.0f} MiB"


def usage(cpu_seconds: float | None, peak_memory_bytes: int | None) -> str:
    """Of an attempt. Empty if that is not known."""
    if cpu_seconds is None or peak_memory_bytes is None:
        return ""
    return f"{span(cpu_seconds)} of CPU, {memory(peak_memory_bytes)} at most"


def clock(instant: float, zone: tzinfo) -> str:
    return when(datetime.fromtimestamp(instant, zone))


def when(local: datetime) -> str:
    return local.isoformat(" ")[: len("YYYY-MM-DD HH:MM:SS")].removesuffix(":00")
