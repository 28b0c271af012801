"""The scheduler that the soak runs, and ways to break it that the soak must notice."""

import os
import sys
from pathlib import Path
from typing import Any

import easytask_tui.service.starting.service_process  # noqa: F401  (imported once, rather than in each life)
from easytask_tui.cli.main import main
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.engine.rules import problem_rules
from easytask_tui.runners import status
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.local_runner import LocalRunner
from easytask_tui.runners.runner import EarlierAttempt, Found
from easytask_tui.store.pruning import Pruning


def _double(logs: Path) -> None:
    """A new scheduler starts again whatever has already ended."""
    adopt = LocalRunner.adopt

    def forgetful(runner: LocalRunner, launch: Launch, stored: EarlierAttempt) -> Found:
        files = AttemptFiles(logs, launch.key)
        if "end" in status.read(files):
            files.status.unlink()
        return adopt(runner, launch, stored._replace(may_have_run=False))

    LocalRunner.adopt = forgetful


def _before_some_launches(sabotage: Any) -> None:
    launch = LocalRunner.launch

    def sabotaged(runner: LocalRunner, order: Launch) -> None:
        if order.run_id % 20 == 0:
            sabotage(order)
        launch(runner, order)

    LocalRunner.launch = sabotaged


def _lose(logs: Path) -> None:
    """Some commands count as successes without having run."""
    success = status.Status(end=status.ending("exited", exit_code=0))
    _before_some_launches(lambda launch: status.claim(AttemptFiles(logs, launch.key), success))


def _leak(_: Path) -> None:
    leaked = []
    _before_some_launches(lambda _: leaked.append((os.open(os.devnull, os.O_RDONLY), os.urandom(200_000))))


def _keep(_: Path) -> None:
    """The journal is never pruned."""
    Pruning._journal = lambda pruning: iter(())


def _hide(_: Path) -> None:
    """Failures open no problem."""
    problem_rules.review = lambda board, node: None


FAULTS = {"double": _double, "lose": _lose, "leak": _leak, "keep": _keep, "hide": _hide}


def serve(folder: Path, fault: str | None, *options: str) -> None:
    if fault:
        FAULTS[fault](folder / ".easytask" / "logs")
    with open(folder / "serve.err", "a") as errors:
        os.dup2(errors.fileno(), sys.stderr.fileno())
    sys.argv = ["easytask", "-C", str(folder), "serve", *options]
    main()
