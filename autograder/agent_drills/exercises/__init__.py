"""Each folder here is a kind of exercise, and the modules beside them are what all kinds share.

Nothing else names a kind. `docs/architecture.md` has the recipe for a new one.
"""

from pathlib import Path


def kind_folders() -> list[Path]:
    """Found without importing any, so that `drills --help` stays quick."""
    return sorted(init.parent for root in __path__ for init in Path(root).glob("*/__init__.py"))
