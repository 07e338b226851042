"""Whose each file is, told from the names in a download."""

from datetime import UTC, datetime
from functools import partial
from io import BytesIO

import pytest

from agent_drills.course.downloads.download import as_one_class
from agent_drills.course.downloads.files import File, open_files
from agent_drills.course.downloads.layouts import recognise
from agent_drills.course.downloads.reading import read_download
from agent_drills.course.keeping.store import digest_of
from agent_drills.errors import DrillsError
from support.classes import NAME, notebook, write_folder, write_zip, zipped

ATTEMPT = "attempt_2026-03-01-10-15-00"
UPLOADED = "Submission attachment(s)"
LAYOUTS = {
    "nbgrader": ("folders", {f"s001/ps1/{NAME}": "s001", f"s002/ps1/{NAME}": "s002"}),
    "one student": ("folders", {f"s001/ps1/{NAME}": "s001", "s001/ps1/02_tool_calls.py": "s001"}),
    "one repository": ("folders", {f"s001/notebooks/{NAME}": "s001", "s001/try.py": "s001"}),
    "a blank among them": (
        "folders and loose files",
        {f"a/{NAME}": "a", "b/02_tool_calls.py": "b", NAME: "01_tool_dispatcher"},
    ),
    "a whole course": (
        "folders",
        {f"submitted/s001/ps1/{NAME}": "s001", f"source/ps1/{NAME}": None},
    ),
    "any script": ("folders", {f"学生一/{NAME}": "学生一", f"Студент Два/{NAME}": "Студент Два"}),
    "Canvas": (
        "Canvas",
        {
            f"studentone_1001_77001_{NAME}": "1001",
            "studentone_LATE_1001_77002_01_tool_dispatcher-1.ipynb": "1001",
            "student_two_1002_77003_12_2026_hw.IPYNB": "1002",
            "छात्रतीन_1003_text.html": "1003",
            "notes.ipynb": None,
        },
    ),
    "Canvas, anonymous": (
        "Canvas",
        {f"anon_aB3xZ_77001_{NAME}": "anon_aB3xZ", f"LATE_anon_12345_77002_{NAME}": "anon_12345"},
    ),
    "Canvas, names that end in a number": (
        "Canvas",
        {
            "team_1_1001_77001_x.py": "1001",
            "team_2_LATE_1002_77002_x.py": "1002",
            "3_1003_77003_x.py": "1003",
            "team_4_1004_text.html": "1004",
            "five_1005_77005_900123456_x.py": "1005",
        },
    ),
    "Canvas, one group": ("Canvas", {"team_1_1001_77001_x.py": "1001"}),
    **{
        f"loose, like Canvas, alone: {name}": ("loose files", {f"{name}.py": name})
        for name in ("hw_1_1001_a", "a_2026_10_hw")
    },
    "one late student": ("folders", {f"late/s001/{NAME}": "s001"}),
    "Sakai, one student": (
        "Sakai",
        {f"Week 1/One, A(a1)/{name}": "a1" for name in (f"{UPLOADED}/a.py", "timestamp.txt")},
    ),
    "Canvas, by section": (
        "Canvas",
        {f"a/one_1001_77001_{NAME}": "1001", "b/two_12_13_x.py": "12"},
    ),
    "Moodle": (
        "Moodle",
        {
            f"Student One_2001_assignsubmission_file/{NAME}": "2001",
            f"Student Two_2002_assignsubmission_file_/{NAME}": "2002",
            f"Student One_2003_assignsubmission_file_{NAME}": "2003",
            "Student Four_2004_assignsubmission_onlinetext/onlinetext.html": "2004",
        },
    ),
    "Moodle, one student": ("Moodle", {"One_2001_assignsubmission_file/a_1_2_b.py": "2001"}),
    "Blackboard": (
        "Blackboard",
        {
            f"HW_1_sone_{ATTEMPT}_{NAME}": "sone",
            f"HW_1_sone_{ATTEMPT}.txt": "sone",
            f"HW_1_s_one_{ATTEMPT}_{NAME}": "s_one",
        },
    ),
    "Brightspace": (
        "Brightspace",
        {
            f"3001-4001 - Student One - Mar 1, 2026 1015 AM/{NAME}": "3001",
            f"3002-4001 - Two - Hyphen - Mar 1, 2026 915 PM - {NAME}": "3002",
            "index.html": None,
        },
    ),
    "loose": (
        "loose files",
        {
            "s001.ipynb": "s001",
            "s.002.IPYNB.txt": "s.002",
            "s003.zip": "s003",
            "s004.pdf": "s004",
            f"s005_{NAME}": "s005",
            "roster.csv": None,
        },
    ),
    "loose, with dates": (
        "loose files",
        {"a_2026_10_hw.py": "a_2026_10_hw", "b_2026_10_hw.py": "b_2026_10_hw"},
    ),
    "Canvas, a quiz": (
        "Canvas quiz",
        {
            f"one_student1001_question_88_7001_{NAME}": "1001",
            "two1002_question_88_7002_a.py": "1002",
        },
    ),
    "Canvas, one student": (
        "Canvas",
        {f"one_1001_7001_{NAME}": "1001", "one_1001_7002_memory.py": "1001"},
    ),
    "Canvas, one id with two names": (
        "Canvas",
        {
            "one_1001_1_a.py": "one_1001",
            "two_1001_2_a.py": "two_1001",
            "three_1003_3_a.py": "1003",
        },
    ),
    **{
        f"loose, like Canvas: {names[0]}": ("loose files", {f"{name}.py": name for name in names})
        for names in (
            ["hw_1_1001_a", "hw_1_1002_b"],
            ["lab_2026_1001_a", "lab_2026_1002_a"],
            ["cs_101_1001_a", "cs_101_1002_b", "cs_101_1003_c"],
            ["week_1_5_a", "week_2_5_a"],
        )
    },
    "loose, copies": (
        "loose files",
        {
            "Copy of 01_tool_dispatcher - Learner B.ipynb": "Learner B",
            "02_tool_calls (1) - Learner B.ipynb": "Learner B",
            "01_tool_dispatcher (1).ipynb": "01_tool_dispatcher (1)",
            "02_tool_calls (1).ipynb": "02_tool_calls (1)",
            "Copy of 01_tool_dispatcher.ipynb": "Copy of 01_tool_dispatcher",
            "Copy of 02_tool_calls.ipynb": "Copy of 02_tool_calls",
        },
    ),
    "Blackboard, two titles": (
        "Blackboard",
        {f"HW_a_one_{ATTEMPT}_x.py": "HW_a_one", f"Lab_b_one_{ATTEMPT}_x.py": "Lab_b_one"},
    ),
    "folders of numbered files": ("folders", {"a/hw_1_2_x.py": "a", "b/hw_1_2_x.py": "b"}),
    "mixed": ("folders and loose files", {f"a/{NAME}": "a", "b.ipynb": "b", "task.pdf": None}),
}


