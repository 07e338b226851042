from my_challenge.output import clip


def test_the_dots_count_toward_the_limit():
    assert len(clip("Sunny all week", 8)) == 8
