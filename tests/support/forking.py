"""Real `easytask` processes that start at once, because they are forked from one that has done the imports."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preloaded"])
_REPOSITORY = Path(__file__).parents[2]


class Forked:
    """Like `subprocess.Popen`, for a function and its arguments. It has the test's environment and folder."""

    OPTIONS = frozenset({"stdout", "stderr", "text"})

    def __init__(self, function, *arguments, stdout=None, stderr=None, text=False):
        with contextlib.chdir(_REPOSITORY):  # where the server finds the module to preload
            forkserver.ensure_running()
        (self.stdout, out), (self.stderr, err) = _ends(stdout, 1, text), _ends(stderr, 2, text)
        with out, err:
            self._process = _CONTEXT.Process(
                target=_call, args=(function, arguments, dict(os.environ), out, err)
            )
            self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("easytask", timeout)
        return self.returncode

    def communicate(self, timeout=None):
        """For output that fits in a pipe."""
        self.wait(timeout)
        return tuple(pipe and pipe.read() for pipe in (self.stdout, self.stderr))

    def send_signal(self, number):
        if self.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def run(function, *arguments):
    """Like `subprocess.run`, with both streams captured as text."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        process = Forked(function, *arguments, stdout=out, stderr=err)
        try:
            process.wait()
        finally:
            process.kill()
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, process.returncode, out.read(), err.read())


def _ends(wanted, inherited, text):
    """The test's end of a stream, if it is a pipe, and the child's."""
    if wanted == subprocess.PIPE:
        reading, writing = os.pipe()
        return open(reading, "r" if text else "rb"), Connection(writing)
    return None, Connection(os.dup(wanted.fileno() if wanted else inherited))


def _call(function, arguments, environment, out, err):
    import tests.support.preloaded  # noqa: F401  the server would hide an ImportError

    for number, stream in ((1, out), (2, err)):
        with stream:
            os.dup2(stream.fileno(), number)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    function(*arguments)


def easytask(root, *arguments):
    """The real command, in this process."""
    from easytask_tui.cli.main import main

    sys.argv = ["easytask", "-C", *map(str, (root, *arguments))]
    main()
