"""Answers with a stored picture."""

import zlib

from fastapi import Request, Response

from roadtriage_core.context import Context
from roadtriage_core.store.photos import preview_key
from roadtriage_core.web.problems import Problem


def picture(request: Request, content: bytes | None, media_type: str) -> Response:
    """A browser asks again each time, so that an erasure or a further blur shows at once."""
    if content is None:
        raise Problem(404, "There is no such picture. It was erased, or has not been blurred yet.", "photo_key")
    headers = {"Cache-Control": "private, no-cache", "ETag": f'"{zlib.crc32(content):x}"'}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=media_type)


def preview(context: Context, request: Request, photo_key: str | None) -> Response:
    return picture(request, context.photos.store.get(preview_key(photo_key)) if photo_key else None, "image/jpeg")
