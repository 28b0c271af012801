from tests.support.serving import easytask, served  # noqa: F401
