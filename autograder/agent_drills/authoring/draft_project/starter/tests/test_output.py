from my_challenge.output import clip


def test_a_short_text_is_kept():
    assert clip("Sunny", 8) == "Sunny"
