import base64
import re
from datetime import timedelta

import pytest

from census.disclosure.consent.record import guests
from census.disclosure.ledger.clock import DoubtfulClock
from census.errors import CensusError, Outage
from census.weeks import timestamp
from resources.consent_requests import PROOF_FILE, sync
from resources.github import GitHub
from tests.disclosure.office import W10, W11, clean
from tests.support.cli import census
from tests.support.github import GitHubStandIn, Repo
from tests.support.paths import ROOT

INDEX, REPO = "example/census", "acme/quokka"
OWNER, STRANGER = 1, 666  # The stand-in gives every repository's owner the id 1.
FORMS = ROOT / ".github/ISSUE_TEMPLATE"


class Tracker:
    """The index's issues, and the proof files of other repositories."""

    def __init__(self, office, server):
        self.office, self.server, self.issues, self.proofs = office, server, [], {}
        self.repo, self.links_to = server.repos[0], server.url
        server.intercept = self.answer

    def answer(self, path, query):
        if path == f"/api/repos/{INDEX}/issues":
            # A page may be shorter than was asked for, and the next one is known by a cursor.
            start = int(query.get("after", 0))
            end = start + int(query["per_page"]) - 1
            link = f'<{self.links_to}{path}?per_page={query["per_page"]}&after={end}>; rel="next"'
            return 200, self.issues[start:end], {"Link": link} if self.issues[end:] else {}
        for name, text in self.proofs.items():
            if path == f"/api/repos/{name}/contents/{PROOF_FILE}":
                return 200, {"encoding": "base64", "content": base64.encodebytes(text.encode()).decode()}, {}
        return None

    def ask(self, action, name=REPO, by=STRANGER, **fields):
        """An issue as GitHub makes it from the real form."""
        (label,) = re.findall(r"label: (.*)", (FORMS / f"{action}.yml").read_text())
        self.office.wait(minutes=1)
        body, created = f"### {label}\r\n\r\n{name}\r\n", timestamp(self.office.now)
        issue = {"number": len(self.issues) + 1, "body": body, "user": {"id": by}, "created_at": created}
        self.issues.append(issue | fields)

    def sync(self, index=INDEX):
        self.office.wait(minutes=1)
        github = GitHub(f"{self.server.url}/api", sleep=lambda _: None)
        try:
            return sync(self.office.stores, github, index, self.office.now, {})
        finally:
            github.close()

    def results(self):
        return [outcome.result for outcome in self.sync().requests]


@pytest.fixture
def tracker(office):
    office.run(W10, clean(REPO, key="github:7"))
    with GitHubStandIn([Repo(7, "Acme/Quokka")]) as server:
        yield Tracker(office, server)
        assert {method for method, *_ in server.requests} <= {"GET"}


@pytest.mark.parametrize("spelling", [REPO, " `Acme/Quokka` ", "https://github.com/acme/quokka.git"])
def test_an_owner_lists_and_removes_and_each_request_counts_once(tracker, office, spelling):
    tracker.ask("list", spelling, by=OWNER)
    assert (tracker.results(), office.names()) == (["granted"], {REPO: [("2026-W10", REPO)]})
    tracker.ask("remove", spelling, by=OWNER)
    assert (tracker.results(), tracker.results(), office.names()) == (["revoked"], [], {})
    tracker.ask("list", spelling, by=OWNER)
    assert (tracker.results(), list(office.names())) == (["granted"], [REPO])


def test_a_stranger_neither_lists_nor_removes_whatever_the_issue_carries(tracker, office):
    claims = {"labels": [{"name": "approved"}], "author_association": "OWNER"}
    tracker.ask("list", **claims)
    tracker.ask("list", user=None)
    assert (tracker.results(), office.names()) == (["waiting"] * 2, {})
    office.grant(REPO)
    tracker.ask("remove", **claims)
    assert (tracker.results(), list(office.names())) == (["waiting"] * 3, [REPO])


