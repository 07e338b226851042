"""Checks for structured output. In core checks no prose holds a brace, and no reply is blank."""

import json
from contextlib import suppress
from copy import deepcopy
from datetime import date

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule
from agent_drills_challenges.scripted import ScriptedModel


class Booking(BaseModel):
    city: str
    nights: int = Field(ge=1)


class Trip(BaseModel):
    stops: list[Booking]


class Filters(BaseModel):
    city: str = "any"
    pets: bool = False


class Stay(BaseModel):
    first: int
    last: int

    @model_validator(mode="after")
    def in_order(self):
        if self.last < self.first:
            raise ValueError("the stay ends before it begins")
        return self


class Address(BaseModel):
    zip_code: str = Field(alias="zipCode")
    street: str = Field(alias="Straße")


class Reading(BaseModel):
    error: float
    properties: dict[str, int]


class Visit(BaseModel):
    model_config = ConfigDict(strict=True)

    day: date
    hours: tuple[int, int]


FIELDS = ("year", "month", "day", "hour", "minute", "guests", "beds")
Form = create_model("Form", **dict.fromkeys(FIELDS, (int, ...)))

OSLO = Booking(city="Oslo", nights=2)
VALID = '{"city": "Oslo", "nights": 2}'
NO_NIGHTS = 'Certainly!\n{"city": "Oslo", "nights": 0}\n'
THINKING = "Let me think. " * 1000
LONG = THINKING + json.dumps(dict.fromkeys(FIELDS, "soon"))
NO_CITY = '{"nights": 2}'
PROSE = "I would be glad to help."
TOO_FEW = "greater than or equal to 1"
QUESTION = [
    {"role": "system", "content": "You book rooms."},
    {"role": "user", "content": "Two nights in Oslo."},
]


def expect_parsed(answer, reply, wanted):
    forget_calls()
    expect(call(answer.parse_structured, reply, type(wanted))).equals(wanted)


def message_of(kind, function, *args, **kwargs):
    with expect_raises(kind):
        try:
            call(function, *args, **kwargs)
        except kind as error:
            message = str(error)
            raise
    return message


def expect_fault(answer, reply, schema=Booking):
    forget_calls()
    message = message_of(ValueError, answer.parse_structured, reply, schema)
    return expect(message, "the error's message")


def ask(answer, model, schema=Booking, **options):
    return call(answer.ask_structured, model, deepcopy(QUESTION), schema, **options)


def expect_calls(model, count):
    expect(len(model.calls), "the number of calls to the model").equals(count)


def json_objects_in(text):
    for start in (n for n, character in enumerate(text) if character == "{"):
        with suppress(ValueError):
            yield json.JSONDecoder().raw_decode(text, start)[0]


def expect_added(model, number, roles):
    """The messages that call `number`, from 1, has beyond those of the call before."""
    before, now = model.calls[number - 2 : number]
    hint = "A model remembers nothing. Send the whole conversation each time."
    expect(now[: len(before)], f"the first messages of call {number}").equals(before, hint)
    added = now[len(before) :]
    what = f"the roles of the new messages in call {number}"
    expect([message.get("role") for message in added], what).equals(roles)
    return [message.get("content") for message in added]


@rule("parse")
def test_plain(answer):
    """A reply that is only JSON becomes an instance of the schema."""
    expect_parsed(answer, VALID, OSLO)
    expect_parsed(answer, '{\n  "city": "Oslo",\n  "nights": "2"\n}', OSLO)
    expect_parsed(answer, '{\r\n\t"city": "Oslo",\r\n\t"nights": 2\r\n}', OSLO)


@rule("parse")
def test_wrapped(answer):
    """Prose and code fences around the object are passed over."""
    for before, after in [("Here: ", ""), ("", " Enjoy!"), ("```json\n", "\n```"), ("[1] ", "")]:
        expect_parsed(answer, before + VALID + after, OSLO)
    for before in ("Error: my mistake. Here it is again. ", THINKING):
        expect_parsed(answer, before + VALID, OSLO)


@rule("parse")
def test_nested(answer):
    """Objects inside the object are validated too."""
    expect_parsed(answer, f'So: {{"stops": [{VALID},\n{VALID}]}}.', Trip(stops=[OSLO, OSLO]))


@rule("parse")
def test_strings_untouched(answer):
    """Braces, fences, spaces and any script inside a string stay as they are."""
    for city in ("a } b", "{{", "```json x```", "a  “½”, }", "https://a", '東京 "Ōta"\n'):
        text = json.dumps({"city": city, "nights": 1}, ensure_ascii=False)
        expect_parsed(answer, f"```json\n{text}\n```", Booking(city=city, nights=1))


@rule("parse")
def test_any_fields(answer):
    """No field's name is special. A float keeps all its digits, and may be written as an int."""
    for error in (0.123456789, 3):
        fields = {"error": error, "properties": {"depth": 2}}
        expect_parsed(answer, json.dumps(fields), Reading(**fields))


