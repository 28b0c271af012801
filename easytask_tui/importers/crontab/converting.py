"""From the entries of a crontab to definitions, with a note for whatever cannot carry over."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

from easytask_tui.config.placeholders import VARIABLE_NAME, placeholders
from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import FileProblem, error, with_remedy
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import Document, Source
from easytask_tui.definitions.loader import load_documents
from easytask_tui.importers.crontab import installed, programs
from easytask_tui.importers.crontab.crons import CronProgram
from easytask_tui.importers.crontab.job_names import name_for
from easytask_tui.importers.crontab.profiles import Profiles, variables_in
from easytask_tui.importers.crontab.reading import Crontab, CrontabEntry
from easytask_tui.importers.crontab.times import plain_times
from easytask_tui.importers.naming import FreeNames
from easytask_tui.importers.report import Outcome
from easytask_tui.importers.writing import Folder, NewFile

_CRON_DEFAULTS = {"SHELL": "/bin/sh", "PATH": "/usr/bin:/bin"}
_MAIL = 'Output is kept with each run instead. Give the task an "alert" to hear of failures.'
_NOT_CARRIED = {
    "MAILTO": _MAIL,
    "MAILFROM": _MAIL,
    "CONTENT_TYPE": _MAIL,
    "CONTENT_TRANSFER_ENCODING": _MAIL,
    "RANDOM_DELAY": "The jobs start at their exact times.",
    "MLS_LEVEL": "The jobs have the SELinux context of the scheduler.",
    "XDG_SESSION_CLASS": "No PAM session is opened for a job.",
    "LOGNAME": "Cron does not let a crontab change it either.",
}
_BACKSLASHES = {
    CronProgram.DEBIAN: (
        "each \\\\ in this command became one backslash, as in Debian's and Ubuntu's cron",
        "If the crontab comes from cronie (Red Hat, Fedora, SUSE, Arch), which keeps both, give --cron cronie.",
    ),
    CronProgram.CRONIE: (
        "each \\\\ in this command stays two backslashes, as in cronie",
        "If the crontab comes from Debian's or Ubuntu's cron, which makes one of them, give --cron debian.",
    ),
}
# Words, pipes and redirections mean the same to every Bourne shell. Builtins such as echo do not.
_PLAIN = re.compile(r"(?!.*(&>|<<<|\|&|\+=|[=:]~|>& *[^\d -]))[\w@%+=:,./~ \t<>|&;-]*")
_BUILTIN = re.compile(r"(^|[\s;|&])(echo|printf|source|test|time|kill|read|set|export|let|type|\.)(\s|$)")
_ANOTHER_FIELD = re.compile(r"(?:[\d*?/,#LW-]|sun|mon|tue|wed|thu|fri|sat)++[ \t]", re.IGNORECASE)
_IDENTITY = ("cron", "cmd", "run_as_user", "run_on_host", "timezone")


@dataclass
class Conversion:
    jobs: list[tuple[Outcome, Document]] = field(default_factory=list)
    problems: list[FileProblem] = field(default_factory=list)  # an error is a line that was refused
    files: list[NewFile] = field(default_factory=list)


@dataclass
class CrontabConverter:
    workspace: Workspace
    settings: Settings
    existing: list[Document]
    shared: Document  # the fields that every job gets
    still_run: Mapping[tuple[str, str], str]  # lines to refuse, as `installed_lines` gives them

    def convert(self, file: str, stem: str, crontab: Crontab) -> Conversion:
        done = Conversion(problems=[*crontab.problems, *_notes_on_settings(file, crontab)])
        names = FreeNames(str(document.get("name")) for document in self.existing)
        entries = {entry.line: entry for entry in crontab.entries}
        for entry, fields in self._new_jobs(file, crontab, done.problems):
            outcome = Outcome(Source(file, entry.line), names.take(name_for(entry.command)))
            outcome.differences += self._differences(entry, fields, crontab.cron)
            done.jobs.append((outcome, {"name": outcome.name, **fields}))
        errors = load_documents(
            ((each.source, document) for each, document in done.jobs), self.settings
        ).errors
        refused = {each.line for each in errors}
        done.problems += errors
        done.jobs = [job for job in done.jobs if job[0].source.line not in refused]

        profiles = Profiles(self.workspace, stem, are_sent=self._is_remote)
        uses = Counter(item for each, _ in done.jobs for item in entries[each.source.line].variables.items())
        for outcome, document in done.jobs:
            shared = {name: value for name, value in document["env"].items() if uses[name, value] > 1}
            profile, moved = profiles.holding(shared, document.get("run_as_user"))
            env = {name: value for name, value in document.pop("env").items() if name not in moved}
            document |= {key: value for key, value in (("profile", profile), ("env", env)) if value}
            done.problems += (FileProblem("warning", *outcome.source, each) for each in outcome.differences)
        if done.jobs:
            text = json.dumps([document for _, document in done.jobs], indent=2, ensure_ascii=False)
            done.files = [
                *profiles.files,
                NewFile(Folder(self.workspace, "jobs").new(stem, ".json"), text + "\n"),
            ]
        return done

    @property
    def _is_remote(self) -> bool:
        return self.shared.get("run_on_host") not in (None, "localhost")

    def _new_jobs(
        self, file: str, crontab: Crontab, problems: list[FileProblem]
    ) -> Iterator[tuple[CrontabEntry, Document]]:
        read_profile = cache(partial(variables_in, self.workspace))
        known = {
            _identity(each, read_profile(each["profile"]) if "profile" in each else {}): each["name"]
            for each in self.existing
            if "cron" in each
        }
        words = {
            entry.line: programs.leading_word(entry.command, _variables(entry)["PATH"])
            for entry in crontab.entries
            if entry.user is None
        }
        has_users = any(map(programs.is_user, filter(None, set(words.values()))))
        for entry in crontab.entries:
            fields, note = _fields(entry, self.shared), partial(FileProblem, "warning", file, entry.line)
            if entry.times.lower() == "@reboot":
                remedy = "Leave it in cron, or make a systemd unit of it."
                problems.append(note(with_remedy("@reboot is not imported", remedy)))
            elif existing := known.get(_identity(fields, {})):
                problems.append(note(f'this is not imported again: it is already there as "{existing}".'))
            elif refusal := self._refusal(entry, words.get(entry.line) if has_users else None):
                problems.append(error(file, entry.line, *refusal))
            else:
                yield entry, fields

    def _refusal(self, entry: CrontabEntry, user: str | None) -> tuple[str, str] | None:
        shell = _variables(entry)["SHELL"]
        if user:
            remedy = (
                "If this crontab has a user column, give --system. If it is a program, give its full path."
            )
            return f"the command starts with {quoted(user)}, which looks like a user's name", remedy
        if not entry.times.startswith("@") and _ANOTHER_FIELD.match(f"{entry.user or entry.command} "):
            return (
                "this has more than five time fields",
                'Leave out seconds and years. For seconds, use "every".',
            )
        if entry.user and not re.fullmatch(r"[\w.@\\$-]+", entry.user):
            return f"{quoted(entry.user)} is not a user's name", "With no user column, leave out --system."
        if re.search(r"\s", shell):
            remedy = "Cron takes all of it for a program's path. Set SHELL to the path alone."
            return f"this job's SHELL is {quoted(shell)}, which would never start", remedy
        if re.search("[\ud800-\udfff]", "".join([entry.command, entry.input, *entry.variables.values()])):
            return "this job, or a variable above it, is not UTF-8 text", "Save the crontab as UTF-8."
        if place := self.still_run.get(installed.key(entry)):
            remedy = "Give --inactive to import it switched off, or --active if you will take it out of cron first."
            return f"cron still runs this, from {place}, so it would run twice", remedy
        return None

    def _differences(self, entry: CrontabEntry, fields: Document, cron: CronProgram) -> Iterator[str]:
        if entry.has_two_backslashes:
            yield with_remedy(*_BACKSLASHES[cron])
        if "~" in entry.times:
            yield f"cronie picks its time at random; here it is always {quoted(fields['cron'])}."
        path = _variables(entry)["PATH"]
        if self._is_remote:  # its programs are on another machine
            return
        for program in programs.missing_programs(entry.command, path):
            found = programs.elsewhere(program)
            where = f"It is at {found}: add its folder" if found else "Add its folder"
            remedy = f"{where} to the job's PATH. Some crons, such as Ubuntu's, pass on a longer one."
            yield with_remedy(f"{quoted(program)} is not on this job's PATH, {quoted(path)}", remedy)


def _notes_on_settings(file: str, crontab: Crontab) -> Iterator[FileProblem]:
    for line, name, value in crontab.settings:
        if name in _NOT_CARRIED and value:
            note = f"{name} does not carry over", _NOT_CARRIED[name]
        elif not VARIABLE_NAME.fullmatch(name):
            note = f"the variable {name!r} does not carry over", "A shell cannot name it; rename it."
        elif name == "CRON_TZ" and value:
            remedy = "Debian's and Ubuntu's cron ignore CRON_TZ. If the jobs come from one, remove their \"timezone\"."
            note = (
                f"CRON_TZ is assumed to put the times below it in {quoted(value)}, as it does in cronie",
                remedy,
            )
        elif name == "TZ" and value:
            note = "TZ reaches the commands, and does not move their times", 'To move them, set "timezone".'
        else:
            continue
        yield FileProblem("warning", file, line, with_remedy(*note))


def _identity(document: Document, from_profile: dict[str, str]) -> str:
    variables = from_profile | document.get("env", {})
    return repr([sorted(variables.items()), *(document.get(key) or None for key in _IDENTITY)])


def _variables(entry: CrontabEntry) -> dict[str, str]:
    return _CRON_DEFAULTS | {
        name: value
        for name, value in entry.variables.items()
        if VARIABLE_NAME.fullmatch(name) and name != "LOGNAME"
    }


def _fields(entry: CrontabEntry, shared: Document) -> Document:
    variables = _variables(entry)
    # In `env` these would be taken for placeholders, which cron knows nothing of.
    literal = {name: value for name, value in variables.items() if any(placeholders(value))}
    fields = {
        "description": entry.comment,
        "cron": plain_times(entry.times, entry.command),
        "cmd": _command(entry, variables["SHELL"] or _CRON_DEFAULTS["SHELL"], literal),
        "cwd": entry.variables.get("HOME") or "~",
        "run_as_user": entry.user,
        **shared,
        **({"timezone": zone} if (zone := entry.variables.get("CRON_TZ")) else {}),
        "env": {name: value for name, value in variables.items() if name not in literal},
    }
    return {key: value for key, value in fields.items() if value not in (None, "")}


def _command(entry: CrontabEntry, shell: str, literal: dict[str, str]) -> str:
    """The command unchanged if bash would run it in the same way. Otherwise it is run by the crontab's shell."""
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
