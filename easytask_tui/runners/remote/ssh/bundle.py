"""What is sent to an SSH host: the agent's module, and every module of ours that it leads to."""

import base64
import hashlib
import io
import json
import zipfile
from functools import cache
from modulefinder import ModuleFinder
from pathlib import Path

_HERE = Path(__file__).parent
_PACKAGE_PARENT = _HERE.parents[3]
_AGENT = "easytask_tui.runners.remote.ssh.host"

# Any login shell takes these words alike, and they hold nothing of ours. The rest comes on standard input.
REMOTE_COMMAND = "exec python3 -I -S -X utf8 -c 'import json; exec(json.loads(input()))'"


def modules() -> list[Path]:
    finder = ModuleFinder([str(_PACKAGE_PARENT)])
    finder.import_hook(_AGENT)
    return sorted(
        Path(vars(module)["__file__"]) for module in finder.modules.values() if vars(module)["__file__"]
    )


@cache
def _archive() -> bytes:
    """Not compressed, as a Python may lack zlib; and without dates, so that its digest is its version."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in modules():
            archive.writestr(zipfile.ZipInfo(str(path.relative_to(_PACKAGE_PARENT))), path.read_bytes())
    return content.getvalue()


def first_line(workspace: str, name: str) -> bytes:
    """The program that `REMOTE_COMMAND` reads."""
    version = hashlib.sha256(_archive()).hexdigest()[:16]
    arguments = (version, base64.b64encode(_archive()).decode(), workspace, name)
    source = (_HERE / "bootstrap.py").read_text("utf-8")
    return json.dumps(f"{source}\nstart{arguments!a}").encode() + b"\n"