@rule("parse")
def test_empty_object(answer):
    """An empty object is valid when every field has a default."""
    expect_parsed(answer, "No filters: {}", Filters())


@rule("faults")
def test_no_json(answer):
    """A reply with no JSON object is a fault, even if every field has a default."""
    for reply in (PROSE, "} oh {"):
        expect_fault(answer, reply, Filters).contains("JSON")


@rule("faults")
def test_broken_json(answer):
    """Broken JSON is a fault that says so."""
    for reply in ('{"city": "Os', '{"city": "Oslo" "nights": 2}', "{'city': 'Oslo'}"):
        expect_fault(answer, reply, Filters).contains("JSON")


@rule("faults")
def test_field_fault(answer):
    """The message names the field, and what is wrong with it."""
    expect_fault(answer, NO_NIGHTS).contains("nights", TOO_FEW)


@rule("faults")
def test_paths(answer):
    """Each fault has its whole path."""
    reply = '{"stops": [{"city": "Oslo", "nights": 0}, {"nights": 2}]}'
    fault = expect_fault(answer, reply, Trip)
    fault.contains("stops.0.nights", TOO_FEW, "stops.1.city", "Field required")
    tour = create_model("Tour", trips=(list[Trip], ...))
    expect_fault(answer, f'{{"trips": [{reply}]}}', tour).contains("trips.0.stops.1.city")


@rule("faults")
def test_names_as_sent(answer):
    """A path spells each key as the JSON must, in any letter case or script."""
    expect_fault(answer, "{}", Address).contains("zipCode", "Straße")


@rule("faults")
def test_five_faults(answer):
    """Five faults are all named, so that one repair can mend them."""
    expect_fault(answer, '{"guests": 1, "beds": 1}', Form).contains(*FIELDS[:5])


@rule("faults")
def test_validator(answer):
    """A fault of the whole object, which has no path, keeps its words."""
    expect_fault(answer, '{"first": 5, "last": 2}', Stay).contains("ends before it begins")


@rule("ask")
def test_one_call(answer):
    """A valid reply is returned, parsed, after one call."""
    model = ScriptedModel(f"Done: {VALID}")
    expect(ask(answer, model)).equals(OSLO)
    expect_calls(model, 1)


@rule("ask")
def test_request(answer):
    """The model gets the caller's messages, and then this call's schema as JSON."""
    namesake = create_model("Filters", stars=(int, 3))
    for schema in (Filters, namesake, Trip, Address):
        model = ScriptedModel('{"stops": [], "zipCode": "0150", "Straße": "A"}')
        ask(answer, model, schema)
        expect_calls(model, 1)
        expect(model.calls[0][:-1], "the messages before the last").equals(QUESTION)
        request, wanted = model.calls[0][-1], schema.model_json_schema()
        expect(request.get("role"), "the last message's role").equals("user")
        expect(request.get("content"), "the last message's content").to(
            f"contain the JSON Schema of {schema.__name__}({', '.join(schema.model_fields)})",
            lambda text, wanted=wanted: wanted in json_objects_in(text),
            hint="Use json.dumps(schema.model_json_schema()). A printed dict is not JSON.",
        )


@rule("ask")
def test_messages_unchanged(answer):
    """The caller's messages are the same afterwards, with or without a repair."""
    for replies in ([VALID], [NO_CITY, VALID]):
        forget_calls()
        messages = deepcopy(QUESTION)
        with suppress(ValueError):  # Whether the repair works is for its own rule to judge.
            answer.ask_structured(ScriptedModel(*replies), messages, Booking)
        expect(messages, "the caller's messages").equals(QUESTION, "Build a list of your own.")
    expect(ask(answer, ScriptedModel(VALID))).equals(OSLO)


@rule("repair")
def test_repair(answer):
    """The model sees its whole reply, and then what was wrong with it."""
    for reply in (NO_NIGHTS, PROSE, '{"city": "Os'):
        fault = message_of(ValueError, answer.parse_structured, reply, Booking)
        forget_calls()
        model = ScriptedModel(reply, VALID)
        expect(ask(answer, model)).equals(OSLO)
        expect_calls(model, 2)
        shown, told = expect_added(model, 2, ["assistant", "user"])
        expect(shown, "the assistant message").equals(reply)
        expect(told, "the last user message").contains(*fault.splitlines())


@rule("repair")
def test_nothing_cut(answer):
    """A long reply, and a message with many faults, go back whole."""
    fault = message_of(ValueError, answer.parse_structured, LONG, Form)
    forget_calls()
    model = ScriptedModel(LONG, json.dumps(dict.fromkeys(FIELDS, 1)))
    ask(answer, model, Form)
    expect_calls(model, 2)
    shown, told = expect_added(model, 2, ["assistant", "user"])
    expect(shown, "the assistant message").to(
        f"be the whole reply, of {len(LONG):,} characters", lambda got: got == LONG
    )
    expect(told, "the last user message").contains(*fault.splitlines())


