"""What some tests need of the machine. Without it they skip, except in CI."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest


def cannot_run(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_root(why):
    if os.geteuid() != 0:
        cannot_run(f"{why} needs root")


def program(name):
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=path) or cannot_run(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def mounted(folder, *command):
    """The command is given the folder as its last argument."""
    need_root("mounting a disk")
    folder.mkdir()
    done = subprocess.run([*command, folder], capture_output=True, text=True)
    if done.returncode != 0:
        cannot_run(f"cannot mount a disk: {done.stderr}")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
