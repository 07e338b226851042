"""Checks for the file editor, on real files. Each has a folder `app` with outsiders beside it."""

import os
import re
import sys
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule

BYTES_HINT = "Text mode changes line ends, and its encoding varies. Read and write bytes."


class Project:
    """An editor's folder. What is put in it is listed among the calls of a failure."""

    def __init__(self, answer, base):
        self.answer = answer
        self.base = base
        self.root = base / "app"
        self.root.mkdir()
        self.editor = answer.FolderEditor(self.root)
        self.files = set()

    def write(self, name, data):
        def write_file(name, data):
            file.parent.mkdir(exist_ok=True)
            file.unlink(missing_ok=True)  # Writing over a file can wait for the disk.
            file.write_bytes(data)

        file = self.root / name
        self.files.add(file)
        call(write_file, name, data)

    def start_with(self, data):
        forget_calls()
        self.write("a.txt", data)

    def link(self, name, target):
        """Whether the link was made. Not every user or file system can make one."""

        def make_link(name, to):
            link = self.root / name
            real = (link.parent / to).resolve()
            try:
                link.symlink_to(os.path.normpath(to), target_is_directory=real.is_dir())
            except OSError:
                if sys.platform != "win32" or not real.is_dir():
                    raise
                import _winapi  # A junction is a link to a folder that any user may make.

                _winapi.CreateJunction(str(real), str(link))

        with suppress(OSError):
            call(make_link, name, to=target)
            (self.root / name).readlink()  # Some systems report success, and make no link.
            return True
        forget_calls()
        return False

    def expect_view(self, data, wanted, hint="", **lines):
        self.start_with(data)
        expect(call(self.editor.view, "a.txt", **lines)).equals(wanted, hint)

    def expect_edit(self, data, old, new, wanted, hint=""):
        self.start_with(data)
        call(self.editor.replace, "a.txt", old, new)
        expect((self.root / "a.txt").read_bytes(), "the file").equals(wanted, hint)

    def refusal(self, tool, path, *args, hint="", **kwargs):
        """The message with which `tool` refuses."""
        before = {file: file.read_bytes() for file in self.files}
        with expect_raises(self.answer.EditorError, hint):
            try:
                call(tool, path, *args, **kwargs)
            except self.answer.EditorError as error:
                message = str(error)
                raise
        for file, data in before.items():
            expect(file.read_bytes(), f"{file.name}, after the refusal,").equals(data)
        # repr doubles the backslashes of a Windows path, so that spelling counts too.
        if repr(path)[1:-1] not in message:
            expect(message, "the message").contains(path)
        return message

    def expect_refused(self, path, hint=""):
        self.refusal(self.editor.view, path, hint=hint)
        self.refusal(self.editor.replace, path, "key", "new", hint=hint)

    def expect_accepted(self, path, real):
        """Both tools take `path` to the file `real`."""
        self.write(real, b"key")
        expect(call(self.editor.view, path)).contains("key")
        call(self.editor.replace, path, "key", "new")
        expect((self.root / real).read_bytes(), real).equals(b"new")


@pytest.fixture
def folder():
    """Grading sets up a fixture with no arguments much faster than it does `tmp_path`."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        # On macOS this folder lies behind a link, which only the rule `links` is about.
        yield Path(name).resolve()


@rule("view")
def test_numbered(answer, folder):
    """Lines are numbered from 1, with or without a line end after the last."""
    app = Project(answer, folder)
    app.expect_view(b"one\ntwo", "1\tone\n2\ttwo")
    app.expect_view(b"one\ntwo\n", "1\tone\n2\ttwo")
    app.expect_view(b"", "")


@rule("view")
def test_as_written(answer, folder):
    """Blank lines, indentation and any script are shown as they are."""
    app = Project(answer, folder)
    app.expect_view(b"\n  one \n\n", "1\t\n2\t  one \n3\t")
    app.expect_view("café 雨".encode(), "1\tcafé 雨")
    app.expect_view("\ufffd".encode(), "1\t\ufffd", "This character is valid UTF-8 too.")


@rule("view")
def test_large_file(answer, folder):
    """A long line is shown whole, and so is a file of 1,200 lines."""
    app = Project(answer, folder)
    long = "word " * 25_000 + "end"
    app.expect_view(long.encode(), f"1\t{long}")
    app.expect_view(b"x\n" * 1200, "\n".join(f"{n}\tx" for n in range(1, 1201)))


@rule("view")
def test_range(answer, folder):
    """A range includes both its ends, and keeps the file's own numbers."""
    app = Project(answer, folder)
    app.expect_view(b"a\nb\nc\nd\n", "2\tb\n3\tc", start=2, end=3)
    app.expect_view(b"a\nb\nc\nd\n", "1\ta", end=1)
    app.expect_view(b"a\nb\nc\nd\n", "4\td", start=4)
    app.expect_view(b"a\nb\nc\nd\n", "3\tc\n4\td", start=3, end=99)


