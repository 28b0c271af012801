"""Two copies of a workspace on one store, set up as the manual says."""

import json
import shutil
import subprocess

from easytask_tui.service.presence import probe
from tests.support.waiting import until
from tests.support.workspaces import EASYTASK


def copy_of(make_workspace, place):
    copy = make_workspace()
    shutil.copytree(
        place.root, copy.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".easytask", "*.ran")
    )
    return copy


def leads(place):
    presence = probe(place.workspace, patience=1)
    return presence.is_alive and not presence.standby


def stands_by(place):
    presence = probe(place.workspace, patience=1)
    return presence.standby and presence.status == "ok"


def wait_to_lead(place):
    until(lambda: leads(place), f"{place.root.name} to lead", 40)


def rows(place):
    """None while there is no scheduler to ask."""
    done = place.cli("status", "-o", "json", exits=None)
    return {row["name"]: row for row in json.loads(done.stdout or "[]")}


def wait_for(place, name, state, reason=""):
    def is_so():
        row = rows(place).get(name, {})
        return row.get("state") == state and reason in (row["reason"] or "")

    until(is_so, f"{name} to be {state} {reason}", 40)


def problems(place, kind):
    return [each for each in place.json("problems") if each["kind"] == kind]


def run(*arguments, env, exits=0):
    """With no workspace."""
    done = subprocess.run([*EASYTASK, *arguments], env=env, cwd="/", capture_output=True, text=True)
    assert done.returncode == exits, done.stdout + done.stderr
    return done.stdout + done.stderr
