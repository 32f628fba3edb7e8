"""`backup`, `restore` and `check`, on and between SQLite and PostgreSQL."""

import json
import shutil
from contextlib import closing

import pytest
import sqlalchemy as sql

from roadtriage_cli.backup import files
from roadtriage_cli.main import main
from roadtriage_cli.settings import Settings
from roadtriage_cli.tables import metadata
from roadtriage_core.context import Context, open_database
from roadtriage_core.store.photos import key_of, original_key
from tests.console.calls import decide, get, north
from tests.interfaces.support import INTAKE, drop
from tests.painted import PaintModel, photo
from tests.serving import serving

ROAD = {
    "type": "Feature",
    "properties": {"class": "primary"},
    "geometry": {"type": "LineString", "coordinates": [[-95, 29], [-95.1, 29]]},
}


@pytest.fixture(autouse=True)
def _painted(monkeypatch):
    monkeypatch.setattr(Context, "model", lambda _, name: PaintModel(name))


@pytest.fixture
def archive(request, tmp_path):
    def new(kind, name):
        url = (
            request.getfixturevalue("postgres").new_database(migrated=name == "live") if kind == "postgresql" else None
        )
        return {"folder": tmp_path / name, "database_url": url}

    return new


@pytest.fixture
def run(monkeypatch, capsys):
    def command(where, *arguments):
        with monkeypatch.context() as changed:
            changed.setenv("ROADTRIAGE_DATABASE_URL", where["database_url"] or "")
            status = main([*map(str, arguments), "--data-dir", str(where["folder"])])
        return status, "".join(capsys.readouterr())

    return command


def fill(server):
    ids = [server.submit(photo=photo(seed), **north(100 * seed)) for seed in (1, 2)]
    drop(server, [("311.csv", "id,lat,lon,ward\nA1,29.7,-95.4,Süd\n".encode())])
    server.admin.put("/api/v1/layers/roads", content=json.dumps(ROAD)).raise_for_status()
    decide(server, f"defects/{get(server, f'reports/{ids[0]}')['defect_ids'][0]}/close", outcome="repaired")
    return ids


def contents(where):
    settings = Settings(data_dir=where["folder"], database_url=where["database_url"])
    with closing(open_database(settings)) as database, database.read() as connection:
        return {
            name: sorted(map(repr, connection.execute(sql.select(table, *(it.is_(None) for it in table.c)))))
            for name, table in metadata.tables.items()
        }


@pytest.mark.parametrize(
    ("source", "target"), [("sqlite", "sqlite"), ("sqlite", "postgresql"), ("postgresql", "sqlite")]
)
def test_a_restored_archive_is_the_same_and_goes_on(archive, run, tmp_path, source, target):
    live, restored, backup = archive(source, "live"), archive(target, "restored"), tmp_path / "backup"
    with serving(**live) as server:
        fill(server)
    assert run(live, "backup", backup) == (0, f"{backup} holds the database and 5 files, of which 5 are new.\n")
    assert run(restored, "restore", backup)[0] == 0
    assert contents(restored) == contents(live)
    assert run(restored, "check", "--contents") == (0, "The photo store has all 5 files that the database refers to.\n")
    with serving(**restored) as server:
        again = server.submit(photo=photo(2, turn=8), **north(202))
        assert get(server, f"reports/{again}")["status"] == "duplicate"


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_restore_needs_stopped_services_and_leave_to_discard(archive, run, tmp_path, kind):
    live, backup = archive(kind, "live"), tmp_path / "backup"
    with serving(**live) as server:
        fill(server)
        assert run(live, "backup", backup)[0] == 0
        server.submit(**north(900))
        assert "Stop them all" in run(live, "restore", backup, "--replace")[1]
    assert "holds 4 reports" in run(live, "restore", backup)[1]
    assert run(live, "restore", backup, "--replace")[0] == 0
    assert len(contents(live)["reports"]) == 3


