"""Saves the tutorial's files and runs its commands. Each line of output that it shows must appear."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.listening import web  # noqa: F401
from tests.support.waiting import until
from tests.support.workspaces import Place

TUTORIAL = (Path(__file__).parent.parent / "docs/tutorial.md").read_text()
BLOCK = re.compile(r"(?:Save this as `(?P<file>[^`]+)`:\n\n)?```\w+\n(?P<text>.*?)```", re.DOTALL)
LOOKS = ("easytask status", "easytask alerts list")  # a reader would look again if they were too early


def check(step, folder):
    command, *shown = step.splitlines()
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def missing():
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == (command == "easytask run sales"), done.stdout
        patterns = {line: ".*".join(map(re.escape, line.split("…"))) for line in shown}
        absent = [
            line for line, each in patterns.items() if not re.search(f"^{each}$", done.stdout, re.MULTILINE)
        ]
        return absent and (absent, done.stdout)

    if command.startswith(LOOKS):
        until(lambda: not missing(), command)
    else:
        assert not missing()


def test_the_tutorial_leads_from_nothing_to_an_alert_and_a_repair(tmp_path, web):  # noqa: F811
    folder, hook = tmp_path, f"http://{web.up().address}/oncall"

    def alerts():
        return [request.json["title"] for request in web.requests]

    try:
        for block in BLOCK.finditer(TUTORIAL):
            if block["file"]:
                (folder / block["file"]).write_text(
                    block["text"].replace("https://hooks.example.org/oncall", hook)
                )
                continue
            for step in re.split(r"^\$ ", block["text"], flags=re.MULTILINE)[1:]:
                if step.startswith("cd "):
                    folder /= step.split()[1]
                    continue
                if step.startswith("easytask stop"):
                    until(lambda: len(alerts()) == 3, "three alerts")
                check(step, folder)
    finally:
        Place(tmp_path / "ops").clear_away()
    assert "FAILED" in alerts()[1] and "RESOLVED" in alerts()[2]