def read(paths, catalog, pattern=None):
    paths = dict.fromkeys(paths if isinstance(paths, list) else [paths])
    return as_one_class(read_download(path, list(catalog), digest_of, pattern) for path in paths)


def owners(download):
    found = {file.path: h.student for h in download.hand_ins for file in h.files}
    return found | {path: None for path, _ in download.left_out}


@pytest.mark.parametrize("wrapper", ["", "Downloads/submissions/"])
@pytest.mark.parametrize("write", [write_zip, write_folder])
@pytest.mark.parametrize("case", LAYOUTS)
def test_each_file_goes_to_its_student(case, write, wrapper, tmp_path, catalog):
    layout, expected = LAYOUTS[case]
    expected = {wrapper + path: student for path, student in expected.items()}
    clutter = {"__MACOSX/._x.ipynb": "", ".DS_Store": ""}
    path = write(tmp_path / "download", dict.fromkeys(expected, "") | clutter)
    download = read(path, catalog)
    assert download.layout == layout
    assert owners(download) == expected | {"__MACOSX/": None, ".DS_Store": None}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"one_1001_7_a.py": "", "one_LATE_1001_8_b.py": ""}, ("1001", "one", True)),
        ({"Student One_2001_assignsubmission_file/a.py": ""}, ("2001", "Student One", False)),
        (
            {f"HW_s_one_{ATTEMPT}.txt": "Name: Student One (s_one)\r\n"},
            ("s_one", "Student One", False),
        ),
        ({"3001-4001 - Student One - 1 mars 2026 1015/a.py": ""}, ("3001", "Student One", False)),
    ],
)
def test_the_name_and_the_late_mark_are_kept(files, expected, tmp_path, catalog):
    download = read(write_zip(tmp_path / "c.zip", files), catalog)
    assert [(h.student, h.name, any(f.label.late for f in h.files)) for h in download.hand_ins] == [
        expected
    ]


