"""The timeline, history, replay and the forecast."""

from screenshots.scene import TO_THE_FAILURE, Scene

SCENES = {
    "timeline": Scene(keys=f"{TO_THE_FAILURE} t"),
    "history": Scene(keys=f"{TO_THE_FAILURE} h left left left left"),
    "replay": Scene(keys=f"{TO_THE_FAILURE} P [ left"),
    "forecast": Scene(keys="n"),
}
