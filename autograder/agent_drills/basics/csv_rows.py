"""Cuts a CSV file's text into rows, whichever delimiter a spreadsheet saved it with."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

_ROWS_TO_JUDGE_BY = 50


def read_rows(text: str) -> tuple[list[list[str]], str]:
    """The rows, and their delimiter. Raises `csv.Error`."""
    # The limit on a cell is the whole process's. Each caller limits the file's size already.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter = max(",;\t|", key=lambda delimiter: _regularity(_rows(text, delimiter)))
    return list(_rows(text, delimiter)), delimiter


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _regularity(rows: Iterator[list[str]]) -> int:
    """The right delimiter cuts most rows into the same, large number of cells.

    `csv.Sniffer` is misled by a title above the header.
    """
    widths = Counter(map(len, islice(filter(None, rows), _ROWS_TO_JUDGE_BY)))
    return max(((width - 1) * count**2 for width, count in widths.items()), default=0)
