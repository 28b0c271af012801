import subprocess

import pytest

from easytask_tui.runners.order import VALUE_PREFIX
from easytask_tui.runners.quoting import script_for

VALUES = [
    "plain",
    "a  b *",
    "$(touch x); `touch x` ${HOME}",
    'it\'s "so" \\n \\',
    "one\nEOF\nEASYTASK_END\nx",
]

# `@` stands for the placeholder in a command, and for its value in what is printed.
CASES = [
    ("printf '[%s]' @", "[@]"),
    ("printf '[%s]' a@b @", "[a@b][@]"),
    ('printf "[%s]" "a @ b"', "[a @ b]"),
    ("printf '[%s]' 'a $x @ b'", "[a $x @ b]"),
    ("printf '[%s]' $'\\'@\\t'", "['@\t]"),
    ('printf "[%s]" "it\'s @" \'"@\'', "[it's @][\"@]"),
    ("printf '[%s]' \\' @ \\\" '@'", "['][@][\"][@]"),
    ('printf "[%s]" "$(printf %s \'@\' @)"', "[@@]"),
    ('printf "[%s]" "`printf %s \'@\' @`"', "[@@]"),
    ("printf \"[%s]\" \"${unset:-'@'}\" ${unset:-'@'}", "['@'][@]"),
    ('printf "[%s]" "$@" "\\@" \\@', "[$@][\\@][@]"),
    ("# don't @\nprintf '[%s]' '@' a#'@' $# '@'", "[@][a#@][0][@]"),
    ("printf '[%s]' $((1 << 2)) '@'\nprintf %s '@'", "[4][@]@"),
    ("printf %s \"$(case a in a) printf %s '@';; (b) ;; esac) '@'\"", "@ '@'"),
    ("cat <<< '@'", "@\n"),
    ("cat <<EOF\nit's @ \"@\" $(printf %s '@')\nEOF\nprintf %s '@'", 'it\'s @ "@" @\n@'),
    ("cat <<'EOF'\n$HOME `x` \\ '@' \\@\\\nEOF\nprintf %s '@'", "$HOME `x` \\ '@' \\@\\\n@"),
    ('cat <<-"THE END" | cat\n\t@\n\tTHE END\n', "@\n"),
    ("cat <<\\A; cat <<B\n$1 @\nA\n$1 @\nB", "$1 @\n @\n"),
    ("cat <<'A'\nit's\nA\nprintf %s '@'", "it's\n@"),
    ("x=$(cat <<'A'\n(@\nA\n); printf %s \"$x\" '@'", "(@@"),
]


def run(command, value, folder):
    first, *rest = command.split("@")
    script = script_for([first, *(piece for text in rest for piece in ("V", text))])
    environment = {VALUE_PREFIX + "V": value, "PATH": "/usr/bin:/bin"}
    return subprocess.run(
        ["bash", "-c", script],
        env=environment,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(("command", "printed"), CASES)
def test_a_value_arrives_whole_and_is_never_run(command, printed, tmp_path):
    (tmp_path / "matches-a-glob").touch()
    for value in VALUES:
        result = run(command, value, tmp_path)
        assert (result.stdout, result.stderr) == (printed.replace("@", value), "")
    assert not (tmp_path / "x").exists()


def test_a_number_can_be_calculated_with(tmp_path):
    assert run("echo $((@ + 1)); (( @ > 40 )) && echo more", "41", tmp_path).stdout == "42\nmore\n"


def test_a_command_without_variables_is_untouched():
    assert script_for(["cat <<'EOF'\n${x:-y} 'unclosed"]) == "cat <<'EOF'\n${x:-y} 'unclosed"
