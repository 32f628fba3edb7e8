"""What a resident can say about a report, and the mail that they get."""

import email.policy
import json
import re
import socket
from contextlib import ExitStack

import pytest
import sqlalchemy as sql
from aiosmtpd.controller import Controller

from roadtriage_core.static import STATIC
from roadtriage_notify.tables import outbox
from tests.console.calls import decide, defect_of, get, north
from tests.dispatch.calls import call
from tests.interfaces.support import drop, eventually, post_report, progress
from tests.serving import WITHOUT_MODELS, serving


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def town(tmp_path):
    """Its mail server is down until `start_mail` is called."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    mail = {"smtp_url": f"smtp://127.0.0.1:{port}", "mail_from": "roads@example.org", "public_url": "http://127.0.0.1"}
    with ExitStack() as stack, serving(tmp_path, WITHOUT_MODELS, **mail) as server:
        server.inbox = Inbox()
        controller = Controller(server.inbox, "127.0.0.1", port)
        server.start_mail = lambda: (controller.start(), stack.callback(controller.stop))
        yield server


def send(town, metres=0, **fields):
    answer = post_report(town.anonymous, None, "citizen-reports", **north(metres), **fields)
    town.settle()
    return answer.raise_for_status().json()


def delivered(town):
    eventually(lambda: not town.rows(sql.select(outbox)))
    return [f"{it['subject']}\n{it.get_content()}" for it in town.inbox]


def test_mail_waits_through_an_outage_and_for_the_confirmation_and_stops(town):
    town.anonymous.headers["Accept-Language"] = "es-MX,es;q=0.9,en;q=0.5"
    defect = defect_of(town, send(town, email="ana@example.org")["id"])
    drop(town, [("311.csv", b"id,lat,lon,email\nA1,29.7,-95.4,row@example.org\n")])
    eventually(lambda: town.rows(sql.select(outbox).where(outbox.c.tries > 0)))
    town.start_mail()
    order = call(town, "POST", "work-orders", defect_ids=[defect, defect_of(town, "A1")])["id"]
    [asking] = delivered(town)
    token = re.search(r"/report/mail#(\S+)", asking)[1]

    def after(*step, **body):
        known = len(town.inbox)
        call(town, "POST", *step, **body)
        return delivered(town)[known:]

    words = json.loads((STATIC / "languages/es.json").read_bytes())
    after("mail/confirm", town.anonymous, token=token)
    [repaired] = after(f"work-orders/{order}/complete", outcome="repaired")
    assert words["stage.repaired.message"] in repaired
    [correction] = after(f"work-orders/{order}/reopen")
    assert words["letter.correction"] in correction and words["stage.scheduled.message"] in correction
    after(f"mail/stop?token={token}", town.anonymous)
    assert after(f"work-orders/{order}/complete", outcome="repaired") == []
    assert {it["to"] for it in town.inbox} == {"ana@example.org"}


def test_this_is_the_one_joins_the_defect_until_an_operator_undoes_it(town):
    defect = defect_of(town, send(town)["id"])
    second = send(town, 40, same_as=defect)["id"]
    assert (defect_of(town, second), get(town, "defects")["total"]) == (defect, 1)
    [decision] = [it["decision_id"] for it in get(town, f"defects/{defect}")["history"] if it["decision_id"]]
    decide(town, f"decisions/{decision}/undo")
    assert get(town, "defects")["total"] == 2


def test_still_broken_goes_to_review_and_shows_in_oversight(town):
    first = send(town)
    decide(town, f"defects/{defect_of(town, first['id'])}/close", outcome="repaired")
    second = send(town, still_broken=first["token"])["id"]
    [item] = get(town, "review/flagged")["items"]
    assert (item["flag"], item["report"]["id"], item["other_report"]["id"]) == ("still_broken", second, first["id"])
    assert get(town, "totals")["disputed_repairs"] == 1
    assert progress(town, second)["stage"] in ("open", "in_review")


def test_a_second_try_of_one_draft_corrects_the_first(town):
    tries = [send(town, metres, draft_key="k" * 32, description=text) for metres, text in ((0, "Deap"), (90, "Deep"))]
    [report], [defect] = get(town, "reports")["items"], get(town, "defects")["items"]
    assert tries[0] == tries[1] and report["description"] == "Deep"
    assert defect["lat"] == pytest.approx(north(90)["lat"])


def test_every_language_has_every_phrase_with_the_same_blanks():
    def blanks(path):
        return {key: sorted(re.findall(r"{\w+}", text)) for key, text in json.loads(path.read_bytes()).items()}

    assert blanks(STATIC / "languages/es.json") == blanks(STATIC / "languages/en.json")
