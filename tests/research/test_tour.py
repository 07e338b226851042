"""The research notebook: its views, and what it says without the extra."""

import re
import subprocess
import sys
from importlib.resources import files
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup

from agent_drills.agents.notebook.research import ResearchTour
from agent_drills.agents.parts import Parts
from agent_drills.agents.research.graph import build_graph
from agent_drills.agents.settings import Settings
from agent_drills_solutions.c15_approval_graph import ReportActions, build_approval_graph
from support.research import CHURN, Recording


@pytest.fixture
def tour(folder):
    return ResearchTour(mine=None, home=folder)


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def press(panel, approved, actor):
    panel.answer({"approved": approved, "actor": actor})
    return parsed(panel.get_state()["_page"])


def test_the_picture_shows_the_graph_that_runs(tour):
    outer = build_graph(SimpleNamespace(parts=Parts(), trace=None, run=None), None).get_graph()
    inner = build_approval_graph(ReportActions(*[None] * 5), None).get_graph()
    # The approval graph stands in the place of the node "report".
    edges = {(e.source, e.target) for e in outer.edges if "report" not in (e.source, e.target)}
    joins = {"__start__": "check", "__end__": "write_memory"}
    edges |= {(joins.get(e.source, e.source), joins.get(e.target, e.target)) for e in inner.edges}

    picture = parsed(tour.graph()._repr_html_())

    nodes = {node["data-node"] for node in picture.select("[data-node]")}
    assert nodes == {*outer.nodes, *inner.nodes} - {"__start__", "__end__", "report"}
    assert {tuple(edge["data-edge"].split()) for edge in picture.select("[data-edge]")} <= edges


def test_my_parts_are_marked_in_words_in_both_forms(catalog, documents, folder):
    mine = documents("mine", {"plans.py": catalog["plan-executor"].reference})

    graph = ResearchTour(mine, home=folder).graph()

    assert "plan-executor yours 13 citation-verifier reference" in " ".join(repr(graph).split())
    (marked,) = parsed(graph._repr_html_()).select("g.da-mine")
    assert "yours" in marked.text


def test_every_view_has_a_plain_form(tour, capsys):
    assert "Waiting for approval" in repr(tour.start(CHURN))
    assert "not an LLM" in capsys.readouterr().out
    assert "  search_documents" in repr(tour.trace())
    for words in ("4.8%", "irreversible", "drills research approve"):
        assert words in repr(tour.approval())


def test_a_report_can_run_fetch_and_hide_nothing(researcher, tour):
    draft = "<script>x</script> ![a](http://site.test/a) [b](http://site.test/b)\n\n[c]: hidden"
    researcher(Recording(synthesise=lambda _: draft, repair=lambda _: draft)).start(
        f"<i>{CHURN}</i>", Settings("<u>")
    )

    page = parsed(tour.approval().get_state()["_page"])

    assert not page.select("script, img, a, i, u")
    assert "[c]: hidden" in page.article.text
    assert "citation check still fails" in page.select_one(".da-problem").text


def test_a_panel_that_is_out_of_date_cannot_overturn_a_decision(tour, folder):
    tour.start(CHURN)
    first, second = tour.approval(), tour.approval()

    assert "name is empty" in press(first, False, "").text
    assert "The draft is kept" in press(first, False, "s001").text
    late = press(second, True, "s002")

    assert "already denied by s001" in late.text
    assert not late.select("button")
    assert not (folder / "published").exists()


def test_a_wrong_argument_is_shown_and_not_raised(tour, folder):
    assert "no run yet" in repr(tour.trace())
    assert "no run 'nope'" in repr(tour.approval("nope"))
    assert "does not exist" in repr(ResearchTour(None, docs="missing", home=folder).start(CHURN))


def test_without_the_extra_every_cell_says_what_to_install(tmp_path):
    text = (files("agent_drills.workspace") / "tours/research.md").read_text(encoding="utf-8")
    cells = [block.partition("```")[0] for block in text.split("```python\n")[1:]]
    script = "import sys\nsys.modules.update(langgraph=None, opentelemetry=None, filelock=None)\n"
    script += re.sub(r"^(tour\..*?\))$", r"print(\1)", "".join(cells), flags=re.M | re.S)

    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)

    assert ran.stderr == b""
    assert ran.stdout.count(b'pip install ".[agents]"') == len(cells)