@pytest.mark.parametrize("pattern", [r"/(s\d+)/", r"(ps\d)/(?P<student>\w+)", r"s\d{3}"])
def test_a_pattern_serves_any_other_layout(pattern, tmp_path, catalog):
    expected = {"ps1/s001/a.py": "s001", "ps2/s001/a.py": "s001", "key.py": None}
    path = write_zip(tmp_path / "c.zip", dict.fromkeys(expected, ""))
    download = read(path, catalog, pattern)
    assert owners(download) == expected


def test_names_that_macos_did_not_mark_as_utf8(tmp_path, catalog):
    path = tmp_path / "c.zip"
    path.write_bytes(zipped({"Zo###.py": "", "B.py": ""}).replace(b"###", "e\u0308".encode()))
    download = read(path, catalog)
    assert {hand_in.student for hand_in in download.hand_ins} == {"Zo\xeb", "B"}


def test_a_path_cannot_lead_into_another_students_folder(tmp_path, catalog):
    files = {"a\\x.py": "", "b/x.py": "", "b/../a/y.py": "", "../z.py": "", "c/": ""}
    download = read(write_zip(tmp_path / "c.zip", files), catalog)
    assert owners(download) == {
        "a/x.py": "a",
        "b/x.py": "b",
        "c/": "c",
        "b/../a/y.py": None,
        "../z.py": None,
    }


@pytest.mark.parametrize(
    ("content", "pattern", "complaint"),
    [
        (zipped({}), None, "is empty"),
        (zipped({"notes.txt": ""}), None, "holds no student's work"),
        (zipped({"a.py": ""})[:-10], None, "download it again"),
        (zipped({"a.py": ""}), "(", "not a regular expression"),
        (zipped({"a.py": ""}), r"\d+", "matches no path"),
    ],
    ids=["empty", "no work", "cut short", "bad pattern", "no match"],
)
def test_a_download_that_cannot_be_used(content, pattern, complaint, tmp_path, catalog):
    (tmp_path / "c.zip").write_bytes(content)
    with pytest.raises(DrillsError, match=complaint):
        read(tmp_path / "c.zip", catalog, pattern)


CANVAS_FILES = {"one_1001_7_a.py": "", "two_1002_8_a.py": ""}
SEVERAL_DOWNLOADS = {
    "zips": {"week1.zip": zipped(CANVAS_FILES), "week2.zip": zipped(CANVAS_FILES)},
    "one zip": {"submissions.zip": zipped(CANVAS_FILES)},
    "unpacked": {f"week{n}/{name}": "" for n in (1, 2) for name in CANVAS_FILES},
    "of folders": {f"week{n}/s{s}/{NAME}": "" for n in (1, 2) for s in (1, 2)},
    "zips of folders": {f"{w}.zip": zipped({f"{s}/hw.ipynb": "" for s in "abc"}) for w in "xy"},
}


@pytest.mark.parametrize("case", SEVERAL_DOWNLOADS)
def test_a_folder_of_downloads_is_no_class(case, tmp_path, catalog):
    with pytest.raises(DrillsError, match="whole downloads, not students"):
        read(write_folder(tmp_path, SEVERAL_DOWNLOADS[case]), catalog)


def test_a_draft_and_a_final_version_are_one_students(tmp_path, catalog):
    files = {f"s{n}/{version}/{NAME}": "" for n in (1, 2) for version in ("draft", "final")}
    download = read(write_folder(tmp_path, files), catalog)
    assert [hand_in.student for hand_in in download.hand_ins] == ["s1", "s2"]


def test_two_moodle_assignments_are_not_one_class(tmp_path, catalog):
    paths = [
        write_zip(tmp_path / f"{n}.zip", {f"One_{n}_assignsubmission_file/a.py": ""})
        for n in (1, 2)
    ]
    with pytest.raises(DrillsError, match="one assignment at a time"):
        read(paths, catalog)


def test_one_student_cannot_make_a_class_look_like_a_folder_of_downloads(tmp_path, catalog):
    files = {"a.zip": zipped(CANVAS_FILES), "b.py": "", "c.py": ""}
    download = read(write_folder(tmp_path, files), catalog)
    assert len(download.hand_ins) == 3


def test_several_downloads_are_one_class_unless_their_sites_differ(tmp_path, catalog):
    canvas = write_zip(tmp_path / "a.zip", CANVAS_FILES)
    by_email = write_folder(tmp_path / "late", {"1002/b.py": "", "1003/b.py": ""})
    download = read([canvas, by_email, canvas], catalog)
    assert {h.student: len(h.files) for h in download.hand_ins} == {
        "1001": 1,
        "1002": 2,
        "1003": 1,
    }
    moodle = write_zip(tmp_path / "b.zip", {"Two_1001_assignsubmission_file/a.py": ""})
    with pytest.raises(DrillsError, match="one site at a time"):
        read([canvas, moodle], catalog)


