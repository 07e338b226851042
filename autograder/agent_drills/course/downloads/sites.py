"""How Canvas, Moodle, Blackboard, Brightspace and Sakai name the files in their downloads."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from agent_drills.course.downloads.files import File
from agent_drills.course.downloads.times import read_time, read_timestamp
from agent_drills.grading.submission import UnreadableError

CANVAS, CANVAS_QUIZ, MOODLE = "Canvas", "Canvas quiz", "Moodle"
BLACKBOARD, BRIGHTSPACE, SAKAI = "Blackboard", "Brightspace", "Sakai"
SITES = (CANVAS, CANVAS_QUIZ, MOODLE, BLACKBOARD, BRIGHTSPACE, SAKAI)
TIMESTAMP = "timestamp.txt"
ANONYMOUS = "anon_"
"""With anonymous grading, Canvas begins each id with this."""


@dataclass(frozen=True, slots=True)
class Label:
    """What a file's path says about it."""

    student: str
    name: str = ""
    late: bool = False
    attempt: int | None = None
    """Greater for a later attempt, where the path tells."""
    is_receipt: bool = False
    time: datetime | None = None
    reply_prefix: str = ""
    """How a file's name must begin for the site's bulk upload to give it back to this student."""


@dataclass(frozen=True)
class Layout:
    name: str
    label: Callable[[str], Label | None]


# Each is matched against one part of a path: a file's name, or a folder's.
_CANVAS = re.compile(
    # A name may end in a number, as `team_1` does. Two long numbers after a short one tell so.
    r"(?:(?P<name>.*?)_)??(?!\d{1,3}_[1-9]\d{3,}_(?:[1-9]\d{3,}_.|(?:text|link)\.html$))"
    r"(?P<late>(?i:LATE)_)?(?P<student>[1-9]\d*|anon_[A-Za-z0-9]+)"
    r"_(?:(?P<upload>[1-9]\d{0,20})_(?=.)|(?:text|link)\.html$)"
)
_CANVAS_QUIZ = re.compile(r"(?P<name>.*?)(?<!\d)(?P<student>\d{1,30})_question_\d+_\d+_.")
# Those who are in no group share a folder that has no number.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<student>\d+))?_assignsubmission_")
_BLACKBOARD = re.compile(
    r"(?P<student>.+?_.+?)_[^\W\d_]+_(?P<when>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt$)|_)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<student>\d+)-\d+ - (?P<name>.+?) - (?P<when>(?:(?! - ).)*\d{4}(?:(?! - ).)*)"
)
_SAKAI = re.compile(r"(?P<name>[^;,]+,[^;]*)\((?P<student>[^()]+)\)$")
_SAKAI_FEEDBACK = "feedback attachment(s)/"
_RECEIPT_NAME = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<student>[^()\n]+)\)")
# Each file has two indented lines: the name that the student gave it, then that in the download.
_RECEIPT_FILE = re.compile(r"^\t[^:\n]+:.*\n\t[^:\n]+: *+(.*\S)", re.MULTILINE)
_WEEK_OR_YEAR = re.compile(r"\d\d?|20[2-4]\d")
_LONGEST_NAME = 1000
_LONGEST_RECEIPT = 100_000

_Matches = dict[str, re.Match[str]]


def site_layout(files: Sequence[File], top: str, stems: Sequence[str]) -> Layout | None:
    """The site whose names the files below the folder `top` bear out, if there is one."""
    if matches := _follows(_MOODLE, files, top):
        return _layout(MOODLE, matches, _moodle_label)
    if layout := _blackboard(files, top) or _sakai(files, top):
        return layout
    if matches := _follows(_BRIGHTSPACE, files, top):
        return _layout(BRIGHTSPACE, matches, _brightspace_label)
    if matches := _follows(_CANVAS_QUIZ, files, top):
        return _layout(CANVAS_QUIZ, matches, lambda m: Label(m["student"], m["name"]))
    if (matches := _follows(_CANVAS, files, top)) and _could_be_canvas(matches, stems):
        return _layout(CANVAS, matches, _canvas_label)
    return None


