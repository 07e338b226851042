"""Which files of a folder are documents, and what a user is told of the others."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from agent_drills.agents.sources.formats import FORMATS
from agent_drills.basics.text import count

_MAX_NAMED = 10


@dataclass
class Listing:
    """A source is a file's path within the folder, with forward slashes."""

    stamps: dict[str, str] = field(default_factory=dict)  # A stamp changes when the file does.
    unreadable: dict[str, str] = field(default_factory=dict)  # The reason, by source.
    other_kinds: list[str] = field(default_factory=list)

    def warnings(self) -> list[str]:
        named = list(self.unreadable.items())[:_MAX_NAMED]
        lines = [f"Left out {source}: {reason}." for source, reason in named]
        if more := len(self.unreadable) - len(named):
            lines.append(f"Left out {more:,} more that cannot be read.")
        if others := self.other_kinds:
            # One of each kind comes first, so that a hundred pictures do not hide a spreadsheet.
            one_of_each = {Path(source).suffix.lower(): source for source in reversed(others)}
            shown = list(dict.fromkeys([*sorted(one_of_each.values()), *others]))[:_MAX_NAMED]
            rest = f" and {len(others) - len(shown):,} more" if len(others) > len(shown) else ""
            what = f"{count(len(others), 'file')} of a kind that is not read"
            lines.append(f"Left out {what}: {', '.join(shown)}{rest}.")
        return lines


def list_folder(folder: Path) -> Listing:
    """Hidden files, installed packages and Word's lock files are nobody's documents."""
    listing = Listing()

    def skip(error: OSError) -> None:
        source = Path(error.filename).relative_to(folder).as_posix()
        listing.unreadable[source] = str(error.strerror)

    for parent, folders, names in os.walk(folder, onerror=skip):
        inside = Path(parent).relative_to(folder)
        folders[:] = sorted(name for name in folders if _may_hold_documents(Path(parent, name)))
        for name in folders:
            if Path(parent, name).is_symlink():
                listing.unreadable[(inside / name).as_posix()] = "it is a link to a folder"
        for name in sorted(name for name in names if not name.startswith((".", "~$"))):
            source = (inside / name).as_posix()
            if Path(name).suffix.lower() not in FORMATS:
                listing.other_kinds.append(source)
            elif source != source.encode(errors="replace").decode():
                listing.unreadable[source] = "its name is not valid Unicode"
            else:
                try:
                    stat = Path(parent, name).stat()
                except OSError as error:
                    skip(error)
                else:
                    listing.stamps[source] = f"{stat.st_mtime_ns} {stat.st_size}"
    return listing


def _may_hold_documents(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in ("__pycache__", "node_modules"):
        return False
    return not os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 (it never raises)
