from tests.support.listening import mail, web  # noqa: F401
from tests.support.serving import easytask, served  # noqa: F401
