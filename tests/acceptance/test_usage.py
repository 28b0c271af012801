"""What an attempt used of its host."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.machine import need_root

MIB = 1 << 20
FILL = (
    f"{sys.executable} -c 'import time; held = b\"x\" * (200 << 20)\nwhile time.process_time() < 0.5: pass'"
)


def test_history_has_the_processor_time_and_the_peak_memory(make_workspace):
    place = make_workspace({"name": "large", "cmd": f"{FILL}; true"}, {"name": "small", "cmd": "sleep 0.5"})
    for name in ("large", "small"):
        place.cli("run", name)
    large, small = (place.json("history", name, "--attempts")[0] for name in ("large", "small"))
    assert large["cpu_seconds"] >= 0.5 > 0.2 > small["cpu_seconds"]
    assert 300 * MIB > large["peak_memory_bytes"] > 200 * MIB > 50 * MIB > small["peak_memory_bytes"]
    assert "of CPU" in place.cli("history", "large", "--attempts").stdout


@pytest.fixture
def small_cgroup():
    need_root("to make a cgroup")
    own = dict(line.split(":")[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
    is_v1, name = "memory" in own, f"easytask-test-{os.getpid()}"
    folder = Path(f"/sys/fs/cgroup/memory{own['memory']}" if is_v1 else "/sys/fs/cgroup", name)
    try:
        folder.mkdir()
        (folder / ("memory.limit_in_bytes" if is_v1 else "memory.max")).write_text(str(50 * MIB))
    except OSError as error:
        pytest.skip(f"no cgroup with a limit on memory can be made here: {error}")
    yield folder
    folder.rmdir()


def test_only_a_kill_for_memory_is_called_one(make_workspace, small_cgroup):
    limited = f"echo $$ > {small_cgroup}/cgroup.procs; {FILL} || exit"
    place = make_workspace({"name": "large", "cmd": limited}, {"name": "killed", "cmd": "kill -9 $$"})
    for name in ("large", "killed"):
        place.cli("run", name, exits=1)
    assert ["out of memory" in place.json("history", name)[0]["reason"] for name in ("large", "killed")] == [
        True,
        False,
    ]
