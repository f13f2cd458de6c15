"""Settings that name the stores wrongly are refused before anything is contacted."""

import pytest

from census.errors import CensusError
from resources.keys import master_keys
from resources.settings import Settings
from resources.stores import bucket_locations, open_stores


@pytest.mark.parametrize(
    ("private", "public", "words"),
    [
        ("s3://one", "s3://one", "never overlap"),
        ("s3://one/private", "s3://one/public/", "never overlap"),
        ("s3://one", None, "CENSUS_PUBLIC_URL is not set"),
        (None, "s3://two", "CENSUS_PRIVATE_URL is not set"),
        ("s3://key:hunter2@one", "s3://two", "CENSUS_PRIVATE_URL is not a bucket"),
        ("s3://one", "https://two.example.org", "CENSUS_PUBLIC_URL is not a bucket"),
        ("s3://one", "s3://two/../one", "CENSUS_PUBLIC_URL is not a bucket"),
        ("/srv/private", "s3://two", "CENSUS_PRIVATE_URL is not a bucket"),
    ],
)
def test_bad_addresses(home, private, public, words):
    with pytest.raises(CensusError, match=words) as refusal:
        open_stores(Settings(home, private, public))
    assert "hunter2" not in str(refusal.value)


def test_a_prefix_and_a_closing_slash(home):
    found = bucket_locations(Settings(home, "s3://one/", "s3://two.example/a/b.c"))
    assert found == (("one", ""), ("two.example", "a/b.c/"))


@pytest.mark.parametrize(
    ("link", "target"),
    [("public", "private"), ("public", "."), ("public", "private/weeks"), ("private", "public/x")],
)
def test_folders_that_overlap_through_a_link(home, link, target):
    (home / target).mkdir(parents=True)
    (home / link).symlink_to(home / target)
    with pytest.raises(CensusError, match="overlaps"):
        open_stores(Settings(home))


def test_with_s3_a_key_file_does_not_count(home):
    home.mkdir()
    (home / "master.key").write_text("0" * 64)
    with pytest.raises(CensusError, match="CENSUS_MASTER_KEY is not set"):
        master_keys(Settings(home, "s3://one", "s3://two"))
