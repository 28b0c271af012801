from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.loader import load_documents


def group(name, fields=None, /, **members):
    """A group's definition. Each member has a command unless it is a sensor."""
    tasks = [
        {"name": member} | ({} if "wait_for" in its else {"cmd": "true"}) | its
        for member, its in members.items()
    ]
    return {"name": name, **(fields or {}), "tasks": tasks}


def errors_in(*documents):
    loaded = load_documents([(Source("jobs.json", 1), each) for each in documents], Settings())
    return " ".join(each.message for each in loaded.errors)
