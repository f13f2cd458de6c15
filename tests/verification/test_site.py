"""Both commands refuse a site that is not the one which was signed last."""

import shutil

import pytest

from census.disclosure.consent import record as consent
from census.disclosure.consent.names import hold_names, refresh_public
from census.disclosure.ledger.audit_chains import Attribution
from census.errors import NotVerified
from census.site import announce_contact, is_half_written, refresh_site
from resources.keys import unlock_stores
from resources.settings import Settings
from resources.stores.folder import FolderStore
from tests.site.samples import hostile
from tests.support import records
from tests.support.publications import as_another_build
from tests.support.servers import bucket
from tests.support.weeks import files, public_text
from tests.vectors import forgery
from tests.vectors.forgery import FIXTURE, STRANGER, WEEK

FINDINGS = ("findings.html", "downloads/findings.csv")


def refresh(home):
    stores = unlock_stores(Settings(home))
    return refresh_site(stores.public, stores.keyring.signing_key)


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    """The frozen deployment with a site, and the same after one more week."""
    earlier, later = (tmp_path_factory.mktemp("site") / "home" for _ in range(2))
    refresh(shutil.copytree(FIXTURE, earlier))
    stores = unlock_stores(Settings(shutil.copytree(earlier, later)))
    records.publish_week(stores, [records.member("someorg/somekit")], "2026-W11")
    announce_contact(stores.public, None, None, "The Institute")
    refresh_public(stores, records.NOW)
    return earlier, later


@pytest.fixture
def public(homes, home):
    return shutil.copytree(homes[1], home) / "public"


@pytest.fixture
def verdict(run):
    def code_and_path(where):
        done = run(where, "--json")
        assert done.status == (0 if done.json["verified"] else 1)
        return done.json.get("site") or (done.json["code"], done.json["path"])

    return code_and_path


def accuse_another(path):
    assert "tabmun-org/numbat" in path.read_text()
    path.write_text(path.read_text().replace("tabmun-org/numbat", "innocent/bystander"))


def sign_list(public, change=lambda statement: None, key=None):
    forged = forgery.Forgery({"site.json": (public / "site.json").read_bytes()})
    forged.sign_again("site.json", change, key)
    forged.write(public)


def test_the_list_holds_every_file_that_nothing_else_vouches_for(public):
    listed = forgery.opened((public / "site.json").read_bytes())["predicate"]["files"]
    own = ("log/", "weeks/", "releases/", "keys.json", "anchor.json", "site.json")
    assert listed == {p: forgery.sha256(data) for p, data in files(public).items() if not p.startswith(own)}


@pytest.mark.parametrize(
    "path",
    [*FINDINGS, "archive/2026-W10.html", "assets/page.js", "verify.mjs", "badges/akkouq-org--quokka.svg"],
)
def test_a_changed_or_removed_file_is_refused_in_a_folder_and_over_http(verdict, public, path):
    with bucket(public) as url:
        (public / path).write_bytes((public / path).read_bytes() + b"innocent/bystander")
        assert verdict(public) == verdict(url) == ("page", path)
        (public / path).unlink()
        assert verdict(public) == verdict(url) == ("page", path)


@pytest.mark.parametrize("path", ["planted.html", ".planted.html", "feed", "a/b.xml", "downloads/more.csv"])
def test_an_added_file_is_refused(verdict, public, path):
    (public / path).parent.mkdir(exist_ok=True)
    (public / path).write_text("innocent/bystander")
    assert verdict(public) == ("page", path)


def test_what_a_host_or_a_copy_adds_does_no_harm(verdict, public):
    for path in (".git/HEAD", ".nojekyll", "CNAME", "robots.txt", "assets/.DS_Store"):
        (public / path).parent.mkdir(exist_ok=True)
        (public / path).touch()
    with bucket(public) as url:
        assert verdict(public) == verdict(url) == "signed"


def test_an_older_page_is_refused_alone_and_with_the_list_that_signed_it(verdict, public, homes):
    shutil.copy(homes[0] / "public/archive.html", public)
    assert verdict(public) == ("page", "archive.html")
    shutil.copytree(homes[0] / "public", public, dirs_exist_ok=True)
    assert verdict(public) == ("stale_site", "site.json")


