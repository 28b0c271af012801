"""Reads YAML into what the JSON reader gives, positions included.

It builds from the parser's events, for three reasons. YAML's own guesses at types turn `10:30` into 630
and `no` into false. Its loader keeps the last of two equal keys with no error. And limits must be checked as
the text is read, before deep nesting overflows the C stack or aliases multiply.
"""

import copy
import re
import shlex
from typing import Any, NamedTuple

import yaml

from easytask_tui.config.validation.limits import MAX_DEFINITIONS, MAX_FILE_BYTES, MAX_NESTING
from easytask_tui.config.validation.problems import InvalidDefinitions, error
from easytask_tui.config.validation.wording import printable, quoted
from easytask_tui.definitions.fields.glossary import VARIABLE_MAPS, typed
from easytask_tui.definitions.reading.json_reader import (
    Array,
    LineNumbers,
    Object,
    PastALimit,
    Span,
    TooDeep,
    TooManyDefinitions,
)

_NULLS = {"", "~", "null", "Null", "NULL"}
# Under these fields the keys are the user's own names. Their values are text, or counts as `max_parallel` is.
_TYPED_AS: dict[str | None, str | None] = {
    **dict.fromkeys((*VARIABLE_MAPS, "params")),
    "pool": "max_parallel",
}
_TEXT_TAG = "tag:yaml.org,2002:str"
_UNREADABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_NO_BREAK_SPACE = re.compile(r"(?m)^ *+(?:- ++)?(?:\w++:|-)?\xa0")
# On the last line searched, or the one before.
_FOREIGN_COMMENT = re.compile(r"(?m)^ *(?://|/\*)(?=.*(?:\n.*)?\Z)")
_COMMENT = re.compile(r"[ \t]+#[^\r\n]*")
# Added to the size of each value, so that empty values count towards the limit too.
_OVERHEAD = 8


class YamlObject(Object):
    """Its `spans` also have the keys that `<<` brings, placed where their anchor writes them."""

    def __init__(self, lines: LineNumbers, start: int, is_block: bool) -> None:
        super().__init__(lines, start)
        self.is_block = is_block
        self.written = self.spans
        self.merged: frozenset[str] = frozenset()

    @property
    def own_spans(self) -> dict[str, Span]:
        return self.written


class YamlArray(Array):
    def __init__(self, lines: LineNumbers, start: int, is_block: bool) -> None:
        super().__init__(lines, start)
        self.is_block = is_block


class _Anchored(NamedTuple):
    value: Any
    is_bare: bool  # text without quotes, whose type depends on the field that it is used in
    items: int
    size: int
    levels: int


def read_yaml(file: str, text: str, room: int = MAX_DEFINITIONS) -> Array:
    """The documents that are not empty. `room` is how many definitions they may hold."""
    if text.count("name:") > room:
        raise TooManyDefinitions(file)
    return _YamlReader(file, text, room).documents()


