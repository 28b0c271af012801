"""Why, and the questions that say what would follow."""

from screenshots.scene import TO_THE_FAILURE, Scene

_TO_THE_LAST_BLOCKED = f"{TO_THE_FAILURE} down down"

SCENES = {
    "why": Scene(keys=f"{_TO_THE_LAST_BLOCKED} w"),
    "why-large": Scene((190, 40), keys=f"{_TO_THE_LAST_BLOCKED} down w"),
    "why-retrying": Scene(keys="/ s y n c enter w"),
    "preview": Scene(keys=f"{_TO_THE_LAST_BLOCKED} w enter"),
    "backfill": Scene(keys=": b a c k f enter up up up enter up enter d"),
}
