"""Readable names for commands."""

import re

# These come before the main command, or wrap it.
_PREAMBLES = {
    *("cd", "test", "[", "[[", "command", "sleep", "export"),
    *("source", ".", "umask", "set", "if", "mkdir"),
}
_WRAPPERS = {
    *("nice", "ionice", "nohup", "env", "sudo", "exec"),
    *("timeout", "chronic", "flock", "time", "then", "-c"),
}
_INTERPRETER = re.compile(r"(ba|da|z)?sh|python[\d.]*|perl|php[\d.]*|ruby|node")
_NOT_A_PROGRAM = re.compile(r"-.*|\d+[smhd]?|\w+=.*|.*\.(lock|lck|pid)|.*/lock/.*")
_EXTENSION = re.compile(r"\.(sh|bash|py|pl|php|rb|js)$")
_LONGEST = 40


def name_for(command: str) -> str:
    return next(filter(None, map(_program, re.split(r"&&|\|\|?|;", command))), "job")


def _program(step: str) -> str | None:
    words = [
        word for word in (each.strip("\"'(){}") for each in re.split(r"\d?[<>#]", step)[0].split()) if word
    ]
    if not words or words[0] in _PREAMBLES:
        return None
    for place, word in enumerate(words):
        base = word.rpartition("/")[2]
        wraps = base in _WRAPPERS or _INTERPRETER.fullmatch(base)
        if not wraps and not _NOT_A_PROGRAM.fullmatch(word) and words[place - 1 : place] != ["-u"]:
            parts = [_EXTENSION.sub("", base)]
            if base == "run-parts":
                parts = [words[-1].rpartition("/")[2]]
            elif re.fullmatch(r"[a-z][a-z_:-]+", following := "".join(words[place + 1 : place + 2])):
                parts.append(following)  # a subcommand, as in `certbot renew`
            return re.sub(r"[^\w.]+", "-", "-".join(parts))[:_LONGEST].strip("-.") or None
    return None
