"""The frame of every page. Scripts in static/ draw the rest."""

import json

STYLES = (
    "vendor/maplibre-gl/maplibre-gl.css",
    "styles/base.css",
    "styles/widgets.css",
    "styles/layout.css",
    "styles/map.css",
)

_encode = json.JSONEncoder(separators=(",", ":")).encode


def opening(title: str, head: str, config: object, language: str = "en-GB") -> str:
    """A whole page, since HTML needs no closing tags for its body; more elements may follow."""
    return f"""<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
{head}
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="page"></div>
<script type="application/json" id="config">{script_json(config)}</script>
"""


def script_json(value: object) -> str:
    """JSON with no `<`, so that no text in it can end its script element."""
    return _encode(value).replace("<", "\\u003c")
