"""One run of `drills grade --class`: it adds to an assignment, grades what is new, and reports."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from agent_drills.basics.text import count
from agent_drills.basics.threads import side_by_side
from agent_drills.course.adjustments import read_adjustments
from agent_drills.course.course_file import FILE_NAME, read_course
from agent_drills.course.downloads.download import Download, as_one_class
from agent_drills.course.downloads.reading import read_download
from agent_drills.course.downloads.spreadsheet import read_sheet
from agent_drills.course.grades import ClassGrades, grades_of
from agent_drills.course.keeping import holdings, standings
from agent_drills.course.keeping.folder import ResultsFolder, open_folder
from agent_drills.course.keeping.holdings import Holdings, Options
from agent_drills.course.keeping.readings import Reader
from agent_drills.course.keeping.store import Store, open_store
from agent_drills.course.marks import Scheme
from agent_drills.course.reports import outputs
from agent_drills.course.reports.viva import write_vivas
from agent_drills.course.safety import refuse_an_unconfined_machine
from agent_drills.course.term import read_term
from agent_drills.course.viva import Viva, viva_of
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge, load_catalog
from agent_drills.grading.grader import Grader
from agent_drills.grading.trust import is_trusted, trust


@dataclass(frozen=True, kw_only=True)
class Request:
    """The command's options. Where one is not given, that of the last run holds."""

    downloads: Sequence[Path] = ()
    withdraw: Sequence[str] = ()
    out: Path | None = None
    roster: Path | None = None
    column: str | None = None
    student_pattern: str | None = None
    assignment: str | None = None
    course_file: Path | None = None
    ids: Sequence[str] = ()
    tracks: Sequence[str] = ()
    own_folders: Sequence[Path] = ()
    stretch: bool | None = None
    timeout: float | None = None
    publish_hidden: bool = False
    unconfined: bool = False
    jobs: int | None = None


class Listener(Protocol):
    def say(self, text: str) -> None: ...

    def waiting(self) -> None:
        """Another run has the assignment."""

    def progress(self, total: int) -> AbstractContextManager[Callable[[], None]]: ...


@dataclass(frozen=True)
class ClassRun:
    grades: ClassGrades
    held: list[str]
    """A line for each download that the assignment holds."""
    written: outputs.Written | None


def run_class(request: Request, listener: Listener) -> ClassRun:
    """If it is stopped or refused, it changes nothing."""
    scheme = _scheme(request)
    out = request.out or (scheme.folder if scheme else None)
    _refuse_a_wrong_call(request, out)
    with _opened(out, listener) as (store, folder):
        before = Options.kept_in(store)
        _refuse_another_assignment(before, scheme, out)
        if out:
            standings.carry_over(out, store)
        if not (request.downloads or store.downloads() or standings.carried_over(store).students):
            raise DrillsError(f"{out} holds no download yet. Give one with --class PATH.")
        options, challenges = _options(request, before, scheme, listener)
        options.keep_in(store)
        with Grader(options.timeout, options.stretch) as grader:
            held = _add(request, store, challenges, out, listener)
            _grade(request, Reader(store, grader, challenges, bool(options.named)), held, listener)
        grades = grades_of(store, held, challenges, scheme)
        publish = request.publish_hidden or bool(scheme and scheme.assignment.publish_hidden)
        written = outputs.write_outputs(grades, held, folder, publish) if folder else None
        run = ClassRun(grades, holdings.described(store) if folder else [], written)
    if scheme and out:
        grades.warnings.extend(w for w in _renew_the_term(scheme, out) if w not in grades.warnings)
    return run


def run_vivas(request: Request, listener: Listener) -> tuple[list[Viva], Path, list[str]]:
    """On the grades as a run leaves them. Also gives the file, and any warnings."""
    grades = run_class(request, listener).grades
    assert grades.scheme
    students = [student for student in grades.students if student.handed_in]
    vivas = []
    with (
        open_folder(grades.scheme.folder, listener.waiting) as folder,
        Grader(Options.kept_in(folder.store).timeout) as grader,
    ):
        if not request.unconfined:
            refuse_an_unconfined_machine(grader)
        with listener.progress(len(students)) as advance:
            work = partial(viva_of, grades=grades, store=folder.store, grader=grader)
            for viva in side_by_side(work, students, request.jobs):
                vivas.append(viva)
                advance()
    return vivas, *write_vivas(vivas, grades.scheme, listener.waiting)


@contextmanager
def _opened(out: Path | None, listener: Listener) -> Iterator[tuple[Store, ResultsFolder | None]]:
    if out is None:
        with open_store(None) as store:
            yield store, None
    else:
        outputs.refuse_what_is_in_the_way(out)
        with open_folder(out, listener.waiting) as folder:
            yield folder.store, folder


def _scheme(request: Request) -> Scheme | None:
    if not (request.assignment or request.course_file):
        return None
    if request.ids or request.tracks:
        raise DrillsError("The course file names the challenges. Omit --challenge and --track.")
    course = read_course(request.course_file or Path(FILE_NAME))
    course.assignment(request.assignment)
    name = str(request.assignment)
    return Scheme.of(course, name, read_adjustments(course))


