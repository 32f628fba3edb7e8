import pytest

from roadtriage_dedupe.archive import FILE_NAME, PictureArchive
from tests.painted import PaintModel, photo
from tests.pipeline import Pipeline


def send(folder, seeds, lat):
    """Starts on the folder, sends photos, and stops with the index saved."""
    pipeline = Pipeline(folder)
    pipeline.context.model = PaintModel
    statuses = [pipeline.report(pipeline.submit(photo=photo(n), lat=lat, lon=n))["status"] for n in seeds]
    archive = PictureArchive(pipeline.context)
    with pipeline.context.database.read() as connection:
        archive.near(connection, 10**6, bytes(32))
    archive.save()
    pipeline.context.close()
    return statuses


@pytest.mark.parametrize("fate", ["kept", "lost", "cut short", "emptied", "from another archive"])
def test_a_copy_is_found_whatever_became_of_the_index_file(tmp_path, caplog, fate):
    send(tmp_path, [1, 2], lat=1)
    file = tmp_path / FILE_NAME
    if fate == "lost":
        file.unlink()
    elif fate == "from another archive":
        send(tmp_path / "other", [3, 4], lat=1)
        (tmp_path / "other" / FILE_NAME).replace(file)
    else:
        file.write_bytes(file.read_bytes()[: {"kept": None, "cut short": -9, "emptied": 0}[fate]])
    assert send(tmp_path, [1, 3], lat=2) == ["reused_photo", "accepted"]
    assert ("building the index" in caplog.text) == (fate not in ("kept", "lost"))
