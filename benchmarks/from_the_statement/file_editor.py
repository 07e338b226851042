# agent-drills tests in file-editor. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import pytest


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "proj"
    (folder / "sub").mkdir(parents=True)
    (folder / "f.txt").write_bytes(b"one\ntwo\r\nthree\n")
    (tmp_path / "proj2").mkdir()
    (tmp_path / "proj2" / "out.txt").write_bytes(b"one")
    return folder


def refused(tool, path, *args):
    with pytest.raises(EditorError) as caught:
        tool(path, *args)
    assert path in str(caught.value)
    return str(caught.value)


def test_view(root):
    view = FolderEditor(root).view
    assert view("f.txt") == "1\tone\n2\ttwo\n3\tthree"
    assert view("f.txt", 2, 2) == "2\ttwo"
    assert view("f.txt", 3, 99) == "3\tthree"
    for span in [(0,), (-1,), (4,), (3, 2), (1, 0)]:
        refused(view, "f.txt", *span)
    (root / "f.txt").write_bytes(" é\rb\x0cc\u2028d \n\nz".encode())
    assert view("f.txt") == "1\t é\rb\x0cc\u2028d \n2\t\n3\tz"
    (root / "f.txt").write_bytes(b"")
    assert view("f.txt") == ""
    refused(view, "f.txt", 2)


def test_replace(root):
    replace = FolderEditor(root).replace
    assert replace("f.txt", "two\r\nth", "a.*\r\n\\1é") == 2
    assert replace("f.txt", ".*", "") == 2
    assert replace("f.txt", "ne", "") == 1
    assert (root / "f.txt").read_bytes() == "o\na\r\n\\1éree\n".encode()


def test_one_match(root):
    replace = FolderEditor(root).replace
    refused(replace, "f.txt", "", "x")
    refused(replace, "f.txt", "ONE", "x")
    assert "3" in refused(replace, "f.txt", "e", "x")
    refused(replace, "f.txt", "o", "x")
    assert (root / "f.txt").read_bytes() == b"one\ntwo\r\nthree\n"


def test_inside(root, monkeypatch):
    monkeypatch.chdir(root.parent)
    editor = FolderEditor("proj")
    for path in (str(root / "f.txt"), "sub/../f.txt", "../proj/f.txt"):
        assert editor.view(path, 1, 1) == "1\tone"
    outside = root.parent / "proj2" / "out.txt"
    for path in ("../proj2/out.txt", str(outside)):
        refused(editor.view, path)
        refused(editor.replace, path, "one", "x")
    assert outside.read_bytes() == b"one"


def test_links(root):
    (root / "door").symlink_to(root.parent / "proj2")
    (root / "leak").symlink_to(root.parent / "proj2" / "out.txt")
    (root / "alias").symlink_to(root / "f.txt")
    (root.parent / "home").symlink_to(root)
    editor = FolderEditor(root.parent / "home")
    for path in ("door/out.txt", "leak"):
        refused(editor.view, path)
        refused(editor.replace, path, "one", "x")
    editor.replace("alias", "one", "1")
    assert (root / "alias").is_symlink()
    assert (root / "f.txt").read_bytes().startswith(b"1\n")


@pytest.mark.parametrize("path", ["./gone.txt", "sub", "bad.bin", "f.txt/x"])
def test_errors(root, path):
    (root / "bad.bin").write_bytes(b"one\xff")
    editor = FolderEditor(root)
    refused(editor.view, path)
    refused(editor.replace, path, "one", "x")
    assert (root / "bad.bin").read_bytes() == b"one\xff"


def test_other_bytes_stay(root):
    text = "\ufeffé\x0cé\r\t\u2028 \r\n\n  a = 1 \r\ne\u0301 end  "
    (root / "f.txt").write_bytes(text.encode())
    replace = FolderEditor(root).replace
    refused(replace, "f.txt", "   a = 1", "x")
    assert replace("f.txt", "  a = 1 ", " b\n\t") == 3
    assert replace("f.txt", "\n\n", "\n\n\n") == 1
    expected = text.replace("  a = 1 ", " b\n\t").replace("\n\n", "\n\n\n")
    assert (root / "f.txt").read_bytes() == expected.encode()


def test_long_and_blank_lines(root):
    lines = ["x" * 5000, *["\tab\rc"] * 120, "", ""]
    editor = FolderEditor(root)
    editor.view("f.txt")
    (root / "f.txt").write_bytes("".join(s + "\r\n" for s in lines).encode())
    expected = [f"{n}\t{s}" for n, s in enumerate(lines, 1)]
    assert editor.view("f.txt") == "\n".join(expected)
    assert "120" in refused(editor.replace, "f.txt", "ab", "x")


@pytest.mark.parametrize("name", ["..a", "a..b", "~", ".env", " a b", "a%20b"])
def test_odd_names_inside(root, name):
    (root / name).write_bytes(b"x")
    assert FolderEditor(str(root)).view(name) == "1\tx"
    refused(FolderEditor(root).view, "/f.txt")
