import gc

import pytest

from tests.support.postgres import new_store, own_cluster, postgres  # noqa: F401
from tests.support.releases import release  # noqa: F401
from tests.support.remote import from_afar, listening  # noqa: F401
from tests.support.shared_sql import shared_sql  # noqa: F401
from tests.support.workspaces import Place


def pytest_collection_finish():
    """Looking through all that is imported for garbage would take a quarter of the console's tests' time."""
    gc.freeze()
    gc.set_threshold(20_000)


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
