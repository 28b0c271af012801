"""Input past a limit is refused by name, in a process whose memory and processor time are capped."""

import json
import resource
from contextlib import suppress
from subprocess import PIPE

import pytest

from easytask_tui.config.validation.limits import MAX_FILE_BYTES
from tests.definitions.documents import group


def bomb(first, level):
    lines = [f"x-0: &a0 {first}", *(f"x-{n}: &a{n} {level(f'*a{n - 1}')}" for n in range(1, 60))]
    return "\n".join([*lines, "tasks: *a59"])


def nine(alias):
    return f"[{', '.join([alias] * 9)}]"


def wide_flow():
    members = {f"t{n}": {"section": "ab"[n % 2]} for n in range(2002)}
    return json.dumps(group("g", {"flow": "a >> b"}, **members))


PAST_A_LIMIT = {
    "big.json": (lambda: " " * (MAX_FILE_BYTES + 1), "64 MB"),
    "deep.json": (lambda: "[" * 5_000_000, "100 levels"),
    "deep.yaml": (lambda: "[" * 5_000_000, "100 levels"),
    "deep-dashes.yaml": (lambda: "- " * 5_000_000, "100 levels"),
    "deep-aliases.yaml": (lambda: bomb("x", lambda alias: f"[[{alias}]]"), "100 levels"),
    "deep-expression.json": (lambda: json.dumps({"name": "g", "dependency": "(" * 1_000_000}), "100 levels"),
    "many.json": (lambda: '{"name": "a", "cmd": "x"}\n' * 2_000_001, "2,000,000 definitions"),
    "many.yaml": (lambda: "- {name: a, cmd: x}\n" * 2_000_001, "2,000,000 definitions"),
    "many-numbers.json": (lambda: "1," * 30_000_000, "2,000,000 definitions"),
    "many-words.yaml": (lambda: "- a\n" * 15_000_000, "2,000,000 definitions"),
    "bomb-of-tasks.yaml": (lambda: bomb("{name: a, cmd: x}", nine), "2,000,000 definitions"),
    "bomb-of-words.yaml": (lambda: bomb("lol", nine), "2,000,000 definitions"),
    "bomb-of-keys.yaml": (lambda: bomb("{}", lambda alias: f"{{a: {alias}, b: {alias}}}"), "64 MB"),
    "bomb-of-merges.yaml": (lambda: bomb("{a: b}", lambda alias: f"{{<<: {nine(alias)}}}"), "64 MB"),
    "bomb-of-text.yaml": (lambda: bomb("x" * 1_000_000, nine), "64 MB"),
    "flow.json": (wide_flow, "1,000,000 dependencies"),
    "long.json": (lambda: '{"name": "a", "cmd": "x", "max_run_time": "3651d"}', "3650 days"),
}


def cap(pid):
    with suppress(ProcessLookupError):  # it has answered already
        resource.prlimit(pid, resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.prlimit(pid, resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("file", PAST_A_LIMIT)
def test_past_a_limit(file, make_workspace):
    place, (text, limit) = make_workspace(), PAST_A_LIMIT[file]
    (path := place.root / "jobs" / file).write_text(text())
    check = place.spawn("check", stdout=PIPE, stderr=PIPE, text=True)
    cap(check.pid)
    said, complaints = check.communicate()
    path.unlink()
    assert check.returncode == 1 and "Traceback" not in complaints, complaints
    assert "limit" in said and limit in said
