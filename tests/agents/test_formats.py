"""Each kind of document, written by its own library where it has one."""

import zipfile

import docx
import nbformat
import pypdf
import pytest
from docx.oxml import OxmlElement
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from agent_drills.agents.errors import SourceError
from agent_drills.agents.sources.documents import Documents
from agent_drills.agents.sources.passages import passages, read_document
from agent_drills.agents.sources.search import Hit


def write_pdf(path, *pages, password=None):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = pypdf.PdfWriter()
    for text in pages:
        page, content = writer.add_blank_page(595, 842), DecodedStreamObject()
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        content.set_data(f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(path)


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return read_document(tmp_path / name)


def test_a_pdf_is_cited_and_read_by_its_page(tmp_path):
    write_pdf(tmp_path / "zoo.PDF", "Pandas sleep.", "", "# 1: Otters swim.")
    index = Documents(tmp_path)
    assert index.search("otters") == [Hit("zoo.PDF#page=3", "zoo", "# 1: Otters swim.")]
    assert index.read("zoo.PDF#page=1") == "Pandas sleep."
    assert "Otters" in index.read("zoo.PDF")
    with pytest.raises(SourceError, match="no document"):
        index.read("zoo.PDF#page=4")


def test_a_word_that_a_pdf_hyphenates_or_sets_with_a_ligature_is_found(tmp_path):
    # In the standard encoding of PDF fonts, octal 256 is the ligature of f and i.
    write_pdf(tmp_path / "a.pdf", r"Give no-) Tj 0 -14 Td (tice of the \256ne, as in Wi-Fi.")
    assert [hit.text for hit in Documents(tmp_path).search("notice")] == [
        "Give notice of the fine, as in Wi-Fi."
    ]


def test_an_html_table_keeps_its_cells_apart_and_a_layout_table_adds_no_marks(tmp_path):
    table = "<table><tr><td>1<td><td>200<tr><td><td><tr><td><div>Menu</div><td>Text</table>"
    assert read(tmp_path, "a.html", table) == "1 | | 200\n\nMenu\n\nText"


def test_a_research_report_gives_each_row_of_a_table_its_own_line(tmp_path, drills):
    (tmp_path / "a.csv").write_text("food,kg\ncod,2\nkelp,3\n", encoding="utf-8")
    run = drills("research", "start", "cod kg", "--docs", tmp_path, "--home", tmp_path / ".home")
    assert "- food: cod; kg: 2 [" in run.stdout


def test_a_research_report_names_the_page(tmp_path, drills):
    write_pdf(tmp_path / "wells.pdf", "Contents", "The Avocet well is 40 metres deep.")
    run = drills("research", "start", "How deep is the Avocet well?", "--docs", ".", cwd=tmp_path)
    assert "`wells.pdf#page=2`" in run.stdout


def test_a_pdf_that_only_forbids_editing_is_read(tmp_path):
    write_pdf(tmp_path / "a.pdf", "Otters swim.", password="")
    assert read_document(tmp_path / "a.pdf") == "Otters swim."


def test_each_file_that_cannot_be_read_is_named_with_its_cause(tmp_path, capfd):
    write_pdf(tmp_path / "good.pdf", "Otters swim.")
    write_pdf(tmp_path / "locked.pdf", "Secret.", password="word")
    write_pdf(tmp_path / "scan.pdf", "", "")
    (tmp_path / "cut.pdf").write_bytes((tmp_path / "good.pdf").read_bytes()[:200])
    (tmp_path / "old.docx").write_bytes(b"\xd0\xcf\x11\xe0")
    (tmp_path / "deep.ipynb").write_text("[" * 100_000, encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "huge.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 20_000_001)
    warnings = []

    assert Documents(tmp_path, warnings.append).search("otters")

    causes = {
        "cut.pdf": "damaged",
        "deep.ipynb": "damaged",
        "huge.docx": "more than 20 MB",
        "locked.pdf": "needs a password",
        "old.docx": "not a .docx file",
        "scan.pdf": "OCR",
    }
    for warning, (name, cause) in zip(warnings, causes.items(), strict=True):
        assert warning.startswith(f"Left out {name}: ") and cause in warning
    assert capfd.readouterr().err == ""


def test_word_keeps_headings_table_rows_and_tracked_insertions(tmp_path):
    document = docx.Document()
    document.add_heading("Zoo", 0)
    document.add_heading("Meals", 2)
    paragraph = document.add_paragraph("Otters eat <fish> ")
    inserted = OxmlElement("w:ins")
    inserted.append(paragraph.add_run("at noon.")._r)
    paragraph._p.append(inserted)
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Cod", "2 kg"], strict=True):
        cell.text = text
    document.save(tmp_path / "zoo.docx")
    assert Documents(tmp_path).search("otters") == [
        Hit("zoo.docx", "Zoo: Meals", "Otters eat <fish> at noon.\n\nCod | 2 kg")
    ]


def test_a_notebook_gives_its_prose_code_and_printed_results_but_no_pictures(tmp_path):
    v4 = nbformat.v4
    outputs = [
        v4.new_output("stream", text="accuracy 0.93"),
        v4.new_output("display_data", {"image/png": "aGk="}),
    ]
    cells = [v4.new_markdown_cell("# Trial"), v4.new_code_cell("# Fit it\nfit()", outputs=outputs)]
    text = read(tmp_path, "a.ipynb", nbformat.writes(v4.new_notebook(cells=cells)))
    assert list(passages(text, "a")) == [("Trial", "# Fit it\nfit()\n\naccuracy 0.93")]


def test_restructured_text_has_its_titles(tmp_path):
    text = read(tmp_path, "a.rst", "===\nZoo\n===\n\nMeals\n-----\n\nSee :func:`feed`.\n")
    assert list(passages(text, "a")) == [("Zoo: Meals", "See :func:`feed`.")]


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.py", "# Retry twice.\ndef fetch():\n    pass"), ("a.md", "```\n# Retry twice.\n```")],
)
def test_a_comment_in_code_is_no_heading(tmp_path, name, text):
    assert list(passages(read(tmp_path, name, text), "a")) == [("a", text)]


@pytest.mark.parametrize(
    "text",
    [
        'name,price\nCod,"2,5"\nEel,3\n',
        "\ufeffname;price\r\nCod;2,5\r\nEel;3\r\n",
        "name\tprice\n\nCod\t2,5\n Eel \t3\n\t\n",
        'Fish list,,\n,,\nname,price,\nCod,"2,5",\nEel,3,\n',
    ],
    ids=["commas", "semicolons", "tabs and gaps", "a title"],
)
def test_a_table_row_carries_its_column_names(tmp_path, text):
    rows = read(tmp_path, "a.csv", text).removeprefix("Fish list\n\n")
    assert rows == "name: Cod; price: 2,5\n\nname: Eel; price: 3"


def test_html_with_no_declared_encoding_is_utf_8_and_its_long_heading_is_not_lost(tmp_path):
    text = read(tmp_path, "a.html", f"<p># Café</p><h1>{'word ' * 50}end</h1>")
    ((title, passage),) = passages(text, "a")
    assert (title, passage[:6], passage[-3:]) == ("a", "# Café", "end")


def test_a_table_with_one_long_cell_is_not_damaged(tmp_path):
    assert "otter" in read(tmp_path, "a.csv", f"id,text\n1,{'word ' * 40_000}otter\n")
