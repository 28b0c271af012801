import pytest

from tests.engine.scenarios import scheduled_way, start, way  # noqa: F401
from tests.support.play import Play


@pytest.fixture
def play(tmp_path):
    """Starts the engine on these definitions at 08:00 UTC on a Monday. With `stored`, it can restart."""
    plays = []

    def begin(*documents, stored=False, **options):
        plays.append(Play(*documents, store=tmp_path / f"{len(plays)}.db" if stored else None, **options))
        return plays[-1]

    yield begin
    for each in plays:
        each.close()
