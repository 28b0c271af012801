"""Runs the real `easytask serve` again and again, and has each one killed with SIGKILL.

    python -m tests.support.crashing WORKSPACE "before Writer.commit"
    python -m tests.support.crashing WORKSPACE "seed 7"

Each life gets a little further than the last. Deaths are listed in `deaths`, and end once `enough` exists.
"""

import itertools
import os
import random
import signal
import sys
import threading
from pathlib import Path

import easytask_tui.service.starting.hosting  # imported once, rather than in each life
import easytask_tui.service.starting.startup  # noqa: F401
from easytask_tui.cli.main import main
from easytask_tui.engine.engine import Engine
from easytask_tui.runners.dispatch import Dispatcher
from easytask_tui.runners.local_runner import LocalRunner
from easytask_tui.store.writer import Writer

_PARTS = {part.__name__: part for part in (Engine, Writer, LocalRunner, Dispatcher)}


def die(root):
    if not (root / "enough").exists():
        with (root / "deaths").open("a") as deaths:
            print(os.getpid(), file=deaths)
        os.kill(os.getpid(), signal.SIGKILL)


def die_at_call(root, when, method, number):
    part, name = method.split(".")
    real, calls = getattr(_PARTS[part], name), itertools.count(1)

    def fatal(*arguments, **options):
        is_due = next(calls) == number
        if is_due and when == "before":
            die(root)
        result = real(*arguments, **options)
        if is_due:
            die(root)
        return result

    setattr(_PARTS[part], name, fatal)


def live(root, plan, number):
    when, what = plan.split()
    if when == "seed":
        threading.Timer(
            random.Random(f"{what} {number}").uniform(0, 0.2 + 0.03 * number), die, [root]
        ).start()
    else:
        die_at_call(root, when, what, number)
    sys.argv = ["easytask", "-C", str(root), "serve"]
    main()


if __name__ == "__main__":
    for number in itertools.count(1):
        if os.fork() == 0:
            live(Path(sys.argv[1]), sys.argv[2], number)
        if os.waitstatus_to_exitcode(os.wait()[1]) != -signal.SIGKILL:
            sys.exit("a scheduler ended by itself")
