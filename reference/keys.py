from collections.abc import Iterator

from easytask_tui.console.actions import ACTIONS
from reference.markdown import bullets, paragraph


def blocks() -> Iterator[str]:
    yield "# Keys"
    yield paragraph(
        "In the console, `?` lists the keys of the current screen. A key may do something else on another screen. "
        "The name in brackets is for [your own keys](console.md#your-own-settings)."
    )
    yield bullets(
        f"{' '.join(f'`{key}`' for key in action.shown_keys)} {action.description} (`{action.id}`)"
        for action in ACTIONS
        if action.shown_keys
    )
    yield "## Only in the palette"
    yield bullets(f"{action.description} (`{action.id}`)" for action in ACTIONS if not action.shown_keys)