class _YamlReader:
    """Each method takes the first event of a value, and returns the value and the offset after it."""

    def __init__(self, file: str, text: str, room: int) -> None:
        self._file, self._text, self._room = file, text, room
        self._lines = LineNumbers(text)
        self._shift = int(text.startswith("\ufeff"))  # the parser does not count a byte-order mark
        self._anchors: dict[str, _Anchored] = {}
        # So far, with aliases expanded.
        self._items = self._size = self._deepest = 0

    def documents(self) -> Array:
        if odd := _UNREADABLE.search(self._text):
            remedy = f"Remove it, or write it as \\u{ord(odd[0]):04x} within double quotes."
            raise self._fault(odd.start(), f"YAML cannot hold the character {quoted(odd[0])}", remedy)
        self._next: Any = yaml.CSafeLoader(self._text).get_event
        documents = Array(self._lines)
        try:
            while not isinstance(event := self._next(), yaml.StreamEndEvent):
                if isinstance(event, yaml.DocumentStartEvent):
                    self._append(documents, self._next(), None, depth=0)
                    if documents[-1] is None:
                        del documents[-1], documents.items_at[-1]
        except yaml.MarkedYAMLError as cause:
            raise self._bad_syntax(cause) from None
        return documents

    def _value(self, event: Any, field: str | None, depth: int) -> tuple[Any, int]:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, field, depth), self._end(event)
        if event.tag not in (None, _TEXT_TAG):
            fault = f"YAML takes {quoted(event.tag.replace('tag:yaml.org,2002:', '!!'))} for a tag"
            raise self._fault(self._start(event), fault, "Remove it, or put the whole value in quotes.")
        if not event.anchor:
            return self._unanchored(event, field, depth)
        self._anchors.pop(event.anchor, None)
        items, size, deepest, self._deepest = self._items, self._size, self._deepest, depth
        value, end = self._unanchored(event, field, depth)
        is_bare = isinstance(event, yaml.ScalarEvent) and not (event.style or event.tag or value is None)
        self._anchors[event.anchor] = _Anchored(
            event.value if is_bare else value,
            is_bare,
            self._items - items,
            self._size - size,
            self._deepest - depth,
        )
        self._deepest = max(self._deepest, deepest)
        return value, end

    def _unanchored(self, event: Any, field: str | None, depth: int) -> tuple[Any, int]:
        self._size += _OVERHEAD
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event, field)
        self._note_depth(depth + 1, event)
        if isinstance(event, yaml.MappingStartEvent):
            return self._object(event, field, depth + 1)
        items = YamlArray(self._lines, self._start(event), not event.flow_style)
        while not isinstance(event := self._next(), yaml.SequenceEndEvent):
            self._append(items, event, field, depth + 1)
        return items, items.items_at[-1][1] if items.is_block else self._end(event)

    def _scalar(self, event: Any, field: str | None) -> tuple[Any, int]:
        self._size += len(event.value)
        end = self._end(event)
        if event.style in ("|", ">"):  # the parser's end includes the blank lines that follow
            end = self._start(event) + len(self._text[self._start(event) : end].rstrip(" \r\n"))
        if event.style or event.tag:
            return event.value, end
        if (
            field == "cmd"
            and (comment := _COMMENT.match(self._text, end))
            and _is_cut(event.value, comment[0])
        ):
            fault = "YAML takes this # for the start of a comment, which cuts the command inside its quotes"
            raise self._fault(end, fault, "Write cmd: | and put the command on the next line, indented.")
        return None if event.value in _NULLS else typed(field, event.value), end

    def _append(self, items: Array, event: Any, field: str | None, depth: int) -> None:
        value, end = self._value(event, field, depth)
        items.append(value)
        items.items_at.append((self._start(event), end))
        self._items += 1
        if isinstance(value, Object) and ("name" in value or not value):
            self._room -= 1
        if self._room < 0 or len(items) > MAX_DEFINITIONS:
            raise TooManyDefinitions(self._file)

    def _object(self, opening: Any, field: str | None, depth: int) -> tuple[YamlObject, int]:
        fields = YamlObject(self._lines, self._start(opening), not opening.flow_style)
        while not isinstance(event := self._next(), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._fault(self._start(event), "this key is not text", _QUOTE_IT)
            key, first = event.value, self._next()
            self._size += len(key)
            value, fields.end = self._value(first, _TYPED_AS.get(field, key), depth)
            if key in fields:
                fields.repeats.append((key, self._lines.number(self._start(event))))
            else:
                fields[key] = value
                fields.spans[key] = Span(self._start(event), self._start(first), fields.end)
        if not fields.is_block:
            fields.end = self._end(event)
        if "<<" in fields:
            self._merge(fields)
        return fields, fields.end

    def _merge(self, fields: YamlObject) -> None:
        fields.spans = dict(fields.written)
        sources = fields.pop("<<")
        for source in sources if isinstance(sources, list) else [sources]:
            if not isinstance(source, Object):
                remedy = "Give it an alias of some fields, as in <<: *common, or a list of such aliases."
                raise self._fault(fields.spans["<<"].key, '"<<" has nothing to merge', remedy)
            fields.merged |= source.keys()
            for key in source:
                if key not in fields:
                    fields[key], fields.spans[key] = source[key], source.spans[key]
            fields.repeats += [repeat for repeat in source.repeats[:1] if repeat[0] in fields.spans]

    def _alias(self, event: Any, field: str | None, depth: int) -> Any:
        if (anchored := self._anchors.get(event.anchor)) is None:
            fault = f"the alias {quoted('*' + event.anchor)} has no whole anchor before it"
            raise self._fault(
                self._start(event), fault, "Define the anchor first. If it is text, put it in quotes."
            )
        self._note_depth(depth + anchored.levels, event)
        self._items += anchored.items
        self._size += anchored.size
        self._room -= anchored.items  # any item of a list may turn out to be a definition
        if self._room < 0 or self._size > MAX_FILE_BYTES:
            fault = f"the aliases expand past the limit of {MAX_DEFINITIONS:,} definitions or {MAX_FILE_BYTES >> 20} MB"
            line = self._lines.number(self._start(event))
            raise PastALimit([error(self._file, line, fault, "Look for aliases of aliases.")])
        # A copy, since the editor tells definitions apart by their identity.
        return typed(field, anchored.value) if anchored.is_bare else copy.copy(anchored.value)

    def _note_depth(self, depth: int, event: Any) -> None:
        if depth > MAX_NESTING:
            raise TooDeep(self._file, self._lines.number(self._start(event)))
        self._deepest = max(self._deepest, depth)

    def _start(self, event: Any) -> int:
        return int(event.start_mark.index + self._shift)

    def _end(self, event: Any) -> int:
        return int(event.end_mark.index + self._shift)

    def _bad_syntax(self, cause: yaml.MarkedYAMLError) -> InvalidDefinitions:
        problem, found = cause.problem or "", cause.problem_mark
        at = (found.index if found else 0) + self._shift
        is_unclosed = (
            at >= len(self._text.rstrip()) or "could not find" in problem or "document indicator" in problem
        )
        if is_unclosed and cause.context_mark:
            at = cause.context_mark.index + self._shift
        said = f"{problem} {cause.context or ''}".strip()
        if "nesting depth" in said:  # the parser looks ahead, and may meet a limit of its own first
            return TooDeep(self._file, self._lines.number(at))
        if self._text.startswith("\t", at) or "tab character" in said:
            return self._fault(at, "this is indented with a tab, which YAML does not allow", "Use spaces.")
        if self._text.startswith("```", at):
            return self._fault(
                at, "this is a Markdown fence", "Remove it, and keep what is between the fences."
            )
        if (line_end := self._text.find("\n", at)) == -1:
            line_end = len(self._text)
        if comment := _FOREIGN_COMMENT.search(self._text, 0, line_end):
            return self._fault(comment.start(), "this is not a comment in YAML", "A comment starts with #.")
        if pasted := _NO_BREAK_SPACE.search(self._text):
            fault = "this has a no-break space, which YAML does not take for a space"
            return self._fault(pasted.start(), fault, "Type it again. Text from web pages often has them.")
        remedy = next((remedy for words, remedy in _REMEDIES.items() if words in said), _LINE_IT_UP)
        return self._fault(at, f"this is not YAML: {printable(said)}", remedy)

    def _fault(self, at: int, fault: str, remedy: str) -> InvalidDefinitions:
        return InvalidDefinitions([error(self._file, self._lines.number(at), fault, remedy)])


def _is_cut(command: str, comment: str) -> bool:
    """Whether the command opens a quote that only the comment closes."""

    def has_open_quote(text: str) -> bool:
        try:
            shlex.split(text)
        except ValueError:
            return True
        return False

    return has_open_quote(command) and not has_open_quote(command + comment)


_QUOTE_IT = "Put quotes round a value that starts with * & ! @ % ` [ or {."
_LINE_IT_UP = 'Line it up with its neighbours, as "key: value". Quotes must go round the whole of a value.'
_REMEDIES = {
    "mapping values": 'Put quotes round a value that holds ": ". If this is a key, line it up with the others.',
    "escape": r"In double quotes, write \\ for each backslash. Single quotes need no escapes.",
    "quoted scalar": "Close the quotes.",
    "a flow": "Close the bracket. Within brackets, put quotes round a value that holds , [ ] { or }.",
    **dict.fromkeys(("an alias", "an anchor", "a tag", "cannot start"), _QUOTE_IT),
}
