"""`course.toml`: a term's assignments, with what each is worth and when it is due."""

import re
from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, ValidationInfo, field_validator, model_validator

from agent_drills.basics.tables import Table, Text, read_table
from agent_drills.course.downloads.spreadsheet import column_name
from agent_drills.course.rounding import exact
from agent_drills.errors import DrillsError
from agent_drills.exercises.assigned import assigned
from agent_drills.grading.challenge import Catalog, Challenge, load_catalog

ASSIGNMENT_NAME = re.compile(r"\w[\w .-]{0,99}")
FILE_NAME = "course.toml"
TERM_FILES = ("term.csv", "term.html")

Points = Annotated[float, Field(ge=0, le=1_000_000, strict=True)]
Percent = Annotated[float, Field(ge=0, le=100, strict=True)]


class Assignment(Table):
    challenges: dict[str, Points] = Field(default_factory=dict)
    manual: dict[Text, Points] = Field(default_factory=dict)
    """The criteria that are marked by hand."""
    stretch_bonus: Points = 0
    due: datetime | None = None
    late_percent_per_day: Percent = 0
    weight: Points = 1
    column: Text | None = None
    """Its column in the roster, as for `--column`."""
    publish_hidden: bool = False
    may_drop: bool = True
    """Whether `drop_lowest` may take it."""

    @model_validator(mode="after")
    def _worth_something(self) -> Self:
        if not self.worth:
            raise ValueError("give it some points: challenges = { tool-dispatcher = 10 }")
        return self

    @field_validator("manual")
    @classmethod
    def _can_name_columns(cls, criteria: dict[str, float]) -> dict[str, float]:
        taken = {"student", "name", "work", "comment", "changed", "version"}
        for name in criteria:
            if not name[0].isalnum() or column_name(name) in taken:
                raise ValueError(f"{name!r} cannot name a column of the sheet. Choose another name")
            taken.add(column_name(name))
        return criteria

    @field_validator("due", mode="before")
    @classmethod
    def _has_a_time(cls, due: object) -> object:
        """pydantic would take a date for the midnight that begins it, a day earlier than meant."""
        if not (isinstance(due, datetime) or re.match(r"\d{4}-\d\d-\d\d[T ]\d", str(due))):
            raise ValueError("write a date and a time: 2027-01-15T23:59:00")
        return due

    @field_validator("late_percent_per_day")
    @classmethod
    def _needs_a_due_date(cls, percent: float, info: ValidationInfo) -> float:
        if percent and info.data.get("due", "invalid") is None:
            raise ValueError("this needs `due`")
        return percent

    @property
    def worth(self) -> Fraction:
        return sum(map(exact, (*self.challenges.values(), *self.manual.values())), Fraction())


class Course(Table):
    file: Path
    format: Literal[1]
    title: Text | None = None
    timezone: Text | None = None
    """That of `due`, and of the times that the course site shows."""
    own_folders: tuple[Text, ...] = ()
    """Folders with the instructor's own challenges, relative to the course file."""
    behind_below: Percent = 60
    drop_lowest: int = Field(default=0, ge=0, strict=True)
    assignments: dict[str, Assignment] = Field(min_length=1)

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in available_timezones():
            raise ValueError('there is no such time zone. Write it like "Europe/Berlin"')
        return name

    @field_validator("assignments")
    @classmethod
    def _can_name_folders(cls, assignments: dict[str, Assignment]) -> dict[str, Assignment]:
        taken = set(TERM_FILES)
        for name in assignments:
            if not ASSIGNMENT_NAME.fullmatch(name):
                raise ValueError(f"{name!r} cannot name a folder. Use letters and digits")
            if name.casefold() in taken:
                raise ValueError(f"results/{name} is taken. Choose another name")
            taken.add(name.casefold())
        return assignments

    @property
    def results(self) -> Path:
        return self.file.parent / "results"

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    def assignment(self, name: str | None) -> Assignment:
        if name not in self.assignments:
            fault = f"has no assignment {name!r}" if name else "needs --assignment"
            raise DrillsError(f"{self.file} {fault}. There are: {', '.join(self.assignments)}.")
        return self.assignments[name]

    def catalog(self, more_folders: Sequence[Path] = ()) -> Catalog:
        own = (self.file.parent / folder for folder in self.own_folders)
        return load_catalog([*own, *more_folders])

    def challenges(self, name: str | None, catalog: Catalog) -> list[Challenge]:
        field = f"{self.file}: assignments.{name}.challenges"
        challenges = []
        for challenge_id in self.assignment(name).challenges:
            try:
                challenges.append(assigned(challenge_id, catalog))
            except DrillsError as error:
                advice = "For a challenge of your own, name its folder in `own_folders`."
                raise DrillsError(f"{field}: {error} {advice}") from None
            if challenges[-1].id != challenge_id:
                raise DrillsError(f"{field}: write the id {challenges[-1].id}, not its number.")
        return challenges


def read_course(path: Path) -> Course:
    return read_table(path, Course, file=path)
