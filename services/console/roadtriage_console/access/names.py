"""The names that the history shows."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field


def plain(name: str) -> str:
    """A phone's keyboard adds a capital and a space, and neither makes another person."""
    return unicodedata.normalize("NFC", name.strip().lower())


Name = Annotated[str, Field(pattern=r"^\s*\w[\w .@+'-]*$", max_length=64), AfterValidator(plain)]
