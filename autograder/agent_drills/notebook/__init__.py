"""What the cells of a notebook call. Saved notebooks depend on these names and arguments."""

import sys
from functools import partial

from agent_drills.notebook import runs

__all__ = ["check", "replay", "start", "status"]

if sys.platform == "emscripten":
    from agent_drills.notebook.in_a_browser import OneOffCells, check, replay, start, status

    def __getattr__(name: str) -> object:
        """Importing each kind of exercise, only for its name, would take seconds."""
        if name[0].isupper():
            return partial(OneOffCells, name)
        raise AttributeError(name)

else:
    from agent_drills.notebook.cells import check, one_off_classes, replay, start, status

    _ONE_OFFS = one_off_classes()
    globals().update(_ONE_OFFS)
    __all__ += _ONE_OFFS

runs.begin_recording()
