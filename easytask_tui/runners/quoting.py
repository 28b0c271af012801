"""Turning each `${E:NAME}` of a command into a reference that bash expands where it stands.

No value is ever put into the script, so even a command that is misread here cannot run one as code.
`${V+"$V"}` is exactly one word whether it is bare, in double quotes or in a here-document. That leaves
the places where bash expands nothing: single quotes, and here-documents with a quoted delimiter.
"""

import re
from typing import NamedTuple

from easytask_tui.runners.order import VALUE_PREFIX, Template

# While a command is read, a variable is its name between two NULs, which no command contains.
_VARIABLE = re.compile(r"\0(\w+)\0")
_EXPANSIONS = r"[\\$]?\0\w+\0 | \\. | \$\$ | \$\(\( | \$\( | \$\{ | `"
_WORD_START = r"(?<![^\s;&|(])"
_TOKEN_IN_TEXT = re.compile(rf"""{_EXPANSIONS} | ["}}]""", re.VERBOSE | re.DOTALL)
_TOKEN_IN_CODE = re.compile(
    rf"""{_EXPANSIONS}
    | \$'(?:\\.|[^'\\])*' | '[^']*' | \(\( | ["()}}\n] | <<<
    | <<(?P<dash>-?)[ \t]*(?P<delimiter>(?:'[^']*'|"[^"]*"|\\.|[^\s;&|()<>'"\\])+)
    | {_WORD_START}(?: \#[^\n]* | case(?=\s+(?:"[^"]*"|\S)+?\s+in\s) | esac\b )
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED_PART = re.compile(r"""'([^']*)'|"([^"]*)"|\\(.)""")

# What the reader can be inside of, named by how it opens.
_DOUBLE_QUOTES, _BRACES, _QUOTED_BRACES, _DOCUMENT, _ARITHMETIC = '"', "${", '"${', "<<", "(("
_TEXT = (_DOUBLE_QUOTES, _QUOTED_BRACES, _DOCUMENT)
_CLOSERS = {
    _DOUBLE_QUOTES: '"',
    _BRACES: "}",
    _QUOTED_BRACES: "}",
    _ARITHMETIC: ")",
    "(": ")",
    "`": "`",
    "case": "esac",
}


def script_for(command: Template) -> str:
    return command[0] if len(command) == 1 else _ScriptReader("\0".join(command)).rewrite()


def _refer(text: str, quote: str = "", requote: str = "") -> str:
    def reference(match: re.Match[str]) -> str:
        name = VALUE_PREFIX + match[1]
        return f'{quote}${{{name}+"${name}"}}{requote}'

    return _VARIABLE.sub(reference, text)


class _Document(NamedTuple):
    """A here-document whose body starts on the next line."""

    operator: re.Match[str]
    place: int  # of the operator, among the pieces written


class _ScriptReader:
    def __init__(self, text: str, inside: str = "") -> None:
        self._text = text
        self._position = 0
        self._inside = [inside]
        self._written: list[str] = []
        self._documents: list[_Document] = []

    def rewrite(self) -> str:
        while True:
            pattern = _TOKEN_IN_TEXT if self._inside[-1] in _TEXT else _TOKEN_IN_CODE
            match = pattern.search(self._text, self._position)
            if match is None:
                return "".join(self._written) + self._text[self._position :]
            self._written.append(self._text[self._position : match.start()])
            self._position = match.end()
            self._take(match)

    def _take(self, match: re.Match[str]) -> None:
        token, inside = match[0], self._inside[-1]
        if token.startswith("#") and inside in (_BRACES, _ARITHMETIC, "`"):
            # Not a comment, or one that the closing backtick ends.
            token = token.partition("`")[0] if inside == "`" else "#"
            self._position = match.start() + len(token)
        elif token.startswith("<<") and inside in (_BRACES, _ARITHMETIC):
            token, self._position = "<<", match.start() + 2
        elif match.lastgroup == "delimiter":
            self._documents.append(_Document(match, len(self._written)))
        elif token.startswith(("'", "$'")):
            token = _refer(token, "'", "'" if token[0] == "'" else "$'")
        elif token.startswith(("$\0", "\\\0")):  # the sign before it must not swallow the reference
            token = token[1:] if token[0] == "\\" and inside not in _TEXT else "\\" + token
        else:
            self._nest(token, inside)
        self._written.append(_refer(token))
        if token == "\n":
            while self._documents:
                self._take_body(self._documents.pop(0))

    def _nest(self, token: str, inside: str) -> None:
        if token == _CLOSERS.get(inside):
            self._inside.pop()
        elif token in ("$((", "(("):
            self._inside += [_ARITHMETIC, _ARITHMETIC]
        elif token == "$(" or (token == "(" and inside != _BRACES):
            self._inside.append(_ARITHMETIC if token == "(" and inside == _ARITHMETIC else "(")
        elif token == "${":
            self._inside.append(_QUOTED_BRACES if inside in _TEXT else _BRACES)
        elif token in ("`", "case") or (token == '"' and inside != _DOCUMENT):
            self._inside.append(token)

    def _take_body(self, document: _Document) -> None:
        dash, word = document.operator["dash"], document.operator["delimiter"]
        delimiter = _QUOTED_PART.sub(r"\1\2\3", word)
        last_line = re.compile(("^\t*" if dash else "^") + re.escape(delimiter) + r"$|\Z", re.MULTILINE)
        end = last_line.search(self._text, self._position)
        assert end is not None
        body, closing = self._text[self._position : end.start()], end[0]
        self._position = end.end()
        if word == delimiter:
            body = _ScriptReader(body, _DOCUMENT).rewrite()
        elif "\0" in body:  # it becomes a document that expands, with all else in it escaped
            body = _refer(re.sub(r"[\\$`]", r"\\\g<0>", body))
            closing = "EASYTASK_END"
            while closing in body:
                closing += "_"
            self._written[document.place] = f"<<{dash}{closing}"
        if self._text.startswith("\n", self._position):
            closing += "\n"
            self._position += 1
        self._written += [body, closing]
