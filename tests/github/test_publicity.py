import pytest

from census.cohort.addresses import Address, github_address
from resources.github import GitHub
from resources.publicity import still_public
from tests.support.github import DROP, THROTTLES, Repo, rate_limited
from tests.support.repos import git


@pytest.fixture
def alpha(hub):
    return github_address("acme/alpha", hub.url)


@pytest.mark.parametrize("token", ["good", "stale", None])
@pytest.mark.parametrize(
    ("repos", "by_name", "by_id"),
    [
        ([Repo(1, "acme/alpha")], "yes", "yes"),
        ([Repo(1, "acme/alpha", allow_list=True)], "yes", "yes"),
        ([Repo(1, "acme/beta", former_names=["acme/alpha"])], "yes", "yes"),
        ([Repo(1, "acme/alpha", private=True)], "no", "no"),
        ([Repo(1, "acme/alpha", blocked=451)], "no", "no"),
        ([Repo(1, "acme/beta", private=True), Repo(2, "acme/alpha")], "yes", "no"),
        ([], "no", "no"),
    ],
)
def test_the_api_says_whether_a_repository_is_public(hub, alpha, token, repos, by_name, by_id):
    hub.repos, github = repos, GitHub(f"{hub.url}/api", token)
    assert still_public(github, alpha) == by_name
    assert still_public(github, alpha._replace(key="github:1")) == by_id


@pytest.mark.parametrize("api", [DROP, rate_limited(retry_after=30), (502, b"", {}), (200, {}, {})])
def test_without_the_api_git_is_asked_as_a_stranger_would(hub, client, waits, alpha, tmp_path, api):
    git(tmp_path, "init", "--bare", "alpha")
    hub.repos = [Repo(1, "acme/alpha", tmp_path / "alpha")]
    hub.intercept = lambda path, query: api if path.startswith("/api") else None
    assert still_public(client, alpha) == "yes"
    hub.repos[0].private = True
    assert (still_public(client, alpha), waits) == ("no", [])


@pytest.mark.parametrize("form", [form for form, (method, *_) in THROTTLES.items() if method == "GET"])
def test_a_throttle_says_nothing(hub, client, alpha, form):
    hub.repos, hub.throttle = [Repo(1, "acme/alpha")], lambda path, has_token: form
    assert still_public(client, alpha._replace(key="example.org/acme/alpha")) == "unknown"


def test_offline_nothing_is_known_and_the_api_is_tried_once(hub, client, alpha):
    hub.intercept = lambda path, query: DROP
    local = Address("local:acme/alpha", "acme/alpha", "/srv/acme/alpha")
    assert [still_public(client, one) for one in (alpha, alpha, local)] == ["unknown"] * 3
    assert len(hub.asked("/api")) == 1
