"""Drafting, sealing, discarding and publishing, through the library."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from census.editions.receipts import signed_members
from census.editions.record import is_sealed, sealed_record
from census.editions.salts import load_salts
from census.errors import CensusError, Outage, Refused, Withheld
from census.publication import staging
from census.publication.drafts import discard, draft_faults, make_draft, seal
from census.publication.log import editions, read_log
from census.publication.publish import publish
from census.publication.staging import StagedFiles
from census.verification.publication import verify
from census.verification.sources import StoreSource
from tests.support.records import NOW, drafted_and_sealed, member, new_stores, publish_week, record, tool
from tests.support.weeks import contents, files


@pytest.fixture
def stores(home):
    return new_stores(home)


def names(sealed):
    return [one.name for one in sealed.members]


def test_the_first_record_and_salts_stay(stores):
    first = drafted_and_sealed(stores, record(stores, [member("a/one")]))
    salts = load_salts(stores, first.edition)
    second = drafted_and_sealed(stores, record(stores, [member("a/two")]))
    assert (second, names(second)) == (first, ["a/one"])
    assert load_salts(stores, first.edition) == salts


def test_a_draft_is_private_and_the_newest_one_is_sealed(stores):
    for name in ("a/one", "a/two"):
        make_draft(stores, week := record(stores, [member(name)]))
    assert (is_sealed(stores.private, week.edition), stores.public.keys()) == (False, [])
    assert names(seal(stores, week.edition)) == ["a/two"]
    assert len(stores.private.keys(f"{week.edition.folder}/parts")) == 2


def test_publishing_copies_the_very_files_that_were_checked(stores):
    sealed = drafted_and_sealed(stores, record(stores, [member("a/one", tool("look"))]))
    staged = dict(staging.StagedFiles(stores.private, sealed.edition, sealed.sha256))
    publish(stores, sealed, NOW)
    assert contents(stores.public, "weeks") == {
        f"{sealed.edition.folder}/{n}": data for n, data in staged.items()
    }
    assert stores.private.keys("drafts") == []


def test_a_sealed_week_whose_draft_is_gone_is_published_from_its_record(stores):
    sealed = drafted_and_sealed(stores, record(stores, [member("a/one", tool("look"))]))
    staged = dict(staging.StagedFiles(stores.private, sealed.edition, sealed.sha256))
    staging.clear_drafts(stores.private, sealed.edition)
    publish(stores, sealed, NOW)
    assert stores.public.get(f"{sealed.edition.folder}/manifest.json") == staged["manifest.json"]


def test_publishing_stopped_before_the_log_ends_the_same_when_run_again(stores, home):
    sealed = publish_week(stores, [member("a/one")])
    whole = files(home / "public")
    (home / "public/log/00000001.json").unlink()
    publish(stores, sealed, NOW)
    assert files(home / "public") == whole


def test_files_that_another_record_left_are_never_logged(stores, home):
    other = publish_week(stores, [member("a/one")])
    (home / "public/log/00000001.json").unlink()
    (home / "public/weeks").rename(home / "aside")
    discard(stores, other.edition, NOW)
    sealed = drafted_and_sealed(stores, record(stores, [member("a/two")]))
    (home / "aside").rename(home / "public/weeks")
    with pytest.raises(CensusError, match="files that this record does not give"):
        publish(stores, sealed, NOW)
    assert read_log(stores) == []


def test_weeks_published_at_once_and_twice_over_leave_one_chain(stores):
    weeks = [f"2026-W{n:02}" for n in range(1, 7)] * 2
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda week: publish_week(stores, [member("a/one")], week), sorted(weeks)))
    log = read_log(stores)
    assert (len(log), sorted(str(edition) for edition in editions(log))) == (6, weeks[:6])
    assert verify(StoreSource(stores.public)).checked["editions"] == 6


def test_a_draft_that_another_run_publishes_and_clears_away_meanwhile_is_no_failure(stores, monkeypatch):
    read = StagedFiles.__getitem__

    def overtaken(staged, name):
        monkeypatch.undo()
        publish_week(stores, [member("a/one")])
        return read(staged, name)

    monkeypatch.setattr(StagedFiles, "__getitem__", overtaken)
    publish_week(stores, [member("a/one")])
    assert verify(StoreSource(stores.public)).checked["editions"] == 1


def test_a_draft_with_a_fault_is_never_sealed_and_can_be_made_again(stores, home):
    unsound = record(stores, [member("a/one")])
    unsound.funnel["discovered"] = 5
    make_draft(stores, unsound)
    assert draft_faults(stores.private, unsound.edition)["funnel_adds_up"]
    with pytest.raises(Withheld, match="5 discovered are not 0 excluded and 1 eligible"):
        seal(stores, unsound.edition)
    assert (is_sealed(stores.private, unsound.edition), files(home / "public")) == (False, {})
    publish_week(stores, [member("a/one")])
    assert verify(StoreSource(stores.public)).checked["rows"] == 1


def test_a_file_that_a_verifier_would_refuse_stops_the_draft(stores, monkeypatch):
    monkeypatch.setattr("census.verification.files.LARGE", 10_000)
    with pytest.raises(Withheld, match="with the code `oversized`"):
        publish_week(stores, [member(f"a/kit{n}") for n in range(20)])
    assert stores.public.keys() == []


def test_nothing_is_sealed_without_a_draft(stores):
    with pytest.raises(Outage, match="has no draft"):
        seal(stores, record(stores, []).edition)


def test_a_week_that_is_public_is_never_drafted_anew(stores, home):
    sealed = publish_week(stores, [member("a/one")])
    for name in ("record.json", "salts.json"):
        (home / "private" / sealed.edition.folder / name).unlink()
    with pytest.raises(CensusError, match="no record"):
        make_draft(stores, record(stores, [member("a/one")]))
    assert not list(home.rglob("salts.json"))


def test_discarding_moves_a_sealed_record_aside_and_keeps_the_salts(stores):
    sealed = drafted_and_sealed(stores, record(stores, [member("a/one")]))
    before = contents(stores.private, "weeks")
    discard(stores, sealed.edition, NOW)
    aside = {key.split("/", 2)[2]: data for key, data in contents(stores.private, "discarded").items()}
    assert aside | contents(stores.private, "weeks") == before
    assert stores.private.keys("weeks") == [f"{sealed.edition.folder}/salts.json"]
    assert names(publish_week(stores, [member("a/two")])) == ["a/two"]


@pytest.mark.parametrize("logged", [True, False])
def test_what_was_ever_public_cannot_be_discarded(stores, home, logged):
    sealed = publish_week(stores, [member("a/one")])
    if not logged:
        (home / "public/log/00000001.json").unlink()
    before = files(home)
    with pytest.raises(Refused):
        discard(stores, sealed.edition, NOW)
    assert files(home) == before


def test_a_large_record_lies_in_parts_and_a_changed_part_is_noticed(stores, monkeypatch):
    monkeypatch.setattr("census.editions.members._BATCH_MEMBERS", 2)
    members = [
        *(member(f"a/kit{n}", tool("look")) for n in range(4)),
        member("b/kit", guest=True, tools=None),
    ]
    sealed = publish_week(stores, members)
    assert (len(sealed.parts), list(sealed.members)) == (3, members)
    assert [len(receipts) for _, receipts in signed_members(stores, sealed)] == [2, 2, 2, 2, 1]
    key = f"{sealed.edition.folder}/parts/{sealed.parts[1].members}.gz"
    stores.private.put(key, stores.private.get(key.replace(sealed.parts[1].members, sealed.parts[0].members)))
    with pytest.raises(CensusError, match="missing or damaged"):
        list(sealed_record(stores, sealed.edition).members)


def test_a_revisions_reason_may_not_name_a_repository_that_it_left_out(stores):
    publish_week(stores, [member("acme/quokka"), member("zed/numbat")])
    with pytest.raises(Withheld, match="names a repository"):
        publish_week(stores, [member("zed/numbat")], revision=2, revision_reason="Quokka was a mirror")
    assert len(read_log(stores)) == 1
