"""What is sent to an SSH host: the agent's module, and every module of ours that it imports."""

import json
import threading
from functools import cache
from modulefinder import ModuleFinder
from pathlib import Path

from easytask_tui.runners.digest import digest

_HERE = Path(__file__).parent
_PACKAGE_PARENT = _HERE.parents[3]
_AGENT = "easytask_tui.runners.remote.ssh.host"
_FINDING = threading.Lock()  # each host connects from a thread, and two module finders at once can fail

# Every login shell reads this the same way, and it holds no data. The rest comes on standard input.
REMOTE_COMMAND = (
    "exec python3 -I -S -X utf8 -c 'import json, sys; "
    'exec(json.loads(sys.stdin.readline() or sys.exit("python3 got no input; does a login script redirect it?")))\''
)


def modules() -> list[Path]:
    finder = ModuleFinder([str(_PACKAGE_PARENT)])
    finder.import_hook(_AGENT)
    return sorted(
        Path(vars(module)["__file__"]) for module in finder.modules.values() if vars(module)["__file__"]
    )


@cache
def _texts() -> str:
    return json.dumps({str(path.relative_to(_PACKAGE_PARENT)): path.read_text("utf-8") for path in modules()})


def first_line(workspace: str, name: str, longest_silence: float) -> bytes:
    """The program that `REMOTE_COMMAND` reads. The agent exits if it receives nothing for `longest_silence`."""
    with _FINDING:
        texts = _texts()
    arguments = (digest(texts.encode(), 8), texts, workspace, name, longest_silence)
    source = (_HERE / "bootstrap.py").read_text("utf-8")
    return json.dumps(f"{source}\nstart{arguments!a}").encode() + b"\n"
