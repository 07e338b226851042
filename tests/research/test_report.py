"""The report is checked without a model, repaired at most twice, and says what it lacks."""

import pytest

from agent_drills.agents.research.nodes.passages import source_id
from agent_drills.agents.settings import Settings
from agent_drills_solutions.c13_citation_verifier import verify_citations
from support.research import BOTH, CHURN, Recording, text_of

CLAIM = f"Churn was 4.8% [{source_id('churn-q3.md')}]."


def test_the_whole_report_passes_the_citation_check(research):
    run = research("start", BOTH, "--json").json

    faults = verify_citations(run["report"], [citation["id"] for citation in run["citations"]])

    assert (faults.unknown_ids, faults.uncited) == ([], [])
    sources = [citation["source"] for citation in run["citations"]]
    assert sources == ["churn-q3.md", "vendor-nimbus-vault.html"]


def test_a_repair_is_told_what_was_wrong(researcher):
    model = Recording(synthesise=lambda request: "Churn will halve. It is fine [S99].")

    request = researcher(model).start(CHURN, Settings()).request

    (repair,) = model.asked("repair")
    assert "Uncited claim: Churn will halve." in text_of(repair)
    assert "Unknown source id: S99" in text_of(repair)
    assert request.problems == []
    assert "S99" not in request.report


def test_a_source_that_is_always_invented_is_shown_to_the_approver(researcher, research):
    def invent(request):
        return f"{CLAIM} Analysts agree [S99]."

    model = Recording(synthesise=invent, repair=invent)

    run = researcher(model).start(CHURN, Settings())

    assert len(model.asked("repair")) == 2
    assert run.request.problems == ["Unknown source id: S99"]
    assert [citation["source"] for citation in run.request.citations] == ["churn-q3.md"]
    assert "citation check still fails" in run.request.report
    assert "Unknown source id: S99" in research("show", run.id).stdout


def test_a_real_document_that_no_tool_returned_is_no_source(researcher):
    model = Recording(investigate=lambda request: CLAIM)

    request = researcher(model).start(CHURN, Settings()).request

    assert f"no tool returned: {source_id('churn-q3.md')}" in request.gaps[-1]
    assert "4.8%" not in request.report
    assert request.citations == []


def test_an_empty_draft_is_a_problem(researcher):
    model = Recording(synthesise=lambda request: "", repair=lambda request: "# A title")

    request = researcher(model).start(CHURN, Settings()).request

    assert request.problems == ["The draft states none of the findings."]


def test_the_models_own_gaps_are_kept_and_its_list_of_sources_is_not(researcher):
    draft = f"{CLAIM}\n\n## Gaps\n- Q4 is unknown.\n\n## Sources\n- The Annual Review"

    request = researcher(Recording(synthesise=lambda _: draft)).start(CHURN, Settings()).request

    assert (request.gaps, request.problems) == (["Q4 is unknown."], [])
    assert request.report.count("## Gaps") == request.report.count("## Sources") == 1
    assert "Annual Review" not in request.report


def test_a_disagreement_is_said_even_if_the_writer_leaves_it_out(researcher, documents):
    texts = {f"{n}.md": f"In all, {n} people work at the Plover plant." for n in (140, 215)}
    model = Recording(synthesise=lambda request: f"It has 140 [{source_id('140.md')}].")
    settings = Settings(docs=str(documents("docs", texts)))

    gaps = (
        researcher(model).start("How many people work at the Plover plant?", settings).request.gaps
    )

    assert gaps[0].startswith("Sources disagree")
    assert "215" in gaps[0]
    assert gaps[1].startswith("Low confidence")


def test_with_nothing_found_no_model_is_asked_to_write(researcher):
    model = Recording()

    request = researcher(model).start("Who is the zeppelin pilot?", Settings()).request

    assert model.asked("synthesise") == []
    assert "could not be found" in request.gaps[0]
    assert request.problems == request.citations == []


@pytest.mark.parametrize(
    "question",
    [
        "What was the revenue in Q5?",
        "What was the revenue in the fifth quarter?",
    ],
)
def test_the_offline_model_passes_off_no_near_miss_as_an_answer(researcher, question):
    request = researcher().start(question, Settings()).request

    assert request.citations == []
    assert "could not be found" in request.gaps[0]


@pytest.mark.parametrize(
    ("question", "missing"),
    [
        ("Who audits the cafeteria?", "cafeteria"),
        ("What was the enterprise churn rate at Godwit?", "godwit"),
        ("What was the enterprise churn rate in Q3 1999?", "1999"),
    ],
)
def test_the_offline_model_says_what_its_quotes_do_not_mention(researcher, question, missing):
    request = researcher().start(question, Settings()).request

    assert request.gaps[0].endswith(f"does not mention: {missing}.")
    assert request.gaps[1].startswith("Low confidence")


def test_the_offline_model_shows_the_passage_once_and_claims_no_more(researcher, documents):
    facts = [
        "The checkout outage lasted 47 minutes",
        "An expired certificate was to blame",
        "Dr. Smith renewed it on Jan. 5",
    ]
    docs = documents("docs", {"incident.md": ". ".join(facts) + "."})
    model = Recording()
    question = "What caused the checkout outage and how was it fixed?"

    request = researcher(model).start(question, Settings(docs=str(docs))).request

    assert [request.report.count(f"- {fact} [S") for fact in facts] == [1, 1, 1]
    assert request.problems == []
    assert "cannot tell whether they answer it" in request.report.partition("## Gaps")[2]
    assert '"high"' not in text_of(*model.asked("synthesise"))


def test_an_abbreviation_needs_no_citation_of_its_own_but_a_sentence_does(researcher):
    draft = f"Dr. Lee said so on Jan. 5: {CLAIM}\n1. it will halve. {CLAIM}"
    model = Recording(synthesise=lambda request: draft, repair=lambda request: draft)

    request = researcher(model).start(CHURN, Settings()).request

    assert request.problems == ["Uncited claim: it will halve."]
