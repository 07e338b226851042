"""The rules of the offline model."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_drills.agents.model import Request, ToolSpec
from agent_drills.agents.models import open_model
from agent_drills.agents.models.offline import (
    join_once,
    quote_results,
    standalone_questions,
)
from agent_drills.agents.sources.search import Hit, format_hits
from agent_drills.agents.words import arithmetic_in, sentences


@pytest.mark.parametrize(
    ("text", "expression"),
    [
        ("What is 17 * 23?", "17 * 23"),
        ("Calculate 15% of $1,200.", "15 / 100 * 1200"),
        ("how much is 8 divided by 2 plus 1", "8 / 2 + 1"),
        ("2^10", "2**10"),
        ("what is 10-3?", "10 - 3"),
        ("What is the square root of 2?", "sqrt(2)"),
        ("15% of 4.2 million", "15 / 100 * 4200000"),
        ("15 percent of 240", "15 / 100 * 240"),
        ("What is 200 / 2.5 billion?", "200 / 2500000000"),
        ("6 divided by 10 per cent of 30", "6 / (10 / 100 * 30)"),
        ("7 % 3", "7 % 3"),
        ("7%3", "7%3"),
        ("$5 plus 3 dollars", "5 + 3"),
        ("5 dollars plus 3 euros", None),
        ("200 * 15% - 5", None),
        ("200 * 15 % - 5", None),
        ("15% 240", None),
        ("15% of 4.2 lakh", None),
        ("15% of 4.2m", None),
        ("half of 10 + 2", None),
        ("What is 1,5 + 2?", None),
        ("What was revenue in Q3 2025?", None),
        ("What was revenue in 2024-25?", None),
        ("Is there a 24/7 support plan?", None),
    ],
)
def test_a_sum_is_told_from_a_question_with_figures_in_it(text, expression):
    assert arithmetic_in(text) == expression


@pytest.mark.parametrize(
    ("earlier", "task", "questions"),
    [
        (["What was rainfall in 2020?", "And in 2021?"], "And 2022?", ["rainfall 2022"]),
        (["What was rainfall in 2020?"], "Who keeps bees?", ["Who keeps bees?"]),
        (["Bees?"], "Where is the dam and how old is it?", ["Where is the dam", "dam old"]),
    ],
)
def test_only_a_follow_up_borrows_its_subject(earlier, task, questions):
    assert standalone_questions(task, earlier) == questions


def test_it_quotes_a_match_and_owns_up_to_a_near_miss():
    result = format_hits([Hit("rain.md", "Log", "Rainfall in 2020 was 80 cm. Bees were busy.")])
    quote = "Rainfall in 2020 was 80 cm. Bees were busy. [rain.md]"
    assert quote_results("rainfall in 2020", result) == [quote]
    for query, lacking in [("rainfall in 2021", "2021"), ("2020 rainfall in Oslo", "oslo")]:
        warning = f"The closest passage does not mention: {lacking}."
        assert quote_results(query, result) == [warning, quote]
    assert quote_results("snow", format_hits([])) == ['I found nothing on "snow".']


def test_the_parts_of_a_figure_are_not_figures_of_their_own():
    result = format_hits([Hit("a.csv", "", "The price is 7.80, or 1.20 for members.")])
    assert quote_results("Is the price 7.20?", result)[0].endswith("does not mention: 7.20.")
    assert len(quote_results("Is the price 7.80?", result)) == 1


def test_a_figure_is_the_same_with_or_without_its_commas():
    result = format_hits([Hit("a.md", "", "The rent is 4,250.")])
    assert quote_results("Is the rent 4250?", result) == ["The rent is 4,250. [a.md]"]


def test_words_that_are_spread_over_two_files_are_no_match():
    hits = [Hit("well.md", "", "The Avocet well is deep."), Hit("rent.md", "", "Rent is monthly.")]
    warning, *quotes = quote_results("monthly rent of the Avocet well", format_hits(hits))
    assert warning == "The closest passage does not mention: monthly, rent."
    assert quotes == ["The Avocet well is deep. [well.md]", "Rent is monthly. [rent.md]"]


@pytest.mark.parametrize("hits", [[], [Hit("a.md", "", "We sold 80.")]])
def test_a_sum_that_it_cannot_read_gets_advice(hits):
    assert "If you meant a sum" in quote_results("What is 20% off 80?", format_hits(hits))[0]
    assert "a sum" not in quote_results("What sold in 2020?", format_hits(hits))[0]


def test_a_passage_for_two_parts_of_a_question_is_shown_once(tmp_path, drills):
    text = "The checkout outage lasted 47 minutes. A certificate expired. We renewed it."
    (tmp_path / "outage.md").write_text(text, encoding="utf-8")
    question = "What caused the checkout outage and how was it fixed?"
    for command in ("ask", "agent"):
        answer = json.loads(drills(command, question, "--docs", tmp_path, "--json").stdout)[
            "answer"
        ]
        assert answer.count(text) == 1
        assert "does not mention: caused, fixed." in answer


def test_a_shorter_quote_is_dropped_only_if_its_own_source_has_been_quoted():
    first = "Bees hum. Ants dig. [a.md]"
    assert join_once([first, "Ants dig. [a.md]", "Ants dig. [b.md]"]) == (
        f"{first}\n\nAnts dig. [b.md]"
    )


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["Lunch was at noon. ", "word " * 30, "\n\n", "x" * 700 + " "])))
def test_a_quote_holds_the_best_sentence_and_fits_the_room(filler):
    around = "".join(filler)
    text = f"{around}\n\nThe Avocet well is deep.\n\n{around}"
    result = format_hits([Hit("a.md", "", text), Hit("b.md", "", "The well is dry. " * 20)])
    reply = "\n\n".join(quote_results("How deep is the Avocet well in Oslo?", result))
    assert "The Avocet well is deep." in reply
    assert len(reply) <= 700


@pytest.mark.parametrize(
    "pieces",
    [
        ["Dr. Smith measured it on Jan. 5.", "It was approx. five metres!", "So said J. R. Doe."],
        ["It cost 4.2 million, e.g. in Q3.", "Why?", "3 people know."],
    ],
)
def test_an_abbreviation_ends_no_sentence(pieces):
    assert sentences(" ".join(pieces)) == pieces


def test_list_items_and_table_rows_are_sentences_and_headings_are_not():
    text = "# Zoo\nOpen\ndaily\n- Otters\n\n. . .\n2. Pandas\n| a | b |"
    assert sentences(text) == ["Open daily", "Otters", "Pandas", "| a | b |"]


def test_it_reads_a_url_and_answers_through_finalize():
    tools = [
        ToolSpec(name, "", {"properties": {parameter: {}}})
        for name, parameter in [("web_search", "q"), ("read_url", "url"), ("finalize", "answer")]
    ]
    model = open_model("offline")
    history = [{"role": "user", "content": "Who keeps bees, at http://site.test/a?"}]
    reply = model.complete(Request(history, tools))
    (call,) = reply.tool_calls
    assert (call["name"], call["args"]) == ("read_url", {"url": "http://site.test/a"})
    result = {"role": "tool", "tool_call_id": call["id"], "content": "Rain. Monks keep bees."}
    (call,) = model.complete(Request([*history, reply.message, result], tools)).tool_calls
    assert call["args"] == {"answer": "Rain. Monks keep bees. [http://site.test/a]"}


def test_a_caller_teaches_it_another_kind_of_work():
    model = open_model("offline", skills={"shout": lambda r: r.messages[-1]["content"].upper()})
    reply = model.complete(Request([{"role": "user", "content": "hello"}], purpose="shout"))
    assert (reply.text, reply.stop) == ("HELLO", "end_turn")
    assert reply.usage.total > 0