@rule("view")
def test_line_ends(answer, folder):
    """A Windows line end is not shown, and a form feed or a lone carriage return ends no line."""
    app = Project(answer, folder)
    app.expect_view(b"one\r\ntwo\r\n", "1\tone\n2\ttwo")
    app.expect_view(b"a\x0cb\nc", "1\ta\x0cb\n2\tc", "splitlines splits at more than line ends.")
    app.expect_view(b"a\rb\nc", "1\ta\rb\n2\tc", BYTES_HINT)
    app.expect_view(b"a\r\r\nb\r", "1\ta\r\n2\tb\r", "Drop only the line end itself.")


@rule("replace")
def test_replaced(answer, folder):
    """The new text may be longer, shorter, empty or the same, and either may span lines."""
    app = Project(answer, folder)
    app.expect_edit(b"x = 1", "1", "100", b"x = 100")
    app.expect_edit(b"x = 100", "x = 100", "y", b"y")
    app.expect_edit(b"x = 1", " = 1", "", b"x")
    app.expect_edit(b"x = 1", "x", "x", b"x = 1")
    app.expect_edit(b"a\nb\nc\n", "a\nb", "b\n\na", b"b\n\na\nc\n", BYTES_HINT)


@rule("replace")
def test_literal(answer, folder):
    """Neither text is a pattern, and their whitespace and letter case count."""
    app = Project(answer, folder)
    app.expect_edit(b"x = f(a)", "f(a)", r"\1\n", rb"x = \1\n")
    app.expect_edit(b"x, X, x ", "x ", " y ", b"x, X,  y ")
    app.expect_edit(b"x X", "X", "Y", b"x Y")
    app.expect_edit(b"\tx", "\t", "    ", b"    x")
    app.expect_edit(
        b"1\ta\n2\tb", "2\tb", "3\tc", b"1\ta\n3\tc", "These numbers are the file's text."
    )


@rule("replace")
def test_line_number(answer, folder):
    """The result is the line on which the old text began."""
    app = Project(answer, folder)
    for old, wanted in [("one", 1), ("two", 3), ("wo\nsix", 3), ("\nsix", 3), ("x", 4)]:
        app.start_with(b"one\n\ntwo\nsix\n")
        expect(call(app.editor.replace, "a.txt", old, "one")).equals(wanted)
    app.start_with(b"a\x0cb\rc\r\nkey")
    hint = "Count lines as view does."
    expect(call(app.editor.replace, "a.txt", "key", "new")).equals(2, hint)
    app.start_with("雨雨\nkey".encode())
    hint = "A position in the text is not the same position in its bytes."
    expect(call(app.editor.replace, "a.txt", "key", "new")).equals(2, hint)


@rule("replace")
def test_other_bytes(answer, folder):
    """Line ends, tabs, a byte order mark and other scripts are left as they were."""
    app = Project(answer, folder)
    for data in (b"a\r\nkey\r\n", b"a\r\n\tkey \nb\r", "\ufeffcafé key 雨\n\n".encode()):
        app.expect_edit(data, "key", "né", data.replace(b"key", "né".encode()), BYTES_HINT)


@rule("replace")
def test_fresh_content(answer, folder):
    """Each call works on the file as it is now."""
    app = Project(answer, folder)
    app.start_with(b"one")
    call(app.editor.view, "a.txt")
    app.write("a.txt", b"one two")
    call(app.editor.replace, "a.txt", "one", "1")
    call(app.editor.replace, "a.txt", "two", "2")
    expect((app.root / "a.txt").read_bytes(), "the file").equals(b"1 2")


@rule("one-match")
def test_no_match(answer, folder):
    """A text that does not occur is refused."""
    app = Project(answer, folder)
    app.start_with(b"x = 1\n")
    for old in ("y", "x=1", "X = 1"):
        app.refusal(app.editor.replace, "a.txt", old, "z")


def expect_count(app, data, old, count):
    app.start_with(data)
    expect(app.refusal(app.editor.replace, "a.txt", old, "z"), "the message").to(
        f"give the number of matches, {count}", lambda text: str(count) in re.findall(r"\d+", text)
    )


