import os

ASCII = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_what_the_locale_cannot_print_is_escaped(make_workspace):
    place = make_workspace({"name": "café", "cwd": "/"})
    assert r'task "caf\u00e9" has no "cmd"' in place.cli("check", exits=1, env=ASCII).stdout
