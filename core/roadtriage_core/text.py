"""People's words, as they can be stored."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field

MAX_TEXT_CHARS = 10_000
MAX_LINE_CHARS = 300

_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\ufeff'`\u2019]")
_UNFIT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def folded(text: str) -> str:
    """In lower case, and without accents or apostrophes."""
    return _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def storable(text: str) -> str:
    """Replaces the characters that PostgreSQL, XML or UTF-8 cannot hold."""
    return _UNFIT.sub("\N{REPLACEMENT CHARACTER}", text)


Line = Annotated[str, Field(max_length=MAX_LINE_CHARS), AfterValidator(storable)]
Paragraphs = Annotated[str, Field(max_length=MAX_TEXT_CHARS), AfterValidator(storable)]
