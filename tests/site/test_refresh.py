"""The site is a function of the public store: it converges, does little twice, and forgets revoked names."""

import shutil

import pytest

from census.disclosure.consent import record as consent
from census.disclosure.consent.names import refresh_names
from census.disclosure.ledger.audit_chains import Attribution
from census.errors import CensusError
from census.site import first_difference, refresh_site
from census.site.outputs import OWN_FOLDERS
from resources.stores.folder import FolderStore
from tests.site.samples import FIRST, after, run_week
from tests.support import records
from tests.support.weeks import files, public_text

LATER = after(FIRST.plus(30))


class Watched(FolderStore):
    """Notes each key that is read or written, and lets something happen just before one is written."""

    def __init__(self, root, before_writing=None):
        super().__init__(root)
        self.read, self.written, self._before = [], [], before_writing or {}

    def get(self, key):
        self.read.append(key)
        return super().get(key)

    def put(self, key, data):
        self._before.pop(key, lambda: None)()
        self.written.append(key)
        super().put(key, data)


def revoke(stores, name):
    consent.revoke(
        stores, lambda aliases: [k for k in aliases.all() if name in k.names], Attribution("operator", LATER)
    )
    refresh_names(stores, LATER)


def test_nothing_is_written_before_the_first_week(home):
    assert refresh_site(records.new_stores(home).public, None) == {"written": 0, "removed": 0}
    assert not (home / "public").exists()


def test_a_second_refresh_writes_nothing_and_reads_no_rows(stores, home):
    public = Watched(home / "public")
    assert refresh_site(public, stores.keyring.signing_key) == {"written": 0, "removed": 0}
    assert not [key for key in public.read if key.endswith(("r1/index.json", "r1/survey.json", ".parquet"))]


def test_a_new_week_renders_only_itself_and_its_neighbour(stores, home):
    run_week(stores, [records.member("someorg/somekit")], FIRST.plus(7))
    public = Watched(home / "public")
    refresh_site(public, stores.keyring.signing_key)
    assert [key for key in public.written if key.startswith("archive/")] == [
        "archive/2026-W08.html",
        "archive/2026-W09.html",
    ]
    assert first_difference(public) is None


def test_the_site_is_the_same_when_made_from_nothing(stores, home):
    before = files(home / "public")
    for folder in OWN_FOLDERS:
        shutil.rmtree(home / "public" / folder)
    (home / "public/index.html").unlink()
    refresh_site(stores.public, stores.keyring.signing_key)
    assert files(home / "public") == before


def test_an_edited_page_is_written_again(stores, home):
    page = home / "public/archive/2026-W02.html"
    before = page.read_bytes()
    page.write_bytes(before.replace(b">67<", b">76<"))
    assert first_difference(stores.public) == "archive/2026-W02.html"
    assert refresh_site(stores.public, stores.keyring.signing_key)["written"] == 1
    assert page.read_bytes() == before


def test_a_revoked_name_leaves_every_page_download_badge_and_folder(stores, home):
    assert "visitingorg--sidekit.svg" in public_text(home)
    revoke(stores, "visitingorg/sidekit")
    assert refresh_site(stores.public, stores.keyring.signing_key)["removed"] == 2, "its badge and its page"
    assert "visitingorg" not in public_text(home) + str(list(home.glob("public/**")))


def test_a_slow_refresh_does_not_bring_a_revoked_name_back(stores, home):
    def overtake():
        revoke(stores, "visitingorg/sidekit")
        refresh_site(stores.public, stores.keyring.signing_key)

    (home / "public/archive/2026-W03.html").unlink()
    refresh_site(Watched(home / "public", {"archive/2026-W03.html": overtake}), stores.keyring.signing_key)
    assert "visitingorg" not in public_text(home)
    assert first_difference(stores.public) is None


@pytest.mark.parametrize(
    "lost", ["weeks/2026-W03/r1/figures.json", "weeks/2026-W08/r1/index.json", "log/00000002.json"]
)
def test_damage_does_not_keep_a_revoked_name_up(stores, home, lost):
    revoke(stores, "visitingorg/sidekit")
    (home / "public" / lost).unlink()
    with pytest.raises(CensusError, match=lost):
        refresh_site(stores.public, stores.keyring.signing_key)
    assert "visitingorg" not in public_text(home)


def test_a_lost_log_does_not_keep_a_revoked_name_up(stores, home):
    revoke(stores, "visitingorg/sidekit")
    shutil.rmtree(home / "public/log")
    refresh_site(stores.public, stores.keyring.signing_key)
    assert "visitingorg" not in public_text(home)
