import pytest

from tests.support.shared_sql import shared_sql  # noqa: F401
from tests.support.workspaces import Place


@pytest.fixture
def make_workspace(tmp_path, shared_sql):  # noqa: F811
    """Makes workspaces from definitions, and ends all that they started when the test is over."""
    places = []

    def make(*definitions, settings="", root=None):
        places.append(Place(root or tmp_path / f"workspace-{len(places)}", definitions, settings))
        return places[-1]

    yield make
    for place in places:
        place.clear_away()
