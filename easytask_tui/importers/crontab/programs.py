"""What a command starts, to catch a user's name in its place, or a program that would not be found."""

import os
import pwd
import re
import shlex
import shutil
from contextlib import suppress

_SHELL_WORDS = re.compile(
    "cd|if|then|else|elif|fi|for|while|until|do|done|case|esac|exec|exit|export|set|unset|umask|ulimit|command"
    "|eval|trap|wait|read|type|time|test|echo|printf|true|false|kill|let|declare|hash|shopt|pushd|popd"
)
_COMMON_USERS = {"root", "www-data", "nobody", "apache", "nginx", "postgres", "mysql"}
_BARE = re.compile(r"\w[\w.-]*")


def missing_programs(command: str, path: str) -> list[str]:
    if re.search(r"PATH=|(^|[\s;&])(\.|source)\s", command):
        return []
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    programs, is_first = [], True
    with suppress(ValueError):
        for word in lexer:
            if is_first and _BARE.fullmatch(word) and not (word.isdigit() or _SHELL_WORDS.fullmatch(word)):
                programs.append(word)
            is_first = word in ("&&", "||", ";", "|", "&") or (is_first and "=" in word)
    return [program for program in dict.fromkeys(programs) if not shutil.which(program, path=path)]


def elsewhere(program: str) -> str | None:
    return shutil.which(
        program, path=f"/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin:{os.environ.get('PATH', '')}"
    )


def leading_word(command: str, path: str) -> str | None:
    """A first word that could be a user's name: no program, and followed by what could be one."""
    found = re.match(r"([A-Za-z_][\w.-]*)[ \t]+[^\s<>|&;#-]", command)
    return found[1] if found and found[1] in missing_programs(found[1], path) else None


def is_user(word: str) -> bool:
    with suppress(KeyError):
        return word in _COMMON_USERS or bool(pwd.getpwnam(word))
    return False
