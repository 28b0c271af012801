"""The first code that runs on an SSH host. It is sent as text, and any Python 3 must get as far as the check."""

import json
import os
import sys


def start(version: str, modules: str, workspace: str, name: str, longest_silence: float) -> None:
    """Keeps the agent's modules, and runs the agent from them. `modules` is JSON: each one's text by its path."""
    found = sys.version_info[:2]
    if found < (3, 9):
        sys.exit("its python3 is " + ".".join(map(str, found)) + ", and 3.9 or later is needed")
    if sys.platform != "linux":
        sys.exit("it runs " + sys.platform + ", and only Linux is supported")
    # A login script may have gone elsewhere. sshd too falls back on the root.
    os.chdir(os.path.expanduser("~") if os.path.isdir(os.path.expanduser("~")) else "/")
    home = os.path.abspath(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"))
    agents = os.path.join(home, "easytask", "agents")
    try:
        os.makedirs(agents, 0o700, exist_ok=True)
        # As plain files, so that Python compiles them once and not for each connection.
        for path, text in json.loads(modules).items():
            _keep(os.path.join(agents, version, path), text.encode())
    except OSError as error:
        sys.exit("it cannot write to " + agents + ": " + str(error.strerror))
    sys.path.insert(0, os.path.join(agents, version))
    from easytask_tui.runners.remote.ssh.host import serve

    serve(workspace, name, longest_silence)


def _keep(path: str, content: bytes) -> None:
    if os.path.exists(path):
        with open(path, "rb") as file:
            if file.read() == content:
                return
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    draft = path + "." + os.urandom(4).hex()
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as new:
            new.write(content)
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)
