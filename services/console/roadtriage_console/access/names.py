"""The names that the history shows."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from roadtriage_core.web.credentials import plain_name


def _allowed(name: str) -> str:
    if not re.fullmatch(r"\s*\w[\w .@+'-]*", name := plain_name(name)):
        raise ValueError("Start with a letter or a digit, and use only letters, digits, spaces and . @ + ' - signs.")
    return name


Name = Annotated[str, Field(max_length=64), AfterValidator(_allowed)]
