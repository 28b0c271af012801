"""Real workspaces, driven through the real command line."""

import json
import os
import subprocess
import sys
from contextlib import closing, suppress

import psutil

from easytask_tui.config.workspace import Workspace
from easytask_tui.service import lock
from easytask_tui.service.presence import probe
from easytask_tui.store.reader import Reader
from tests.support import forking
from tests.support.waiting import until

EASYTASK = [sys.executable, "-m", "easytask_tui"]


def gated(name):
    """A command that notes its start in `name.ran`, and ends once the test calls `place.open_gate(name)`."""
    return f"echo $$ >> {name}.ran; until [ -e {name}.gate ]; do sleep 0.02; done"


def counted(name):
    """A command that only notes its start in `name.ran`."""
    return f"echo $$ >> {name}.ran"


class Place:
    def __init__(self, root, definitions=(), settings=""):
        self.root = root
        self.workspace = Workspace(root)
        self._children = []
        (root / "jobs").mkdir(parents=True, exist_ok=True)
        (root / "easytask.toml").write_text(settings)
        if definitions:
            self.define(*definitions)

    def define(self, *definitions):
        (self.root / "jobs" / "jobs.json").write_text(json.dumps(definitions, indent=2))

    def command(self, *arguments):
        return [*EASYTASK, "-C", str(self.root), *map(str, arguments)]

    def cli(self, *arguments, exits=0, **options):
        """With any option of `subprocess.run`, it starts a new Python. Otherwise it forks, which is far quicker."""
        if options:
            done = subprocess.run(self.command(*arguments), capture_output=True, text=True, **options)
        else:
            done = forking.run(forking.easytask, self.root, *arguments)
        assert "Traceback" not in done.stderr, done.stderr
        assert exits is None or done.returncode == exits, done.stdout + done.stderr
        return done

    def json(self, *arguments, exits=0):
        return json.loads(self.cli(*arguments, "-o", "json", exits=exits).stdout)

    def spawn(self, *arguments, **options):
        if options.keys() <= forking.Forked.OPTIONS:
            child = forking.Forked(forking.easytask, self.root, *arguments, **options)
        else:
            child = subprocess.Popen(self.command(*arguments), stdin=subprocess.DEVNULL, **options)
        self._children.append(child)
        return child

    def serve(self, *arguments, **options):
        """A scheduler process that answers."""
        child = self.spawn("serve", *arguments, **options)
        until(lambda: child.poll() is not None or probe(self.workspace).pid == child.pid, "the scheduler")
        assert child.poll() is None, "the scheduler did not start"
        return child

    def read(self, query):
        with closing(Reader(self.workspace.database)) as reader:
            return query(reader)

    def row(self, name):
        return self.read(lambda reader: reader.row(reader.full_name(name)))

    def state(self, name):
        return self.row(name).state.name

    def wait_for(self, name, state):
        until(lambda: self.state(name) == state, f"{name} to be {state}")
        return self.row(name)

    def runs(self, name=None):
        return self.read(lambda reader: reader.runs(name))

    def events(self):
        return self.read(lambda reader: reader.events())

    def starts(self, name):
        """The pid of each start of a `gated` or `counted` command."""
        path = self.root / f"{name}.ran"
        return [int(line) for line in path.read_text().split()] if path.exists() else []

    def open_gate(self, name):
        (self.root / f"{name}.gate").touch()

    def clear_away(self):
        """Ends this workspace's scheduler, and then whatever its status files say that it started."""
        for child in self._children:
            child.kill()
            child.wait()
        with suppress(OSError):
            if (pid := probe(self.workspace).pid) and pid != os.getpid():
                _kill_tree(psutil.Process(pid))
                until(lambda: not lock.is_held(self.workspace), "the scheduler to go")
        for process in psutil.process_iter(
            ["cmdline"]
        ):  # one that is to take over, or has stayed after a stop
            words = set(process.info["cmdline"] or ())
            if str(self.root) in words and words & {
                "--take-over",
                "easytask_tui.service.starting.result_reporter",
            }:
                _kill_tree(process)
        for _ in range(2):  # an order that was on its way may be claimed during the first round
            for process in self.claimants():
                _kill_tree(process)

    def claimants(self):
        from easytask_tui.runners import processes, status
        from easytask_tui.runners.files import AttemptFiles

        logs = self.workspace.logs
        for path in logs.glob("*/*.status"):
            known = status.read(AttemptFiles(logs, str(path.relative_to(logs).with_suffix(""))))
            for identity in filter(None, (known.get("supervisor"), known.get("command"))):
                if processes.is_alive(identity):
                    with suppress(psutil.NoSuchProcess):
                        yield psutil.Process(processes.pid_of(identity))


def _kill_tree(root):
    with suppress(psutil.NoSuchProcess):
        root.suspend()  # or a console could start its successor after its children have been listed
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
