"""What the first release wrote to a worker's spool and sent through the broker is still understood."""

import json
from pathlib import Path

import pytest

from easytask_tui.runners.remote.messages import Orders, WorkerStatus
from easytask_tui.runners.remote.spool import SpooledAttempt

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize(
    ("name", "kind"), [("spooled", SpooledAttempt), ("status", WorkerStatus), ("orders", Orders)]
)
def test_every_field_is_read_and_written_back_the_same(name, kind):
    written = (FORMATS / f"{name}.json").read_text()
    read = kind.model_validate_json(written)
    assert json.loads(read.model_dump_json(exclude_defaults=kind is not SpooledAttempt)) == json.loads(
        written
    )
