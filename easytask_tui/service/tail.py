"""The end of output that may be huge, binary or still growing, as lines that are safe to draw."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rich.ansi import AnsiDecoder
from rich.text import Text

from easytask_tui.runners.files import Readable, Stream
from easytask_tui.runners.merged_log import Piece

BYTES_READ = 64 * 1024
LINES_KEPT = 200
LONGEST_LINE = 2000

_NOT_COLOUR = re.compile(
    r"""\x1b(?!\[[0-9;]{0,64}m)
    (?: \[ [0-?]* [ -/]* [@-~]?                     # cursor movement, erasing, modes
      | [\]PX^_] [^\x07\x1b]* (?:\x07|\x1b\\)?      # titles, links, the clipboard
      | [ -/]* [0-~]? )""",
    re.VERBOSE,
)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class OutputLine(NamedTuple):
    stream: Stream
    at: float | None
    text: Text


def drawn_lines(lines: Iterable[Piece]) -> list[OutputLine]:
    colours = {stream: AnsiDecoder() for stream in Stream}
    return [
        OutputLine(stream, at, drawable(data.decode(errors="replace"), colours[stream], LONGEST_LINE))
        for stream, at, data in lines
    ]


def safe_lines(output: bytes, *, cut: bool = False) -> list[Text]:
    lines = output.decode(errors="replace").removesuffix("\n").split("\n") if output else []
    if cut and len(lines) > 1:
        lines[0] = f"…{lines[0]}"
    colours = AnsiDecoder()
    return [drawable(line, colours, LONGEST_LINE) for line in lines[-LINES_KEPT:]]


def drawable(line: str, colours: AnsiDecoder, longest: int | None = None) -> Text:
    """`colours` carries those that are set from one line to the next."""
    line = _as_left_on_screen(line)
    if longest and len(line) > longest:
        line = f"…{line[-longest:]}"
    text = colours.decode_line(_CONTROLS.sub("\N{REPLACEMENT CHARACTER}", line))
    text.expand_tabs(8)
    if text.spans:
        text.stylize("not blink not blink2 not conceal")
    return text


def plain_text(output: bytes) -> str:
    """Safe to paste into a terminal."""
    lines = output.decode(errors="replace").removesuffix("\n").split("\n")
    return "\n".join(drawable(line, AnsiDecoder()).plain for line in lines)


def _as_left_on_screen(line: str) -> str:
    """A progress bar draws itself again after each carriage return; only its last drawing counts."""
    return _NOT_COLOUR.sub("", line).rstrip("\r").rpartition("\r")[2]


def end_of(files: Readable, stream: Stream) -> list[Text]:
    try:
        size = files.size(stream.suffix)
        return safe_lines(
            files.read(stream.suffix, max(size - BYTES_READ, 0), BYTES_READ), cut=size > BYTES_READ
        )
    except OSError as error:
        return [Text(f"This cannot be read: {error.strerror}.")]
