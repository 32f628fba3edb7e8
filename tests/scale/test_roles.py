"""Each service under a PostgreSQL role that can write only its own tables and the event log."""

import uuid
from contextlib import closing
from importlib import import_module

import httpx
import pytest
import sqlalchemy as sql

from roadtriage_cli.hosting import hosted
from roadtriage_cli.services import NAMES
from roadtriage_cli.settings import Settings
from roadtriage_cli.tables import metadata
from roadtriage_core.context import Context, open_context
from roadtriage_core.database import Database
from tests import painted
from tests.scale.city import authorise
from tests.servers import wait_for

SHARED = {"events", "tasks", "attempts", "key_uses"}


def own_tables(name):
    defined = vars(import_module(f"roadtriage_{name}.tables")).values()
    return {it.name for it in defined if isinstance(it, sql.Table)} | (
        {"credentials", "city"} if name == "console" else set()
    )


def test_each_table_has_one_owner():
    assert sorted([*SHARED, *(table for name in NAMES for table in own_tables(name))]) == sorted(metadata.tables)


def test_a_report_is_ranked_repaired_and_erased_under_those_roles(tmp_path, postgres_url, nats, running, monkeypatch):
    monkeypatch.setattr(Context, "model", lambda _, name: painted.PaintModel(name))
    owner, contexts, clients = running(closing(Database.on_server(postgres_url))), {}, {}
    for name in NAMES:
        role, writable = f"{name}_{uuid.uuid4().hex}", ", ".join(own_tables(name) | SHARED)
        with owner.write() as connection:
            connection.exec_driver_sql(f"CREATE ROLE {role} LOGIN IN ROLE pg_read_all_data")
            connection.exec_driver_sql(f"GRANT INSERT, UPDATE, DELETE ON {writable} TO {role}")
        url = postgres_url.replace("//test@", f"//{role}@")
        settings = Settings(data_dir=tmp_path, database_url=url, nats_url=nats.url, port=0, grpc_port=0, workers=1)
        contexts[name] = running(closing(open_context(settings)))
        if port := running(hosted(contexts[name], [name])).http:
            address = f"http://127.0.0.1:{port}/api/v1"
            clients[name] = running(httpx.Client(base_url=address, headers=authorise(owner), trust_env=False))

    def call(service, method, path, **options):
        answer = clients[service].request(method, path, **options).raise_for_status()
        return answer.json() if answer.content else None

    sent = call("ingest", "POST", "intake/reports", data={"lat": 29.7, "lon": -95.4}, files={"photo": painted.photo(1)})
    [defect] = wait_for(lambda: [it for it in call("console", "GET", "defects")["items"] if it["cluster_id"]])
    stops = {"cluster_id": defect["cluster_id"], "defect_ids": [defect["id"]]}
    call(
        "dispatch", "POST", f"work-orders/{call('dispatch', 'POST', 'work-orders', json=stops)['id']}/complete", json={}
    )
    progress = f"intake/reports/{sent['id']}/progress"
    wait_for(lambda: "repaired" in [it["stage"] for it in call("notify", "GET", progress)["history"]])
    call("ingest", "POST", f"intake/reports/{sent['id']}/erase")
    assert call("console", "GET", f"reports/{sent['id']}")["photo_url"] is None
    with pytest.raises(sql.exc.ProgrammingError, match="permission denied"), contexts["detect"].database.write() as it:
        it.exec_driver_sql("DELETE FROM reports")
