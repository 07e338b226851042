"""A run of `drills grade` over files and workspaces: which challenges it uses, and what counts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agent_drills.basics.text import count
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Catalog, Challenge, load_catalog, own_challenges
from agent_drills.grading.grader import Grader
from agent_drills.grading.paths import attempt_paths, attempt_references, expand
from agent_drills.grading.results import Result, Ungraded
from agent_drills.grading.scoring import all_pass, mean_reaches
from agent_drills.grading.submission import Submission
from agent_drills.grading.tasks import Task
from agent_drills.grading.trust import is_trusted, trust
from agent_drills.views.text import render_totals
from agent_drills.workspace.calls import is_one_off
from agent_drills.workspace.files import START_PAGE
from agent_drills.workspace.settings import SETTINGS_FILE, read_settings, remembered_folders


@dataclass(frozen=True)
class GradingRun:
    results: list[Result]
    ungraded: list[Ungraded]
    notes: list[str]
    """Which challenges were replaced, and what was left out."""
    succeeded: bool
    mean: str | None = None
    """How the mean score compares with the one that was asked for."""

    @property
    def totals(self) -> str:
        ungraded = f"{len(self.ungraded)} not graded" if self.ungraded else ""
        return ", ".join(filter(None, [render_totals(self.results), ungraded]))


def grade_work(
    grader: Grader,
    paths: Sequence[Path],
    *,
    ids: Sequence[str] = (),
    tracks: Sequence[str] = (),
    own_folders: Sequence[Path] = (),
    min_score: float | None = None,
    jobs: int | None = None,
    tasks_in: Callable[[Submission, Catalog], Sequence[Task]] = lambda submission, catalog: (),
) -> GradingRun:
    """With no `paths`, the references are graded, and must meet every rule."""
    named = bool(ids or tracks)
    workspaces = _workspaces_of(paths)
    catalog, unreached = _catalog_for(workspaces, own_folders)
    handed_out = [] if named else _handed_out(workspaces, catalog)
    unreached = [] if named else unreached
    challenges = catalog.select(ids, tracks)
    known = {challenge.id for challenge in catalog.known}
    one_offs: set[str] = set()

    def counts_only_alone(submission: Submission) -> bool:
        if any(_holds(submission, one) for one in handed_out):
            return False
        is_marked = any(challenge in known for _, challenge in submission.exercises)
        is_a_project = not named and any(_holds(submission, p) for p in catalog.projects)
        if found := is_marked or is_a_project or is_one_off(submission):
            one_offs.add(submission.source)
        return found

    def more_for(submission: Submission) -> list[Challenge]:
        tasks = tasks_in(submission, catalog) if submission.exercises else ()
        return [*(t for t in tasks if t.base in challenges), *(() if named else catalog.projects)]

    if paths:
        outcomes = attempt_paths(
            grader, paths, challenges, jobs, named, known, counts_only_alone, more_for
        )
    else:
        outcomes = attempt_references(grader, challenges, jobs)
    results = [*unreached, *(outcome for outcome in outcomes if isinstance(outcome, Result))]
    ungraded = [outcome for outcome in outcomes if isinstance(outcome, Ungraded)]
    notes = catalog.notes
    if left_out := sorted(one_offs.difference(outcome.source for outcome in outcomes)):
        notes.append(
            f"Left out: {count(len(left_out), 'file')} of other exercises, such as "
            f"{left_out[0]}. Name one to grade it."
        )
    if min_score is None or ungraded:
        succeeded = all_pass(results, every_rule=not paths) and not ungraded
        return GradingRun(results, ungraded, notes, succeeded)
    counted = handed_out or _counted(results, challenges, catalog)
    reached, mean = mean_reaches(min_score, results, counted, named or bool(handed_out))
    return GradingRun(results, ungraded, notes, reached and not unreached, mean)


def _counted(
    results: Sequence[Result], challenges: Sequence[Challenge], catalog: Catalog
) -> Sequence[Challenge]:
    """Those that a mean is over. If only projects were graded, it is over them."""
    graded = {result.challenge for result in results}
    projects = [project for project in catalog.projects if project.id in graded]
    return projects if len(projects) == len(graded) and len(challenges) > 1 else challenges


def _handed_out(workspaces: Sequence[Path | None], catalog: Catalog) -> list[Challenge]:
    """The challenges and projects of the handouts, if all that is graded is in handouts."""
    with suppress(DrillsError):  # `_catalog_for` has reported it.
        settings = [read_settings(folder) for folder in workspaces if folder]
        if len(settings) == len(workspaces) and all(one.course for one in settings):
            ids = {name for one in settings for name in one.challenges}
            return [challenge for challenge in catalog.with_projects if challenge.id in ids]
    return []


def _holds(submission: Submission, project: Challenge) -> bool:
    return project.is_project and submission.challenge == project.id


def _workspaces_of(paths: Sequence[Path]) -> list[Path | None]:
    places = dict.fromkeys(path if path.is_dir() else path.parent for path in expand(paths))
    return list(dict.fromkeys(map(_workspace_of, places)))


def _catalog_for(
    workspaces: Sequence[Path | None], named: Sequence[Path]
) -> tuple[Catalog, list[Result]]:
    """Also gives an error for each workspace whose own challenges cannot be used."""
    catalog = load_catalog(named)
    trust(named)
    remembered: list[Path] = []
    errors: list[Result] = []
    for folder in filter(None, workspaces):
        try:
            remembered += _trusted_folders(folder, named, catalog)
        except DrillsError as error:
            errors.append(Result.of_error(folder, error))
    return load_catalog([*named, *remembered]) if remembered else catalog, errors


def _workspace_of(folder: Path) -> Path | None:
    """An exercise that was set for one occasion is up to two folders further down."""
    for place in (folder, *folder.absolute().parents[:2]):
        if (place / SETTINGS_FILE).is_file() or any(place.glob(f"{START_PAGE}.*")):
            return place
    return None


def _trusted_folders(workspace: Path, named: Sequence[Path], catalog: Catalog) -> list[Path]:
    folders, lost = remembered_folders(workspace, named)
    if lost:
        raise DrillsError(f"Its challenges in {lost[0]} are gone. Name them with --challenges.")
    for folder in folders:
        if not is_trusted(folder) and any(c not in catalog for c in own_challenges([folder])):
            raise DrillsError(
                f"It names challenges in {folder}, whose checks would run unconfined. "
                f"If you trust them, add: --challenges {folder}"
            )
    return folders
