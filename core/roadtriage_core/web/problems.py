"""Errors as JSON, all in one shape."""

import json
import logging
from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from roadtriage_core.errors import OutageError, UserError
from roadtriage_core.web.wording import in_plain_words

RETRY_OUTAGE_S = 5

log = logging.getLogger(__name__)


class ProblemBody(BaseModel):
    detail: str = Field(description="A sentence that names the cause.")
    field: str | None = Field(description="The parameter or the field of the body that is at fault, if one is.")


class Problem(HTTPException):
    def __init__(
        self, status: int, detail: str, field: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, detail, headers)
        self.field = field

    def response(self) -> Response:
        # Escaped to ASCII, since the text may quote a lone surrogate from the request.
        body = json.dumps({"detail": self.detail, "field": self.field})
        return Response(body, self.status_code, self.headers, "application/json")


def refusal(field: str, sentence: str, status: int = 422) -> Problem:
    return Problem(status, f"{field}: {sentence}", field)


def as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case HTTPException():
            return Problem(error.status_code, error.detail, headers=error.headers)
        case RequestValidationError():
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"][1:])) if first["type"] != "json_invalid" else ""
            return Problem(422, f"{field or 'The body'}: {in_plain_words(first)}", field or None)
        case OutageError():  # Its own text names servers and folders, so it goes to the log alone.
            detail = "The server is busy, or its database or photo store is not answering. Try again shortly."
            return Problem(503, detail, headers={"Retry-After": str(RETRY_OUTAGE_S)})
        case UserError():
            return Problem(422, str(error))
    return Problem(500, "The server failed; its log has the error.")


async def answer(request: Request, error: Exception) -> Response:
    if isinstance(error, OutageError):
        log.warning("%s", error)
    return as_problem(error).response()
