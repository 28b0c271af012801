from tests.support.cluster import broker, machine, make_broker, serve  # noqa: F401
from tests.support.listening import web  # noqa: F401
from tests.support.serving import easytask, served  # noqa: F401
from tests.support.short_waits import short_waits  # noqa: F401
from tests.support.ssh_host import ssh_host  # noqa: F401
