import gzip
import json
from datetime import date, timedelta

import pytest

from census.errors import Outage
from resources.github.discovery import search_frame
from resources.github.replies import StoredReplies
from resources.github.repository_lookup import locate
from resources.stores.folder import FolderStore
from tests.support.github import DROP, Repo


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path / "private")


@pytest.fixture
def replies(client, store):
    return StoredReplies(client, store, "today")


@pytest.fixture
def search(replies):
    def search(*topics):
        frame = {
            "min_stars": 80,
            "strata": [{"name": t, "query": f"topic:{t}"} for t in topics or ["mcp-server"]],
        }
        return search_frame(replies, frame, date(2026, 3, 9), lambda _: None)

    return search


def many(n, stars=lambda i: 80 + i, day=lambda i: 0):
    return [
        Repo(i, f"acme/r{i}", stars=stars(i), created=f"{date(2024, 1, 1) + timedelta(day(i))}T12:00:00Z")
        for i in range(1, n + 1)
    ]


def ids(found):
    return sorted(candidate.github_id for candidate in found.candidates)


def test_every_page_is_read_and_stored_raw(hub, store, search):
    hub.repos = many(250)
    found = search()
    assert (ids(found), found.incomplete_queries, len(hub.requests)) == (list(range(1, 251)), 0, 3)
    stored = [json.loads(gzip.decompress(store.get(key))) for key in store.keys("discoveries")]
    bodies = [
        json.loads(reply["body"]) for reply in sorted(stored, key=lambda reply: reply["params"]["page"])
    ]
    assert bodies == [body for _, _, body in hub.replies]


@pytest.mark.parametrize(
    "repos",
    [
        pytest.param(many(1000), id="exactly the cap"),
        pytest.param(many(2300, stars=lambda i: 80 + 90_000 // i), id="a long tail of stars"),
        pytest.param(many(1300, stars=lambda i: 80, day=lambda i: i % 500), id="all the same stars"),
    ],
)
def test_a_search_past_the_cap_is_split_until_nothing_is_lost(hub, search, repos):
    hub.repos = repos
    found = search()
    assert (ids(found), found.incomplete_queries) == ([repo.id for repo in repos], 0)
    assert {status for _, status, _ in hub.replies} == {200}
    assert len(hub.requests) < len(repos) / 100 + 30


def test_what_cannot_be_split_is_counted_as_incomplete(hub, search):
    hub.repos = many(1050, stars=lambda i: 80)
    found = search()
    assert (len(found.candidates), found.incomplete_queries) == (1000, 1)


@pytest.mark.parametrize(("bad_replies", "all_found"), [(1, True), (3, True), (10**6, False)])
def test_incomplete_results_are_asked_again_then_narrowed_then_counted(hub, search, bad_replies, all_found):
    hub.repos = many(40)

    def cut_short(path, query):
        _, body, _ = hub.search(query)
        partial = {**body, "incomplete_results": True, "items": body["items"][:2]}
        return (200, partial, {}) if len(hub.requests) <= bad_replies else None

    hub.intercept = cut_short
    found = search()
    assert (len(found.candidates) == 40, found.incomplete_queries == 0) == (all_found, all_found)
    assert len(hub.requests) < 30


def test_a_repository_that_slips_between_two_pages_is_still_found(hub, search):
    hub.repos = many(150)

    def overtake(path, query):
        if len(hub.requests) == 2:
            hub.repos[0].stars = 9000

    hub.intercept = overtake
    assert ids(search()) == list(range(1, 151))


def test_a_repository_renamed_between_two_searches_is_one_in_both_strata(hub, search):
    hub.repos = [Repo(7, "acme/old", topics=("a", "b"))]

    def rename(path, query):
        if "topic:b" in query["q"]:
            hub.repos[0].name = "acme/New"

    hub.intercept = rename
    assert [(c.key, c.name, c.strata) for c in search("a", "b").candidates] == [
        ("github:7", "acme/new", ["a", "b"])
    ]


def test_forks_and_odd_licences_are_discovered_so_that_they_can_be_excluded(hub, search):
    hub.repos = [
        Repo(1, "a/a", fork=True),
        Repo(2, "a/b", license=None),
        Repo(3, "a/c", license="NOASSERTION"),
    ]
    assert [(c.fork, c.license) for c in search().candidates] == [
        (True, "MIT"),
        (False, ""),
        (False, "NOASSERTION"),
    ]


def test_a_resumed_discovery_asks_for_nothing_twice(hub, search):
    hub.repos = many(450)
    hub.intercept = lambda path, query: DROP if query["page"] == "4" else None
    with pytest.raises(Outage):
        search()
    hub.intercept, hub.requests = lambda path, query: None, []
    assert len(search().candidates) == 450
    assert [query["page"] for _, query in hub.asked("search")] == ["4", "5"]


@pytest.mark.parametrize(
    "answer",
    [
        (200, b"<html>Log in to this network</html>", {}),
        (200, {"total_count": 1, "incomplete_results": False, "items": [{"id": 1}]}, {}),
        (404, {"message": "Not Found"}, {}),
        (422, {"message": "Validation Failed"}, {}),
    ],
)
def test_an_answer_that_is_no_result_stops_discovery_and_is_not_stored(hub, store, search, answer):
    hub.intercept = lambda path, query: answer
    with pytest.raises(Outage):
        search()
    assert store.keys() == []


def test_an_address_that_git_must_not_get_is_refused(hub, search):
    item = {**hub.item(Repo(1, "acme/alpha")), "clone_url": "/etc"}
    hub.intercept = lambda path, query: (
        200,
        {"total_count": 1, "incomplete_results": False, "items": [item]},
        {},
    )
    with pytest.raises(Outage):
        search()


@pytest.mark.parametrize(
    ("repos", "name", "unread"),
    [
        ([Repo(1, "acme/alpha")], "acme/alpha", None),
        ([Repo(1, "acme/moved", former_names=["acme/alpha"])], "acme/moved", None),
        ([Repo(1, "acme/moved"), Repo(2, "acme/alpha")], "acme/moved", None),
        ([Repo(2, "acme/alpha")], None, "gone"),
        ([Repo(1, "acme/alpha", private=True)], None, "gone"),
        ([Repo(1, "acme/alpha", blocked=451)], None, "blocked"),
        ([Repo(1, "acme/alpha", blocked=403)], None, "blocked"),
        ([], None, "gone"),
    ],
)
def test_a_repository_is_located_by_its_id_and_never_by_a_reused_name(hub, replies, repos, name, unread):
    hub.repos = repos
    assert locate(replies, 1, "acme/alpha", "today") == (name and f"{hub.url}/{name}.git", unread)


def test_a_403_without_a_reason_costs_one_repository_and_is_asked_again(hub, replies):
    hub.repos = [Repo(1, "acme/alpha")]
    hub.intercept = lambda path, query: (403, {"message": "Forbidden"}, {})
    assert locate(replies, 1, "acme/alpha", "today").unread == "blocked"
    hub.intercept = lambda path, query: None
    assert locate(replies, 1, "acme/alpha", "today").url


def test_what_only_the_token_can_find_is_in_no_count(hub, search):
    hub.repos = [Repo(1, "acme/alpha"), Repo(2, "acme/payroll", private=True)]
    found = search()
    assert (ids(found), found.incomplete_queries) == ([1], 0)


def test_a_short_page_does_not_end_a_search(hub, search):
    hub.repos = many(90)
    hub.intercept = lambda path, query: hub.search({**query, "per_page": 40})
    found = search()
    assert (ids(found), found.incomplete_queries, len(hub.requests)) == (list(range(1, 91)), 0, 3)
