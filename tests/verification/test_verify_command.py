"""`census verify` and verify.mjs as people run them. What each refuses is in tests/vectors."""

import json
import os
import re

import pytest

from census.formats.limits import LARGE
from census.site import refresh_site
from census.verification.publication import verify
from census.verification.refusal import Refusal
from census.verification.sources import FolderSource
from resources.stores.folder import FolderStore
from tests.support.cli import census
from tests.support.servers import bucket
from tests.support.weeks import files
from tests.vectors import forgery
from tests.vectors.forgery import WEEK


def test_it_says_whether_the_signer_was_pinned(run, public):
    key = json.loads((public / "keys.json").read_text())["keys"][-1]
    unpinned, pinned = run(public), run(public, "--key", f" {key.upper()}\n")
    assert unpinned.status == pinned.status == 0
    assert key in unpinned.out and "not pinned" in unpinned.out
    assert "not pinned" not in pinned.out
    refused = run(public, "--key", forgery.public(forgery.STRANGER), "--json")
    assert (refused.status, refused.json["verified"], refused.json["code"]) == (1, False, "wrong_key")


def test_since_takes_what_was_printed_or_a_saved_entry(run, public, tmp_path):
    printed = re.search(r"--since (\S+)", run(public).out)[1]
    last = max((public / "log").iterdir())
    saved = tmp_path / "as an editor saves it.json"
    saved.write_text(json.dumps(json.loads(last.read_text()), indent=2), "utf-8-sig", newline="\r\n")
    assert run(public, "--since", saved).status == 0
    for path in (last, public / "catalog.json", *public.glob("releases/2026-W10/*/*")):
        path.unlink()
    assert run(public).status == 0
    for since in (printed, saved):
        done = run(public, "--since", since)
        assert done.status == 1 and "history was shortened" in done.err


def test_over_http_from_a_bucket_under_a_prefix(run, public, home):
    with bucket(home) as url:
        report = run(f"{url}public/index.html#rows", "--json").json
        assert report["verified"] and not report["listed"] and report["checked"]["editions"] == 3
        max((public / "log").iterdir()).unlink()
        done = run(f"{url}public")
        assert done.status == 1 and "by running it again" in done.err
        (public / "log/00000001.json").write_bytes(bytes(3 << 20))
        assert run(f"{url}public/", "--json").json["code"] == "oversized"


@pytest.mark.parametrize("status", [500, 302])
def test_a_server_fault_is_an_error_and_never_the_end_of_the_log(run, public, status):
    with bucket(public, {"log/00000002.json": status}) as url:
        done = run(url)
    assert done.status == 2 and f"answered {status}" in done.err
    assert run(url).status == 2  # now that nothing listens


def test_bad_usage_exits_with_2(run, public):
    for arguments in (
        [public / "absent"],
        [public, "--key", ""],
        [public, "--since", "yesterday"],
        ["http://["],
    ):
        done = run(*arguments, "--json")
        assert done.status == 2 and done.json["error"], arguments


def test_a_pipe_and_a_huge_file_are_refused_without_waiting(run, public):
    path = public / WEEK / "index.csv"
    os.truncate(path, 8 * LARGE)
    assert run(public, "--json").json["code"] == "oversized"
    path.unlink()
    os.mkfifo(path)
    assert run(public, "--json").json["code"] == "missing"


def test_a_file_name_cannot_act_in_the_terminal(run, public):
    (public / WEEK / "\x1b[2J").touch()
    done = run(public)
    assert done.status == 1 and "\x1b" not in done.err and "not in its week's manifest" in done.err


def test_a_changed_byte_in_any_signed_file_or_download_is_refused(public):
    for path, data in files(public).items():
        if path not in ("anchor.json", "catalog.json"):
            for position in (len(data) // 2, len(data) - 3):
                (public / path).write_bytes(
                    data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]
                )
                with pytest.raises(Refusal):
                    verify(FolderSource(public))
            (public / path).write_bytes(data)


def test_pages_are_made_again_only_when_asked(public):
    refresh_site(FolderStore(public), forgery.fixture_keys()[-1])
    assert census("verify", "--pages", "--json").json["pages"]
    (public / "site.json").unlink()
    for path in ("planted.html", "badges/left-over.svg", "assets/compare.js"):
        (public / path).write_text("")
        assert census("verify", "--pages", "--json").json["path"] == path
    done = census("verify")
    assert done.status == 0 and "not signed" in done.out


def test_odd_signed_fields_that_only_pages_use_are_a_refusal(public):
    refresh_site(FolderStore(public), forgery.fixture_keys()[-1])
    (public / "site.json").unlink()
    forged = forgery.Forgery()
    forged.files["catalog.json"] = (public / "catalog.json").read_bytes()
    forged.edit_figures(lambda figures: figures.update(caveats=7))
    done = census("verify", forged.write(public), "--pages", "--json")
    assert (done.status, done.json["code"]) == (1, "page")


def test_pages_of_another_build_cannot_be_compared(public):
    catalog = json.loads((public / "catalog.json").read_text())
    (public / "catalog.json").write_text(json.dumps({**catalog, "renderer": "0" * 64}))
    done = census("verify", public, "--pages")
    assert done.status == 2 and "another build" in done.err


def test_verifying_imports_nothing_heavy(public):
    refresh_site(FolderStore(public), forgery.fixture_keys()[-1])
    done = census("verify", public, "--pages", PYTHONPROFILEIMPORTTIME=1)
    imported = set(re.findall(r"\| +(\w+)$", done.err, re.MULTILINE))
    assert done.status == 0 and "nacl" in imported
    assert not imported & {"dagster", "polars", "boto3"}
