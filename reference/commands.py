from collections.abc import Iterator
from typing import Any

import typer

from easytask_tui.cli.main import app
from easytask_tui.definitions.fields.glossary import GLOSSARY
from reference.markdown import bullets, paragraph

# A command that has all the options of a set shows the set's name. Their meanings are those of `rerun`.
_SETS = {
    "RUN": ("--run", "--at", "--run-date"),
    "MANY": ("--all-runs", "--filter"),
    "EVENT": ("--note", "--dry-run"),
}
_FIELD_FLAGS = {f"--{name.replace('_', '-')}" for name in GLOSSARY}


def blocks() -> Iterator[str]:
    root: Any = typer.main.get_command(app)  # Typer's classes for commands and options are private
    commands = dict(_commands(root))
    names: dict[tuple[str, ...], list[str]] = {}  # a command may have several
    for name, command in commands.items():
        names.setdefault((command.help, *map(_flag, _options(command))), []).append(name)

    yield "# Command line"
    yield paragraph(
        "`easytask COMMAND --help` explains each option. A TARGET is a full name (`group/task`), a bare name if it is "
        "unique, or a `tid` or `gid`. Commands that print data take `-o`. For that and for exit codes, see "
        "[Scripts and the API](api.md)."
    )
    yield "## Options before the command"
    yield bullets(f"`{' '.join(option.opts)}`: {option.help}" for option in _options(root))
    yield "## Shared options"
    of_rerun = {_flag(option): option for option in _options(commands["rerun"])}
    yield bullets(
        f"{label}, `{' '.join([*of_rerun[flag].opts, of_rerun[flag].metavar or '']).strip()}`: {of_rerun[flag].help}"
        for label, flags in _SETS.items()
        for flag in flags
    )
    yield "FIELDS is a flag for each [field](fields.md): `retry_attempts` is `--retry-attempts`."
    yield "## Commands"
    yield bullets(_line(name, commands[name], aliases) for name, *aliases in names.values())


def _commands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    context = typer.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if hasattr(command, "list_commands"):
            yield from _commands(command, f"{prefix}{name} ")
        elif not command.hidden:
            yield prefix + name, command


def _options(command: Any) -> list[Any]:
    return [each for each in command.params if each.param_type_name == "option" and not each.hidden]


def _flag(option: Any) -> str:
    """Its long name, and a field's own name if it has several."""
    return str(max(option.opts, key=lambda flag: (flag in _FIELD_FLAGS, flag.startswith("--"))))


def _argument(argument: Any) -> str:
    return str(argument.metavar or (argument.name if argument.required else f"[{argument.name}]")).upper()


def _line(name: str, command: Any, aliases: list[str]) -> str:
    arguments = [_argument(each) for each in command.params if each.param_type_name == "argument"]
    flags = [flag for flag in map(_flag, _options(command)) if flag != "--output"]
    sets = {label: set(each) for label, each in _SETS.items() if set(each) <= set(flags)}
    if name.endswith((" create", " update")):
        sets["FIELDS"] = _FIELD_FLAGS
    own = [flag for flag in flags if not any(flag in each for each in sets.values())]
    also = "".join(f" or `{alias}`" for alias in aliases)
    parts = [f"**`{' '.join([name, *arguments])}`**{also}:", command.help.partition("\n")[0]]
    if own or sets:
        parts.append(f"`{' '.join([*own, *sets])}`")
    return " ".join(parts)
