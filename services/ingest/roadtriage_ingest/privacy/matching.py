"""Whether what is stored belongs to the person who has written in."""

import re
from collections.abc import Iterable, Mapping
from typing import Self

from pydantic import BaseModel, Field, model_validator

from roadtriage_core.text import Line, folded

MIN_PHONE_DIGITS, PHONE_DIGITS_COMPARED = 7, 9  # The last ones, so that a country's code makes no difference.
_PERSONS_HEADING = re.compile(r"name|caller|reporter|reported.?by|citizen|resident|customer|contact|request[eo]r", re.I)
_PLACES_HEADING = re.compile(r"street|road|service|district|ward|type|agency|department", re.I)
_PHONE = re.compile(r"\+?\(?\d[\d ().-]{5,20}\d")
_EMAIL = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64}){1,8}")


class Person(BaseModel, extra="forbid", str_strip_whitespace=True):
    """Whatever fits any one of these is theirs."""

    name: Line | None = Field(None, description="Its words may come in any order, and with others between them.")
    email: Line | None = None
    phone: Line | None = None

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (_words(self.name) or self.email or self.phone):
            raise ValueError("Give a name, an email address or a phone number.")
        if self.phone and len(_digits(self.phone)) < MIN_PHONE_DIGITS:
            raise ValueError(f"A phone number needs at least {MIN_PHONE_DIGITS} digits.")
        return self

    def fits(self, contact: Mapping[str, str | None], texts: Iterable[str | None], cells: Mapping[str, str]) -> bool:
        """`contact` may have a name, an email and a phone, and `cells` are an imported row's other columns."""
        names = " ".join(
            it for head, it in cells.items() if _PERSONS_HEADING.search(head) and not _PLACES_HEADING.search(head)
        )
        free = "\n".join(filter(None, (contact.get("email"), contact.get("phone"), *texts, *cells.values())))
        return self._is_named(contact.get("name"), names, free) or self._is_reached(contact, free)

    def _is_named(self, name: str | None, in_cells: str, free: str) -> bool:
        """One word alone must be the whole name, or it would take in everybody called Ann."""
        if not (own := _words(self.name)):
            return False
        if len(own) == 1:
            return own in (_words(name), _words(in_cells))
        written_out = f" {' '.join(own)} " in f" {' '.join(_words(free))} "
        return written_out or any(set(own) <= set(_words(it)) for it in (name, in_cells))

    def _is_reached(self, contact: Mapping[str, str | None], free: str) -> bool:
        emails = [contact.get("email") or "", *_EMAIL.findall(free)] if self.email else []
        phones = [contact.get("phone") or "", *_PHONE.findall(free)] if self.phone else []
        by_email = any(it.casefold() == str(self.email).casefold() for it in emails)
        return by_email or any(_digits(it) == _digits(str(self.phone)) for it in phones)


def _words(text: str | None) -> list[str]:
    return re.findall(r"\w+", folded(text)) if text else []


def _digits(phone: str) -> str:
    return re.sub(r"\D", "", phone)[-PHONE_DIGITS_COMPARED:]
