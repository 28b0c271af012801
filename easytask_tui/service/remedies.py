"""Remedies and offers, as commands that can be pasted."""

import shlex
from dataclasses import asdict
from typing import Any

from easytask_tui.config.event_names import COMMANDS
from easytask_tui.engine.model.events import Answer, Remedy

_COMMANDS = {verb: command for command, verb in COMMANDS.items()}
_FLAGS = {"run_id": "--run"}


def command_of(remedy: Remedy) -> str:
    words = ["easytask", "events", _COMMANDS[remedy.verb], *filter(None, [remedy.target])]
    for option, value in remedy.options.items():
        words.append(_FLAGS.get(option) or f"--{option.replace('_', '-')}")
        words += [] if value is True else [str(value)]
    return shlex.join(words)


def suggestion(remedy: Remedy) -> str:
    return f"To {remedy.words}: {command_of(remedy)}"


def answer_record(answer: Answer) -> dict[str, Any]:
    record = asdict(answer)
    if answer.offer:
        record["offer"]["command"] = command_of(answer.offer)
    return record