@pytest.mark.parametrize(
    ("proof", "result"),
    [
        (f"\ufeff# census\r\n  list  Acme/Quokka {INDEX}#1\r\n", "granted"),
        (f"list {REPO} {INDEX}#12", "waiting"),
        (f"remove {REPO} {INDEX}#1", "waiting"),
        (f"list upstream/quokka {INDEX}#1", "waiting"),
        (f"list {REPO} another/index#1", "waiting"),
    ],
)
def test_a_proof_file_is_good_for_one_action_repository_and_issue(tracker, proof, result):
    tracker.ask("list")
    tracker.proofs[REPO] = proof
    assert tracker.results() == [result]


def test_an_edited_issue_does_not_count_again(tracker, office):
    tracker.server.repos.append(Repo(8, "acme/other"))
    tracker.ask("list", by=OWNER)
    tracker.sync()
    tracker.issues[0]["body"] = tracker.issues[0]["body"].replace(REPO, "acme/other")
    assert (tracker.results(), list(office.names())) == ([], [REPO])


def test_an_older_request_never_undoes_a_removal(tracker, office):
    tracker.ask("list", by=OWNER)
    tracker.ask("remove", by=OWNER)
    assert tracker.results() == ["superseded", "revoked"]
    tracker.ask("list")
    office.revoke(REPO)
    tracker.proofs[REPO] = f"list {REPO} {INDEX}#3"
    assert (tracker.results(), office.names()) == (["superseded"] * 2, {})


@pytest.mark.parametrize(
    "name", ["_No response_", "/etc/passwd", "acme/..", "acme/quokka?x=1", "acme/missing", ""]
)
def test_a_request_without_a_repository_is_reported_and_the_next_one_counts(tracker, name):
    tracker.ask("list", name, by=OWNER)
    tracker.ask("list", by=OWNER)
    assert tracker.results() == ["unusable", "granted"]


def test_under_a_fast_clock_a_name_is_removed_and_none_is_listed(tracker, office):
    office.grant(REPO)
    tracker.server.repos.append(Repo(8, "acme/new"))
    tracker.ask("list", "acme/new", by=OWNER)
    tracker.ask("remove", by=OWNER)
    github, a_year_on = GitHub(f"{tracker.server.url}/api"), office.now + timedelta(days=365)
    with pytest.raises(DoubtfulClock, match="Only removals"):
        sync(office.stores, github, INDEX, a_year_on, {"GitHub": office.now})
    assert office.names() == {}


def test_a_private_repository_is_never_listed(tracker):
    tracker.repo.private = True
    tracker.ask("list", by=OWNER)
    assert tracker.results() == ["unusable"]


@pytest.mark.parametrize("proxied", [False, True])
def test_other_issues_and_pull_requests_are_passed_over_on_every_page(tracker, proxied):
    if proxied:
        tracker.links_to = "http://127.0.0.1:9"
    tracker.ask("list", by=OWNER, pull_request={})
    for _ in range(120):
        tracker.ask("list", body=None)
    tracker.ask("list", by=OWNER)
    assert [(outcome.number, outcome.result) for outcome in tracker.sync().requests] == [(122, "granted")]


@pytest.mark.parametrize(
    "change",
    [
        {"name": "zenith/quokka", "former_names": [REPO]},
        {"deleted": True},
        {"private": True},
        {"blocked": 451},
        {"id": 8},
    ],
)
def test_consent_lapses_when_the_repository_is_somebody_elses_or_gone(tracker, office, change):
    tracker.ask("list", by=OWNER)
    tracker.sync()
    vars(tracker.repo).update(change)
    assert len(tracker.sync().lapsed) == 1
    assert (tracker.results(), office.names(), guests(office.stores, [])) == ([], {}, [])


def test_a_rename_is_followed_even_if_a_stranger_has_the_old_name(tracker, office):
    office.grant(REPO)
    tracker.repo.name = "acme/bilby"
    tracker.server.repos.append(Repo(8, REPO))
    assert tracker.sync(index=None).lapsed == []
    assert office.names() == {"acme/bilby": [("2026-W10", REPO)]}


