"""Reads the times at which work was handed in, as course sites write them in any language."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any

_LONGEST = 100
_CLOCK_WITHOUT_COLON = re.compile(r"(\d{4}\D+)(\d{1,2})(\d\d)(\D*)$")
_YEAR_AND_CLOCK = re.compile(r"\d{4}.*\d[:.h] ?\d\d")
_DAY_OR_MONTH_FIRST = re.compile(r"(?<!\d)(?<!\d[-/.])\d{1,2}[-/. ]+\d{1,2}[-/. ]+\d{4}")
_ISO_TIME = re.compile(r"2\d{3}-\d\d-\d\d[ T]\d\d:[\d:.]+")


def looks_like_a_time(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_YEAR_AND_CLOCK.search(text))


@lru_cache(maxsize=4096)
def read_time(text: str) -> datetime | None:
    """None unless it is a whole date with a time. `01/02/2027` could be two dates, so is none."""
    text = _CLOCK_WITHOUT_COLON.sub(r"\1\2:\3\4", " ".join(text.split()))  # As in a file's name.
    if not looks_like_a_time(text) or _DAY_OR_MONTH_FIRST.search(text):
        return None
    time: datetime | None = _parser().get_date_data(text).date_obj
    return time


def read_timestamp(text: str) -> datetime | None:
    """What nbgrader or Sakai has put in a `timestamp.txt`. A time with no zone is in UTC."""
    text = text.strip().removesuffix(" UTC").removesuffix("Z")
    time = None
    with suppress(ValueError):
        if text.isdigit() and len(text) == 17:  # An older Sakai's, with milliseconds.
            time = datetime.strptime(text, "%Y%m%d%H%M%S%f")
        elif stamp := _ISO_TIME.match(text):
            time = datetime.fromisoformat(text) if stamp[0] == text else read_time(text)
    return time if time is None or time.tzinfo else time.replace(tzinfo=UTC)


@cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    # It tries the language of the last date first, which keeps a large class quick.
    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(try_previous_locales=True, settings=settings)
