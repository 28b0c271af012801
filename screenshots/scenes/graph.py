"""The graph."""

from pathlib import Path

from rich.terminal_theme import DEFAULT_TERMINAL_THEME

from easytask_tui.console.look import NO_COLOUR, SIXTEEN
from screenshots.scene import TO_THE_FAILURE, Scene
from screenshots.scenes.wall import play_tonight


def _task(name: str, seconds: float = 20, code: int = 0, **fields: object) -> dict[str, object]:
    return {"name": name, "cmd": f"sleep {seconds}; exit {code}", **fields}


def _group(name: str, *tasks: dict[str, object], **fields: object) -> dict[str, object]:
    schedule = {} if "dependency" in fields else {"trigger_times": "02:00"}
    return {"name": name, "tasks": list(tasks), **schedule, **fields}


_WAREHOUSE = [
    _group("feeds", _task("download"), _task("unpack", depends_on=["download"])),
    _group("rates", _task("sync", 3000)),
    _group(
        "warehouse",
        {"name": "feed-ready", "wait_for": "(S:feeds/unpack)"},
        _task("pause-app"),
        _task("load-eu", 2000, section="load"),
        _task("load-us", 60, 2, section="load"),
        _task("load-asia", section="load"),
        _task("count"),
        _task("page-dba", dependency="(F:load-us)"),
        _task("reindex", dependency="(S:count) and (V:count.rows > 1000)"),
        _task("publish", dependency="(S:count) and not (F:load-asia)"),
        _task("summary", depends_on=["reindex", "publish"], run_if="one_success"),
        _task("resume-app", teardown_of="pause-app", depends_on=["count"]),
        flow="[feed-ready, pause-app] >> load >> count",
    ),
    _group("billing", _task("invoice"), dependency="(S:warehouse) and (S:rates)"),
    _group("reports", _task("render"), dependency="(S:warehouse)"),
    _group("fallback", _task("restore"), dependency="(F:warehouse) or (F:rates)"),
    _group(
        "imports",
        _task("list"),
        *(_task(f"shop-{shop:04}", 5, int(shop == 640), section="shops") for shop in range(1000)),
        _task("total"),
        flow="list >> shops >> total",
    ),
]


def _warehouse(root: Path) -> None:
    play_tonight(root, _WAREHOUSE)


def _scene(size: tuple[int, int], name: str, keys: str) -> Scene:
    return Scene(size, f"/ {' '.join(name)} enter {keys}", folder="warehouse", make=_warehouse)


SCENES = {
    "graph": _scene((170, 32), "count", "g"),
    "graph-small": Scene(keys=f"{TO_THE_FAILURE} g"),
    "graph-folded": _scene((80, 24), "load-us", "g enter"),
    "graph-groups": _scene((100, 24), "count", "g G"),
    "graph-thousand": _scene((100, 30), "total", "g left"),
    "graph-sixteen-colours": Scene(
        keys=f"{TO_THE_FAILURE} g right", look=SIXTEEN, terminal=DEFAULT_TERMINAL_THEME
    ),
    "graph-no-colour": Scene(keys=f"{TO_THE_FAILURE} g right", look=NO_COLOUR),
}
