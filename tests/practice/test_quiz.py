"""The quiz's questions and their schedule, and the routes."""

import time

import pytest

from agent_drills.exercises.overview import Overview, follow_route
from agent_drills.exercises.quiz.deck import Card, Deck, questions_of, rate, undo
from agent_drills.grading.challenge import Catalog
from agent_drills.practice.review import DAY
from agent_drills.practice.routes import routes
from agent_drills.workspace.files import Workspace
from support.practice import has_passed


def test_every_bundled_debrief_gives_all_its_questions(catalog):
    numbers = []
    for challenge in catalog:
        section = challenge.debrief.partition("## What an interviewer asks next\n")[2]
        questions = questions_of(challenge)
        assert len(questions) >= 3, challenge.id
        written = " ".join(f"- **{question.text}** {question.answer}" for question in questions)
        assert written.split() == section.split(), challenge.id
        numbers += (question.number for question in questions)
    assert len(set(numbers)) == len(numbers)


@pytest.mark.parametrize(
    "section",
    [
        "\n- **Why?** It is\n  **safe**.\n- **And\n  then?** Stop.\n",
        "\n**Why?** It is\n**safe**.\n\n**And then?**\n\nStop.\n\n## More\n\n**No?** No.\n",
        "* **Why?** It is **safe**.\r\n\r\n* **And then?** Stop.\r\n* **Unanswered?**",
    ],
)
def test_an_author_may_write_a_list_or_paragraphs(catalog, tmp_path, section):
    own = catalog["chunker"].model_copy(update={"folder": tmp_path})
    assert questions_of(own) == []
    text = f"## Why\n\n- **Not asked.** No.\n\n## What an interviewer asks next\n{section}"
    (tmp_path / "debrief.md").write_bytes(text.encode())
    found = [(q.text, " ".join(q.answer.split())) for q in questions_of(own)]
    assert found == [("Why?", "It is **safe**."), ("And then?", "Stop.")]


@pytest.mark.parametrize(
    ("ratings", "wait"),
    [
        ({0: "missed"}, 0.5),
        ({0: "partly"}, 1),
        ({0: "knew"}, 3),
        ({0: "knew", 3: "knew"}, 7),
        ({0: "knew", 3: "knew", 10: "knew", 31: "knew"}, 21),
        ({0: "knew", 0.1: "knew", 0.2: "knew"}, 3),
        ({0: "knew", 3: "knew", 10: "partly"}, 3),
        ({0: "knew", 3: "knew", 10: "missed", 11: "knew"}, 1),
    ],
)
def test_the_wait_follows_the_ratings(catalog, ratings, wait):
    dated = tuple((day * DAY, rating) for day, rating in ratings.items())
    card = Card(questions_of(catalog["chunker"])[0], dated)
    assert card.due == pytest.approx((max(ratings) + wait) * DAY)


def test_passed_challenges_take_turns_and_reviews_come_before_new_questions(catalog, tmp_path):
    workspace = Workspace(tmp_path, catalog)
    store = workspace.store

    def due(days):
        return Deck.of(store.read(), workspace.progress(), time.time() + days * DAY).due

    assert due(0) == [] and not store.path.exists()
    has_passed(store, "tool-calls")
    has_passed(store, "chunker")
    known, missed, *new = due(0)
    assert [card.question.challenge.id for card in new[:2]] == ["tool-calls", "chunker"]
    rate(store, known, "knew")
    rate(store, missed, "missed")
    asked = [[card.question for card in cards] for cards in (due(0), due(1), due(4))]
    known, missed, *new = (card.question for card in (known, missed, *new))
    assert asked == [new, [missed, *new], [missed, known, *new]]
    undo(store, due(4)[1])
    assert due(0)[0].question == known and not due(0)[0].ratings


def test_the_routes_fit_their_names(catalog):
    evening, week, two_weeks, three_weeks = routes(catalog)
    assert [len(route.days) for route in routes(catalog)] == [1, 7, 14, 21]
    asked = [step.challenge for step in three_weeks.steps if step.challenge]
    assert sorted(c.id for c in asked) == sorted(c.id for c in catalog)
    assert {s.challenge.track for s in week.steps if s.challenge} == {c.track for c in catalog}
    days = (*evening.days, *week.days, *two_weeks.days, *three_weeks.days)
    assert max(sum(step.minutes for step in day) for day in days) <= 90


def test_the_next_new_challenge_is_the_routes(catalog, tmp_path):
    workspace = Workspace(tmp_path, catalog)
    has_passed(workspace.store, "tool-dispatcher")
    assert Overview(workspace).progress.advice.challenge.id == "tool-calls"
    follow_route(workspace, "evening")
    assert Overview(workspace).progress.advice.challenge.id == "agent-loop"


def test_a_route_ticks_what_is_done_and_skips_what_is_not_offered(catalog, tmp_path):
    workspace = Workspace(tmp_path, catalog)
    store = workspace.store
    has_passed(store, "agent-loop")
    for card in Deck.of(store.read(), workspace.progress(), time.time()).due[:1]:
        rate(store, card, "knew")
    offered = Catalog(tuple(c for c in catalog if c.id != "tool-dispatcher"))
    evening, week, *_ = Overview(Workspace(tmp_path, offered)).routes
    assert [step.done for step in evening.steps] == [True, False, False, True]
    assert week.done == 2
