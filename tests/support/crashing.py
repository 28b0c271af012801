"""Runs the real `easytask serve` again and again, and has each one killed with SIGKILL."""

import itertools
import os
import random
import signal
import sys
import threading

from easytask_tui.engine.engine import Engine
from easytask_tui.runners.dispatch import Dispatcher
from easytask_tui.runners.local_runner import LocalRunner
from easytask_tui.store.writer import Writer
from tests.support.forking import easytask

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
    easytask(root, "serve")


def serve_and_crash(root, plan):
    """`plan` is like "before Writer.commit" or "seed 7". Each scheduler gets a little further than the last.

    Deaths are listed in the file `deaths`, and end once the file `enough` exists.
    """
    os.setsid()
    for number in itertools.count(1):
        if os.fork() == 0:
            live(root, plan, number)
        if os.waitstatus_to_exitcode(os.wait()[1]) != -signal.SIGKILL:
            sys.exit("a scheduler ended by itself")
