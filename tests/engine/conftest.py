import pytest

from tests.support.play import Play


@pytest.fixture
def play(tmp_path):
    """Starts the engine on these definitions at 08:00 UTC on a Monday. With `stored`, it can restart."""
    plays = []

    def start(*documents, stored=False, **options):
        plays.append(Play(*documents, store=tmp_path / f"{len(plays)}.db" if stored else None, **options))
        return plays[-1]

    yield start
    for each in plays:
        each.close()