def labels_in(files, name="c"):
    """By path, for a download of this name."""
    listed = [
        File(path, len(text), partial(BytesIO, text.encode())) for path, text in files.items()
    ]
    layout = recognise(listed, [], name)
    return {path: layout.label(path) for path in files}


NOON = datetime(2027, 1, 14, 12, tzinfo=UTC)
STAMP = "2027-01-14 12:00:00.000000 UTC"


@pytest.mark.parametrize(
    ("name", "work", "others", "time"),
    [
        ("submitted", "s1/ps1/a.py", {"s1/ps1/timestamp.txt": STAMP}, NOON),
        ("c", "submitted/s1/ps1/x/a.py", {"submitted/s1/ps1/timestamp.txt": STAMP}, NOON),
        ("c", f"One, A(a)/{UPLOADED}/a.py", {"One, A(a)/timestamp.txt": "20270114120000000"}, NOON),
        ("c", f"A, B(a)/{UPLOADED}/a.py", {"A, B(a)/timestamp.txt": "2027-01-14T12:00:00Z"}, NOON),
        ("c", "s1/a.py", {"s1/timestamp.txt": STAMP}, None),
        ("c", "s1/ps1/a.py", {"s1/ps1/timestamp.txt": STAMP}, None),
        ("submitted", "s1/a.py", {"s1/timestamp.txt": STAMP}, None),
        ("submitted", "s1/ps1/x/a.py", {"s1/ps1/x/timestamp.txt": STAMP}, None),
        ("submitted", "s1/ps1/a.py", {"s1/ps1/timestamp.txt": STAMP, "s1/.git/": ""}, None),
        ("c", "One, A(a)/a.py", {"One, A(a)/timestamp.txt": STAMP}, None),
        ("c", f"A, B(a)/{UPLOADED}/a.py", {f"A, B(a)/{UPLOADED}/timestamp.txt": STAMP}, None),
    ],
)
def test_a_time_comes_only_from_the_site_or_the_exchange(name, work, others, time):
    assert labels_in({work: ""} | others, name)[work].time == time


@pytest.mark.parametrize("folder", ["", "s001/"])
def test_one_students_folder_that_is_given_by_itself_is_named_for_them(folder, catalog):
    files = [File(folder + name) for name in (NAME, "00_start_here.ipynb", "drills.toml")]
    layout = recognise(files, [challenge.stem for challenge in catalog], "s001")
    assert {layout.label(file.path).student for file in files} == {"s001"}


def test_sakais_feedback_is_no_work_and_its_empty_folders_are_no_hand_ins():
    labels = labels_in(
        {
            f"One, A(a)/{UPLOADED}/a.py": "",
            "One, A(a)/timestamp.txt": "",
            "One, A(a)/Feedback Attachment(s)/mended.py": "",
            "Two, B(b)/comments.txt": "",
        }
    )
    assert [label and label.is_receipt for label in labels.values()] == [False, True, True, None]


def receipt(student, *files):
    lines = (f"\tOriginal filename: {given}\r\n\tFilename: {name}\r\n\r\n" for given, name in files)
    return {f"HW_{student}_{ATTEMPT}.txt": f"Name: A ({student})\r\nFiles:\r\n{''.join(lines)}"}


def test_a_file_that_blackboard_renamed_goes_by_the_receipt_that_names_it():
    files = receipt("a", ("Lösung #1.py", "3f.py"), ("c9.py", "7b.py"), ("#", "both.py"))
    files |= receipt("b", ("#", "c9.py"), ("#", "both.py"))
    labels = labels_in(files | dict.fromkeys(["3f.py", "7b.py", "c9.py", "both.py"], ""))
    work = {path: label.student for path, label in labels.items() if label and not label.is_receipt}
    assert work == {"3f.py": "a", "7b.py": "a", "c9.py": "b"}


@pytest.mark.parametrize("write", [write_zip, write_folder])
def test_a_notebook_is_one_without_its_ending(write, tmp_path):
    notebooks = {
        "jupyter": notebook("x = 1"),
        "colab v1.2": '\ufeff{\n "nbformat": 4,',
        "kaggle.txt": '{"metadata":{"kernelspec":{',
    }
    others = {"LICENSE": "MIT", "data.json": '{"metadata": {"rows": 1}}', "a.bak": notebook("")}
    with open_files(write(tmp_path / "c", notebooks | others)) as files:
        assert {file.path for file in files if file.is_code} == notebooks.keys()
