"""What SQLite and PostgreSQL both promise, and their migrations."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sql
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from roadtriage.v1.pipeline_pb2 import RankingDue
from roadtriage_cli.settings import Settings, load_settings
from roadtriage_cli.tables import metadata
from roadtriage_core import database as db
from roadtriage_core.bus import events
from roadtriage_core.context import open_context, open_database
from roadtriage_core.errors import OutageError, UserError
from roadtriage_dedupe.tables import rulings
from tests.scale.work import log, unfinished
from tests.servers import PgBouncer, Postgres, free_port, wait_for

NOON = datetime(2026, 7, 1, 12, 0, 0, 123456, ZoneInfo("America/Chicago"))


@pytest.fixture
def context(database_settings, running):
    return running(closing(open_context(database_settings)))


def test_the_migrations_give_the_tables_that_the_code_describes(context):
    """If not: `alembic revision --autogenerate --rev-id NNNN -m "What changes."`."""
    with context.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_schema_is_refused(context):
    with context.database.write() as connection:
        connection.execute(sql.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="revision 9999, and this roadtriage knows only") as refusal:
        open_context(context.settings)
    assert not isinstance(refusal.value, OutageError)


def test_a_server_is_migrated_only_on_request(postgres):
    with pytest.raises(OutageError, match="needs `roadtriage migrate`"):
        open_context(Settings(database_url=postgres.new_database(migrated=False)))


def test_rows_are_upserted_and_found_among_any_number(context):
    with context.database.write() as connection:
        db.upsert(connection, rulings, [{"report": n, "ruling": "old", "at": NOON} for n in (1, 2**40)])
        db.upsert(connection, rulings, [{"report": 1, "ruling": "new", "at": NOON}])
        wanted = [2**40, *range(db.MAX_PARAMETERS + 1)]
        found = db.execute_where_in(connection, sql.select(rulings), rulings.c.report, wanted)
    assert found == [(1, "new", NOON, None), (2**40, "old", NOON, None)]
    assert found[0].at.tzinfo is UTC


def test_a_failed_write_leaves_nothing_and_is_no_outage(context):
    with pytest.raises(sql.exc.IntegrityError) as failure, context.database.write() as connection:
        for _ in range(2):
            db.insert(connection, rulings, [{"report": 1, "ruling": "a citizen's words", "at": NOON}])
    assert "citizen" not in str(failure.value)
    with context.database.read() as connection:
        assert connection.execute(sql.select(rulings)).all() == []


def test_a_read_sees_one_snapshot(context):
    count = sql.text("SELECT count(*) FROM events")
    with context.database.read() as connection:
        assert connection.scalar(count) == 0
        log(context, "a")
        assert connection.scalar(count) == 0


def test_concurrent_writers_number_events_without_gaps(context):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: log(context, f"{number}a", f"{number}b"), range(30)))
    assert [task.sequence for task in unfinished(context)] == list(range(1, 61))


def test_a_restart_is_an_outage_that_passes(running):
    server = running(Postgres())
    database = running(closing(db.Database.on_server(server.url("postgres"))))

    def ask():
        with database.read() as connection:
            return connection.scalar(sql.select(1))

    assert ask() == 1
    server.stop()
    for _ in ("an open connection", "a new one"):
        with pytest.raises(OutageError, match=f"127.0.0.1:{server.port}"):
            ask()
    server.start()
    assert ask() == 1


def test_a_standby_is_an_outage(postgres_url, running):
    settings = Settings(database_url=f"{postgres_url}?options=-c%20default_transaction_read_only%3Don")
    with pytest.raises(OutageError, match="read-only"):
        log(running(closing(open_context(settings))), "a")


@pytest.mark.parametrize("form", ["{host}:{a},{host}:{b}/postgres", "/postgres?host={host},{host}&port={a},{b}"])
def test_of_several_hosts_a_standby_is_passed_over(postgres, running, form):
    standby = running(Postgres(standby_of=postgres))
    hosts = form.format(host="127.0.0.1", a=standby.port, b=postgres.port)
    database = running(closing(open_database(load_settings(database_url=f"postgresql://test@{hosts}"))))
    with database.read() as connection:
        assert connection.scalar(sql.text("SELECT inet_server_port()")) == postgres.port


def test_a_pooler_in_transaction_mode_serves_several_replicas(postgres, postgres_url, running):
    pooler = running(PgBouncer(postgres))
    url = postgres_url.replace(str(postgres.port), str(pooler.port), 1)
    replicas = [running(closing(open_context(Settings(database_url=url)))) for _ in range(3)]
    with ThreadPoolExecutor(6) as pool:  # Often enough for psycopg to prepare its statements.
        list(pool.map(lambda number: log(replicas[number % 3], str(number)), range(120)))
    assert len(unfinished(replicas[0])) == 120


def test_the_limits_hold_beside_a_users_own_options(postgres_url, running):
    database = running(closing(db.Database.on_server(f"{postgres_url}?options=-c%20work_mem%3D5MB")))
    with database.write() as connection:
        names = ("work_mem", "idle_in_transaction_session_timeout")
        assert [connection.scalar(sql.text(f"SHOW {name}")) for name in names] == ["5MB", "40s"]


def test_the_server_ends_a_silent_transaction_and_nothing_of_it_stays(postgres_url, running):
    settings = Settings(database_url=postgres_url, max_transaction_idle_s=1)
    frozen, other = (running(closing(open_context(settings))) for _ in range(2))
    with pytest.raises(OutageError), frozen.database.write() as connection:
        events.append(connection, [RankingDue()])
        log(other, "waits for the lock")
    assert [task.stage for task in unfinished(other)] == ["segment"]


def test_another_process_ends_one_that_stalls_in_the_middle_of_a_batch(postgres_url, running):
    settings = Settings(database_url=postgres_url, max_transaction_idle_s=1)
    frozen, other = (running(closing(open_context(settings))) for _ in range(2))
    running(other.supervisor.running(*other.stalls.loops()))
    with pytest.raises(OutageError), frozen.database.write() as connection:
        events.append(connection, [RankingDue()])
        driver = connection.connection.driver_connection.pgconn
        driver.enter_pipeline_mode()
        driver.send_query_params(b"SELECT 1", None)
        driver.send_flush_request()
        driver.flush()
        log(other, "waits for the lock")
    assert wait_for(lambda: other.stalls.count) == 1 and len(unfinished(other)) == 1


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("database_url", "postgresql://city:hunter2@127.0.0.1:{port}/roads"),
        ("database_url", "postgresql://127.0.0.1:{port}/roads?password=hunter2"),
        ("database_url", "postgresql://city:hunter2/x@127.0.0.1:{port}/roads"),
        ("database_url", "postgresql://city:hunter2@127.0.0.1:{port},127.0.0.1:{port}/roads"),
        ("database_url", "mysql://city:hunter2@127.0.0.1:{port}/roads"),
        ("nats_url", "city:hunter2@127.0.0.1:{port}"),
    ],
)
def test_no_error_shows_a_password(setting, url):
    with pytest.raises(UserError, match=r"127\.0\.0\.1|the form is") as error:
        open_context(load_settings(**{setting: url.format(port=free_port())}))
    assert "hunter2" not in str(error.value)
