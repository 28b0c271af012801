"""Short ways to write the definitions of a game."""


def group(name, *members, **fields):
    return {
        "name": name,
        **fields,
        "tasks": [single(each) if isinstance(each, str) else each for each in members],
    }


def single(name, **fields):
    return {"name": name, "cmd": f"./{name}", **fields}
