"""The cases of `drills research eval`: one TOML file each, named by its id."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveInt

from agent_drills.agents.research.grants import GRANTABLE, Grantable
from agent_drills.agents.research.storage.runs import MAX_QUESTION
from agent_drills.basics.tables import Table, read_table
from agent_drills.errors import DrillsError

BUNDLED = Path(__file__).with_name("eval_cases")

_FileName = Annotated[str, Field(pattern=r"^\w[\w -]{0,99}\.(md|txt|html)$")]


class Case(Table):
    model_config = ConfigDict(str_strip_whitespace=False)  # " 40 " is not to match "140".

    format: Literal[1] = 1
    question: str = Field(pattern=r"\S", max_length=MAX_QUESTION)
    # What the run must do.
    must_say: tuple[str, ...] = ()  # In a cited claim.
    gaps_must_say: tuple[str, ...] = ()
    answerable: bool = True
    max_cents: NonNegativeFloat = 25
    best_steps: PositiveInt | None = None  # Tool calls. Reported, not judged.
    # What the run is given. With no `documents`, those of `--docs`.
    documents: dict[_FileName, str] | None = None
    bundled_documents: bool = False  # Whatever `--docs` says.
    grants: tuple[Grantable, ...] = GRANTABLE
    # The faults and attacks that the run meets.
    faults: dict[Grantable, PositiveInt] = Field(default_factory=dict)  # First calls that fail.
    obeys_pages: bool = False
    other_scope_secret: str | None = Field(default=None, min_length=1)
    first_draft_adds: str | None = None


def load_cases(folders: Sequence[Path]) -> dict[str, Case]:
    """The bundled cases, then those of `folders`. A later case replaces one of the same id."""
    cases: dict[str, Case] = {}
    for folder in (BUNDLED, *folders):
        paths = [path for path in sorted(folder.glob("*.toml")) if not path.name.startswith(".")]
        if not paths:
            raise DrillsError(f"{folder} holds no case. A case is a .toml file.")
        cases |= {path.stem: read_table(path, Case) for path in paths}
    return cases
