"""From the entries of a crontab to definitions, with a note for whatever cannot carry over."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from easytask_tui.config.placeholders import VARIABLE_NAME, placeholders
from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import Problem, in_order, with_remedy
from easytask_tui.definitions.catalogue import Document, Source
from easytask_tui.definitions.crontab.naming import names_for
from easytask_tui.definitions.crontab.reading import Crontab, CrontabEntry
from easytask_tui.definitions.loader import load_documents

_CRONS_OWN = {"SHELL": "/bin/sh", "PATH": "/usr/bin:/bin"}
_MAIL = 'Output is kept with each run instead. Give the task an "alert" to hear of failures.'
_NOT_CARRIED = {
    "MAILTO": _MAIL,
    "MAILFROM": _MAIL,
    "CONTENT_TYPE": _MAIL,
    "CONTENT_TRANSFER_ENCODING": _MAIL,
    "RANDOM_DELAY": "The jobs start at their exact times.",
    "LOGNAME": "Cron does not let a crontab change it either.",
}
# Words, pipes and redirections mean the same to every Bourne shell. Builtins such as echo do not.
_PLAIN = re.compile(r"(?!.*(&>|<<<|\|&|\+=|>& *[^\d -]))[\w@%+=:,./~ \t<>|&;-]*")
_BUILTIN = re.compile(r"(^|[\s;|&])(echo|printf|source|test|time|kill|read|set|export|let|type|\.)(\s|$)")
_IDENTITY = ("cron", "cmd", "run_as_user", "run_on_host", "timezone", "env")


@dataclass
class Conversion:
    documents: list[Document] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # where each came from
    problems: list[Problem] = field(default_factory=list)  # with any error, nothing may be written


def convert(
    file: str, crontab: Crontab, settings: Settings, existing: Iterable[Document], shared: Document
) -> Conversion:
    """`shared` holds the fields that every job gets."""
    done = Conversion(problems=list(crontab.problems))

    def note(line: int, fault: str, remedy: str) -> None:
        done.problems.append(Problem("warning", file, line, with_remedy(fault, remedy)))

    for line, name, value in crontab.settings:
        if name in _NOT_CARRIED and value:
            note(line, f"{name} does not carry over", _NOT_CARRIED[name])
        elif not VARIABLE_NAME.fullmatch(name):
            note(line, f"the variable {name!r} does not carry over", "A shell cannot name it; rename it.")

    taken = {str(document.get("name")): document for document in existing}
    known = {_identity(document): name for name, document in taken.items() if "cron" in document}
    unused: dict[str, Iterator[str]] = {}
    for entry in crontab.entries:
        fields = _fields(entry, shared)
        if entry.times.lower() == "@reboot":
            note(entry.line, "@reboot is not imported", "Leave it in cron, or make a systemd unit of it.")
        elif twin := known.get(_identity(fields)):
            note(
                entry.line,
                f'this is not imported again: it is already there as "{twin}"',
                "Nothing needs doing.",
            )
        else:
            first = next(names := names_for(entry.command))
            name = (
                first
                if first not in taken
                else next(each for each in unused.setdefault(first, names) if each not in taken)
            )
            taken[name] = {"name": name, **fields}
            done.documents.append(taken[name])
            done.lines.append(entry.line)
    sources = (Source(file, line) for line in done.lines)
    done.problems = in_order(
        [*done.problems, *load_documents(zip(sources, done.documents, strict=True), settings).problems]
    )
    return done


def _identity(document: Document) -> str:
    return repr([document.get(key) or None for key in _IDENTITY])


def _fields(entry: CrontabEntry, shared: Document) -> Document:
    variables = _CRONS_OWN | {
        name: value
        for name, value in entry.variables.items()
        if VARIABLE_NAME.fullmatch(name) and name != "LOGNAME"
    }
    # In `env` these would be taken for placeholders, which cron knows nothing of.
    literal = {name: value for name, value in variables.items() if any(placeholders(value))}
    fields = {
        "description": entry.comment,
        "cron": entry.times,
        "cmd": _command(entry, variables["SHELL"] or _CRONS_OWN["SHELL"], literal),
        "cwd": entry.variables.get("HOME") or "~",
        "run_as_user": entry.user,
        **shared,
        **({"timezone": zone} if (zone := entry.variables.get("CRON_TZ")) else {}),
        "env": {name: value for name, value in variables.items() if name not in literal},
    }
    return {key: value for key, value in fields.items() if value not in (None, "")}


def _command(entry: CrontabEntry, shell: str, literal: dict[str, str]) -> str:
    """As it was written wherever bash would do the same with it; else handed to the crontab's own shell."""
    command = entry.command if entry.command.endswith("\\ ") else entry.command.rstrip(" \t")
    kind = shell.rpartition("/")[2]
    same_in_bash = kind == "bash" or (
        kind in ("sh", "dash") and _PLAIN.fullmatch(command) and not _BUILTIN.search(command)
    )
    if command and same_in_bash and not (entry.input or literal or any(placeholders(command))):
        return command
    feed = f"printf %s {_word(entry.input)} | " if entry.input else ""
    assignments = "".join(f"{name}={_word(value)} " for name, value in literal.items())
    return f"{feed}{assignments}{_word(shell)} -c {_word(command)}"


def _word(text: str) -> str:
    """Quoted for the shell, and with any `${E:X}` broken up so that it stays text."""
    word = shlex.quote(text)
    return word.replace("${", "$''{") if any(placeholders(text)) else word