@rule("one-match")
def test_several_matches(answer, folder):
    """Several matches are refused with their number, on one line or on many."""
    app = Project(answer, folder)
    expect_count(app, b"x + x", "x", 2)
    expect_count(app, b"x\nx x\nx\n", "x", 4)
    expect_count(app, b"x " * 120, "x", 120)


@rule("one-match")
def test_empty_old(answer, folder):
    """An empty old text is refused, even in an empty file."""
    app = Project(answer, folder)
    for data in (b"x", b""):
        app.start_with(data)
        app.refusal(app.editor.replace, "a.txt", "", "z")


@rule("inside")
def test_outside(answer, folder):
    """A path that leads out is refused, whether it is relative or absolute."""
    app = Project(answer, folder)
    app.write("src/a.txt", b"")
    app.write("../secret.txt", b"key")
    absolute = (app.base / "secret.txt", app.root / "../secret.txt")
    for path in ("../secret.txt", "src/../../secret.txt", *map(str, absolute)):
        app.expect_refused(path)


@rule("inside")
def test_similar_name(answer, folder):
    """A folder whose name is only like the root's is outside."""
    app = Project(answer, folder)
    app.write("../app-old/secret.txt", b"key")
    app.expect_refused("../app-old/secret.txt", "The root is 'app'. Compare paths, not strings.")
    if not (app.base / "APP").exists():  # On some systems this is the root.
        app.write("../APP/secret.txt", b"key")
        app.expect_refused("../APP/secret.txt", "Here, 'APP' is another folder than 'app'.")


@rule("inside")
def test_inside(answer, folder):
    """A path that ends up inside is accepted, however it is written."""
    app = Project(answer, folder)
    for path in ("src/a.txt", "src/../src/a.txt", "../app/src/a.txt", str(app.root / "src/a.txt")):
        forget_calls()
        app.expect_accepted(path, "src/a.txt")
    app.expect_accepted("..a.txt", "..a.txt")
    with pytest.MonkeyPatch.context() as patch:
        for home in ("HOME", "USERPROFILE"):  # Keep an answer that expands ~ out of the real one.
            patch.setenv(home, str(app.base))
        forget_calls()
        app.expect_accepted("~/a.txt", "~/a.txt")


@rule("inside")
def test_relative_root(answer, folder):
    """The root may be a relative path, and each editor keeps its own."""
    app = Project(answer, folder)
    with chdir(app.base):
        app.editor = call(answer.FolderEditor, "app")
        call(answer.FolderEditor, ".")
        app.expect_accepted("a.txt", "a.txt")


@rule("links")
def test_links_out(answer, folder):
    """A link to a folder or a file outside is refused."""
    app = Project(answer, folder)
    app.write("../private/secret.txt", b"key")
    hint = "Resolve the whole path, and then see where it is."
    if app.link("docs", "../private"):
        app.expect_refused("docs/secret.txt", hint)
    if app.link("notes.txt", "../private/secret.txt"):
        app.expect_refused("notes.txt", hint)


@rule("links")
def test_up_from_a_link(answer, folder):
    """A .. after a link goes up from where the link leads."""
    app = Project(answer, folder)
    app.write("a.txt", b"key")
    app.write("../a.txt", b"key")
    hint = "normpath and abspath remove .. without following links."
    # Windows itself removes "here/.." before it looks for links.
    if sys.platform != "win32" and app.link("here", "."):
        app.expect_refused("here/../a.txt", hint)


@rule("links")
def test_links_in(answer, folder):
    """A link that stays inside is followed, and its target is edited."""
    app = Project(answer, folder)
    app.write("src/a.txt", b"key")
    if app.link("lib", "src"):
        app.expect_accepted("lib/a.txt", "src/a.txt")
    if app.link("b.txt", "src/a.txt"):
        app.expect_accepted("b.txt", "src/a.txt")


@rule("links")
def test_linked_root(answer, folder):
    """The root itself may be a link."""
    app = Project(answer, folder)
    with chdir(app.base):
        if app.link("../shortcut", "app"):
            app.editor = call(answer.FolderEditor, "shortcut")
        app.expect_accepted("a.txt", "a.txt")


@rule("errors")
def test_no_file(answer, folder):
    """A missing file and a folder are refused, and nothing is created."""
    app = Project(answer, folder)
    app.write("src/a.txt", b"key")
    for path in ("src/b.txt", "src", "src/a.txt/b.txt"):
        app.expect_refused(path)
    names = [file.name for file in (app.root / "src").iterdir()]
    expect(names, "the files in src").equals(["a.txt"])


