"""The checks. `answer` is the code under test, and a docstring is the name that a learner reads."""

import pytest

from agent_drills.checking import call, expect, expect_raises, for_all, rule


@rule("fits")
@pytest.mark.parametrize("text", ["", " Sunny "], ids=["empty", "with spaces"])
def test_short_text(answer, text):
    """A short text is unchanged."""
    expect(call(answer.exam, text, 8)).equals(text)


@rule("fits")
def test_text_at_the_limit(answer):
    """A text as long as the limit is unchanged."""
    got = call(answer.exam, "Sunny", 5)
    expect(got).equals("Sunny", hint="This text fits exactly." if got == "Su..." else "")


@rule("cut")
def test_long_text(answer):
    """A long text keeps its start and ends in three dots."""
    got = call(answer.exam, "Sunny all week", 8)
    hint = "The dots count toward the limit." if got == "Sunny al..." else ""
    expect(got).equals("Sunny...", hint=hint)


@rule("cut")
def test_any_long_text(answer):
    """The result is as long as the limit, whatever the limit."""

    def make_case(rng, size):
        limit = size + 2
        return "".join(rng.choices("ab ", k=limit + rng.randint(1, size))), limit

    def check(case):
        text, limit = case
        expect(call(answer.exam, text, limit)).equals(text[: limit - 3] + "...")

    for_all(make_case, check)


@rule("small-limit")
def test_small_limit(answer):
    """A limit of 2 is refused, even for a text that fits."""
    with expect_raises(ValueError):
        call(answer.exam, "a", 2)


@rule("small-limit")
def test_message(answer):
    """The error says what the limit was."""
    message = None
    try:
        call(answer.exam, "Sunny", -7)
    except ValueError as error:
        message = str(error)
    expect(message, "the message of a ValueError").contains("-7")