@rule("repair")
def test_second_repair(answer):
    """A second repair keeps the first, and names the new fault."""
    model = ScriptedModel(NO_NIGHTS, NO_CITY, VALID)
    expect(ask(answer, model, max_attempts=4)).equals(OSLO)
    expect_calls(model, 3)
    shown, told = expect_added(model, 3, ["assistant", "user"])
    expect(shown, "the assistant message").equals(NO_CITY)
    expect(told, "the last user message").contains("Field required")


@rule("bounded")
def test_attempts(answer):
    """The model is called max_attempts times in all, by default 3."""
    for options in ({"max_attempts": 1}, {"max_attempts": 5}, {}, {"max_attempts": 12}):
        forget_calls()
        model = ScriptedModel(NO_CITY)
        with expect_raises(answer.RepairFailed):
            ask(answer, model, **options)
        expect_calls(model, options.get("max_attempts", 3))


@rule("bounded")
def test_last_attempt(answer):
    """A valid reply on the last attempt counts."""
    expect(ask(answer, ScriptedModel(NO_CITY, VALID), max_attempts=2)).equals(OSLO)


@rule("bounded")
def test_last_fault(answer):
    """RepairFailed says all that was wrong with the last reply."""
    model = ScriptedModel(PROSE, '{"nights": 0}')
    arguments = (model, deepcopy(QUESTION), Booking)
    message = message_of(answer.RepairFailed, answer.ask_structured, *arguments, max_attempts=2)
    expect(message, "the error's message").contains("Field required", TOO_FEW)


@rule("model-errors")
def test_model_errors(answer):
    """An exception from the model is not repaired, retried or wrapped."""
    hint = "Call the model outside the try that guards the parsing."
    for kind in (TimeoutError, ValueError, ConnectionError, RuntimeError):
        error = kind("no reply")
        for earlier in ([], [NO_CITY]):
            forget_calls()
            model = ScriptedModel(*earlier, error, VALID)
            try:
                outcome = ask(answer, model)
            except Exception as raised:
                outcome = raised
            expect(outcome, "the outcome").to(
                f"be the model's own {error!r}, raised", lambda got, e=error: got is e, hint
            )
            expect_calls(model, len(earlier) + 1)


@rule("stray-braces")
def test_braces_in_prose(answer):
    """Braces before and after the object are passed over."""
    expect_parsed(answer, f"I filled in {{city}}: {VALID}", OSLO)
    expect_parsed(answer, f"{VALID} Bye :-}}", OSLO)
    expect_parsed(answer, f'{VALID} or else {{"city": "Rome", "nights": 1}}', OSLO)


@rule("stray-braces")
def test_part_of_broken_object(answer):
    """A whole object inside one that was cut off is not taken for the answer."""
    expect_fault(answer, '{"near": {"city": "Rome"}, "city": "Os', Filters).contains("JSON")


@rule("brief")
def test_first_five(answer):
    """Of seven faults, the first five are named."""
    expect_fault(answer, "{}", Form).contains(*FIELDS[:5]).lacks(*FIELDS[5:])


@rule("brief")
def test_no_values(answer):
    """The message repeats no value, and has no link."""
    expect_fault(answer, '{"city": "Oslo", "nights": "umpteen"}').lacks("umpteen", "https://")


@rule("odd-replies")
def test_blank_reply(answer):
    """A blank reply uses an attempt, and only its fault is sent."""
    for reply in ("", " \n"):
        forget_calls()
        model = ScriptedModel(reply, VALID)
        expect(ask(answer, model)).equals(OSLO)
        expect_calls(model, 2)
        [told] = expect_added(model, 2, ["user"])
        expect(told, "the last user message").contains("JSON")
        with expect_raises(answer.RepairFailed):
            ask(answer, ScriptedModel(reply, VALID), max_attempts=1)


@rule("odd-replies")
def test_deep_reply(answer):
    """A reply that opens 20,000 lists is a ValueError."""
    expect_fault(answer, '{"city": ' + "[" * 20_000 + "}").contains("JSON")


@rule("strict")
def test_strict(answer):
    """A strict schema takes a date from a string and a tuple from a list, but no "9" for 9."""
    wanted = Visit(day=date(2030, 5, 17), hours=(9, 17))
    expect_parsed(answer, '{"day": "2030-05-17", "hours": [9, 17]}', wanted)
    expect_fault(answer, '{"day": "2030-05-17", "hours": ["9", 17]}', Visit)


@rule("no-attempts")
def test_no_attempts(answer):
    """With no attempts allowed, the model is not called."""
    for max_attempts in (0, -1):
        model = ScriptedModel(VALID)
        with expect_raises(ValueError):
            ask(answer, model, max_attempts=max_attempts)
        expect_calls(model, 0)