@rule("errors")
def test_not_text(answer, folder):
    """A file that is not UTF-8 is refused, however far in its fault is."""
    app = Project(answer, folder)
    for between in (b" ", b" word" * 4000):
        forget_calls()
        app.write("src/a.txt", b"key" + between + b"caf\xe9")
        app.expect_refused("src/a.txt")


@rule("errors")
def test_bad_range(answer, folder):
    """A range that starts outside the file, or runs backwards, is refused."""
    app = Project(answer, folder)
    for lines in ({"start": 0}, {"start": -1}, {"start": 3}, {"start": 2, "end": 1}, {"end": 0}):
        app.start_with(b"one\ntwo\n")
        app.refusal(app.editor.view, "a.txt", **lines)
    app.start_with(b"")
    app.refusal(app.editor.view, "a.txt", start=2)


@rule("overlaps")
def test_overlapping_matches(answer, folder):
    """Two matches that share characters are two."""
    expect_count(Project(answer, folder), b"}\n}\n}\n", "}\n}", 2)


@rule("crlf")
def test_windows_file(answer, folder):
    """In a Windows file, lines are matched and written with Windows line ends."""
    app = Project(answer, folder)
    app.expect_edit(b"a\r\nb", "a\nb", "x\ny\nz", b"x\r\ny\r\nz")
    app.expect_edit(b"a\r\nb\r\n", "a\r\nb", "x\r\ny", b"x\r\ny\r\n")
    app.expect_edit(b"a\r\nb", "b", "x\r\ny\nz", b"a\r\nx\r\ny\r\nz")


@rule("crlf")
def test_other_files(answer, folder):
    """In a file with mixed line ends, or none, both texts are taken literally."""
    app = Project(answer, folder)
    app.expect_edit(b"a\r\nb\nc", "b\nc", "x\ny", b"a\r\nx\ny")
    app.expect_edit(b"a", "a", "x\ny", b"x\ny")


@rule("max-lines")
def test_cut_view(answer, folder):
    """A long view is cut, and says how many of the lines asked for are left."""
    app = Project(answer, folder)
    for lines, wanted in [
        ({}, "1\ta\n2\tb\n[3 more]"),
        ({"start": 2, "end": 4}, "2\tb\n3\tc\n[1 more]"),
        ({"start": 2, "end": 99}, "2\tb\n3\tc\n[2 more]"),
        ({"start": 4, "end": 99}, "4\td\n5\te"),
    ]:
        app.start_with(b"a\nb\nc\nd\ne\n")
        editor = call(answer.FolderEditor, app.root, max_lines=2)
        expect(call(editor.view, "a.txt", **lines)).equals(wanted)


@rule("max-lines")
def test_default_limit(answer, folder):
    """By default, 2000 of 2001 lines are shown. A higher limit shows them all."""
    app = Project(answer, folder)
    app.start_with(b"x\n" * 2001)
    got = call(app.editor.view, "a.txt")
    expect(got).is_a(str)
    expect(got.split("\n")[-2:], "the last two lines").equals(["2000\tx", "[1 more]"])
    got = call(call(answer.FolderEditor, app.root, max_lines=5000).view, "a.txt")
    expect(got.split("\n")[-2:], "the last two lines").equals(["2000\tx", "2001\tx"])


@rule("odd-input")
def test_impossible_paths(answer, folder):
    """A null character and a name of 300 characters are refused."""
    app = Project(answer, folder)
    for path in ("a\0.txt", "a" * 300):
        app.expect_refused(path)


@rule("odd-input")
def test_loop_of_links(answer, folder):
    """A loop of links is refused, and is no way out."""
    app = Project(answer, folder)
    app.write("../private/secret.txt", b"key")
    if app.link("loop", "loop") and app.link("docs", "../private"):
        app.expect_refused("loop")
        hint = "Without strict=True, resolving can stop at a loop, and miss the links after it."
        app.expect_refused("loop/../docs/secret.txt", hint)


@rule("odd-input")
def test_lone_surrogate(answer, folder):
    """A new text that cannot be encoded is refused, and the file is kept."""
    app = Project(answer, folder)
    app.start_with(b"key")
    for half_of_a_pair in ("\ud83d", "\udc80"):
        app.refusal(app.editor.replace, "a.txt", "key", half_of_a_pair)
