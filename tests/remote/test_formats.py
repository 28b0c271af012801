"""What the first release wrote to a worker's spool is still understood."""

import shutil
from pathlib import Path

from easytask_tui.runners.remote.broker import first_format
from easytask_tui.runners.remote.spool import Spool


def test_an_entry_is_upgraded_once_and_in_place(tmp_path):
    spool = Spool(tmp_path, tmp_path)
    (tmp_path / "entries").mkdir()
    shutil.copy(
        Path(__file__).parent / "formats/spooled.json", tmp_path / "entries/2026-03-09_6.1.abc.w.json"
    )
    for _ in range(2):
        first_format.upgrade(spool)
        [entry] = spool.entries()
        assert (entry.local_key, entry.boot) == ("2026-03-09/6.1.abc.w", "boot")
        assert (entry.assignment["name"], entry.assignment["kill_grace"]) == ("etl/load", 10)
