import io
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from roadtriage_dedupe.tables import defects
from roadtriage_ingest.tables import reports
from tests.console.calls import decide, defect_of, get, north
from tests.interfaces.support import INTAKE, drop, post_report
from tests.painted import photo

PERIODS = {"originals_days": 30, "previews_days": 300, "contacts_days": 10, "survey_frames_days": 30}


def resident(city, seed, **contact):
    answer = post_report(city.anonymous, photo(seed), "citizen-reports", **north(300 * seed), **contact)
    city.settle()
    return answer.raise_for_status().json()


def kept(city, report_id):
    report = get(city, f"reports/{report_id}")
    shown = bool(report["photo_url"]) and city.admin.get(report["photo_url"]).status_code == 200
    return report["has_original"], shown, get(city, f"intake/reports/{report_id}/reporter")["name"]


def apply(city):
    city.admin.post("/api/v1/retention/apply")
    city.settle()


def test_each_thing_goes_when_its_period_ends_unless_it_is_open_or_held(city):
    ids, now = [resident(city, seed, name="Ann")["id"] for seed in range(1, 6)], datetime.now(UTC)
    for report_id, days in zip(ids, (20, 100, 400, 400), strict=False):
        decide(city, f"defects/{(defect_id := defect_of(city, report_id))}/close", outcome="repaired")
        with city.context.database.write() as connection:
            connection.execute(
                defects.update().where(defects.c.id == defect_id).values(closed_at=now - timedelta(days))
            )
            connection.execute(reports.update().values(received_at=now - timedelta(500)))
    hold = city.admin.post("/api/v1/legal-holds", json={"reason": "Claim 7", "radius_m": 50, **north(1200)}).json()
    apply(city)
    assert {kept(city, it) for it in ids} == {(True, True, "Ann")}, "nothing goes until there is a policy"

    removal = city.admin.post("/api/v1/retention/preview", json=PERIODS).json()
    assert removal == {"originals": 2, "previews": 1, "contacts": 3, "crew_photos": 0, "held": 1}
    city.admin.put("/api/v1/retention", json=PERIODS).raise_for_status()
    apply(city)
    whole = (True, True, "Ann")
    assert [kept(city, it) for it in ids] == [
        (True, True, None),
        (False, True, None),
        (False, False, None),
        whole,
        whole,
    ]
    assert get(city, "retention")["history"][0]["action"] == "retention_applied"

    city.admin.delete(f"/api/v1/legal-holds/{hold['id']}").raise_for_status()
    apply(city)
    assert kept(city, ids[3]) == (False, False, None)
    assert get(city, "totals")["defects"] == 5


@pytest.mark.parametrize(
    "person", [{"name": "josé ORTIZ"}, {"email": "J.Ortiz@example.org"}, {"phone": "713 555 0142"}]
)
def test_a_person_is_found_exported_and_erased_in_one_step(city, person):
    own = resident(city, 1, name="José Ortiz", email="j.ortiz@example.org", phone="(713) 555-0142")["id"]
    other = resident(city, 2, name="Josefa Ortega", email="ortiz@example.org", phone="(713) 555-0143")["id"]
    table = 'id,lat,lon,Name,Email,Phone\nA1,29.7,-95.4,"Ortiz, Jose",j.ortiz@example.org,7135550142\n'
    drop(city, [("311.csv", table.encode())])
    city.settle()

    def call(verb):
        return city.admin.post(f"{INTAKE}/people/{verb}", json=person).raise_for_status()

    assert {it["id"] for it in call("search").json()["reports"]} == {own, "A1"}
    exported = zipfile.ZipFile(io.BytesIO(call("export").content))
    assert city.admin.get(get(city, f"reports/{own}")["photo_url"]).content in map(exported.read, exported.namelist())
    call("erase")
    assert call("search").json()["reports"] == []
    assert (kept(city, own), kept(city, other)) == ((False, False, None), (True, True, "Josefa Ortega"))
    drop(city, [("311.csv", table.encode())])
    assert call("search").json()["reports"] == [], "the same export does not bring it back"


def test_a_resident_erases_their_own_report(city):
    sent = resident(city, 1, name="Ann")
    assert city.anonymous.post(f"{INTAKE}/citizen-reports/erase", json={"token": "x" * 40}).status_code == 404
    city.anonymous.post(f"{INTAKE}/citizen-reports/erase", json={"token": sent["token"]}).raise_for_status()
    assert kept(city, sent["id"]) == (False, False, None)