def test_the_next_backup_copies_only_what_is_new_and_drops_what_was_erased(archive, run, tmp_path, monkeypatch):
    live, backup = archive("sqlite", "live"), tmp_path / "backup"
    with serving(**live) as server:
        first, _ = fill(server)
        run(live, "backup", backup)
        erased_meanwhile, copy = (
            [server.submit(photo=photo(seed), **north(100 * seed)) for seed in (3, 4)][:1],
            files.copy,
        )

        def erase_and_copy(*arguments):
            while erased_meanwhile:
                server.admin.post(f"{INTAKE}/reports/{erased_meanwhile.pop()}/erase").raise_for_status()
            return copy(*arguments)

        server.admin.post(f"{INTAKE}/reports/{first}/erase").raise_for_status()
        monkeypatch.setattr(files, "copy", erase_and_copy)
        assert run(live, "backup", backup) == (0, f"{backup} holds the database and 7 files, of which 4 are new.\n")
    assert {it.name for it in backup.glob("photos/originals/*/*")} == {key_of(photo(seed)) for seed in (2, 4)}


def test_lost_files_are_named_and_a_restore_brings_them_back(archive, run, tmp_path):
    live, backup = archive("sqlite", "live"), tmp_path / "backup"
    with serving(**live) as server:
        first, _ = fill(server)
    run(live, "backup", backup)
    shutil.rmtree(live["folder"] / "photos/layers")
    (live["folder"] / "photos" / (damaged := original_key(key_of(photo(1))))).write_bytes(photo(1)[:-9])
    status, said = run(live, "check")
    assert status == 1 and "\tthe layer of roads\n" in said and "damaged" not in said
    assert f"damaged\t{damaged}\treport {first}\n" in run(live, "check", "--contents")[1]
    assert run(live, "backup", backup)[0] == 0 and run(live, "backup", tmp_path / "new")[0] == 1
    (live["folder"] / "roadtriage.db").write_bytes(b"rubbish" * 1000)
    assert "is damaged" in run(live, "restore", backup)[1]
    assert run(live, "restore", backup, "--replace")[1].startswith("Restored the database and 2 of its 5 files")
    assert run(live, "check", "--contents")[0] == 0


def test_a_backup_overwrites_nothing_but_an_earlier_one_of_the_same_archive(archive, run, tmp_path):
    live, other, backup = archive("sqlite", "live"), archive("sqlite", "other"), tmp_path / "backup"
    for each in (live, other):
        with serving(**each) as server:
            server.submit(**north(0))
    run(live, "backup", backup)
    before = (backup / "roadtriage.db").read_bytes()
    assert "another archive" in run(other, "backup", backup)[1] and (backup / "roadtriage.db").read_bytes() == before
    assert "neither empty nor" in run(live, "backup", other["folder"])[1]
    assert "no data folder" in run(archive("sqlite", "misspelt"), "backup", backup)[1]
    assert "no finished backup" in run(live, "restore", tmp_path)[1]
    (backup / "roadtriage.db").write_bytes(before[: len(before) // 2])
    assert "is damaged" in run(live, "restore", backup, "--replace")[1]


def test_a_restore_does_not_bring_back_what_was_erased_since(archive, run, tmp_path):
    live = archive("sqlite", "live")
    with serving(**live) as server:
        erased, other = fill(server)
        assert run(live, "backup", tmp_path / "backup")[0] == 0
        server.admin.post(f"{INTAKE}/reports/{erased}/erase").raise_for_status()
    for path in live["folder"].glob("*.db*"):
        path.unlink()
    status, said = run(live, "restore", tmp_path / "backup")
    assert status == 0, said
    with serving(**live) as server:
        assert [get(server, f"reports/{it}")["has_original"] for it in (erased, other)] == [False, True]
    assert not list(live["folder"].rglob(f"*{key_of(photo(1))[4:]}*"))
