"""What a command writes to `$EASYTASK_OUTPUT` arrives whole, or fails the attempt."""

import os
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from easytask_tui.engine.model.attempts import Ending
from easytask_tui.runners.published import Published, Unusable, published_in

AWKWARD = [
    "\n",
    "\r",
    "\r\n",
    "END",
    "END ",
    "=",
    "<<",
    "a=b",
    "x<<Y",
    " ",
    "\x0b",
    "\x85",
    "\u2028",
    "\ufeff",
]
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", min_codepoint=1))).map(
    "".join
)


@settings(derandomize=True, max_examples=1000, deadline=None)
@given(TEXTS.filter(lambda text: "END" not in text.split("\n")))
def test_any_text_comes_whole_through_a_block(text):
    values = published_in(f"a=1\nkey<<END\n{text}\nEND\nb=2\n".encode(), str)
    assert values == {"a": ("1", False), "key": (text, True), "b": ("2", False)}


@pytest.mark.parametrize(
    ("written", "key", "value"),
    [
        ("k=a=b<<c \n\n", "k", Published("a=b<<c ", False)),
        ("k=\n", "k", Published("", False)),
        ("k=1\nk=2", "k", Published("2", False)),
        ("2nd-größe_पंक्ति=1", "2nd-größe_पंक्ति", Published("1", False)),
        ("k<<a=\nx\na=", "k", Published("x", True)),
        ("k<<END\nEND", "k", Published("", True)),
        ("\ufeffk<<END\r\na\r\nb\r\nEND\r\n", "k", Published("a\nb", True)),
    ],
)
def test_what_is_accepted(written, key, value):
    assert published_in(written.encode(), str) == {key: value}


@pytest.mark.parametrize(
    "second",
    [
        b"b.csv",
        b"WHERE id=5",
        b"  id=5",
        b"k = 1",
        b"a.b=1",
        b"=1",
        b"# k=1",
        b"k<<",
        b"a=1\rb=2",
        b"k<<END\nx",
        b"k=\xe9",
        b"k=\0",
    ],
)
def test_any_other_line_is_refused_by_its_number(second):
    with pytest.raises(Unusable, match=r"^line 2 of \$EASYTASK_OUTPUT"):
        published_in(b"sql=DELETE FROM t\n" + second, str)


@pytest.mark.parametrize(
    ("code", "how"), [(0, Ending.OUTPUT_FAILED), (3, Ending.OUTPUT_FAILED), (1, Ending.EXITED)]
)
async def test_a_bad_line_fails_what_would_have_succeeded_and_is_quoted_masked(host, code, how):
    cmd = f'printf "a=1\\nnot $A_TOKEN" > $EASYTASK_OUTPUT; exit {code}'
    end = (await host.run(cmd, env={"A_TOKEN": "hunter22"}, success_exit_codes=frozenset({0, 3}))).end
    assert (end.how, end.exit_code, end.values) == (how, code, {})
    assert "line 2 of $EASYTASK_OUTPUT, 'not ***', is not key=value" in end.detail


async def test_both_files_are_private_and_go_when_the_command_ends(host):
    attempt = await host.run("stat -c '%a %n' $EASYTASK_OUTPUT $EASYTASK_VALUES")
    modes, paths = zip(*map(str.split, attempt.stdout.splitlines()), strict=True)
    assert (modes, list(filter(os.path.exists, paths))) == (("600", "600"), [])


async def test_a_value_that_no_variable_can_hold_is_named(host):
    attempt = host.decide("true", env={"ROWS": "${V:load.rows}"})
    host.runner.launch(replace(attempt.launch, values={"V:load.rows": "x" * 160_000}))
    end = await attempt.ended()
    assert end.how is Ending.REJECTED
    assert "${V:load.rows} has 160,000 bytes" in end.detail and "$EASYTASK_VALUES" in end.detail


async def test_variables_that_are_too_large_together_name_the_largest(host):
    count = os.sysconf("SC_ARG_MAX") // 100_000 + 1
    end = (await host.run("true", env={f"A{n}": "x" * (100_000 + (n == 2) * 9) for n in range(count)})).end
    assert (end.how, "A2 alone has" in end.detail) == (Ending.REJECTED, True)