def test_a_revoked_name_cannot_come_back_with_the_older_names_or_the_older_site(verdict, public, home):
    before, stores = files(public), unlock_stores(Settings(home))
    consent.revoke(stores, lambda aliases: aliases.all(), Attribution("operator", records.NOW))
    refresh_public(stores, records.NOW)
    assert verdict(public) == "signed" and "quokka" not in public_text(home)
    (public / "names.json").write_bytes(before["names.json"])
    assert verdict(public) == ("stale_site", "names.json")
    forgery.Forgery(before).write(public)
    (public / "names.json").unlink()
    assert verdict(public) == ("stale_site", "names.json")


def test_another_contact_is_refused(verdict, public):
    (public / "contact.json").write_text((public / "contact.json").read_text().replace("The", "Another"))
    assert verdict(public) == ("stale_site", "contact.json")


def test_the_list_cannot_be_dropped_or_replaced(verdict, public):
    old_key, new_key = forgery.fixture_keys()
    sign_list(public, key=STRANGER)
    assert verdict(public) == ("wrong_key", "site.json")
    sign_list(public, key=old_key)
    assert verdict(public) == ("stale_site", "site.json")
    sign_list(public, lambda statement: statement["predicate"]["files"].update({"../x": "0" * 64}), new_key)
    assert verdict(public) == ("malformed", "site.json")
    shutil.copy(public / "names.json", public / "site.json")
    assert verdict(public) == ("malformed", "site.json")
    (public / "site.json").unlink()
    with bucket(public) as url:
        assert verdict(public) == verdict(url) == ("stale_site", "site.json")


def test_a_copy_of_the_data_alone_verifies(verdict, public):
    data = ("log/", "weeks/", "releases/", "downloads/2026", "keys.json", "names.json")
    for path in files(public):
        if not path.startswith(data):
            (public / path).unlink()
    with bucket(public) as url:
        assert verdict(public) == verdict(url) == "absent"


def test_the_site_of_another_build_verifies_and_is_seen_to_be_whole_or_not(verdict, public, home):
    with as_another_build():
        assert refresh(home)["written"] > 8
    assert verdict(public) == "signed" and not is_half_written(FolderStore(public))
    accuse_another(public / "findings.html")
    assert verdict(public) == ("page", "findings.html") and is_half_written(FolderStore(public))
    (public / "site.json").unlink()
    assert is_half_written(FolderStore(public))


@pytest.mark.parametrize("path", FINDINGS)
def test_an_unsigned_site_of_an_old_release_verifies_until_it_accuses_another(
    run, verdict, homes, home, path
):
    public = shutil.copytree(homes[0], home) / "public"
    (public / "site.json").unlink()
    with bucket(public) as url:
        assert verdict(public) == verdict(url) == "unsigned"
        assert "Only the names in the findings were checked" in run(public).out
        accuse_another(public / path)
        assert verdict(public) == verdict(url) == ("page", path)


def test_odd_names_on_an_unsigned_site_are_no_refusal(verdict, home):
    stores = hostile(home)
    old = forgery.Forgery(files(home / "public"))
    old.keys[forgery.public(stores.keyring.signing_key)] = stores.keyring.signing_key
    old.edit_log(lambda log: [entry.pop("site_is_signed") for entry in log], stores.keyring.signing_key)
    (old.write(home / "public") / "site.json").unlink()
    assert verdict(home / "public") == "unsigned"


def test_a_refresh_signs_no_page_that_was_planted(verdict, public, home):
    before = files(public)
    accuse_another(public / "findings.html")
    digest = {"findings.html": forgery.sha256((public / "findings.html").read_bytes())}
    sign_list(public, lambda statement: statement["predicate"]["files"].update(digest), STRANGER)
    refresh(home)
    assert files(public) == before


@pytest.mark.parametrize(
    "pattern", ["releases/*/*/week.json", f"{WEEK}/figures.json", f"{WEEK}/manifest.json"]
)
def test_a_refresh_makes_no_page_from_a_file_that_was_swapped(public, home, pattern):
    path = max(public.glob(pattern))
    if path.name == "figures.json":
        path.write_bytes(path.read_bytes() + b"\n")
    else:
        path.write_bytes(forgery.signed(forgery.opened(path.read_bytes()), STRANGER))
    with pytest.raises(NotVerified, match="is not as it was signed"):
        refresh(home)
    assert not (public / "site.json").exists()


def test_names_go_without_the_key_and_the_next_refresh_signs_again(verdict, public, home):
    hold_names(unlock_stores(Settings(home)).public)
    assert "quokka" not in public_text(home)
    assert verdict(public) == ("stale_site", "site.json")
    refresh(home)
    assert verdict(public) == "signed"
