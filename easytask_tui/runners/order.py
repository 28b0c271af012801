"""All that a supervisor is told about an attempt, as plain JSON."""

from typing import TypeAlias, TypedDict

# Text and the names of variables by turns: ["in/", "REGION", ".csv"] is `in/${E:REGION}.csv`.
Template: TypeAlias = list[str]

# A script finds the value of `${E:NAME}` in the variable of this prefix and that name.
VALUE_PREFIX = "EASYTASK_VALUE_"

# On its way to the fork server, an order is preceded by its length.
LENGTH_BYTES = 4


class Watch(TypedDict):
    pattern: Template
    stable_for: float


class Order(TypedDict):
    key: str
    logs: str
    takeover: bool  # the command has outlived its supervisor, and must not be started again
    workspace: str
    bash: str
    script: str
    script_variables: list[str]
    user: str | None
    profile: str | None
    profile_text: str | None
    inherited: dict[str, str]  # the environment beneath the profile
    env: dict[str, Template]  # above the profile
    facts: dict[str, str]  # EASYTASK_* and parameters, above all
    cwd: Template | None
    stdout: Template | None
    stderr: Template | None
    max_run_time: float | None
    kill_grace: float
    watch: Watch | None  # a file to wait for, in place of a script


class Rejection(Exception):
    """The command cannot be started. The message says why, in plain words."""
