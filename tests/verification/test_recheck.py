"""`census recheck`, on real repositories, against an honest publisher and a lying one."""

import json
import shutil
from dataclasses import replace

import pytest

from census.analysis.recheck import in_publication, in_receipt
from census.disclosure.consent import record as consent
from census.disclosure.consent.names import refresh_public
from census.disclosure.ledger.audit_chains import Attribution
from census.disclosure.release.releasing import release
from census.editions.receipts import signed_members
from census.editions.record import sealed_record
from census.git.repository import Repository
from census.tools.reading import read_tools
from census.verification.sources import FolderSource
from census.weeks import Edition, Week
from census.zombies.reading import read_zombies
from resources.keys import unlock_stores
from resources.settings import Settings
from tests.site.samples import address, after, clear, run_week
from tests.support import records
from tests.support.cli import census
from tests.support.github import GitHubStandIn, Repo
from tests.support.weeks import agent_repo, without_grammar
from tests.vectors import forgery

NAME, WEEK = "tabmun-org/numbat", Week.parse("2026-W10")


@pytest.fixture
def github(tmp_path):
    agent_repo(tmp_path / "numbat", zombie=True, writes=True)
    with GitHubStandIn([Repo(1, NAME, tmp_path / "numbat")]) as server:
        yield server


@pytest.fixture
def member(github):
    repo = Repository.open(github.repos[0].path)
    pin = repo.resolve("HEAD")
    read = records.member(NAME, url=f"{github.url}/{NAME}.git", pin=pin)
    return replace(read, zombies=read_zombies(repo, pin, wide=True), tools=read_tools(repo, pin))


def disclose(home, member):
    """Publish it, name its row and release its finding."""
    stores, attribution = records.new_stores(home), Attribution("operator", after(WEEK, 2))
    run_week(stores, [member, records.unread_member("gnotteb-org/bettong", "gone")], WEEK)
    consent.grant(stores, address(member), attribution)
    clear(stores, member, attribution)
    release(stores, WEEK, address(member), attribution)
    refresh_public(stores, attribution.at)
    return home / "public"


def outcomes(done):
    return [(result["kind"], result["outcome"]) for result in done.json["results"]]


def test_an_honest_publication_is_found_again_and_nothing_is_left_behind(home, member, tmp_path):
    public = disclose(home, member)
    done = census("recheck", public, "--repo", "Tabmun-Org/Numbat", "--json", CENSUS_HOME=tmp_path / "reader")
    assert (done.status, outcomes(done)) == (0, [("named_row", "same"), ("release", "same")])
    assert not (tmp_path / "reader").exists()
    assert census("recheck", public, "--repo", NAME, "--key", forgery.public(forgery.STRANGER)).status == 1


def test_a_lie_that_verifies_is_found_out(home, member):
    member.zombies.update(score=100, findings=[], inputs=dict.fromkeys(member.zombies["inputs"], 0))
    member.tools["tools"][0]["effects"][0]["text"] = "shutil.rmtree(home)"
    public = disclose(home, member)
    assert census("verify", public).status == 0
    done = census("recheck", public, "--repo", NAME)
    assert done.status == 1
    assert "score: stated 100, found 67" in done.out
    assert "no file_write as quoted is found at numbat_server.py:5" in done.out
    assert "not pinned" in done.out
    private = census("recheck", "--repo", NAME)
    assert private.status == 1
    assert (
        "findings: found, but not stated" in private.out and "tools[0].effects[0].text: stated" in private.out
    )


def test_a_maintainer_redoes_the_receipt_that_the_operator_saved(home, member, github, tmp_path):
    disclose(home, member)
    stores = unlock_stores(Settings(home))
    own = census("recheck", "--repo", NAME, "--week", str(WEEK), "--json")
    assert (own.status, outcomes(own)) == (0, [("private_receipt", "same")] * 2)
    receipt = next(signed_members(stores, sealed_record(stores, Edition(WEEK))))[1]["survey"]
    shutil.rmtree(home)
    saved = tmp_path / "receipt.json"
    saved.write_text(json.dumps(json.loads(receipt), indent=2), "utf-8-sig", newline="\r\n")
    github.repos[0].deleted = True
    gone = census("recheck", saved)
    assert gone.status == 2 and "give it with --from" in gone.out
    assert census("recheck", saved, "--from", github.repos[0].path).status == 0
    saved.write_text(saved.read_text().replace('"payload": "e', '"payload": "f'))
    changed = census("recheck", saved)
    assert changed.status == 1 and "does not hold" in changed.err


def test_what_cannot_be_redone_is_never_the_same(home, member, github):
    public = disclose(home, replace(member, url=str(github.repos[0].path)))
    for arguments, words in [
        ([public, "--repo", NAME], "No address is published"),
        (["--repo", "gnotteb-org/bettong"], "nothing to redo"),
        ([public, "--repo", "gnotteb-org/bettong"], "no named row and no released finding"),
        (["--repo", NAME, "--week", "2026-W11"], "in no published cohort"),
        ([public / "names.json"], "not a private receipt"),
        ([public], "--repo"),
    ]:
        done = census("recheck", *arguments)
        assert done.status == 2 and words in done.out + done.err, arguments


def test_a_released_tool_that_is_absent_or_innocent_differs(home, member):
    _, released = in_publication(FolderSource(disclose(home, member)), NAME, None, None)
    (tool,) = member.tools["tools"]
    assert "no such tool" in next(released.differences({"tools": []}))
    innocent = {**tool, "verdict": "consistent", "effects": [], "claim_at": None}
    assert len(list(released.differences({"tools": [innocent]}))) == 3


def test_another_method_is_an_obstacle_and_no_difference():
    receipts = (forgery.FIXTURE / "private" / forgery.WEEK / "receipts.jsonl").read_bytes()
    stated = [in_receipt(line, "it", None) for line in receipts.splitlines(keepends=True)]
    surveyed = [one for one in stated if one.pin and one.table == "survey"]
    assert len(surveyed) == 4
    assert all("a tools-v1 that this release lacks" in one.obstacle for one in surveyed)


def test_a_missing_grammar_is_an_outage_and_no_difference(home, member, tmp_path):
    disclose(home, member)
    done = census("recheck", "--repo", NAME, PYTHONPATH=without_grammar(tmp_path))
    assert (done.status, "The grammar for python is not installed" in done.err) == (2, True)
