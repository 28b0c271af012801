"""A process that answers reads for a scheduler, one at a time, until its input ends.

A question is a line of JSON, and then as many bytes of arguments as that says. An answer is a line with an HTTP
status and a length, and then that much gzip. It starts with an answer, which says whether it can work, and by reading
the store's URL, which is empty for SQLite.
"""

import gzip
import json
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from easytask_tui.config.workspace import Workspace
from easytask_tui.service import stores
from easytask_tui.service.reading import wire
from easytask_tui.service.reading.read import Local, Read
from easytask_tui.service.roles import ApiCaller
from easytask_tui.service.server import our_version

_WITH_READS = "reading.reads", "reading.engine_reads", "api.dry_run"  # the quickest to import first


@dataclass(frozen=True)
class ReadRequest:
    name: str
    caller: ApiCaller
    length: int


QUESTION = TypeAdapter(ReadRequest)


def named(name: str) -> Read[..., Any] | None:
    for module in _WITH_READS:
        if name not in Read.by_name:
            import_module(f"easytask_tui.service.{module}")
    return Read.by_name.get(name)


def answer(local: Local, question: ReadRequest, body: bytes) -> tuple[int, bytes]:
    read, local.client = named(question.name), question.caller
    assert read
    try:
        arguments = wire.to_arguments(read, body)
    except (ValueError, RecursionError) as invalid:
        return refusal(HTTPStatus.BAD_REQUEST, str(invalid)[:1000])
    try:
        return _packed(HTTPStatus.OK, wire.of_result(read, local.answer(read, **arguments)))
    except wire.ERRORS as error:
        return _packed(HTTPStatus.CONFLICT, [json.dumps(wire.of_error(error)).encode()])
    except Exception as fault:
        # Its message may quote a value that is not masked.
        place = traceback.extract_tb(fault.__traceback__)[-1]
        told = f"{type(fault).__name__} at {Path(place.filename).name}:{place.lineno}"
        return refusal(HTTPStatus.INTERNAL_SERVER_ERROR, f"the server failed to read {read.name} ({told})")


def refusal(status: int, reason: str) -> tuple[int, bytes]:
    return _packed(status, [json.dumps({"accepted": False, "reason": reason}).encode()])


def _packed(status: int, lines: Iterable[bytes]) -> tuple[int, bytes]:
    return status, gzip.compress(b"".join(lines), compresslevel=1)


def _write(status: int, body: bytes) -> None:
    sys.stdout.buffer.write(b"%d %d\n%b" % (status, len(body), body))
    sys.stdout.buffer.flush()


def main(root: str, version: str) -> None:
    if version != our_version():
        told = f"the server runs easytask {version}, and has {our_version()} installed since; restart its scheduler"
        return _write(*refusal(HTTPStatus.SERVICE_UNAVAILABLE, told))
    _write(HTTPStatus.OK, b"")
    workspace, url = Workspace(Path(root)), json.loads(sys.stdin.buffer.readline())
    local = Local(workspace, stores.server_at(url) if url else workspace.database)
    for line in sys.stdin.buffer:
        question = QUESTION.validate_json(line)
        _write(*answer(local, question, sys.stdin.buffer.read(question.length)))
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
