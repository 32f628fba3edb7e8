"""Whatever the order of imports, decisions and undos, the record adds up."""

import csv
import io
import random
from datetime import datetime, timedelta

import pytest

from tests.console.calls import get
from tests.imports.calls import STATES, counts, record, send
from tests.serving import WITHOUT_MODELS, serving

pytestmark = pytest.mark.slow
STATUSES = ["Open", "Open", "Reopened", "Completed", "Open - Dup", "Referred", "Cancelled", "Mystery"]


def export(rng):
    def row(number):
        place = rng.choice([",", *(f"{29.7 + rng.randrange(3) / 10_000},-95.4" for _ in range(6))])
        closed = rng.choice(["", f"2026-03-{10 + rng.randrange(15)}"])
        kind = rng.choice(["Pothole"] * 5 + ["Alligator cracking", "Graffiti"])
        return f"R{number},2026-03-{1 + 2 * number:02},{closed},{rng.choice(STATUSES)},{kind},{place}\n"

    return "".join(map(row, sorted(rng.sample(range(10), rng.randint(1, 8)))))


def some_decision(rng, server):
    defects = get(server, "defects", state=STATES)["items"]
    if not defects:
        return None
    one, other = (rng.choice(defects)["id"] for _ in range(2))
    report = rng.choice(get(server, f"defects/{one}")["reports"])["id"]
    path, body = rng.choice(
        [
            (f"defects/{one}/merge", {"other_id": other}),
            (f"defects/{one}/keep-apart", {"other_id": other}),
            (f"defects/{one}/split", {"report_ids": [report]}),
            (f"defects/{one}/reclassify", {"damage_class": "transverse_crack"}),
            (f"defects/{one}/move", {"lat": 29.701, "lon": -95.4}),
            (f"defects/{one}/close", {"outcome": rng.choice(STATES[1:])}),
            (f"defects/{one}/reopen", {}),
            (f"defects/{one}/dismiss", {"report_id": report}),
            (f"reports/{report}/ruling", {"ruling": rng.choice(["dismissed", "kept", "rescued"])}),
        ]
    )
    answer = server.admin.post(f"/api/v1/{path}", json=body)
    assert answer.status_code in (200, 409, 422), answer.text
    server.settle()
    return answer.json().get("id")


def undo(server, decision_id):
    server.admin.post(f"/api/v1/decisions/{decision_id}/undo").raise_for_status()
    server.settle()


def everything(server):
    names = ("id", "state", "damage_class", "lat", "report_count", "closed_at", "recurrence_of")
    return sorted([it[name] for name in names] for it in get(server, "defects", state=STATES)["items"])


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_reconciles_and_the_last_file_again_changes_nothing(tmp_path, seed):
    rng, standing, last = random.Random(seed), [], None
    with serving(tmp_path, WITHOUT_MODELS) as server:
        for _ in range(25):
            step, before = rng.random(), everything(server)
            if step < 0.3 or last is None:
                last = {"rows": export(rng), "open_only": rng.random() < 0.2}
                account = send(server, **last)
                if rng.random() < 0.25:
                    server.admin.post(f"/api/v1/intake/imports/{account['id']}/take-back").raise_for_status()
                    server.settle()
                    assert everything(server) == before
                    send(server, **last)
            elif step < 0.4 and standing:
                undo(server, standing.pop(rng.randrange(len(standing))))
            elif (made := some_decision(rng, server)) and rng.random() < 0.4:
                undo(server, made)
                assert everything(server) == before
            elif made:
                standing.append(made)
            totals = get(server, "totals")
            assert totals["reconciled"] and totals["reports"] == sum(totals["reports_by_status"].values())
            assert len(record(server)) == sum(totals["defects_by_state"][state] for state in STATES)
        before = everything(server)
        assert (counts(send(server, **last)).keys() <= {"set_aside"}, everything(server)) == (True, before)
        assert len(get(server, "reports", limit=500)["items"]) <= 10


def as_it_stood(requests, moment):
    text = io.StringIO()
    writer = csv.DictWriter(text, requests[0])
    writer.writeheader()
    for row in (row for row in requests if row["created"] < moment):
        writer.writerow(row if "" < row["closed"] < moment else row | {"closed": "", "status": "Open"})
    return text.getvalue()


def test_a_year_of_weekly_exports_ends_as_one_import_of_the_last(tmp_path, data):
    requests = list(csv.DictReader((data / "requests/houston_2019.csv").open()))
    weeks = [(datetime.fromisoformat("2019-01-08") + timedelta(weeks=n)).isoformat() for n in range(52)]
    results = []
    for name, moments in (("weekly", weeks), ("once", weeks[-1:])):
        with serving(tmp_path / name, WITHOUT_MODELS, timezone="America/Chicago") as server:
            for moment in moments:
                send(server, as_it_stood(requests, moment), header="")
            recurrences = {
                it["id"]: it["recurrence_of"]
                for offset in range(0, len(requests), 500)
                for it in get(server, "defects", state=STATES, limit=500, offset=offset)["items"]
            }
            results.append((record(server), recurrences))
            assert get(server, "totals")["reconciled"]
    assert results[0] == results[1]
    assert {state for _, _, state, *_ in results[0][0]} >= {"open", "repaired"}
