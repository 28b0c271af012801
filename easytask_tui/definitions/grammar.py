"""The syntax of a dependency: `(S:fetch) and not (F:audit)`."""

import re
from decimal import Decimal
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from easytask_tui.config.validation.limits import MAX_NESTING
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.expression import (
    OPERATORS,
    And,
    BadExpression,
    Compare,
    Expression,
    InState,
    Not,
    Or,
)
from easytask_tui.definitions.states import State

# An atom and its own brackets are one token, which keeps thousands of them quick to parse.
_GRAMMAR = r"""
    ?any_of: all_of (_OR all_of)*
    ?all_of: factor (_AND factor)*
    ?factor: ATOM -> in_state
           | COMPARISON -> comparison
           | _NOT factor -> negation
           | _OPEN any_of _CLOSE

    ATOM.2: /\(\s*/ STATE_AND_NAME /\s*\)/ | STATE_AND_NAME
    STATE_AND_NAME: /[A-Za-z]+\s*:\s*[^\s():;,&|!<>="']+/
    COMPARISON.3: /[Vv]\s*:\s*[^\s():<>=!]+\s*[<>=!]+\s*("[^"]*"|'[^']*'|[^\s()]+)/
    _OR: /or\b/i
    _AND: /and\b/i
    _NOT: /not\b/i
    _OPEN: "("
    _CLOSE: ")"

    %ignore /\s+/
"""
_LETTERS = {state.value for state in State}
_FORM = "A condition is a state letter and a name, as in (S:fetch). Join conditions with and, or and not."
_COMPARISON = re.compile(r".\s*:\s*([^\s<>=!]+)\s*([<>=!]+)\s*(.+)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?")
_COMPARISON_FORM = (
    'Write V:task.key > 1000, or V:task.key == "text". The operators are <, <=, >, >=, == and !=.'
)


def parse_by_grammar(text: str) -> Expression:
    parser = _lark().parse_interactive(text)
    nesting = _Nesting()
    try:
        for token in parser.iter_parse():
            nesting.follow(token)
        expression: Expression = parser.feed_token(Token("$END", ""))
    except UnexpectedCharacters as stop:
        offset = stop.pos_in_stream or 0
        word = text[offset:].split(maxsplit=1)[0]
        raise BadExpression(f"has an unexpected {quoted(word)}", offset, _FORM) from None
    except UnexpectedToken as stop:
        raise _out_of_place(stop, text, nesting) from None
    return expression


def _out_of_place(stop: UnexpectedToken, text: str, nesting: "_Nesting") -> BadExpression:
    wants_condition = "ATOM" in stop.expected
    if stop.token.type == "$END":
        if wants_condition:
            return BadExpression("ends where a condition should follow", len(text.rstrip()), _FORM)
        return BadExpression("has a bracket that is never closed", nesting.last_open, 'Add the ")".')
    offset = stop.token.start_pos or 0
    if wants_condition:
        return BadExpression(f"has {quoted(stop.token)} where a condition should be", offset, _FORM)
    if stop.token.type == "_CLOSE":
        return BadExpression("closes a bracket that was never opened", offset, 'Remove it, or add the "(".')
    return BadExpression(f"has no operator before {quoted(stop.token)}", offset, 'Add "and" or "or".')


class _Nesting:
    """Counts the brackets and `not`s around each token as it is read, so that the limit stops the parse."""

    def __init__(self) -> None:
        self._around: list[Token] = []

    @property
    def last_open(self) -> int:
        return self._around[-1].start_pos or 0

    def follow(self, token: Token) -> None:
        around = self._around
        if len(around) >= MAX_NESTING and (token.type == "_NOT" or token.startswith("(")):
            fault = f"is nested deeper than the limit of {MAX_NESTING} levels"
            raise BadExpression(fault, token.start_pos or 0, "Remove the brackets that are not needed.")
        if token.type in ("_OPEN", "_NOT"):
            around.append(token)
        elif token.type in ("ATOM", "COMPARISON", "_CLOSE"):
            if token.type == "ATOM":
                _check_letter(token)
            elif token.type == "_CLOSE" and around:
                around.pop()
            while around and around[-1].type == "_NOT":
                around.pop()


def _split(atom: Token) -> tuple[str, str]:
    letter, _, name = atom.strip("()").partition(":")
    return letter.strip().upper(), name.strip()


def _check_letter(atom: Token) -> None:
    letter, _ = _split(atom)
    if letter in _LETTERS:
        return
    offset = (atom.start_pos or 0) + atom.upper().index(letter)
    remedy = "Use one of " + ", ".join(f"{state.value} ({state.name})" for state in State) + "."
    if letter == "V":
        raise BadExpression("has a value that is compared with nothing", offset, _COMPARISON_FORM)
    raise BadExpression(f"has the unknown state letter {quoted(letter)}", offset, remedy)


def _comparison(token: Token) -> Compare:
    match = _COMPARISON.fullmatch(token)
    assert match  # the token has the same form
    value, operator, literal = match.groups()
    name, _, key = value.rpartition(".")

    def refusal(fault: str, part: int) -> BadExpression:
        return BadExpression(fault, (token.start_pos or 0) + match.start(part), _COMPARISON_FORM)

    if not (name and key):
        raise refusal(f"has {quoted(value)}, which is not a task, a dot and a key", 1)
    if operator not in OPERATORS:
        raise refusal(f"has the unknown operator {quoted(operator)}", 2)
    if _NUMBER.fullmatch(literal):
        return Compare(name, key, operator, Decimal(literal))
    if len(literal) < 2 or literal[0] not in "\"'" or literal[-1] != literal[0]:
        raise refusal(f"has {quoted(literal)}, which is neither a number nor text in quotes", 3)
    if operator not in ("==", "!="):
        raise refusal(f"compares text with {operator}, which needs a number", 3)
    return Compare(name, key, operator, literal[1:-1])


class _ToExpression(Transformer[Token, Expression]):
    def in_state(self, tokens: list[Token]) -> Expression:
        return InState(*_split(tokens[0]))

    def comparison(self, tokens: list[Token]) -> Expression:
        return _comparison(tokens[0])

    def negation(self, operands: list[Expression]) -> Expression:
        return Not(operands[0])

    def all_of(self, operands: list[Expression]) -> Expression:
        return And(tuple(operands))

    def any_of(self, operands: list[Expression]) -> Expression:
        return Or(tuple(operands))


@cache
def _lark() -> Lark:
    return Lark(_GRAMMAR, start="any_of", parser="lalr", lexer="basic", transformer=_ToExpression())
