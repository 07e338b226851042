# agent-drills tests in structured-output. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import copy

import pytest
from pydantic import BaseModel, Field


class Stop(BaseModel):
    city: str


class Trip(BaseModel):
    nights: int = Field(ge=1)
    stops: list[Stop]


GOOD = '{"nights": 2, "stops": [{"city": "O}slo"}]}'
BAD = 'Sure! {"nights": 0, "stops": [{"city": "A"}, {}]}\n'
TRIP = Trip(nights=2, stops=[Stop(city="O}slo")])
QUESTION = [{"role": "system", "content": "S"}, {"role": "user", "content": "Q"}]


def fault(reply):
    with pytest.raises(ValueError) as caught:
        parse_structured(reply, Trip)
    return str(caught.value)


def scripted(*replies):
    seen = []

    def llm(messages):
        seen.append(copy.deepcopy(messages))
        reply = replies[len(seen) - 1]
        if isinstance(reply, Exception):
            raise reply
        return reply

    return llm, seen


@pytest.mark.parametrize("wrap", ["%s", "Here: %s Enjoy!", "```json\n%s\n```"])
def test_parse(wrap):
    assert parse_structured(wrap % GOOD, Trip) == TRIP


@pytest.mark.parametrize("reply", ["", "No.", '{"nights": 2', '{"nights": }'])
def test_broken_json(reply):
    assert "JSON" in fault(reply)


def test_faults():
    for part in ("nights", "greater than or equal to 1", "stops.1.city", "required"):
        assert part in fault(BAD)


def test_ask_and_repair():
    llm, seen = scripted(BAD, "No.", GOOD)
    messages = copy.deepcopy(QUESTION)
    assert ask_structured(llm, messages, Trip) == TRIP
    assert messages == QUESTION == seen[0][:-1]
    assert seen[0][-1]["role"] == "user"
    assert '"minimum"' in seen[0][-1]["content"]
    for i, reply in enumerate([BAD, "No."]):
        assert seen[i + 1][:-1] == [*seen[i], {"role": "assistant", "content": reply}]
        assert seen[i + 1][-1]["role"] == "user"
        assert fault(reply) in seen[i + 1][-1]["content"]


@pytest.mark.parametrize("n", [1, 3, 5])
def test_bounded(n):
    llm, seen = scripted(*["No."] * (n - 1), BAD, GOOD)
    options = {} if n == 3 else {"max_attempts": n}
    with pytest.raises(RepairFailed) as caught:
        ask_structured(llm, list(QUESTION), Trip, **options)
    assert len(seen) == n
    assert fault(BAD) in str(caught.value)


@pytest.mark.parametrize("error", [ValueError("bad key"), OSError("down")])
def test_model_errors(error):
    llm, seen = scripted(error, GOOD)
    with pytest.raises(type(error)) as caught:
        ask_structured(llm, list(QUESTION), Trip)
    assert caught.value is error
    assert len(seen) == 1


@pytest.mark.parametrize(
    "city", ["```json x```", 'a"{', "é “b” it's", "a,} ,]", "x//y  True None", "\\\n"]
)
@pytest.mark.parametrize("wrap", ['[1] A 5" "x:\n%s\n[2]', "```\n%s\n```\nOK", "```a``` %s"])
def test_strings_are_left_alone(city, wrap):
    trip = Trip(nights=1, stops=[Stop(city=city)])
    assert parse_structured(wrap % trip.model_dump_json(indent=2), Trip) == trip


def test_more_faults():
    for reply in (GOOD[:-1], GOOD[:-1] + ",}", GOOD.replace('"', "'")):
        assert "JSON" in fault(reply)
    message = fault('{"nights": "2", "stops": [{}, {}, {}, {}, {}]}')
    assert all(f"stops.{i}.city" in message for i in range(5))


def test_whole_schema_and_long_or_empty_replies():
    llm, seen = scripted("", "x" * 9000, "x" * 9000, GOOD)
    assert ask_structured(llm, list(QUESTION), Trip, 4) == TRIP
    assert '"city"' in seen[0][-1]["content"]
    assert [m["content"] for m in seen[3][3::2]] == ["", "x" * 9000, "x" * 9000]


@pytest.mark.parametrize("kind", [ValueError, TimeoutError, ConnectionError])
def test_model_error_during_repair(kind):
    llm, _ = scripted(BAD, kind("down"), GOOD)
    with pytest.raises(kind, match=r"^down$"):
        ask_structured(llm, list(QUESTION), Trip)
