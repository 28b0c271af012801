import pytest

from tests.support.desk import open_desk  # noqa: F401
from tests.support.listening import web  # noqa: F401
from tests.support.serving import easytask, served  # noqa: F401
from tests.support.sshd import running_sshd


@pytest.fixture
def ssh_config(tmp_path):
    with running_sshd(tmp_path / "ssh") as config:
        yield config
