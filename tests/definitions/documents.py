def group(name, fields=None, /, **members):
    """A group's definition. Each member has a command unless it is a sensor."""
    tasks = [
        {"name": member} | ({} if "wait_for" in its else {"cmd": "true"}) | its
        for member, its in members.items()
    ]
    return {"name": name, **(fields or {}), "tasks": tasks}
