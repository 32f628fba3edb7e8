"""What is wrong with a value, in words for the person who typed it."""

from collections.abc import Mapping
from typing import Any

_NUMBER, _WHOLE = "This must be a number.", "This must be a whole number."
_BY_KIND = {
    "missing": "This is required.",
    "extra_forbidden": "There is no such field.",
    "json_invalid": "It is not valid JSON.",
    "string_too_short": "Use at least {min_length} characters.",
    "string_too_long": "Use at most {max_length:,} characters.",
    "string_pattern_mismatch": "This has a form or a character that is not allowed here.",
    "too_short": "Choose at least {min_length}.",
    "too_long": "Choose at most {max_length:,}.",
    "greater_than": "This must be more than {gt}.",
    "greater_than_equal": "This must be at least {ge}.",
    "less_than": "This must be less than {lt}.",
    "less_than_equal": "This must be at most {le}.",
    "timezone_aware": "The time needs its offset from UTC, as in 2026-03-02T09:00-06:00.",
    **dict.fromkeys(("enum", "literal_error"), "This must be {expected}."),
    **dict.fromkeys(("finite_number", "float"), _NUMBER),
    "int": _WHOLE,
    "bool": "This must be true or false.",
    "string": "This must be text.",
    "date": "This must be a date, as in 2026-03-02.",
    "datetime": "This must be a time, as in 2026-03-02T09:00-06:00.",
    "time": "This must be a time of day, as in 07:30.",
    **dict.fromkeys(("list", "tuple"), "This must be a list."),
    **dict.fromkeys(("dict", "model"), "This must be a JSON object."),
}


def in_plain_words(error: Mapping[str, Any]) -> str:
    """From one of Pydantic's errors. Our own checks have their own sentences."""
    kind, limits = error["type"], error.get("ctx", {})
    if kind == "string_too_short" and limits["min_length"] == 1:
        kind = "missing"
    if kind == "value_error":
        return str(error["msg"]).removeprefix("Value error, ")
    shown = {name: int(it) if isinstance(it, float) and it.is_integer() else it for name, it in limits.items()}
    return (_BY_KIND.get(kind) or _BY_KIND.get(kind.partition("_")[0], "This value cannot be used.")).format(**shown)
