"""What a job runs, and where: its command, its files, its variables and its exit codes."""

import re
import shlex

from easytask_tui.config.placeholders import VARIABLE_NAME, placeholders
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Document
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.needs import EstateNeeds
from easytask_tui.importers.jil.syntax import unquoted

NOT_CARRIED = "echo 'This job needs a hand: see its definition.' >&2; exit 1"
USUAL_ENV = {"AUTO_JOB_NAME": "${T:task_name}", "AUTORUN": "${E:EASYTASK_RUN_ID}"}
_GLOBAL = r"\$\$(?:\{(?P<braced>[^\s{}]+)\}|\((?P<bracketed>[^\s()]+)\)|(?P<bare>[A-Za-z_]\w*))"
_IN_COMMANDS = re.compile(rf"{_GLOBAL}|\\.|['\"]")
_IN_PATHS = re.compile(rf"{_GLOBAL}|\$\{{(?P<variable>[A-Za-z_]\w*)\}}|\$(?P<plain>[A-Za-z_]\w*)")
_SHELL_SYNTAX = {
    "": re.compile(r"""["'$`\\;&|<>()\n]|(^|\s)[~#]"""),
    '"': re.compile(r'["$`\\]'),
    "'": re.compile("'"),
}
_AUTOSYS_VARIABLE = re.compile(r"(?<!\$)\$\{?(AUTO(?:SERV|SYS|USER|PID|ROOT|_JOB_PID))\b")
_AUTOSYS_PROGRAM = re.compile(
    r"(?<![\w.-])(sendevent|autorep|autostatus|autocal_asc|job_depends|jil)(?![\w./-])"
)
_WINDOWS = re.compile(
    r"""^["']?([A-Za-z]:[\\/]|\\\\|%\w+%)|^\S+\.(bat|cmd|exe|ps1|vbs)\b|^(cmd /c|powershell\b)""", re.I
)
_ALL_CODES, _MOST_CODES_LISTED = frozenset(range(256)), 16


def task_fields(job: JilJob, needs: EstateNeeds) -> Document:
    fields = _place(job, needs)
    if job.kind in ("FW", "FT"):
        return {"wait_for": _watched(job, needs), **fields}
    if job.kind != "CMD":
        job.needs_hand(f"Jobs of the type {quoted(job.kind)} do not carry over.")
    elif not job["command"]:
        job.needs_hand("It has no command.")
    else:
        return _running(job, needs) | fields
    return {"cmd": NOT_CARRIED, **fields}


def _place(job: JilJob, needs: EstateNeeds) -> Document:
    machine = re.sub(
        _GLOBAL, lambda found: needs.global_variable(job, _name(found))[1] or found[0], job["machine"]
    )
    host, *others = re.findall(r"[^\s,]+", machine) or [None]
    if host and "$" in host:
        job.needs_hand(f"Its machine, {quoted(host)}, is a variable.")
    named = list(filter(None, [host, *others]))
    machines = [each for name in named for each in needs.estate.virtual_machines.get(name, [name])]
    if others and "," not in machine:
        job.cannot_read("machine")
    elif machines != named[:1]:
        if not (host := needs.host("-or-".join(named), machines)):
            job.cannot_read("machine")
    else:
        needs.listed["hosts"].update(named)
    user = job["owner"].partition("@")[0]
    profile = _path(job, needs, job["profile"])
    if profile is None:
        job.needs_hand("The path of its profile needs a shell to work it out.")
    for kind, value in (("users", user), ("profiles", profile)):
        needs.listed[kind].update(filter(None, [value]))
    env = dict(USUAL_ENV)
    if job.new_name != job.name:
        env["AUTO_JOB_NAME"] = job.name
    env |= _variables(job, needs)
    return {"run_on_host": host, "run_as_user": user, "profile": profile, "env": env}


def _variables(job: JilJob, needs: EstateNeeds) -> dict[str, str]:
    # With NAME set to ${E:NAME}, a task is REJECTED if the variable is unset, and does not run without it.
    variables = {name: f"${{E:{name}}}" for name in _AUTOSYS_VARIABLE.findall(job["command"])}
    for name in variables:
        needs.listed["variables"].add(name)
        job.differs(f"AutoSys set ${name}; here it must come from a profile or from [env].")
    written = job.attributes.get("envvars", "")
    for item in filter(str.strip, re.findall(r'(?:"[^"]*"|[^,])+', written)):
        name, equals, value = unquoted(item.strip()).partition("=")
        template = _path(job, needs, unquoted(value.strip()))
        if equals and VARIABLE_NAME.fullmatch(name.strip()) and template is not None:
            variables[name.strip()] = template
        else:
            job.cannot_read("envvars")
    return variables


def _watched(job: JilJob, needs: EstateNeeds) -> Document:
    if not (file := _path(job, needs, job["watch_file"])):
        job.needs_hand("Its watch_file is missing, or needs a shell to work it out.")
    elif _WINDOWS.search(file):
        job.needs_hand("It watches a file on Windows.")
    waits_to_exist = job["watch_file_type"].upper() in ("", "CREATE", "EXIST", "GENERATE")
    if not waits_to_exist or job["watch_file_change_type"] or job.is_on("watch_file_change_value"):
        job.needs_hand("It watches for a change, and wait_for waits only for a file to be there.")
    job.starts_otherwise("It gives up at its max_run_time, else at its next trigger or after a day.")
    steady = job.number("watch_no_change") * 60 or job.number("watch_interval") or 60
    return without_blanks(
        {"file": file or "?", "stable_for": f"{steady}s", "min_size": job.number("watch_file_min_size")}
    )


