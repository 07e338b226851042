"""Reads a CSV file as a spreadsheet saved it."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from agent_drills.basics.csv_rows import read_rows
from agent_drills.errors import DrillsError

LARGEST_SHEET = 20_000_000

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[.,' ]\d{3})+?)(?:([.,])(\d+))?([eE][+-]?\d\d?)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# Where lists are separated by semicolons, a spreadsheet starts a new cell after each.
_BEFORE_A_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@])")
_SPACES_AND_CONTROLS = re.compile(r"[\s\x00-\x1f]+")


@dataclass(frozen=True)
class Sheet:
    path: str
    """What messages call it."""
    data: bytes
    rows: list[list[str]]
    delimiter: str

    def cell(self, row: int, column: int) -> str:
        return " ".join("".join(self.rows[row][column : column + 1]).split())

    def is_number(self, row: int, column: int) -> bool:
        return bool(_NUMBER.fullmatch(self.cell(row, column)))

    def number(self, row: int, column: int, what: str = "the maximum grade") -> tuple[float, str]:
        """The cell's value, and the decimal mark that goes with the way in which it is written."""
        return self._read(self.cell(row, column), row, what)

    def signed_number(self, row: int, column: int, what: str) -> float:
        """A spreadsheet may have put an apostrophe before the sign, or brackets in its place."""
        text = self.cell(row, column)
        signed = re.fullmatch(r"'?([-+\u2212\u2013]) ?(.+)|\((.+)\)", text)
        value, _ = self._read(signed[2] or signed[3] if signed else text, row, what)
        return -value if signed and signed[1] != "+" else value

    def _read(self, text: str, row: int, what: str) -> tuple[float, str]:
        match = _NUMBER.fullmatch(text)
        if not match or _THOUSANDS_OR_DECIMALS.fullmatch(text):
            raise DrillsError(
                f"{self.path}, row {row + 1}: {what} is {text!r}, which is not a clear "
                "number. Write it like 20 or 12.5."
            )
        whole, mark, decimals, exponent = match.groups("")
        value = float(re.sub(r"\D", "", whole) + "." + decimals + exponent)
        return value, mark or ("," if self.delimiter == ";" else ".")


def column_name(header: str) -> str:
    """The same for all the ways in which a person may type one header."""
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", header).strip().casefold())


def as_number(grade: str) -> float | None:
    return float(grade.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", grade) else None


def as_text(cell: str) -> str:
    """What to write, so that a spreadsheet does not run it as a formula."""
    return _BEFORE_A_FORMULA.sub(r"\1'", _SPACES_AND_CONTROLS.sub(" ", cell))


def tidy_id(cell: str) -> str:
    """An id that a spreadsheet has formatted as a number: `1,001`, `1001.00` or `'1001`."""
    cell = cell.removeprefix("#")  # Brightspace puts this before every id.
    number = re.fullmatch(r"'?(\d+|\d{1,3}(?:[.,' ]\d{3})+)(?:[.,]0{1,2})?", cell)
    return re.sub(r"\D", "", number[1]) if number else cell


def loose_id(student: str) -> str:
    """The same for all spellings of one id. A spreadsheet drops the zeros in front of a number."""
    student = tidy_id(student)
    return student.lstrip("0") if student.isdigit() else normalize("NFC", student).casefold()


def read_sheet(path: Path) -> Sheet:
    with path.open("rb") as file:
        return parse_sheet(file.read(LARGEST_SHEET + 1), str(path))


def parse_sheet(data: bytes, path: str) -> Sheet:
    from bs4.dammit import UnicodeDammit

    if len(data) > LARGEST_SHEET:
        raise DrillsError(f"{path} is too large: the limit is {LARGEST_SHEET // 10**6} MB.")
    if data.startswith(_WORKBOOKS):
        raise DrillsError(f"{path} is a workbook. Save it as CSV.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if not text.strip():
        raise DrillsError(f"{path} is empty.")
    try:
        rows, delimiter = read_rows(text)
    except csv.Error as error:
        raise DrillsError(f"{path} cannot be read as CSV: {error}.") from None
    return Sheet(path, data, rows, delimiter)