def is_a_students_folder(name: str) -> bool:
    sites = (_MOODLE, _BLACKBOARD, _BRIGHTSPACE, _SAKAI)
    return any(site.match(name[:_LONGEST_NAME]) for site in sites)


def timestamps(files: Sequence[File]) -> dict[str, datetime | None]:
    """By folder, each `timestamp.txt`, unless it is in a repository: then a student wrote it."""
    entries = [(file, *posixpath.split(file.path.rstrip("/"))) for file in files]
    repositories = {folder for _, folder, name in entries if name == ".git"}
    return {
        folder: read_timestamp(_opening(file, 100))
        for file, folder, name in entries
        if name == TIMESTAMP and repositories.isdisjoint((folder, posixpath.dirname(folder)))
    }


def _opening(file: File, length: int) -> str:
    with suppress(UnreadableError), file.open() as stream:
        return stream.read(length).decode("utf-8-sig", errors="replace")
    return ""


def _layout(name: str, matches: _Matches, label: Callable[[re.Match[str]], Label]) -> Layout:
    return Layout(name, {path: label(match) for path, match in matches.items()}.get)


def _follows(site: re.Pattern[str], files: Sequence[File], top: str) -> _Matches:
    """Each path's match, if the download as a whole is named as this site names them."""
    matches: _Matches = {}
    follows: dict[str, bool] = {}
    sightings = set()
    for file in files:
        parts = file.path.removeprefix(top).split("/")
        if file.is_code or file.is_zip or len(parts) > 1:
            follows.setdefault(parts[0], False)
        for depth, part in enumerate(parts):
            if match := site.match(part[:_LONGEST_NAME]):
                matches[file.path] = match
                follows[parts[0]] = True
                sightings.add((match["student"], match.groupdict().get("name"), *parts[:depth]))
                break
    # In `s001_2026_10_hw.ipynb` and `s002_2026_10_hw.ipynb`, 2026 is not a student.
    ids_are_personal = 2 * len({student for student, *_ in sightings}) > len(sightings)
    return matches if ids_are_personal and 2 * sum(follows.values()) >= len(follows) else {}


def _could_be_canvas(matches: _Matches, stems: Sequence[str]) -> bool:
    """Two numbers in a name prove little: in `hw_1_1001_a.py`, the second is the student's."""
    uploads = {path: match for path, match in matches.items() if match["upload"]}
    if not uploads or any(m["late"] or not m["student"].isdigit() for m in uploads.values()):
        return True
    if len({match["name"] for match in uploads.values()}) > 1:
        return True
    # Every name begins with the same word: that of a class's only student, or of the homework.
    if len({match["student"] for match in uploads.values()}) > 1:
        return False
    first = next(iter(uploads.values()))
    if _WEEK_OR_YEAR.fullmatch(first["student"]) and len(first["student"] + first["upload"]) > 4:
        return False
    answers = [path for path in uploads if File(path).is_code or File(path).is_zip]
    kinds = Counter(next((stem for stem in stems if stem in path), None) for path in answers)
    numbers_differ = len({match["upload"] for match in uploads.values()}) == len(uploads)
    return numbers_differ and max(kinds.values(), default=0) <= 2


def _canvas_label(match: re.Match[str]) -> Label:
    """The second number is the upload's id. All of a student's files are of one hand-in."""
    prefix = match[0] if match["upload"] else ""
    return Label(match["student"], match["name"] or "", bool(match["late"]), reply_prefix=prefix)


def _moodle_label(match: re.Match[str]) -> Label:
    name, number = match["name"], match["student"]
    # The bulk upload splits a name at its underscores, and takes the second part for the number.
    prefix = f"{name.replace('_', ' ')}_{number}_assignsubmission_file_" if number else ""
    return Label(number or name, name, reply_prefix=prefix)


