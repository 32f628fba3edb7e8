"""The words of the residents' pages and mail. Each language is one file in `languages/` among the pages' files."""

import json
import re
from functools import cache
from typing import TYPE_CHECKING

from roadtriage_core.static import STATIC

if TYPE_CHECKING:
    from fastapi import Request

DEFAULT = "en"
_RANGE = re.compile(r"([a-z]{2,3}(?:-[a-z\d]{2,8})*)\s*(?:;\s*q=([01](?:\.\d{0,3})?))?")


@cache
def languages() -> dict[str, dict[str, str]]:
    """What a file lacks is in English."""
    files = {path.stem.lower(): json.loads(path.read_bytes()) for path in (STATIC / "languages").glob("*.json")}
    return {name: files[DEFAULT] | own for name, own in files.items()}


def words(language: str | None) -> dict[str, str]:
    return languages().get(language or DEFAULT) or languages()[DEFAULT]


def language_of(request: "Request") -> str:
    """The one that the browser prefers. Mexican Spanish is Spanish, unless it has a file of its own."""
    asked = _RANGE.findall(request.headers.get("accept-language", "")[:500].lower())
    tags = [tag for tag, weight in sorted(asked, key=lambda it: -float(it[1] or 1)) if float(weight or 1)]
    return next((name for tag in tags for name in (tag, tag.partition("-")[0]) if name in languages()), DEFAULT)
