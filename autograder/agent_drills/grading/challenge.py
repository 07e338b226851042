"""A challenge as its folder describes it, and the catalog of all that are known."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator

import agent_drills_challenges
import agent_drills_solutions
from agent_drills.basics.files import read_text
from agent_drills.basics.tables import Identifier, Slug, Table, Text, read_table
from agent_drills.errors import DrillsError

BUNDLED_CHALLENGES = Path(agent_drills_challenges.__file__).parent
BUNDLED_PROJECTS = BUNDLED_CHALLENGES / "projects"
BUNDLED_REFERENCES = Path(agent_drills_solutions.__file__).parent

_FIRST_RELEASE = 16  # How many challenges it had.

Tier = Literal["core", "stretch"]


class Rule(Table):
    id: Slug
    tier: Tier
    text: Text
    level: int = Field(default=1, ge=1)
    catches: str = ""
    """In a project: the name of a wrong answer that the learner's own tests must catch."""


class Level(Table):
    """A stage of a long challenge. Its text is shown once the one before it has been passed."""

    title: Text
    hints: tuple[Text, ...] = ()


class Challenge(Table):
    """The fields of `challenge.toml`, and the files beside it."""

    folder: Path
    format: Literal[1]
    id: Slug
    title: Text
    summary: Text
    track: Slug
    position: int = 1000
    """Its place in the track. Those that give none come last, by the names of their folders."""
    par_minutes: int = Field(gt=0)
    limit_minutes: int = Field(gt=0)
    defines: tuple[Identifier, ...] = Field(min_length=1)
    requires: tuple[Identifier, ...] = ()
    hints: tuple[Text, ...] = ()
    files: tuple[Text, ...] = ()
    """Glob patterns for data files that the checks read without naming them."""
    levels: tuple[Level, ...] = ()
    rules: tuple[Rule, ...]
    shows_checks: ClassVar[bool] = True
    """Whether a student's copy may have the checks."""

    @field_validator("limit_minutes")
    @classmethod
    def _not_below_par(cls, limit: int, info: ValidationInfo) -> int:
        if limit < info.data.get("par_minutes", 0):
            raise ValueError("the limit is below par_minutes")
        return limit

    @field_validator("files")
    @classmethod
    def _inside_the_folder(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        if any(Path(pattern).anchor or ".." in Path(pattern).parts for pattern in patterns):
            raise ValueError("a pattern must stay inside the challenge's folder")
        return patterns

    @field_validator("rules")
    @classmethod
    def _fill_the_levels(cls, rules: tuple[Rule, ...], info: ValidationInfo) -> tuple[Rule, ...]:
        levels = len(info.data.get("levels", ()))
        for rule in rules:
            if rule.level > max(levels, 1):
                raise ValueError(f"{rule.id} has level {rule.level}, which [[levels]] lacks")
        for level in range(1, levels + 1):
            if not any(rule.level == level and rule.tier == "core" for rule in rules):
                raise ValueError(f"level {level} needs a core rule")
        return rules

    @field_validator("rules")
    @classmethod
    def _can_be_scored(cls, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        if not any(rule.tier == "core" for rule in rules):
            raise ValueError('at least one rule needs tier = "core"')
        rule_id, count = Counter(rule.id for rule in rules).most_common(1)[0]
        if count > 1:
            raise ValueError(f"the id {rule_id!r} is used {count} times")
        return rules

    @property
    def stem(self) -> str:
        """What the learner's file is called: folder `c01_abc` gives `01_abc`."""
        return re.sub(r"^c(?=\d)", "", self.folder.name)

    @property
    def first_file(self) -> str:
        """What a student opens, within a handout."""
        return f"projects/{self.id}/README.md" if self.is_project else f"{self.stem}.ipynb"

    @property
    def number(self) -> int | None:
        """The number that its file's name begins with, if any."""
        found = re.match(r"\d+", self.stem)
        return int(found[0]) if found else None

    @property
    def is_bundled(self) -> bool:
        return self.folder.parent in (BUNDLED_CHALLENGES, BUNDLED_PROJECTS)

    @property
    def is_project(self) -> bool:
        """Its starter and its answers are folders, and `defines` names their packages."""
        return (self.folder / "starter").is_dir()

    @property
    def is_elective(self) -> bool:
        """It came after the first release, so a mean leaves it out until it is started or named."""
        return self.is_project or (self.is_bundled and (self.number or 0) > _FIRST_RELEASE)

    @property
    def checks_path(self) -> Path:
        return self.folder / "checks.py"

    @property
    def hidden_checks_path(self) -> Path:
        return self.folder / "hidden_checks.py"

    @property
    def check_paths(self) -> tuple[Path, ...]:
        hidden = [self.hidden_checks_path] if self.hidden_checks_path.exists() else []
        return (self.checks_path, *hidden)

    @property
    def reference_path(self) -> Path:
        """An own copy of a bundled challenge needs no `solution.py`: it shares the bundled one."""
        name = self.id.replace("-", "_")
        own = self.folder / ("solution" if self.is_project else "solution.py")
        pattern = f"projects/{name}" if self.is_project else f"c[0-9][0-9]_{name}.py"
        bundled = BUNDLED_REFERENCES.glob(pattern)
        return own if own.exists() else next(bundled, own)

    @property
    def right_paths(self) -> list[Path]:
        """Right answers of other designs."""
        paths = (self.folder / "right").glob("*/" if self.is_project else "*.py")
        return sorted(path for path in paths if not path.name.startswith(("_", ".")))

    @property
    def last_level(self) -> int:
        return len(self.levels) or 1

    @property
    def statement_paths(self) -> list[Path]:
        """One for each level."""
        later = (self.folder / f"level_{level}.md" for level in range(2, self.last_level + 1))
        return [self.folder / "problem.md", *later]

    def statement(self, level: int = 1) -> str:
        """The text that this level adds."""
        return read_text(self.statement_paths[level - 1])

    def with_only_checked_rules(self) -> Self:
        """Without those that the learner's own tests must meet, which need the reference."""
        return self.model_copy(update={"rules": tuple(r for r in self.rules if not r.catches)})

    def hints_up_to(self, level: int) -> tuple[str, ...]:
        return (*self.hints, *(hint for one in self.levels[:level] for hint in one.hints))

    @property
    def problem(self) -> str:
        return self.statement()

    @property
    def debrief(self) -> str:
        return read_text(self.folder / "debrief.md")

    @property
    def starter_path(self) -> Path:
        return self.folder / ("starter" if self.is_project else "starter.py")

    @property
    def starter(self) -> str:
        return "" if self.is_project else read_text(self.starter_path)

    @property
    def reference(self) -> str:
        return read_text(self.reference_path)

    @property
    def install_advice(self) -> str | None:
        """What to install before this challenge can be checked, if anything."""
        missing = ", ".join(name for name in self.requires if find_spec(name) is None)
        if not missing:
            return None
        if sys.platform == "emscripten":
            return (
                f"This challenge needs {missing}, which a browser lacks. Install agent-drills, and "
                "open your exported work with `drills lab`."
            )
        advice = f"This challenge needs {missing}, which is not installed."
        if self.is_bundled:
            advice += ' In the agent-drills folder, run: pip install ".[agents]"'
        return advice


@dataclass(frozen=True)
class Catalog:
    challenges: tuple[Challenge, ...]
    replaced: tuple[tuple[Challenge, Challenge], ...] = ()
    """Each bundled challenge that gave way, with the own one that took its place."""
    projects: tuple[Challenge, ...] = ()
    """They are set one at a time, so they are not among `challenges`, but can be named."""

    def __iter__(self) -> Iterator[Challenge]:
        return iter(self.challenges)

    @property
    def with_projects(self) -> tuple[Challenge, ...]:
        return (*self, *self.projects)

    @property
    def known(self) -> tuple[Challenge, ...]:
        """With those that were replaced, whose saved notebooks go on working."""
        return (*self.with_projects, *(bundled for bundled, _ in self.replaced))

    def __getitem__(self, challenge_id: str) -> Challenge:
        """By id or by number. One that was replaced by another id can still be asked for."""
        for challenge in self.known:
            if challenge.id == challenge_id:
                return challenge
        numbered = [c for c in self if c.number and challenge_id.lstrip("0") == str(c.number)]
        if len(numbered) > 1:
            ids = " and ".join(challenge.id for challenge in numbered)
            raise DrillsError(f"{ids} have the number {challenge_id}. Name one by its id.")
        if not numbered:
            raise _unknown("challenge", challenge_id, [c.id for c in self.with_projects])
        return numbered[0]

    @property
    def notes(self) -> list[str]:
        """What a run that uses this catalog must say."""
        return [
            f"{own.id} in {own.folder} replaces the bundled {bundled.id}."
            for bundled, own in self.replaced
        ]

    def select(self, ids: Iterable[str] = (), tracks: Iterable[str] = ()) -> list[Challenge]:
        """The challenges named by id or by track, or all of them if none is named."""
        named = [self[challenge_id] for challenge_id in ids]
        known_tracks = list(dict.fromkeys(challenge.track for challenge in self))
        for track in tracks:
            if track not in known_tracks:
                raise _unknown("track", track, known_tracks)
            named += (challenge for challenge in self if challenge.track == track)
        return [challenge for challenge in self.known if challenge in named] or list(self)


def load_catalog(own_folders: Iterable[Path] = ()) -> Catalog:
    """The bundled challenges and those in `own_folders`, track by track.

    An own challenge replaces a bundled one that has its id, or one of its names.
    """
    bundled = [*_challenges_in(BUNDLED_CHALLENGES), *_maybe_in(BUNDLED_PROJECTS)]
    added = own_challenges(own_folders)
    replaced = [
        (ours, theirs)
        for ours in bundled
        for theirs in added
        if ours.id == theirs.id or (_share_a_name(ours, theirs) and not theirs.is_project)
    ]
    gone = {ours.id for ours, _ in replaced}
    tracks = list(dict.fromkeys(challenge.track for challenge in (*bundled, *added)))
    kept = [*(challenge for challenge in bundled if challenge.id not in gone), *added]
    kept.sort(key=lambda challenge: (tracks.index(challenge.track), challenge.position))
    projects = tuple(challenge for challenge in kept if challenge.is_project)
    return Catalog(tuple(c for c in kept if c not in projects), tuple(replaced), projects)


def _share_a_name(ours: Challenge, theirs: Challenge) -> bool:
    return not (ours.is_project or set(ours.defines).isdisjoint(theirs.defines))


def own_challenges(folders: Iterable[Path]) -> list[Challenge]:
    own: dict[str, Challenge] = {}
    for challenge in (c for folder in folders for c in _challenges_in(folder.resolve())):
        first = own.setdefault(challenge.id, challenge)
        if first.folder != challenge.folder:
            manifest = challenge.folder / "challenge.toml"
            raise DrillsError(f"{manifest}: id: {first.id!r} is taken by {first.folder}.")
    return [challenge for challenge in own.values() if not challenge.is_bundled]


def load_challenge(folder: Path) -> Challenge:
    return read_table(folder / "challenge.toml", Challenge, folder=folder)


def _challenges_in(root: Path) -> list[Challenge]:
    if not (found := _maybe_in(root)):
        raise DrillsError(f"{root} holds no challenge: no folder in it has a challenge.toml.")
    return found


def _maybe_in(root: Path) -> list[Challenge]:
    manifests = [*root.glob("challenge.toml"), *sorted(root.glob("*/challenge.toml"))]
    return [load_challenge(manifest.parent) for manifest in manifests]


def _unknown(kind: str, name: str, known: list[str]) -> DrillsError:
    close = get_close_matches(name, known, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(known)}."
    return DrillsError(f"There is no {kind} {name!r}. {advice}")
