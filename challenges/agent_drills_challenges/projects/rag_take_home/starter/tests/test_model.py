"""What the stand-in model can and cannot read."""

from docsqa.model import read

HEADER = "| Class | Price | Copies |\n| --- | --- | --- |\n"
ROW = "| Cold | $4 | 2 |"


def test_a_sentence_is_read_under_the_headings_of_its_passage():
    passages = ["# Trial\nIt lasts 21 days.", "# Pause\nIt lasts 14 days."]
    assert read("How long does a pause last?", passages) == ("It lasts 14 days.", 1)


def test_a_table_cannot_be_read_without_its_header():
    assert read("How many copies does Cold keep?", [HEADER + ROW]) == ("2", 0)
    assert read("How many copies does Cold keep?", [ROW]) is None


def test_it_replies_from_a_passage_that_only_looks_relevant():
    assert read("What is the price of Frozen?", [HEADER + ROW]) == ("$4", 0)
