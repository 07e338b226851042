"""What the cells of a notebook call. Saved notebooks depend on these names and arguments."""

from agent_drills.notebook import runs
from agent_drills.notebook.cells import check, one_off_classes, replay, start, status

_ONE_OFFS = one_off_classes()
globals().update(_ONE_OFFS)
__all__ = ["check", "replay", "start", "status"]
__all__ += _ONE_OFFS

runs.begin_recording()
