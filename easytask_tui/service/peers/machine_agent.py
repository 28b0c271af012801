"""A scheduler's machine as a host, for the tasks that name it while another scheduler leads.

It is the agent that SSH hosts and workers have, and its messages go through the store. It starts when the
leader first has work for it, and goes on when its own scheduler comes to lead.
"""

import asyncio
import threading
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.runners import processes, status
from easytask_tui.runners.files import AttemptFiles, is_a_look
from easytask_tui.runners.remote.agent import Agent
from easytask_tui.runners.remote.messages import WorkerStatus, decoded, encoded
from easytask_tui.runners.remote.runner import RemoteRunner
from easytask_tui.runners.remote.spool import Spool
from easytask_tui.service.log import log
from easytask_tui.service.peers.membership import Topic, names_of, says
from easytask_tui.service.threads import abandonable
from easytask_tui.store.database import DatabaseServer, StoreError
from easytask_tui.store.postgres.peers import Peers

_LOOK_EVERY, _PATIENCE = 0.5, 5.0


def _folder(workspace: Workspace) -> Path:
    return workspace.state_dir / "agent"


def _commands(workspace: Workspace) -> list[AttemptFiles]:
    spool = Spool(workspace.root, _folder(workspace))
    return [AttemptFiles(spool.logs, each.local_key) for each in spool.entries() if not is_a_look(each.key)]


def has_commands(workspace: Workspace) -> bool:
    """Whether the agent has a command whose end is yet to be stored."""
    return bool(_commands(workspace))


def is_running_commands(workspace: Workspace) -> bool:
    return any(map(_is_running, _commands(workspace)))


def _is_running(files: AttemptFiles) -> bool:
    """A command that was killed with its supervisor leaves no end in its status."""
    known = status.read(files)
    claimants = filter(None, (known.get("supervisor"), known.get("command")))
    return "end" not in known and any(map(processes.is_alive, claimants))


def answer(runner: RemoteRunner, loop: asyncio.AbstractEventLoop, question: bytes) -> bytes:
    """The leader's side, for any thread but its loop's."""

    async def on_the_loop() -> bytes:
        told = decoded(question)
        return encoded(told and runner.answer_a_machine(told, takes_more=told["takes_more"]))

    return asyncio.run_coroutine_threadsafe(on_the_loop(), loop).result(_PATIENCE)


class MachineAgent:
    """It has a thread, which runs until `close`. Its commands go on after that."""

    def __init__(self, workspace: Workspace, server: DatabaseServer, *, takes_more: bool = True) -> None:
        self._workspace, self._peers, self._takes_more = workspace, Peers(server), takes_more
        self._names = names_of(workspace)
        self._closed = threading.Event()
        self._unsent: WorkerStatus | None = None
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run()), name="agent", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    async def _run(self) -> None:
        with closing(self._peers):
            serving = asyncio.create_task(self._serve_when_needed())
            await abandonable(self._closed.wait)
            serving.cancel()

    async def _serve_when_needed(self) -> None:
        while True:
            try:
                if _folder(self._workspace).exists() or await abandonable(self._has_work):
                    spool = Spool.take(self._workspace.root, self._names, _folder(self._workspace))
                    try:
                        await self._serve(spool)
                    finally:
                        spool.release()
            except WorkspaceError:
                pass  # the store is away, or the last scheduler's agent has not ended yet
            except Exception:
                log.exception("the agent for tasks that name this machine has failed, and starts again")
            await asyncio.sleep(_LOOK_EVERY)

    def _has_work(self) -> bool:
        roster = self._peers.roster()
        leader = roster.peers.get(roster.leader or "")
        with_work = says(leader).get("machines_with_work", []) if leader else []
        return any(name in with_work for name in self._names)

    async def _serve(self, spool: Spool) -> None:
        has_news = asyncio.Event()

        def send(latest: WorkerStatus) -> bool:
            self._unsent = latest
            has_news.set()
            return True

        agent = Agent(self._names, spool, send)
        sending = asyncio.create_task(self._keep_sending(agent, has_news))
        try:
            await agent.run(lambda: spool.is_intact() and not sending.done())
            if sending.done():
                sending.result()  # raises what ended it
        finally:
            sending.cancel()

    async def _keep_sending(self, agent: Agent, has_news: asyncio.Event) -> None:
        while await has_news.wait():
            has_news.clear()
            question = encoded({**(self._unsent or {}), "takes_more": self._takes_more})
            with suppress(StoreError):  # a later status says it all again
                if reply := decoded(await abandonable(partial(self._ask_the_leader, question))):
                    agent.apply(reply)

    def _ask_the_leader(self, question: bytes) -> bytes:
        leader = self._peers.roster().leader
        return self._peers.ask(leader, Topic.AGENT, question, _PATIENCE) if leader else b""
