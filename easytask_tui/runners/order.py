"""All that a supervisor is told about an attempt, as plain JSON."""

from __future__ import annotations

from typing import TypedDict

# Text and the names of variables by turns: ["in/", "REGION", ".csv"] is `in/${E:REGION}.csv`.
Template = list[str]

# A script finds the value of `${E:NAME}` in the variable of this prefix and that name.
VALUE_PREFIX = "EASYTASK_VALUE_"

# The kinds of source for a secret, besides a file. The last two are only for a masked variable in a published
# value: `LITERAL` if the definitions or the parameters hold it anyway, and otherwise `UNDECLARED`.
FROM_VARIABLE, LITERAL, UNDECLARED = "env:", "value:", "variable:"

# In a published value, a secret's source stands between two of these. No value can hold one otherwise.
HIDDEN = "\0"
HIDDEN_PREFIX = "EASYTASK_HIDDEN_"  # of the names by which templates ask for those secrets
# If the value held a part of a secret, or held it encoded, the source comes after `SPELLED`, a word that says how,
# and a colon. In the name that a template asks for, that word comes last, after `SPELLED_AS`.
SPELLED, SPELLED_AS = "as:", "_AS_"

LARGEST_VARIABLE = 128 * 1024  # Linux's limit on NAME=value and its closing NUL

# On its way to a supervisor, an order is preceded by its length.
LENGTH_BYTES = 4
DESCRIPTOR_BYTES = 4  # of the pipe that an idle supervisor sends, for its next order


class WatchOrder(TypedDict):
    pattern: Template
    stable_for: float
    min_size: int
    differs_from: str | None  # these two as in `FileWait`
    is_path: bool


class Assignment(TypedDict):
    """The part that is the same on any host. It crosses the network, and workers keep it on disk."""

    name: str
    accept_within: float
    pass_env: list[str]
    shared_env: dict[str, Template]  # the `[env]` setting, beneath the profile
    script: str
    script_variables: list[str]
    user: str | None
    profile: str | None
    profile_text: str | None
    env: dict[str, Template]  # above the profile
    secrets: dict[str, str]  # beside `env`: the source of each
    secret_profiles: dict[str, str]  # for another host: the text of each profile that those sources name
    facts: dict[str, str]  # EASYTASK_* and parameters, above all
    not_secret: list[str]  # the setting
    upstream_values: str  # JSON, for $EASYTASK_VALUES
    success_exit_codes: list[int]
    cwd: Template | None
    stdout: Template | None
    stderr: Template | None
    max_run_time: float | None
    kill_grace: float
    watch: WatchOrder | None  # a file to wait for, in place of a script
    lists_lines: bool  # see `lines.py`


class Order(Assignment):
    """An assignment, with what only the host that runs it knows."""

    key: str
    logs: str
    takeover: bool  # the command has outlived its supervisor, and must not be started again
    workspace: str
    bash: str
    inherited: dict[str, str]  # the environment beneath the profile
    secret_variables: dict[str, str]  # those that the sources of its secrets name


class Rejection(Exception):
    """The command cannot be started. The message says why, in plain words."""
