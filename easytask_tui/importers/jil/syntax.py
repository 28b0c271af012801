"""JIL's statements. A subcommand opens one, and the next ends it.

JIL is a stream of `key: value`, with any number of them on a line. So `insert_job: LOAD job_type: c` is a statement
named LOAD with one attribute. Text with no key continues a list, or is kept as `stray`, such as a calendar's dates.
"""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache

from lark import Lark, Token

from easytask_tui.config.validation.limits import MAX_DEFINITIONS
from easytask_tui.config.validation.problems import FileProblem, InvalidDefinitions, error
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Source
from easytask_tui.importers.jil.attributes import LISTS, OF_JOBS, SUBCOMMAND

# A value ends at its line's end, a comment, or another attribute. Only a word that JIL knows counts as one,
# since people leave colons in commands. A comment must close on that line, or it is a shell's pattern.
_NEXT = (
    rf"[ \t](?:{'|'.join(sorted(OF_JOBS))}|{SUBCOMMAND})[ \t]?:|[ \t]\/\*(?![\/.])[^\n]{{0,300}}?\*\/(?!\S)"
)
_GRAMMAR = rf"""
start: (attribute | TEXT | UNCLOSED)*
attribute: KEY VALUE

KEY.2: /[A-Za-z_]\w*+(?=[ \t]*+:)/
VALUE: /:(?:"[^"\n]*+"|'[^'\n]*+'|\\[^\n]|(?!{_NEXT})[^\n])*+/i
TEXT.0: /\S(?:(?!\/\*)[^\n])*+/
UNCLOSED.3: /\/\*.*+/s
COMMENT.4: /\/\*.*?\*\/|(?<![^\s])#[^\n]*+/s
SPACE.4: /[\s\ufeff]++/
%ignore COMMENT
%ignore SPACE
"""
_SUBCOMMAND = re.compile(SUBCOMMAND)
# Such a word opens a definition too, or the attributes after it would change the one before.
_MEANT_AS_SUBCOMMAND = re.compile(r"(?:insert|update|delete|override|rename)_\w+")
_QUOTED = re.compile(r'"((?:\\.|[^"\\])*+)"', re.DOTALL)
# In values that are single words or lists, any other word with a colon is an attribute too.
_ANOTHER = re.compile(r'"[^"]*"|(?<=\s)([A-Za-z_]\w++):(?=\s|$)')
_FREE_TEXT = {"command", "description", "envvars", "value", "notification_msg", "svcdesk_desc"}


@dataclass
class Statement:
    subcommand: str
    name: str
    source: Source
    attributes: list[tuple[str, str]] = field(default_factory=list)  # with their quotes and escapes
    stray: list[Token] = field(default_factory=list)  # other lines, such as a calendar's dates
    lines: list[str] = field(default_factory=list)  # as written


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def unquoted(written: str) -> str:
    whole = _QUOTED.fullmatch(written)
    return (whole[1].replace('\\"', '"') if whole else written).replace("\\:", ":")


def read_statements(file: str, text: str, problems: list[FileProblem]) -> list[Statement]:
    if text.count("\0") > len(text) // 4:
        problems.append(error(file, None, "this looks like UTF-16, and is not read", "Save it as UTF-8."))
        return []
    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
    lines = text.split("\n")
    statements: list[Statement] = []
    outside = current = Statement("", "", Source(file, 1))
    for node in _parser().parse(text).children:
        first, last = (node, node) if isinstance(node, Token) else node.children
        assert isinstance(first, Token) and isinstance(last, Token) and first.line and last.line
        if first.type == "UNCLOSED":
            fault = "this comment is never closed, so the rest of the file is not read"
            problems.append(error(file, first.line, fault, "End it with */."))
            current.stray.append(first)
            break
        if first.type == "KEY":
            (key, value), *others = _attributes(first.lower(), last[1:].strip())
            if _is_subcommand(key):
                current = Statement(key, unquoted(value), Source(file, first.line))
                statements.append(current)
                if len(statements) > MAX_DEFINITIONS:
                    fault = f"there are more than the limit of {MAX_DEFINITIONS:,} definitions"
                    raise InvalidDefinitions([error(file, first.line, fault, "Import fewer at a time.")])
            elif current is outside:
                current.stray.append(first)
            else:
                current.attributes.append((key, value))
            current.attributes += others
        elif _continues_a_list(current, first):
            key, value = current.attributes.pop()
            current.attributes.append((key, f"{value} {first.strip()}"))
        else:
            current.stray.append(first)
        current.lines += lines[current.source.line - 1 + len(current.lines) : last.line]
    if outside.stray:
        token = outside.stray[0]
        fault = f"{quoted(token)} comes before any subcommand, and is not read"
        if (last_line := outside.stray[-1].line) != token.line:
            fault += f", nor is the rest up to line {last_line}"
        problems.append(error(file, token.line, fault, "A job starts with insert_job: NAME."))
    return statements


def _attributes(key: str, value: str) -> list[tuple[str, str]]:
    if key in _FREE_TEXT:
        return [(key, value)]
    found, start = [], 0
    for each in _ANOTHER.finditer(value):
        if each[1]:
            found.append((key, value[start : each.start()].strip()))
            key, start = each[1].lower(), each.end()
    return [*found, (key, value[start:].strip())]


def _is_subcommand(key: str) -> bool:
    if _SUBCOMMAND.fullmatch(key) or _MEANT_AS_SUBCOMMAND.fullmatch(key):
        return True
    return key not in OF_JOBS and bool(get_close_matches(key, ["insert_job", "update_job"], cutoff=0.85))


def is_known(statement: Statement) -> bool:
    return bool(_SUBCOMMAND.fullmatch(statement.subcommand))


def _continues_a_list(statement: Statement, text: str) -> bool:
    if not (statement.subcommand.endswith("_job") and statement.attributes):
        return False
    key, value = statement.attributes[-1]
    # A description would take any text, even an attribute that has lost its colon.
    lost_its_colon = re.split(r"[\s=;]", text.lower())[0] in OF_JOBS and value.count('"') % 2 == 0
    is_whole = key == "description" and (lost_its_colon or _QUOTED.fullmatch(value))
    return key in LISTS and not is_whole
