"""Imported once by a process that forks many commands or schedulers, so that none of them has to."""

import gc
import importlib
import pkgutil

import pytest  # noqa: F401  multiprocessing imports the test's main module in each child

import easytask_tui

_PACKAGES = ("cli", "definitions", "engine", "importers", "service")

for module in pkgutil.walk_packages(easytask_tui.__path__, "easytask_tui."):
    if module.name.split(".")[1] in _PACKAGES:
        importlib.import_module(module.name)
gc.freeze()  # a collection in a child would copy every shared page
