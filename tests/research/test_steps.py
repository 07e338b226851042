"""A step always ends in a finding, and one that goes wrong spoils no other."""

from agent_drills.agents.errors import ModelError
from agent_drills.agents.research.nodes.passages import MAX_CHARACTERS, source_id
from agent_drills.agents.research.offline import SKILLS
from agent_drills.agents.settings import Settings
from support.research import BOTH, CHURN, UPTIME, Recording, calling, goal_of, plan_of, text_of

ONE_STEP = plan_of(("s1", CHURN))


def test_a_step_that_runs_out_gives_its_scratchpad_with_low_confidence(researcher):
    note = f"Churn was 4.8% [{source_id('churn-q3.md')}]."

    def never_done(request):
        if len(request.messages) == 4:
            return calling(request, ("note", {"text": note}))
        return calling(request, ("search_documents", {"query": f"churn {len(request.messages)}"}))

    model = Recording(plan=ONE_STEP, investigate=never_done)

    request = researcher(model).start(CHURN, Settings()).request

    assert len(model.asked("investigate")) == 6
    assert "last reply" in model.asked("investigate")[-1].messages[-1]["content"]
    assert note in request.report
    assert "used all 6 of its model calls" in request.gaps[0]
    assert request.gaps[1].startswith("Low confidence")


def test_a_step_that_repeats_a_call_is_nudged_and_then_stopped(researcher):
    same = ("search_documents", {"query": "churn"})
    model = Recording(plan=ONE_STEP, investigate=lambda request: calling(request, same))

    request = researcher(model).start(CHURN, Settings()).request

    *_, last = asked = model.asked("investigate")
    assert len(asked) == 4
    assert [message["role"] for message in last.messages[-3:]] == ["assistant", "tool", "user"]
    assert "kept repeating" in request.gaps[0]
    assert "4.8%" in request.report


def test_a_step_that_fails_spoils_neither_its_neighbour_nor_its_dependant(researcher):
    def investigate(request):
        if goal_of(request) == "Fail":
            raise ModelError("The server is overloaded.")
        return SKILLS["investigate"](request)

    plan = plan_of(("a", "Fail"), ("b", UPTIME), ("c", CHURN, "a"))

    run = researcher(Recording(plan=plan, investigate=investigate)).start(BOTH, Settings())

    assert "4.8%" in run.request.report
    assert "99.95%" in run.request.report
    assert run.request.gaps == [
        'The step "Fail" did not finish: it failed (The server is overloaded).'
    ]


def test_bad_calls_are_each_answered_with_an_error(researcher):
    bad = [
        ("search_documents", '{"query": "cut o'),
        ("search_documents", {"query": 7}),
        ("search_documents", {"name": "x", "self": "y"}),
        ("no_such_tool\ud800", {}),
        *[("read_document", {"path": f"missing-{n}\ud800.md"}) for n in range(6)],
    ]

    def investigate(request):
        return calling(request, *bad) if len(request.messages) == 2 else "Gap: None at \ud800 all."

    model = Recording(plan=ONE_STEP, investigate=investigate)

    run = researcher(model).start(CHURN, Settings())

    results = [message["content"] for message in model.asked("investigate")[1].messages[3:]]
    assert len(results) == len(bad)
    assert all("Error: " in result for result in results)
    assert "only 8 calls" in results[-1]
    assert run.status == "waiting_approval"


def test_a_long_document_is_compressed_to_what_bears_on_the_goal(researcher, documents):
    filler = "Lunch was served at noon. " * 2000
    docs = documents("docs", {"log.md": f"{filler}The Avocet well is 40 metres deep. {filler}"})
    model = Recording()

    researcher(model).start("How deep is the Avocet well?", Settings(docs=str(docs)))

    read = model.asked("investigate")[-1].messages[-1]
    assert "Extracts from 104," in read["content"]
    assert "40 metres" in read["content"]
    assert len(read["content"]) < 1.2 * MAX_CHARACTERS
    assert text_of(*model.asked("synthesise")).count("Lunch") == 1
