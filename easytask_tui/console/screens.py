"""The screens that open over the grid. Each is imported when first needed, so it costs the first rows nothing."""

FOLDERS = {  # by the action that opens it
    "problems": "problems",
    "why": "why",
    "logs": "logs",
    "graph": "graph",
    "timeline": "timeline",
    "history": "history",
    "runs": "runs",
    "replay": "replay",
    "forecast": "forecast",
    "wall": "wall",
    "hosts": "hosts",
    "alerts": "alerts",
    "events": "audit",
}


def class_name_of(action: str) -> str:
    return f"{FOLDERS[action].title()}Screen"
