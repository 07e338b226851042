"""A later run recalls an earlier one of its scope, within limits, and of no other scope."""

from collections import Counter

import pytest

from agent_drills.agents.research.storage import memory
from agent_drills.agents.research.storage.memory import Lesson
from agent_drills.agents.settings import Settings
from support.research import BOTH, CHURN, UPTIME, Child, Recording, text_of


def test_a_second_run_in_another_process_recalls_the_first(folder):
    first = Child(folder, ["start", CHURN, "--scope", "sales"]).result()
    Child(folder, ["approve", first["run"]]).result()

    second = Child(folder, ["start", "What about churn?", "--scope", "sales"]).result()

    assert first["recalled"] == []
    episode, *facts = second["recalled"]
    assert CHURN in episode
    assert "fact: Enterprise churn rose to 4.8% in Q3, from 2.9% in Q2. (from churn-q3.md)" in facts


def test_the_planner_of_the_same_scope_alone_sees_the_facts(researcher):
    first = researcher().start(f"{CHURN} Who is the zeppelin pilot?", Settings("sales"))
    researcher().decide(first.id, True, "s001")
    same, other = Recording(), Recording()

    researcher(same).start(UPTIME, Settings("sales"))
    run = researcher(other).start(UPTIME, Settings("ops"))

    assert "4.8%" in text_of(*same.asked("plan"))
    assert run.request.recalled == [f"lesson: {Lesson.GAPS}"]
    assert "4.8%" not in text_of(*other.requests)
    assert "zeppelin" not in text_of(*other.requests)


def test_nothing_is_written_before_the_end_and_a_denied_report_leaves_no_facts(researcher, home):
    run = researcher().start(BOTH, Settings())
    assert memory.recall(home, "default", BOTH) == []

    researcher().decide(run.id, False, "s001")

    (episode,) = memory.recall(home, "default", BOTH)
    assert "denied" in episode


def test_the_nearest_five_facts_two_episodes_and_three_lessons_are_recalled(home):
    memory.remember(home, "ops", "The first.", ["Churn was high."], Lesson)
    for number in range(10):
        memory.remember(home, "ops", f"Episode {number}.", [f"Lunch cost {number}."], [])

    recalled = memory.recall(home, "ops", CHURN)

    kinds = Counter(line.partition(":")[0] for line in recalled)
    assert kinds == {"fact": 5, "episode": 2, "lesson": 3}
    assert recalled[:3] == ["episode: Episode 9.", "episode: Episode 8.", "fact: Churn was high."]


@pytest.mark.parametrize("word", ["churn ", "\u89e3\u7d04"])
def test_long_memories_stay_within_the_token_limit(home, word):
    memory.remember(home, "ops", "Short.", [f"{n} {word * 200}" for n in range(5)], Lesson)

    recalled = memory.recall(home, "ops", CHURN)

    assert 2000 < len("".join(recalled).encode()) <= 3 * 1200
    assert {line.partition(":")[0] for line in recalled} == {"fact", "episode", "lesson"}
