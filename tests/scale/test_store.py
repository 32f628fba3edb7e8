"""What a folder and a bucket both promise."""

import pytest

from roadtriage_core.errors import OutageError
from roadtriage_core.store import BucketStore, FolderStore
from tests.servers import free_port


@pytest.fixture(params=["folder", "bucket"])
def store(request, tmp_path):
    if request.param == "folder":
        return FolderStore(tmp_path)
    return BucketStore(f"{request.getfixturevalue('bucket').url}/{tmp_path.name}")


@pytest.mark.parametrize("size", [0, 1, 9_000_000])
def test_what_is_kept_comes_back(store, size):
    store.put("originals/ab/abc", b"older")
    store.keep("originals/ab/abc", b"\xff" * size)
    assert store.get("originals/ab/abc") == b"\xff" * size


def test_keys_are_listed_and_deleted(store):
    assert (store.get("a/1"), store.keys("a")) == (None, [])
    for key in ("a/2", "a/1", "ab/3"):
        store.put(key, b"x")
    assert store.keys("a") == ["a/1", "a/2"]
    store.delete("a/1")
    store.delete("a/1")
    assert (store.get("a/1"), store.keys("a")) == (None, ["a/2"])


@pytest.mark.parametrize("fault", ["no server", "wrong key", "no bucket"])
def test_a_store_that_cannot_answer_is_an_outage_and_not_a_missing_photo(bucket, monkeypatch, fault):
    if fault == "no server":
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    elif fault == "wrong key":
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    url = "s3://elsewhere" if fault == "no bucket" else bucket.url
    with pytest.raises(OutageError, match=url):
        BucketStore(url).get("originals/ab/abc")
