"""The agent on an SSH host. It uses standard input and output, and ends when they close."""

import asyncio
import hashlib
import os
import signal
import socket
import sys
from pathlib import Path

import easytask_tui.runners.fork_server  # noqa: F401 - so that it is sent too, and a Python that cannot run it says why
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.runners.remote.agent import Agent
from easytask_tui.runners.remote.messages import LINE_MARK, WorkerStatus, decoded, encoded
from easytask_tui.runners.remote.spool import Spool, state_home


def serve(workspace: str, name: str, longest_silence: float) -> None:
    # A cut connection may give no error, and the next agent needs this one's folder. Being killed is safe at any time.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, longest_silence)
    # Several machines may share one home folder, and several names one machine.
    owner = encoded([socket.gethostname().partition(".")[0], workspace, name])
    folder = state_home() / f"ssh-{hashlib.sha256(owner).hexdigest()[:12]}"
    try:
        spool = Spool.take(Path.cwd(), [name], folder)
    except WorkspaceError:
        sys.exit("an earlier connection is still open there, from this workspace or from a copy of it")
    except OSError as error:
        sys.exit(f"it cannot write to {folder}: {error.strerror}")
    asyncio.run(_run_agent(name, spool, longest_silence))


async def _run_agent(name: str, spool: Spool, longest_silence: float) -> None:
    agent, unread = Agent([name], spool, _send), bytearray()

    def receive() -> None:
        if not (data := os.read(sys.stdin.fileno(), 1 << 20)):
            os._exit(0)
        signal.setitimer(signal.ITIMER_REAL, longest_silence)
        unread.extend(data)
        if b"\n" not in data:  # or a long line would be searched again for each of its pieces
            return
        *lines, unread[:] = unread.split(b"\n")
        for message in filter(None, map(decoded, map(bytes, lines))):
            if "offer" in message:
                agent.bid(*message["offer"])
            else:
                agent.apply(message)

    asyncio.get_running_loop().add_reader(sys.stdin.fileno(), receive)
    # Its own code is kept beside its folder. The next connection brings that, and makes the folder again.
    await agent.run(lambda: spool.is_intact() and os.path.exists(__file__))
    print(f"its state in {state_home()} has been deleted", file=sys.stderr, flush=True)
    os._exit(1)


def _send(status: WorkerStatus) -> bool:
    try:
        sys.stdout.buffer.write(b"\n" + LINE_MARK + encoded(status) + b"\n")
        sys.stdout.buffer.flush()
    except ConnectionError:
        os._exit(0)
    return True
