"""The logs."""

from screenshots.scene import TO_THE_FAILURE, Scene

SCENES = {
    "logs": Scene(keys=f"{TO_THE_FAILURE} l"),
    "logs-search": Scene((120, 24), keys="down down l / p a r t i t i o n space 1 enter ] ]"),
}
