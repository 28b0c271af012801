"""The pictures in screenshots/ are the snapshots."""

import pytest

from screenshots.regenerate import FOLDER, SCENES, picture


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.mark.parametrize("name", SCENES)
async def test_the_screen_is_as_pictured(name, home):
    drawn = home / f"{name}.svg"
    drawn.write_text(await picture(SCENES[name], home), encoding="utf-8")
    matches = drawn.read_bytes() == (FOLDER / drawn.name).read_bytes()
    assert matches, f"look at {drawn}; if it is right, run `python -m screenshots.regenerate`"
