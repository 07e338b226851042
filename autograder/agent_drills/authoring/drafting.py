"""Starts a new challenge as a copy of the small working one in `draft/`, or `draft_project/`."""

import builtins
import keyword
import re
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from agent_drills.basics.files import read_text
from agent_drills.basics.tables import Slug
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import load_catalog


def draft_challenge(challenge_id: str, parent: Path, is_project: bool = False) -> Path:
    """Write it to a new folder in `parent`, and return that folder."""
    try:
        TypeAdapter(Slug).validate_python(challenge_id)
    except ValidationError:
        raise DrillsError(
            f"{challenge_id!r} cannot be an id. "
            "Use lower-case words joined by hyphens, such as token-bucket."
        ) from None
    snake_id = challenge_id.replace("-", "_")
    folder = parent / snake_id
    if folder.exists():
        raise DrillsError(f"{folder} exists already. Nothing was written.")
    catalog = load_catalog([parent] if any(parent.glob("*/challenge.toml")) else [])
    for other in catalog.known:
        if other.id == challenge_id:
            raise DrillsError(f"The id {challenge_id!r} is taken by {other.folder}.")

    # An answer is known by the names that it defines, so two drafts must not share theirs.
    taken = {*keyword.kwlist, *dir(builtins), *(name for c in catalog for name in c.defines)}
    function = f"{snake_id}_text" if snake_id in taken else snake_id
    names = {
        "my-challenge": challenge_id,
        "my_challenge": function,
        "My challenge": challenge_id.replace("-", " ").capitalize(),
    }

    def renamed(text: str) -> str:
        return re.sub("|".join(names), lambda found: names[found[0]], text)

    folder.mkdir(parents=True)
    draft = Path(__file__).with_name("draft_project" if is_project else "draft")
    for source in draft.rglob("*"):
        if source.suffix in (".py", ".md", ".toml"):
            target = folder / renamed(source.relative_to(draft).as_posix())
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(renamed(read_text(source)), encoding="utf-8")
    return folder
