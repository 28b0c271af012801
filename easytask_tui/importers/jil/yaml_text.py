"""Definitions as YAML for people to read, with the JIL of whatever needs a hand above it."""

from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import Any

import yaml

from easytask_tui.config.validation.wording import printable
from easytask_tui.definitions.catalogue import Document
from easytask_tui.importers.jil.converting import Definition
from easytask_tui.importers.jil.jobs import JilJob

_SHARED = ("run_on_host", "run_as_user", "profile", "env", "stdout", "stderr", "task_accept_expiry_time")
_ONE_LINE = 1 << 30


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: Any, text: str) -> Any:
    style = "|" if "\n" in text else None
    if not text.replace("\n", "").isprintable():
        style = '"'  # only this style has escapes
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def yaml_of(definitions: Sequence[Definition]) -> str:
    return "\n".join(["# Imported from AutoSys.\n", *("".join(_top(each)) for each in definitions)])


def _top(top: Definition) -> Iterator[str]:
    first, *others = [each.fields for each in top.members] or [{}]
    defaults = {
        key: first[key]
        for key in _SHARED
        if key in first and others and all(each.get(key) == first[key] for each in others)
    }
    yield _comment(top.job) + _item(top.fields | ({"defaults": defaults} if defaults else {}))
    if top.members:
        yield "  tasks:\n"
    described = {top.job}
    for member in top.members:
        comment = ""
        for job in (*member.job.boxes[::-1], member.job):
            comment += "" if job in described else _comment(job)
            described.add(job)
        own = {key: value for key, value in member.fields.items() if key not in defaults}
        yield indent(comment + _item(own), "    ", lambda line: True)


def _item(fields: Document) -> str:
    text: str = yaml.dump([fields], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_ONE_LINE)
    return text


def _comment(job: JilJob) -> str:
    said = job.top.outcome.timing if job.box else []
    notes = dict.fromkeys([*job.outcome.timing, *job.outcome.differences])
    lines = [f"Differs: {each}" for each in notes if each not in said]
    if job.outcome.obstacles:
        lines += ["Needs a hand. In AutoSys it was:", *(f"  {line}" for line in job.lines if line.strip())]
    return "".join(f"# {printable(line.expandtabs().rstrip())}\n" for line in lines)