def _refuse_a_wrong_call(request: Request, out: Path | None) -> None:
    if request.student_pattern and not request.downloads:
        raise DrillsError("--student-pattern goes with --class.")
    if out is None:
        if request.withdraw or not request.downloads:
            raise DrillsError("Say which results these are, with --assignment NAME or --out DIR.")
        return
    if out.resolve() in (path.resolve() for path in request.downloads):
        raise DrillsError("--out must be another folder than the one with the students' work.")
    written = {out.resolve() / name for name in outputs.FILES}
    for given in filter(None, (request.roster, *request.downloads)):
        if given.resolve() in written:
            raise DrillsError(f"The results would overwrite {given}. Rename it, or change --out.")


def _refuse_another_assignment(before: Options, scheme: Scheme | None, out: Path | None) -> None:
    """An assignment may be renamed, with its folder."""
    if not (out and before.assignment):
        return
    if not (scheme and (scheme.name == before.assignment or scheme.is_in(out))):
        raise DrillsError(
            f"{out} holds the assignment {before.assignment}. Give --assignment "
            f"{before.assignment}, or another --out."
        )


def _options(
    request: Request, before: Options, scheme: Scheme | None, listener: Listener
) -> tuple[Options, list[Challenge]]:
    own = _own_folders(request, before)
    catalog = scheme.course.catalog(own) if scheme else load_catalog(own)
    for note in catalog.notes:
        listener.say(note)
    is_named = bool(request.ids or request.tracks)
    if scheme:
        challenges = scheme.course.challenges(scheme.name, catalog)
        for challenge in (challenge for challenge in challenges if challenge.install_advice):
            raise DrillsError(f"{scheme.name} has {challenge.id}. {challenge.install_advice}")
    else:
        challenges = catalog.select(request.ids if is_named else before.named, request.tracks)
        challenges += () if is_named or before.named else catalog.projects
    options = Options(
        assignment=scheme.name if scheme else None,
        named=tuple(c.id for c in challenges) if scheme or is_named or before.named else (),
        own_folders=tuple(str(folder.resolve()) for folder in own),
        stretch=before.stretch if request.stretch is None else request.stretch,
        timeout=request.timeout or before.timeout,
        column=request.column or (scheme.assignment.column if scheme else None) or before.column,
        stretch_rules={c.id: sum(rule.tier == "stretch" for rule in c.rules) for c in challenges},
    )
    _say_what_is_kept(request, options, listener)
    return options, challenges


def _say_what_is_kept(request: Request, options: Options, listener: Listener) -> None:
    is_named = options.assignment or request.ids or request.tracks
    kept = [f"--challenge {challenge}" for challenge in options.named if not is_named]
    kept += ["--stretch"] * (options.stretch and request.stretch is None)
    if request.timeout is None and options.timeout != Options().timeout:
        kept.append(f"--timeout {options.timeout:g}")
    if kept:
        listener.say(f"As in the last run: {' '.join(kept)}")


def _own_folders(request: Request, before: Options) -> list[Path]:
    """Checks are imported unconfined, so a store from elsewhere may not name any."""
    trust(request.own_folders)
    remembered = [] if request.own_folders else list(map(Path, before.own_folders))
    for folder in (folder for folder in remembered if not (folder.is_dir() and is_trusted(folder))):
        raise DrillsError(
            f"The last run used the challenges in {folder}. Say where they are with --challenges."
        )
    return [*request.own_folders, *remembered]


def _add(
    request: Request,
    store: Store,
    challenges: Sequence[Challenge],
    out: Path | None,
    listener: Listener,
) -> Holdings:
    for wanted in request.withdraw:
        listener.say(f"Withdrawing {holdings.withdraw(store, wanted)}.")
    given: dict[str, Download] = {}
    for path in sorted(request.downloads):
        download = read_download(path, challenges, store.keep, request.student_pattern, out)
        holdings.add_download(store, given.setdefault(download.fingerprint, download))
    if request.roster:
        if not store.downloads():
            raise DrillsError("Give the roster together with a download, after --class.")
        sheet = read_sheet(request.roster)
        store.add_roster(sheet.path, sheet.data, list(given))
    held = holdings.holdings_of(store)
    if request.column and not held.roster:
        raise DrillsError("--column names a column of --roster, which is missing.")
    if given:
        new = as_one_class(given.values())
        in_groups = held.roster and any(person.group for person in held.roster.people.values())
        found = count(len(new.hand_ins), "group" if in_groups else "student")
        listener.say(f"Layout: {new.layout}. Found {found}.")
    if held.roster and not request.roster:
        listener.say(f"The roster is {held.sheets[-1][1].path}, as it was when you gave it.")
    return held


def _grade(request: Request, reader: Reader, held: Holdings, listener: Listener) -> None:
    deliveries = [d for hand_in in held.together.hand_ins for d in hand_in.deliveries]
    if not (outdated := reader.outdated(deliveries)):
        return
    if reader.challenges and not request.unconfined:
        refuse_an_unconfined_machine(reader.grader)
    with listener.progress(len(outdated)) as advance:
        for _ in side_by_side(reader.read, outdated, request.jobs):
            advance()


def _renew_the_term(scheme: Scheme, out: Path) -> list[str]:
    """If it has been written. Returns what it has to say of the adjustments."""
    course = scheme.course
    if not scheme.is_in(out):
        return [f"`drills course term` reads {scheme.folder}, and will not see this run."]
    is_written = outputs.has_term(course)
    if not (is_written or scheme.adjustments.about("").rows):
        return []
    try:
        term = read_term(course)
        notes = outputs.write_term(term) if is_written else []
    except (DrillsError, OSError) as error:
        return [f"The term could not be brought up to date. {error}"] * is_written
    return [*notes, *term.rows_for_nobody]
