"""Reads the TOML files that users write. A fault names the file and the field."""

import tomllib
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from agent_drills.basics.files import read_text
from agent_drills.errors import DrillsError

LARGEST_TOML = 1_000_000

Slug = Annotated[str, Field(pattern=r"^[a-z][a-z0-9]*(-[a-z0-9]+)*$")]
Identifier = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Text = Annotated[str, Field(min_length=1)]


class Table(BaseModel):
    """A table of a TOML file, in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


TableT = TypeVar("TableT", bound=BaseModel)


def read_table(path: Path, table: type[TableT], **known: object) -> TableT:
    """`known` gives the fields that do not come from the file."""
    if path.is_file() and path.stat().st_size > LARGEST_TOML:
        raise DrillsError(f"{path} is larger than the limit of {LARGEST_TOML:,} bytes.")
    return parse_table(read_text(path), path, table, **known)


def parse_table(text: str, path: Path, table: type[TableT], /, **known: object) -> TableT:
    """`path` is for messages."""
    try:
        return table.model_validate(tomllib.loads(text) | known)
    except ValidationError as error:
        raise DrillsError("\n".join(f"{path}: {fault}" for fault in faults_of(error))) from None
    except (ValueError, RecursionError) as error:
        raise DrillsError(f"{path}: not valid TOML: {error}") from None


def faults_of(error: ValidationError) -> list[str]:
    """Each as "field: what is wrong with it"."""
    faults = ((_field_name(fault["loc"]), _complaint(fault)) for fault in error.errors())
    return [f"{field}: {complaint}" if field else complaint for field, complaint in faults]


def _complaint(fault: ErrorDetails) -> str:
    """pydantic's message, unless it speaks of Python where an author has written TOML."""
    if fault["loc"][-1:] == ("format",) and isinstance(fault["input"], int) and fault["input"] > 1:
        return "this file is from a newer agent-drills. Upgrade to use it"
    if fault["type"] == "string_pattern_mismatch":
        is_slug = "-[a-z0-9]" in fault["ctx"]["pattern"]
        return "write it in lower case with hyphens: my-name" if is_slug else "not a Python name"
    return {
        "extra_forbidden": "there is no such field. Is it misspelt?",
        "tuple_type": 'write it as a list: ["..."]',
        "missing": "this field is missing",
    }.get(fault["type"], fault["msg"].removeprefix("Value error, "))


def _field_name(location: tuple[int | str, ...]) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")
