"""Puts scripts and styles inside a page, since a page opened from a file may not import modules beside it."""

import base64
import posixpath
import re

from roadtriage_console.page.document import STATIC

_IMPORT = re.compile(r'(from |import\()"(\.[^"]+)"')
_FONT = re.compile(r'url\("\.\./([^"]+\.woff2)"\)')


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def import_map(entry: str) -> dict[str, dict[str, str]]:
    """Every module that `entry` needs, named by its path under static/."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        def by_name(found: re.Match[str]) -> str:
            needed = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
            if needed not in modules:
                add(needed)
            return f'{found[1]}"{needed}"'

        modules[name] = ""
        source = (STATIC / name).read_bytes()
        if not name.startswith("vendor/"):  # Each vendored file stands alone.
            source = _IMPORT.sub(by_name, source.decode()).encode()
        modules[name] = data_url("text/javascript", source)

    add(entry)
    return {"imports": modules}


def style(name: str) -> str:
    css = (STATIC / name).read_text(encoding="utf-8")
    return _FONT.sub(lambda found: f'url("{data_url("font/woff2", (STATIC / found[1]).read_bytes())}")', css)
