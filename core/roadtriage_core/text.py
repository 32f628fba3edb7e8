"""People's words, as they can be stored."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

MAX_TEXT_CHARS = 10_000
MAX_LINE_CHARS = 300

_UNFIT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    """Replaces the characters that PostgreSQL, XML or UTF-8 cannot hold."""
    return _UNFIT.sub("\N{REPLACEMENT CHARACTER}", text)


Line = Annotated[str, Field(max_length=MAX_LINE_CHARS), AfterValidator(storable)]
Paragraphs = Annotated[str, Field(max_length=MAX_TEXT_CHARS), AfterValidator(storable)]
