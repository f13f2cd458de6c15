"""What the rest of the program relies on, of a folder and of a bucket alike."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.settings import load_settings
from resources.stores import open_stores
from tests.support.services import new_buckets


@pytest.fixture(
    params=["folder", *(pytest.param(kind, marks=pytest.mark.services) for kind in ("bucket", "prefix"))]
)
def store(request, monkeypatch):
    for name, value in ({} if request.param == "folder" else new_buckets().env).items():
        prefixed = request.param == "prefix" and name == "CENSUS_PUBLIC_URL"
        monkeypatch.setenv(name, f"{value}/a/census/" if prefixed else value)
    return open_stores(load_settings())[1]


def test_a_file_is_absent_then_written_replaced_and_deleted(store):
    assert (store.get("a/b.json"), store.keys()) == (None, [])
    for data in (b"\0\xff", b""):
        store.put("a/b.json", data)
        assert store.get("a/b.json") == data
    for _ in range(2):
        store.delete("a/b.json")
    assert store.get("a/b.json") is None


def test_a_listing_is_sorted_and_keeps_to_its_folder(store):
    keys = ["log-book", "log/1", "log/2/ü +%20.json", "logs/1"]
    for key in [*reversed(keys), ".scratch/left"]:
        store.put(key, b"x")
    assert (store.keys(), store.keys("log"), store.keys("nothing")) == (keys, keys[1:3], [])


def test_of_writers_that_race_exactly_one_wins(store):
    with ThreadPoolExecutor(8) as threads:
        for key in map(str, range(10)):
            won = list(threads.map(store.put_if_absent, [key] * 8, [bytes([n]) for n in range(8)]))
            assert won.count(True) == 1
            assert store.get(key) == bytes([won.index(True)])


def test_a_folder_is_written_once(store):
    store.put_folder("w", {"a": b"1", "sub/b": b"2", "last": b"3"})
    store.put_folder("w", {"a": b"9", "extra": b"9", "last": b"9"})
    assert [(key, store.get(key)) for key in store.keys("w")] == [
        ("w/a", b"1"),
        ("w/last", b"3"),
        ("w/sub/b", b"2"),
    ]


def test_the_last_file_never_vouches_for_another_attempts_bytes(store):
    store.put("w/a", b"from an older release")
    store.put_folder("w", {"a": b"1", "last": b"2"})
    assert store.keys("w") == ["w/a"]


@pytest.mark.parametrize("key", ["../private/x", "/etc/x", "a/../../x"])
def test_a_key_cannot_leave_its_store(store, key):
    with pytest.raises(ValueError, match="inside"):
        store.put(key, b"x")
