from agent_drills.checking import call, expect, rule


@rule("fits")
def test_long_text(answer):
    """A long text is cut to the limit, dots included."""
    from my_challenge.output import clip

    expect(call(clip, "Sunny all week", 8)).equals("Sunny...")


@rule("fits")
def test_short_text(answer):
    """A text that fits is left as it is."""
    from my_challenge.output import clip

    expect(call(clip, "Sunny", 5)).equals("Sunny")