@pytest.mark.parametrize(("now_called", "names"), [("acme/bilby", ["acme/bilby"]), ("zenith/bilby", [])])
def test_a_consent_that_was_given_by_name_follows_the_redirect(tracker, office, now_called, names):
    office.grant("acme/listed")
    tracker.server.repos.append(Repo(9, now_called, former_names=["acme/listed"]))
    tracker.sync()
    office.run(W11, clean(now_called, key="github:9"))
    assert office.names() == {name: [("2026-W11", name)] for name in names}


def test_an_unclear_answer_ends_no_consent(tracker, office):
    office.grant(REPO)
    tracker.server.intercept = lambda path, query: (403, {"message": "Forbidden"}, {})
    assert (tracker.sync(index=None).unchecked, list(office.names())) == (1, [REPO])


@pytest.mark.parametrize("other", ["list", "remove"])
def test_a_removal_takes_effect_even_if_github_fails_on_another_request(tracker, office, other):
    office.grant(REPO)
    office.grant("acme/broken")
    tracker.ask(other, "acme/broken")
    tracker.ask("remove", by=OWNER)
    tracker.server.intercept = lambda p, q: (500, {}, {}) if "broken" in p else tracker.answer(p, q)
    with pytest.raises(Outage):
        tracker.sync()
    assert list(office.names()) == ["acme/broken"]


def test_removals_are_not_held_up_by_the_hourly_limit(tracker, office):
    others = [f"acme/r{n}" for n in range(6)]
    tracker.server.repos += [Repo(100 + n, name) for n, name in enumerate(others)]
    for name in (*others, REPO):
        office.grant(name)
    for n in range(5):
        tracker.ask("remove", f"acme/unlisted{n}")
    tracker.ask("list", "acme/new", by=OWNER)
    tracker.ask("remove")
    tracker.ask("remove", others[0], user={"id": OWNER, "login": "Acme"})
    tracker.proofs[REPO] = f"remove {REPO} {INDEX}#7"
    tracker.server.anonymous_lookups = 1
    report = tracker.sync()
    assert [outcome.result for outcome in report.requests] == ["waiting"] * 6 + ["revoked"] * 2
    assert (report.unchecked, sorted(office.names())) == (5, others[1:])


def test_a_removal_that_github_is_unclear_about_waits(tracker, office):
    office.grant(REPO)
    tracker.ask("remove", by=OWNER)
    tracker.server.intercept = lambda p, q: (403, {}, {}) if p.endswith(REPO) else tracker.answer(p, q)
    assert tracker.results() == ["waiting"]
    tracker.server.intercept = tracker.answer
    assert (tracker.results(), office.names()) == (["revoked"], {})


@pytest.mark.parametrize("spelling", ["acme/listed", "acme/bilby"])
def test_a_renamed_repository_is_removed_under_either_name(tracker, office, spelling):
    office.grant("acme/listed")
    tracker.server.repos.append(Repo(9, "acme/bilby", former_names=["acme/listed"]))
    tracker.ask("remove", spelling, by=OWNER)
    assert (tracker.results(), office.names()) == (["revoked"], {})


@pytest.mark.parametrize("index", ["example/missing", "../x", "census"])
def test_a_wrong_requests_repository_is_an_error(tracker, index):
    with pytest.raises(CensusError, match="CENSUS_REQUESTS_REPO"):
        tracker.sync(index)


def test_an_operator_approves_a_request_without_proof(tracker, office):
    env = {**tracker.server.env, "CENSUS_REQUESTS_REPO": INDEX}
    tracker.ask("list")
    assert f"list {REPO} {INDEX}#1" in census("consent", "sync", **env).out
    assert census("consent", "grant", REPO, "--request", 1, **env).status == 0
    assert census("consent", "grant", REPO, "--request", 1, **env).status == 1
    assert census("consent", "sync", "--json", **env).json == {
        "requests": [],
        "lapsed": [],
        "unchecked": 0,
        "names": 1,
        "rows": 1,
        "held": False,
        "closed_editions": 0,
    }
