"""`index.html` of a run: one file that holds its scripts and data, and shows the photos beside it."""

import json
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any, TextIO

from roadtriage_console.page import inlining
from roadtriage_console.page.document import STYLES, opening, script_json
from roadtriage_core.languages import DEFAULT, words
from roadtriage_core.static import STATIC

ENTRY = "run/main.js"
MAP_WORKER = "vendor/maplibre-gl/maplibre-gl-worker.mjs"
CLUSTER_COLUMNS = ("id", "name", "rank", "priority", "lat", "lon", "terms", "ring")
DEFECT_COLUMNS = (
    *("id", "class", "lat", "lon", "confidence", "score"),
    *("cluster_id", "rank_in_cluster", "first_reported_at", "address", "district"),
)
REPORT_COLUMNS = (
    *("id", "source", "status", "reason", "note", "lat", "lon", "taken_at", "defect_ids"),
    *("photo", "mask", "width", "height", "road_fraction", "detections", "models"),
)

Json = dict[str, Any]


def write_page(folder: Path, config: Json) -> None:
    """Reads the folder's reports.jsonl, defects.geojson and clusters.geojson, a line at a time."""
    worker_url = inlining.data_url("text/javascript", (STATIC / MAP_WORKER).read_bytes())
    config = config | {"map_worker_url": worker_url, "words": words(DEFAULT)}
    with (folder / "index.html").open("w", encoding="utf-8") as page:
        page.write(opening("Repair priorities · roadtriage", _head(), config))
        _write_table(page, "clusters", CLUSTER_COLUMNS, _features(folder / "clusters.geojson", _outline))
        _write_table(page, "defects", DEFECT_COLUMNS, _features(folder / "defects.geojson", _point))
        with (folder / "reports.jsonl").open(encoding="utf-8") as lines:
            _write_table(page, "reports", REPORT_COLUMNS, map(json.loads, lines))
        page.write(f'<script type="module">import "{ENTRY}";</script>\n')


def _head() -> str:
    return f"""<link rel="icon" href="{inlining.data_url("image/svg+xml", (STATIC / "icon.svg").read_bytes())}">
<style>{"".join(map(inlining.style, STYLES))}</style>
<script type="importmap">{script_json(inlining.import_map(ENTRY))}</script>"""


def _write_table(page: TextIO, name: str, columns: tuple[str, ...], records: Iterable[Json]) -> None:
    page.write(f'<script type="application/json" id="{name}">[{script_json(columns)}')
    page.writelines(f",\n{script_json(row)}" for row in map(itemgetter(*columns), records))
    page.write("]</script>\n")


def _features(path: Path, geometry: Callable[[Any], Json]) -> Iterator[Json]:
    """`formats.geojson` puts each feature on a line of its own."""
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            if line.startswith('{"type": "Feature",'):
                feature = json.loads(line.rstrip(",\n"))
                yield feature["properties"] | geometry(feature["geometry"]["coordinates"])


def _outline(rings: list[Any]) -> Json:
    return {"ring": rings[0]}


def _point(lon_lat: list[float]) -> Json:
    return {"lon": lon_lat[0], "lat": lon_lat[1]}