def without_blanks(fields: Document) -> Document:
    return {key: value for key, value in fields.items() if value}


def _running(job: JilJob, needs: EstateNeeds) -> Document:
    command = job["command"]
    if _WINDOWS.search(command):
        job.needs_hand("Its command is for Windows.")
    if program := _AUTOSYS_PROGRAM.search(command):
        job.needs_hand(f"Its command calls {program[1]}, which is part of AutoSys.")
    if any(placeholders(command)):
        job.needs_hand("Its command has text that would be taken for a placeholder.")
    fields: Document = {}
    lines = []
    if job["std_in_file"]:
        lines.append(f"exec < {_word(job, needs, job['std_in_file'])} || exit")
    for key, new_key, number in (("std_out_file", "stdout", ""), ("std_err_file", "stderr", "2")):
        if not (path := job[key].lstrip("> ")):
            continue
        path = unquoted(path)
        overwrites = job[key].startswith(">") and not job[key].startswith(">>")
        if overwrites:
            lines.insert(0, f": > {_word(job, needs, path)}")
        if template := _path(job, needs, path):
            fields[new_key] = template
        else:
            lines.append(f"exec {number}>> {_word(job, needs, path)} || exit")
            job.differs(f"A shell works out its {key}, so that output is not also kept with the run.")
    command, codes = _for_the_shell(job, needs, command), _success_codes(job)
    if not keeps_its_exit_code(job):
        command = _wrapped(command, codes)
    elif len(codes) > 1:
        fields["success_exit_codes"] = sorted(codes - {0})
    return {"cmd": "\n".join([*lines, command]), **fields}


def _name(found: re.Match[str]) -> str:
    return found["braced"] or found["bracketed"] or found["bare"] or ""


def _for_the_shell(job: JilJob, needs: EstateNeeds, command: str) -> str:
    """AutoSys pastes a global's text in. A variable does the same, unless the text is shell syntax."""
    quote = ""

    def replaced(found: re.Match[str]) -> str:
        nonlocal quote
        if not (name := _name(found)):
            if found[0] == quote or (quote, found[0]) == ("'", "\\'"):
                quote = ""
            elif not quote and found[0] in "'\"":
                quote = found[0]
            return found[0]
        variable, value = needs.global_variable(job, name)
        if _SHELL_SYNTAX[quote].search(value or ""):
            job.needs_hand(
                f"The value of the global {quoted(name)} is shell syntax, and a variable's is only text."
            )
        return f"'\"${{{variable}?}}\"'" if quote == "'" else f"${{{variable}?}}"

    return _IN_COMMANDS.sub(replaced, command)


def _word(job: JilJob, needs: EstateNeeds, path: str) -> str:
    if not re.search("[$`~]", path):
        return shlex.quote(path)
    return _for_the_shell(job, needs, '"' + re.sub("^~/", "$HOME/", path) + '"')


def _path(job: JilJob, needs: EstateNeeds, path: str) -> str | None:
    """The path with placeholders for its variables. None if it needs a shell."""
    if re.search("[$`]", _IN_PATHS.sub("", path)):
        return None

    def replaced(found: re.Match[str]) -> str:
        if name := _name(found):
            variable, value = needs.global_variable(job, name)
            if re.search("[$`]", value or ""):
                job.needs_hand(f"The value of the global {quoted(name)} needs a shell to work it out.")
            return "" if value == "" else f"${{E:{variable}}}"
        variable = found["variable"] or found["plain"]
        if variable == "AUTO_JOB_NAME":
            return "${T:task_name}" if job.new_name == job.name else job.name
        if variable not in ("HOME", "USER", "LOGNAME", "PATH", "HOSTNAME", *USUAL_ENV):
            needs.listed["variables"].add(variable)
        return f"${{E:{variable}}}"

    # A variable such as $YYMMDD needs the shell: as a placeholder it would be taken for a date.
    if re.search(r"(?<!\$)\$\{?((YY|MM|DD|HH|SS)_?)+\b", path, re.I):
        return None
    return _IN_PATHS.sub(replaced, path)


def _success_codes(job: JilJob) -> frozenset[int]:
    if job["fail_codes"]:
        return _ALL_CODES - _codes(job, "fail_codes")
    if job["success_codes"]:
        return _codes(job, "success_codes")
    return frozenset(range(min(job.number("max_exit_success"), 255) + 1))


def keeps_its_exit_code(job: JilJob) -> bool:
    return job.kind == "CMD" and 0 in (codes := _success_codes(job)) and len(codes) <= _MOST_CODES_LISTED


def has_plain_exit_codes(job: JilJob) -> bool:
    return job.kind == "CMD" and _success_codes(job) == {0}


def _codes(job: JilJob, key: str) -> frozenset[int]:
    ranges = [
        re.fullmatch(r"([0-9]{1,10})(?:-([0-9]{1,10}))?", each)
        for each in job[key].replace(" ", "").split(",")
    ]
    if not all(ranges):
        job.cannot_read(key)
    ends = {(int(each[1]), min(int(each[2] or each[1]), 255)) for each in ranges if each}
    return frozenset(code for low, high in ends for code in range(low, high + 1))


def _wrapped(command: str, codes: frozenset[int]) -> str:
    """For codes that `success_exit_codes` cannot list: too many, or without 0."""
    firsts, lasts = (sorted(code for code in codes if code + step not in codes) for step in (-1, 1))
    tests = [
        f"code == {low}" if low == high else f"(code >= {low} && code <= {high})"
        for low, high in zip(firsts, lasts, strict=True)
    ]
    return f"(\n{command}\n)\ncode=$?\n(( {' || '.join(tests) or 0} )) && exit 0\nexit $(( code ? code : 1 ))"
