"""Puts scripts and styles inside a page, since a page opened from a file may not import modules beside it."""

import base64
import posixpath
import re

from roadtriage_core.static import STATIC

_IMPORT = re.compile(r'(from |import\()"(\.[^"]+)"')
_FONT = re.compile(r'url\("\.\./([^"]+\.woff2)"\)')


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def modules(entry: str) -> dict[str, bytes]:
    """Every module that `entry` needs, by its path under static/, and importing the others by theirs."""
    sources: dict[str, bytes] = {}

    def add(name: str) -> None:
        def by_name(found: re.Match[str]) -> str:
            needed = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
            if needed not in sources:
                add(needed)
            return f'{found[1]}"{needed}"'

        sources[name] = (STATIC / name).read_bytes()
        if not name.startswith("vendor/"):  # Each vendored file stands alone.
            sources[name] = _IMPORT.sub(by_name, sources[name].decode()).encode()

    add(entry)
    return sources


def import_map(entry: str) -> dict[str, dict[str, str]]:
    return {"imports": {name: data_url("text/javascript", source) for name, source in modules(entry).items()}}


def style(name: str) -> str:
    css = (STATIC / name).read_text(encoding="utf-8")
    return _FONT.sub(lambda found: f'url("{data_url("font/woff2", (STATIC / found[1]).read_bytes())}")', css)
