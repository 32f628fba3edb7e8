import subprocess

import pytest
import sqlalchemy as sql

from roadtriage_core.bus.tables import events
from roadtriage_core.errors import OutageError
from roadtriage_core.store.photos import LostPhotoError, key_of
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.privacy.erasure import sweep
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.tables import reports
from tests.interfaces.support import INTAKE, drop, eventually, new_photo, new_place, post_report, progress
from tests.serving import serving


def erase(server, report_id):
    return server.admin.post(f"{INTAKE}/reports/{report_id}/erase").status_code


def files_of(server, photo):
    return list(server.context.settings.data_dir.rglob(f"{key_of(photo)}*"))


def on_disk(server, text):
    """In another process, since closing the database's file in this one would drop SQLite's locks on it."""
    return subprocess.run(["grep", "-rqaF", text, server.context.settings.data_dir]).returncode == 0


def test_erasing_leaves_the_defect_and_nothing_of_the_reporter(server):
    photo, place = new_photo(), new_place()
    fields = place | {"idempotency_key": "erased", "name": "Wombat", "description": "Wombat Lane. " * 700}
    report_id = post_report(server.admin, photo, **fields).json()["id"]
    post_report(server.admin, new_photo(), **place)  # A neighbour, for which the photo's features are extracted.
    comment = {"service_request_id": report_id, "description": "Wombat again"}
    server.admin.post("/open311/v2/servicerequestupdates.xml", data=comment).raise_for_status()
    before = progress(server, report_id)["defects"]
    assert len(files_of(server, photo)) > 2 and on_disk(server, "Wombat")

    assert erase(server, report_id) == 204
    assert progress(server, report_id)["defects"] == before != []
    assert files_of(server, photo) == []
    eventually(lambda: not on_disk(server, "Wombat"))
    with pytest.raises(LostPhotoError):
        server.context.photos.rgb(key_of(photo))
    assert server.rows(sql.select(reports.c.photo_key, reports.c.source).where(reports.c.id == report_id)) == [
        (None, "")
    ]
    logged = server.rows(sql.select(events.c.type).where(events.c.subject == report_id).order_by(events.c.sequence))
    assert [row.type for row in logged[-2:]] == ["roadtriage.v1.ReportNoted", "roadtriage.v1.ActionTaken"]

    assert post_report(server.admin, photo, **fields).json() == {"id": report_id, "repeat": True}
    assert erase(server, report_id) == 204 and files_of(server, photo) == []
    assert server.admin.get(f"{INTAKE}/reports/{report_id}/reporter").json()["erased_at"]


def test_a_photo_that_is_erased_while_another_report_brings_it_is_kept(server):
    photo, intake = new_photo(), Intake(server.context)
    first = post_report(server.admin, photo, **new_place()).json()["id"]
    progress(server, first)
    draft = intake.prepare(Submission("again", photo, **new_place()))
    assert erase(server, first) == 204 and not files_of(server, photo)
    intake.commit([draft], background=False)
    sweep(server.context)
    assert server.context.photos.original(key_of(photo)) == photo


def test_a_photo_stays_while_another_report_uses_it(server):
    photo = new_photo()
    first, second = (post_report(server.admin, photo, **new_place()).json()["id"] for _ in range(2))
    assert progress(server, second)["stage"] in ("in_review", "open")
    assert erase(server, first) == 204 and files_of(server, photo)
    assert erase(server, second) == 204 and not files_of(server, photo)


def test_an_erased_photo_does_not_come_back_with_its_folder(server):
    files = [("kept-nowhere.jpg", photo := new_photo())]
    drop(server, files)
    server.settle()
    assert erase(server, server.rows(sql.select(reports).where(reports.c.photo_key == key_of(photo)))[0].id) == 204
    assert drop(server, files)["repeated"] == 1
    assert files_of(server, photo) == []


def test_an_erasure_is_finished_after_an_outage(server, monkeypatch):
    def down(key):
        raise OutageError("The store is down.")

    report_id = progress(server, post_report(server.admin, photo := new_photo(), **new_place()).json()["id"])["id"]
    with monkeypatch.context() as outage:
        outage.setattr(server.context.photos.store, "delete", down)
        assert erase(server, report_id) == 503 and files_of(server, photo)
    sweep(server.context)
    assert files_of(server, photo) == []


def test_a_pending_report_is_not_erased(tmp_path):
    with serving(tmp_path, ["ingest"]) as server:
        report_id = post_report(server.admin, photo := new_photo(), **new_place()).json()["id"]
        assert (erase(server, report_id), erase(server, "r-0")) == (409, 404)
        assert files_of(server, photo)
