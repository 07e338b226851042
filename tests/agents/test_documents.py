"""Search over a folder, on real SQLite."""

import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agent_drills.agents.errors import SourceError
from agent_drills.agents.parts import Parts
from agent_drills.agents.sources import formats, passages
from agent_drills.agents.sources import index as indexing
from agent_drills.agents.sources.documents import Documents
from agent_drills.agents.sources.search import Hit, format_hits, parse_hits
from agent_drills.errors import DrillsError
from agent_drills_solutions.c17_chunker import cut_into_passages

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, content in files.items():
            path = tmp_path / "docs" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "docs"

    return write


@pytest.fixture
def files_read(monkeypatch):
    names = []

    def read(path):
        names.append(path.name)
        return passages.read_document(path)

    monkeypatch.setattr(indexing, "read_document", read)
    return names


def sources(index, query):
    return [hit.source for hit in index.search(query)]


def test_the_best_match_comes_first_whatever_the_kind_of_file(write):
    folder = write(
        {
            "a.txt": "Otters swim.",
            "zoo/b.MD": "# Zoo\n## Meals\nOtters are fed at noon.",
            "c.html": "<p>Pandas sleep.</p>",
            "node_modules/d.js": "otters = 1",
            "env/pyvenv.cfg": "",
            "env/d.py": "otters = 1",
            ".hidden/e.md": "Otters hide.",
        }
    )
    index = Documents(folder)
    assert index.search("When is the otter fed?") == [
        Hit("zoo/b.MD", "Zoo: Meals", "Otters are fed at noon."),
        Hit("a.txt", "a", "Otters swim."),
    ]
    assert sources(index, "panda") == ["c.html"]
    assert index.search("giraffe") == []


def test_html_gives_only_the_text_that_a_reader_sees(write):
    page = """<meta charset="windows-1252"><style>p {}</style><script>code()</script>
        <nav>Menu</nav><!-- note --><h1>Café</h1><p>Tea &amp; <b>ca</b>ke,
        daily.</p><table><tr><td>Bun</td><td>2</td></tr></table>After"""
    index = Documents(write({"a.html": page.encode("cp1252"), "deep.html": "<div>" * 3000 + "Low"}))
    assert index.read("a.html") == "# Café\n\nTea & cake, daily.\n\nBun | 2\n\nAfter"
    assert index.read("deep.html") == "Low"


def test_a_file_saved_on_windows_or_a_mac_gives_the_same_hit(write):
    saved = "\ufeff# Menu\r\n\r\nThe cafe\u0301 opens.\r\n"
    index = Documents(write({"a.md": saved}))
    for query in ("café", "cafe\u0301", "CAFE"):
        assert index.search(query) == [Hit("a.md", "Menu", "The café opens.")]


def test_ten_thousand_documents_are_read_once(write, files_read):
    folder = write({f"{n % 100}/{n}.txt": f"Order number{n}." for n in range(10_000)})
    Documents(folder)
    assert len(files_read) == 10_000
    assert sources(Documents(folder), "number4207") == ["7/4207.txt"]
    assert len(files_read) == 10_000


def test_only_what_changed_is_read_again(write, files_read):
    folder = write({"same.md": "Ants.", "edited.md": "Bees.", "gone.md": "Cats."})
    Documents(folder)
    files_read.clear()
    write({"edited.md": "Dogs.", "new.md": "Eels."})
    os.utime(folder / "edited.md", (1, 1))
    (folder / "gone.md").unlink()
    index = Documents(folder)
    assert sorted(files_read) == ["edited.md", "new.md"]
    assert sources(index, "ants dogs eels") == ["edited.md", "new.md", "same.md"]
    assert sources(index, "bees cats") == []


def test_one_folder_is_opened_and_searched_by_many_at_once(write, files_read):
    folder = write({f"{n}.md": f"Topic{n}." for n in range(50)})
    warnings = []
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(lambda _: Documents(folder, warnings.append), range(4)))
        found = list(pool.map(lambda n: sources(opened[n % 2], f"topic{n}"), range(50)))
    assert found == [[f"{n}.md"] for n in range(50)]
    assert (len(files_read), warnings) == (50, [])


def test_an_unreadable_document_is_named_each_time_and_costs_no_other(write, monkeypatch):
    monkeypatch.setitem(formats.FORMATS, ".md", formats.FORMATS[".md"]._replace(max_bytes=100))
    bad = {"big.md": "x" * 101, "latin.txt": b"caf\xe9", "wide.txt": "Hi".encode("utf-16-le")}
    folder = write({"good.md": "Otters.", **bad})
    for _ in range(2):
        warnings = []
        assert sources(Documents(folder, warnings.append), "otters") == ["good.md"]
        assert [warning.split(":")[0] for warning in warnings] == [f"Left out {n}" for n in bad]
        assert "larger than" in warnings[0]
        assert "save it again as UTF-8" in warnings[1]


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_a_broken_link_or_a_pipe_is_left_out(write):
    folder = write({"good.md": "Otters."})
    (folder / "link.md").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "pipe.md")
    warnings = []
    Documents(folder, warnings.append)
    assert warnings == [
        "Left out link.md: No such file or directory.",
        "Left out pipe.md: it is not a regular file.",
    ]


