"""Imported once by a process that forks many commands or schedulers, so that none of them has to."""

import gc
import importlib
import pkgutil
from pathlib import Path

import easytask_tui
from easytask_tui.config.workspace import Workspace
from easytask_tui.service.loading import read_files

_PACKAGES = ("cli", "definitions", "engine", "importers", "service")
# Multiprocessing imports the test's main module, which is pytest, in each child.
_OTHERS = ("pytest", "rich.console", "easytask_tui.store.zones")

_modules = (each.name for each in pkgutil.walk_packages(easytask_tui.__path__, "easytask_tui."))
for name in (*_OTHERS, *(each for each in _modules if each.split(".")[1] in _PACKAGES)):
    importlib.import_module(name)
# The parser and the validators are built when they are first used.
read_files(Workspace(Path(__file__).parents[2] / "sample_configs" / "end-of-day"))
gc.freeze()  # a collection in a child would copy every shared page