def _brightspace_label(match: re.Match[str]) -> Label:
    time = read_time(match["when"])
    attempt = int(f"{time:%Y%m%d%H%M%S}") if time else None
    return Label(match["student"], match["name"], attempt=attempt, time=time)


def _sakai(files: Sequence[File], top: str) -> Layout | None:
    """A student's folder holds Sakai's own files. What they handed in is a folder further down."""
    work = [file.path.removeprefix(top).split("/") for file in files if file.is_code or file.is_zip]
    with_work = {parts[0] for parts in work}
    named = sum(bool(_SAKAI.match(name[:_LONGEST_NAME].rpartition("; ")[2])) for name in with_work)
    if 2 * named <= len(with_work) or any(len(parts) == 2 for parts in work):
        return None
    times = {folder.removeprefix(top): time for folder, time in timestamps(files).items()}
    if 2 * len(with_work & times.keys()) <= len(with_work):
        return None
    labels = {}
    for file in files:
        folder, _, rest = file.path.removeprefix(top).partition("/")
        if rest and (folder in times or folder in with_work):  # The others handed nothing in.
            match = _SAKAI.match(folder[:_LONGEST_NAME])  # A group's folder has several names.
            student, name = match.group("student", "name") if match else (folder, "")
            is_sakais = "/" not in rest or rest.casefold().startswith(_SAKAI_FEEDBACK)
            time = times.get(folder)
            labels[file.path] = Label(student, name.strip(", "), is_receipt=is_sakais, time=time)
    return Layout(SAKAI, labels.get)


def _blackboard(files: Sequence[File], top: str) -> Layout | None:
    receipts = {
        file.path: _opening(file, _LONGEST_RECEIPT)
        for file in files
        if (match := _BLACKBOARD.match(posixpath.basename(file.path)[:_LONGEST_NAME]))
        and match["receipt"]
    }
    # Blackboard renames a file whose name it cannot use. Only the receipt then says whose it is.
    claims = defaultdict(set)
    for path, text in receipts.items():
        for name in _RECEIPT_FILE.findall(text):
            if not _BLACKBOARD.match(name[:_LONGEST_NAME]):
                claims[posixpath.join(posixpath.dirname(path), name)].add(path)
    matches = _follows(_BLACKBOARD, [file for file in files if file.path not in claims], top)
    title = _shared_title([match["student"] for match in matches.values()])
    people: dict[str, tuple[str, str]] = {}
    # Both the title and the user name may hold underscores. A receipt says where one ends.
    for path in receipts.keys() & matches.keys():
        told = _RECEIPT_NAME.match(receipts[path][:_LONGEST_NAME])
        if told and matches[path]["student"].endswith(f"_{told['student']}"):
            people[matches[path]["student"]] = told["student"], told["name"]
    labels = {path: _blackboard_label(match, people, title) for path, match in matches.items()}
    for path, [receipt, *rivals] in claims.items():
        if receipt in labels and not rivals:
            labels[path] = replace(labels[receipt], is_receipt=False)
    return Layout(BLACKBOARD, labels.get) if matches else None


def _blackboard_label(
    match: re.Match[str], people: dict[str, tuple[str, str]], title: str
) -> Label:
    both = match["student"]
    student, name = people.get(both, (both.removeprefix(title), ""))
    time = None
    with suppress(ValueError):
        time = datetime.strptime(match["when"], "%Y-%m-%d-%H-%M-%S")
    attempt = int(match["when"].replace("-", ""))
    return Label(student, name, attempt=attempt, is_receipt=bool(match["receipt"]), time=time)


def _shared_title(names: Sequence[str]) -> str:
    """The words that all the names begin with, each with the underscore after it."""
    title = ""
    for words in zip(*(name.split("_")[:-1] for name in names), strict=False):
        if len(set(words)) > 1:
            break
        title += f"{words[0]}_"
    return title