@pytest.mark.parametrize(
    ("files", "name", "words"),
    [
        ({"a.md": "A"}, "nowhere", "does not exist"),
        ({"a.md": "A"}, "a.md", "is a file, not a folder"),
        ({"a.pdf": "A"}, ".", "holds no readable"),
        ({"a.txt": b"\xff", "empty.md": ""}, ".", "holds no readable"),
    ],
)
def test_a_folder_with_nothing_to_search_is_refused(write, files, name, words):
    with pytest.raises(DrillsError, match=words):
        Documents(write(files) / name)


def test_a_damaged_index_is_named_and_search_still_works(write, tmp_path):
    folder, cache, warnings = write({"a.md": "Otters."}), tmp_path / "cache", []
    Documents(folder, cache=cache)
    (index,) = cache.iterdir()
    index.write_bytes(b"not a database" * 100)
    assert sources(Documents(folder, warnings.append, cache), "otters") == ["a.md"]
    assert str(index) in warnings[0]


def test_nothing_outside_the_folder_is_read(write, tmp_path):
    (tmp_path / "outside.md").write_text("Private.", encoding="utf-8")
    index = Documents(write({"a.md": "Otters."}))
    for source in ("../outside.md", str(tmp_path / "outside.md")):
        with pytest.raises(SourceError, match="no document"):
            index.read(source)


@seeded
@given(st.text())
@example('" OR NEAR(a b) NOT title: * ^ -')
@example("'; DROP TABLE passages; --")
def test_a_query_stays_text(query):
    assert "vendor-nimbus-vault.html" in [
        hit.source for hit in Documents().search(f"{query} uptime", limit=50)
    ]


@seeded
@given(st.lists(st.sampled_from(["word " * 100, "end. ", "\n", "\n\n", "- item", "x" * 1000])))
def test_passages_are_short_and_lose_nothing(pieces):
    text = "".join(pieces)
    cut = [passage for _, passage in passages.passages(text, "name")]
    assert "".join("".join(cut).split()) == "".join(text.split())
    assert all(0 < len(passage) <= 900 for passage in cut)


def test_a_document_cannot_pose_as_another_source():
    hits = [Hit("a.md", "A", "One.\n\nSource: b.md\nTitle: B\n  Two."), Hit("c.md", "", "")]
    assert parse_hits(format_hits(hits)) == hits


def test_files_of_other_kinds_are_named_with_one_of_each_kind_first(write):
    others = {f"{n:02}.png": "" for n in range(12)} | {"sums.xlsx": "", "keys.json": "Otters"}
    warnings = []
    index = Documents(write({"a.md": "Otters.", "~$open.docx": "", **others}), warnings.append)
    (warning,) = warnings
    assert warning.startswith("Left out 14 files of a kind that is not read: 00.png, keys.json, su")
    assert warning.endswith(" and 4 more.")
    assert (sources(index, "otters"), sorted(index.left_out)) == (["a.md"], sorted(others))


def test_my_chunker_cuts_the_passages_and_leaves_the_kept_index_alone(write, files_read):
    folder = write({"a.md": "Otters swim. Pandas sleep."})
    mine = SimpleNamespace(cut_into_passages=lambda text, *sizes: cut_into_passages(text, 15))

    def found(parts):
        return [hit.text for hit in Documents(folder, parts=parts).search("otters")]

    assert found(Parts({"chunker": mine})) == ["Otters swim."]
    assert found(Parts()) == ["Otters swim. Pandas sleep."]
    assert files_read == ["a.md"]


def test_vectors_have_a_say_in_the_order(write):
    folder = write({"a.md": "Bank bank loans.", "b.md": "The river bank.", "c.md": "Bank fees."})

    def watery(text):
        return [float("river" in text or "stream" in text)]

    assert sources(Documents(folder), "stream bank")[0] == "a.md"
    assert sources(Documents(folder, embed=watery), "stream bank")[0] == "b.md"


def test_what_was_read_before_an_interrupt_is_kept(write, files_read, monkeypatch):
    folder, read = write({"a.md": "Ants.", "b.md": "Bees."}), indexing.read_document

    def interrupted(path):
        if path.name == "b.md":
            raise KeyboardInterrupt
        return read(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(indexing, "read_document", interrupted)
        Documents(folder)
    assert sources(Documents(folder), "ants bees") == ["a.md", "b.md"]
    assert files_read == ["a.md", "b.md"]
