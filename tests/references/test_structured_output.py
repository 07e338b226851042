"""The structured-output reference, against pydantic's own JSON and a JSON Schema validator."""

import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from agent_drills_solutions.c22_structured_output import ask_structured, parse_structured


class Stop(BaseModel):
    city: str
    nights: int = Field(ge=1)


class Trip(BaseModel):
    stops: list[Stop] = []


trips = st.builds(Trip, stops=st.lists(st.builds(Stop, nights=st.integers(1, 99)), max_size=3))
seeded = settings(max_examples=30, derandomize=True, deadline=None, database=None)


@seeded
@given(trips, st.sampled_from([None, 2]), st.text())
def test_what_pydantic_writes_is_read_back_whatever_follows_it(trip, indent, after):
    reply = f"For {{you}}:\n```json\n{trip.model_dump_json(indent=indent)}{after}"

    assert parse_structured(reply, Trip) == trip


@seeded
@given(trips)
def test_a_reply_cut_off_anywhere_is_refused(trip):
    whole = trip.model_dump_json()

    for length in range(len(whole)):
        with pytest.raises(ValueError, match="JSON"):
            parse_structured(whole[:length], Trip)


@pytest.mark.parametrize(
    "reply",
    [
        "{'stops': [], 'notes': {}}",
        "{'sign': '}', 'notes': {}}",
        '{trip: {"stops": []}}',
        "{“notes”: {}}",
        '{ // The trip\n "notes": {}}',
        "Here: {1: [{}]",
    ],
)
def test_no_part_of_a_broken_object_is_taken_for_the_answer(reply):
    with pytest.raises(ValueError, match="not valid JSON"):
        parse_structured(reply, Trip)


def test_the_schema_that_the_model_reads_finds_the_fault_that_it_is_told():
    bad = {"stops": [{"city": "Oslo", "nights": 0}]}
    replies = iter([json.dumps(bad), "{}"])
    prompts = []

    def model(messages):
        prompts.append(messages[-1]["content"])
        return next(replies)

    assert ask_structured(model, [], Trip) == Trip()

    request, repair = prompts
    schema = json.loads(request[request.index("{") :])
    [fault] = jsonschema.Draft202012Validator(schema).iter_errors(bad)
    assert list(fault.path) == ["stops", 0, "nights"]
    assert repair.endswith("\nstops.0.nights: Input should be greater than or equal to 1")
