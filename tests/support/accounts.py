"""Throwaway Unix users, and a copy of the program that they can run."""

import compileall
import json
import pwd
import secrets
import shutil
import stat
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import typer

import easytask_tui
from tests.support.machine import cannot_run, program
from tests.support.serving import Reply

_PYTHON = "python{}.{}".format(*sys.version_info)
_NOT_NEEDED = shutil.ignore_patterns(
    "*.pth",
    "mypy*",
    "*__mypyc*",
    "pip",
    "hypothesis",
    "setuptools",
    "textual",
    "numpy*",
    "apprise",
    "holidays",
    "celery",
    "redis",
)


def install(folder):
    """The tests' own Python and the checkout may be under a folder that is closed to others."""
    system_python, own = Path("/usr/bin", _PYTHON), Path(sys.base_prefix, "bin", _PYTHON)
    if not system_python.exists() and any(not each.stat().st_mode & stat.S_IXOTH for each in own.parents):
        cannot_run(f"other users need {system_python}")
    subprocess.run(
        [system_python if system_python.exists() else own, "-m", "venv", "--without-pip", folder], check=True
    )
    packages = folder / "lib" / _PYTHON / "site-packages"
    shutil.copytree(Path(typer.__file__).parents[1], packages, ignore=_NOT_NEEDED, dirs_exist_ok=True)
    shutil.copytree(easytask_tui.__path__[0], packages / "easytask_tui", dirs_exist_ok=True)
    compileall.compile_dir(packages / "easytask_tui", quiet=1)
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
    return folder / "bin" / "python"


class User:
    def __init__(self, name, group, python):
        self.name, self.python, self.uid = name, python, pwd.getpwnam(name).pw_uid
        self.login = {
            "user": name,
            "group": pwd.getpwnam(name).pw_gid,
            "extra_groups": [group] if group else [],
            "env": {"PATH": "/usr/bin:/bin"},
            "cwd": "/",
            "umask": 0o077,
        }

    def run(self, *command):
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, **self.login)

    def cli(self, place, *arguments, exits=0):
        done = self.run(self.python, "-m", "easytask_tui", "-C", place.root, *arguments)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == exits, done.stdout + done.stderr
        return done

    def curl(self, place, path, body=None):
        """The status is 0 if it could not connect."""
        data = [] if body is None else ["--data", json.dumps(body)]
        socket = ["--unix-socket", place.workspace.socket, f"http://localhost{path}"]
        done = self.run(program("curl"), "--silent", "--write-out", "\n%{http_code}", *data, *socket)
        text, _, status = done.stdout.rpartition("\n")
        return Reply(int(status), text)


class Team(NamedTuple):
    group: str
    owner: User
    operator: User
    deputy: User  # a second operator
    viewer: User
    stranger: User


@contextmanager
def team_of(python):
    group = f"easytask-{secrets.token_hex(4)}"
    with ExitStack() as undo:
        subprocess.run([program("groupadd"), group], check=True)
        undo.callback(subprocess.run, [program("groupdel"), group], check=True)
        users = []
        for role in Team._fields[1:]:
            name, shared = f"{group}-{role}", None if role == "stranger" else group
            options = ["--no-create-home", "--no-log-init", "--user-group", "--groups", shared or ""]
            subprocess.run([program("useradd"), *options, "--shell", "/usr/sbin/nologin", name], check=True)
            undo.callback(subprocess.run, [program("userdel"), "--force", name], check=True)
            users.append(User(name, shared, python))
        yield Team(group, *users)
