from pathlib import Path

import pytest

from census.errors import CensusError
from census.weeks import Week
from pipeline.settings import load_settings


@pytest.mark.parametrize(
    ("name", "text", "field", "value"),
    [
        ("CENSUS_SHARD_SIZE", " 7 ", "shard_size", 7),
        ("CENSUS_SHARD_SIZE", " ", "shard_size", 100),
        ("CENSUS_THROTTLE_SECONDS", "0", "throttle_seconds", 0),
        ("CENSUS_SCHEDULE", "ON", "schedule_on", True),
        ("CENSUS_REVIEW", "Off", "review_required", False),
        ("CENSUS_REVIEW", "required", "review_required", True),
        ("CENSUS_EXECUTOR", "Celery", "executor", "celery"),
        ("CENSUS_GITHUB_API", "http://[::1]:8080/api/v3/", "github_api", "http://[::1]:8080/api/v3"),
        ("CENSUS_CONTACT", "mailto:census@example.org", "contact", "census@example.org"),
        ("CENSUS_OPERATOR", "Zoë Müller", "operator", "Zoë Müller"),
        ("CENSUS_FIRST_WEEK", "2026-W10", "first_week", Week.parse("2026-W10")),
        ("CENSUS_REPOS", "~/repos.txt", "repos_file", Path.home() / "repos.txt"),
        ("CENSUS_FRAME", "/srv/caf\udce9", "frame_file", Path("/srv/caf\udce9")),
    ],
    ids=ascii,
)
def test_a_setting_is_read_as_people_write_it(name, text, field, value):
    assert getattr(load_settings({name: text}), field) == value


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CENSUS_EXECUTOR", "kubernetes"),
        ("CENSUS_SCHEDULE", "monday"),
        ("CENSUS_REVIEW", "on"),
        ("CENSUS_CACHE_MEGABYTES", "2GB"),
        ("CENSUS_CACHE_MEGABYTES", "20.000"),
        ("CENSUS_WORKERS", "1000000"),
        ("CENSUS_SITE_URL", "https://me:hunter2@example.org"),
        ("CENSUS_GITHUB_URL", "https://example.org:0"),
        ("CENSUS_OPERATOR", "two\nlines"),
        ("CENSUS_CONTACT", "javascript:hunter2"),
        ("CENSUS_FIRST_WEEK", "2026-W60"),
        ("CENSUS_REPOS", "~nobody-has-this-name/repos.txt"),
        ("GITHUB_TOKEN", "hunter2 hunter2"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(name, text):
    with pytest.raises(CensusError, match=f"{name} .* Set it to") as error:
        load_settings({name: text})
    assert "hunter2" not in str(error.value)
