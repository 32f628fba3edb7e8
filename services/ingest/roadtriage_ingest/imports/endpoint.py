"""Reads the road requests of another system's Open311 endpoint."""

import csv
import io
import json
import threading
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, Self

import httpx

from roadtriage_core.errors import UserError
from roadtriage_core.spreadsheets.csv_columns import squeeze
from roadtriage_core.text import storable
from roadtriage_ingest.rows.options import OTHER_SERVICE, TableOptions
from roadtriage_ingest.rows.statuses import status_meaning
from roadtriage_ingest.rows.types import type_meaning

SPAN = timedelta(days=89)  # The standard allows 90 days, and some servers count both ends.
PAGE_SIZE, IDS_AT_ONCE = 1000, 50
LEAST_CAP = 20
"""A server that does not page may have cut an answer that is this long."""
MAX_CALLS, MAX_ANSWER_BYTES, MAX_REQUESTS = 2000, 30_000_000, 200_000
TIMEOUT_S = 30
FIELDS = ("service_request_id", "service_name", "requested_datetime", "updated_datetime", "lat", "long", "address")
MORE_FIELDS = ("description", "status_notes", "agency_responsible", "zipcode", "media_url")

Found = dict[str, dict[str, Any]]


class Endpoint:
    def __init__(self, url: str, stopping: threading.Event) -> None:
        """The URL's query, such as `jurisdiction_id` or `api_key`, goes with every call."""
        self._url, self._stopping, self._calls = httpx.URL(url), stopping, count(1)
        self._client = httpx.Client(timeout=TIMEOUT_S, headers={"Accept-Encoding": "identity"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def requests(self, options: TableOptions, open_ids: Collection[str]) -> Iterable[dict[str, Any]]:
        """Those of the last SPAN, and the older ones that were open when we last heard."""
        found: Found = {}
        end = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=1)
        for code, name in self._road_services(options).items():
            found |= {key: {"service_name": name} | row for key, row in self._between(code, end - SPAN, end).items()}
        older = sorted(set(open_ids) - found.keys())
        for start in range(0, len(older), IDS_AT_ONCE):
            wanted = older[start : start + IDS_AT_ONCE]
            found |= {key: row for key, row in self._get(service_request_id=",".join(wanted)).items() if key in wanted}
        if len(found) > MAX_REQUESTS:
            raise UserError(f"The endpoint gives more than {MAX_REQUESTS:,} requests.")
        return found.values()

    def _road_services(self, options: TableOptions) -> dict[str, str]:
        names = {str(it.get("service_code")): str(it.get("service_name") or "") for it in self._call("services", {})}
        said = {squeeze(value): meaning for value, meaning in options.types.items()}
        if chosen := {code: name for code, name in names.items() if type_meaning([name], said) != OTHER_SERVICE}:
            return chosen
        listed = ", ".join(sorted(names.values()))[:2000]
        raise UserError(f"None of its services is known to be road damage. Say which are, as `types`: {listed}")

    def _between(self, code: str, start: datetime, end: datetime) -> Found:
        """Paging is an extension. Without it, a span whose answer may have been cut is asked for in halves."""
        query = {"service_code": code, "start_date": f"{start:%FT%TZ}", "end_date": f"{end:%FT%TZ}"}
        found = self._get(**query, page=1, page_size=PAGE_SIZE)
        for page in count(2) if found else ():
            more = self._get(**query, page=page, page_size=PAGE_SIZE)
            if not more or len(found) > MAX_REQUESTS:
                return found
            if more.keys() <= found.keys():
                break
            found |= more
        if len(found) >= LEAST_CAP and end - start > timedelta(minutes=1):
            middle = start + (end - start) / 2
            found |= self._between(code, start, middle) | self._between(code, middle, end)
        return found

    def _get(self, **query: str | int) -> Found:
        rows = self._call("requests", query)
        return {str(row["service_request_id"]): row for row in rows if row.get("service_request_id")}

    def _call(self, name: str, query: dict[str, str | int]) -> list[dict[str, Any]]:
        """An error never quotes the URL, which may hold a key."""
        if next(self._calls) > MAX_CALLS or self._stopping.is_set():
            raise UserError(f"The poll was stopped, or took more than {MAX_CALLS:,} calls.")
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{name}.json").copy_merge_params(query)
        body = bytearray()
        try:
            with self._client.stream("GET", url) as response:
                if response.status_code == 404 and "service_request_id" in query:
                    return []
                if response.status_code != 200:
                    raise UserError(f"{name}.json answered with status {response.status_code}.")
                for chunk in response.iter_raw():
                    body += chunk
                    if len(body) > MAX_ANSWER_BYTES:
                        raise UserError(f"{name}.json answered with more than {MAX_ANSWER_BYTES // 10**6} MB.")
            answer = json.loads(body)
        except (httpx.HTTPError, ValueError, RecursionError) as error:
            raise UserError(f"{name}.json cannot be fetched as JSON ({type(error).__name__}).") from None
        if isinstance(answer, dict):  # Some servers wrap the list, as the XML does.
            answer = answer.get("service_requests", answer.get("services"))
        if not isinstance(answer, list) or not all(isinstance(row, dict) for row in answer):
            raise UserError(f"{name}.json did not answer with a list, as Open311 does.")
        return answer


def as_table(found: Iterable[dict[str, Any]]) -> bytes:
    """As a CSV. Open311 has no closing date but the last update, and says in its notes why a request was closed."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*FIELDS, *MORE_FIELDS, "status", "closed"])
    for row in found:
        status, why = str(row.get("status") or ""), status_meaning(f"closed {row.get('status_notes') or ''}")
        if status_meaning(status) == "repaired" and why in ("duplicate", "not_ours", "no_action"):
            status = f"{status}: {why.replace('_', ' ')}"
        cells = [*(row.get(name) for name in (*FIELDS, *MORE_FIELDS)), status, row.get("updated_datetime")]
        writer.writerow("" if cell is None else " ".join(storable(str(cell))[:10_000].split()) for cell in cells)
    return text.getvalue().encode()
