import base64
import io
import json
from dataclasses import replace

import polars
import pytest

from census.cohort.frame import load_frame
from census.editions.salts import load_salts
from census.errors import Withheld
from census.publication import leaks, publish, staging
from census.publication.layout import LAYOUT
from census.publication.leaks import mentions
from census.publication.public_frame import with_public_frame
from census.publication.staging import StagedFiles
from census.signing.identifiers import repository_salt
from tests.disclosure.office import Office
from tests.support.records import (
    NOW,
    PIN,
    drafted_and_sealed,
    member,
    publish_week,
    record,
    tool,
    unread_member,
)

MEMBERS = [
    member(
        "acme-labs/numbat",
        tool("peek_state", own="file_write", file="src/wombat.py"),
        tool("read_file"),
        zombies=["Deploy gate: ask Zoë first"],
        key="github:4242",
        detail="fatal: early EOF",
    ),
    member("index/survey"),
    unread_member("zenith/dunnart", "gone"),
]


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    return Office(tmp_path_factory.mktemp("leaks") / "home")


@pytest.fixture(scope="module")
def staged(drafted):
    office = drafted
    sealed = drafted_and_sealed(office.stores, record(office.stores, MEMBERS, source="github"))
    return sealed, dict(StagedFiles(office.stores.private, sealed.edition, sealed.sha256))


@pytest.fixture
def find_leaks(drafted):
    office = drafted

    def find(sealed, files):
        public, _ = with_public_frame(sealed, office.stores.keyring.anchor_key)
        return leaks.find_leaks(public, files, load_salts(office.stores, sealed.edition), LAYOUT)

    return find


def in_a_receipt(text):
    return json.dumps({"payload": base64.b64encode(json.dumps(text).encode()).decode()})


def test_a_clean_edition_has_no_leak(staged, find_leaks):
    assert find_leaks(*staged) == []


@pytest.mark.parametrize(
    "disguise", [str, str.upper, json.dumps, in_a_receipt, lambda t: in_a_receipt(in_a_receipt(t))]
)
@pytest.mark.parametrize(
    ("private", "kind"),
    [
        ("acme-labs", "names"),
        ("numbat", "names"),
        ("index/survey", "names"),
        ("github:4242", "names"),
        ("https://example.org/zenith%2Fdunnart.git", "names"),
        ("&#110;umbat", "names"),
        (PIN, "commits"),
        (PIN[:7], "commits"),
        ("face2222", "commits"),
        ("peek_state", "tool names"),
        ("read_file", "tool names"),
        ("src/wombat.py", "paths"),
        ("Deploy gate: ask Zoë first", "rule texts"),
        ("fatal: early EOF", "error texts"),
    ],
)
def test_a_private_string_is_found_and_never_quoted(staged, find_leaks, private, kind, disguise):
    sealed, files = staged
    found = find_leaks(sealed, {**files, "index.csv": files["index.csv"] + disguise(private).encode()})
    assert found and all(leak.startswith("index.csv holds") for leak in found)
    assert private.lower() not in " ".join(found).lower()
    if disguise is str:
        assert any(leak.endswith(kind) for leak in found)


@pytest.mark.parametrize(
    "text", ["open(target, 'w')", "unselected/repository", "bnVtYmF0", '"payload": "A"+x']
)
def test_so_is_any_text_that_no_edition_has(staged, find_leaks, text):
    sealed, files = staged
    assert find_leaks(sealed, {**files, "survey.csv": files["survey.csv"] + text.encode()})


def test_a_name_in_a_path_or_in_a_method_file_is_found(staged, find_leaks):
    sealed, files = staged
    assert find_leaks(sealed, {**files, "numbat.json": b""}) == [
        "a file that no edition has holds 1 private names"
    ]
    method = next(path for path in files if path.startswith("methods/"))
    assert find_leaks(sealed, {**files, method: files[method] + b"# numbat"})


@pytest.mark.parametrize("table", ["index", "survey"])
def test_a_weeks_salt_is_found(drafted, staged, find_leaks, table):
    sealed, files = staged
    salt = load_salts(drafted.stores, sealed.edition)[table]
    assert find_leaks(sealed, {**files, "index.csv": files["index.csv"] + salt.encode()}) == [
        "index.csv holds 1 private salts"
    ]
    own = repository_salt(salt, MEMBERS[-1].key)
    assert find_leaks(sealed, {**files, "survey.csv": files["survey.csv"] + own.encode()})


@pytest.mark.parametrize("where", ["cell", "note"])
def test_a_name_in_a_parquet_file_is_found(staged, find_leaks, where):
    sealed, files = staged
    table, changed = polars.read_parquet(files["index.parquet"]), io.BytesIO()
    if where == "cell":
        table = table.with_columns(not_scored=polars.lit("numbat"))
    table.write_parquet(changed, metadata={"of": "numbat"} if where == "note" else None)
    assert find_leaks(sealed, {**files, "index.parquet": changed.getvalue()}) == [
        "index.parquet holds 1 private names"
    ]


def test_a_commit_of_64_digits_is_not_taken_for_a_digest(office, find_leaks):
    sealed = drafted_and_sealed(office.stores, record(office.stores, [member("acme/numbat", pin="5a" * 32)]))
    assert find_leaks(sealed, {"index.csv": b"5a" * 32}) == ["index.csv holds 1 private commits"]


def test_common_words_and_topics_as_names_do_not_block_a_clean_week(office):
    names = ["index/survey", "agent/census", "present/absent", "a/1", "2026/w10", "statement/v1", "true/null"]
    names += ["langchain-ai/langchain", "modelcontextprotocol/python-sdk", "methods/tools-v1"]
    members = [
        member(n, tool("score", own="file_write", file="index.json"), zombies=["id: 1"]) for n in names
    ]
    frame = {**load_frame(), "strata": [{"name": "langchain", "query": "topic:langchain"}]}
    publish_week(office.stores, members, frame=frame)
    assert office.verify().checked["rows"] == len(names)


def test_a_frame_that_reached_the_files_with_its_own_words_withholds_the_week(office, monkeypatch):
    files = staging.edition_files
    frame = {**load_frame(), "strata": [{"name": "one", "query": "org:zenith"}]}
    monkeypatch.setattr(staging, "edition_files", lambda r, *rest: files(replace(r, frame=frame), *rest))
    with pytest.raises(Withheld, match=r"frame\.json holds 1 private names"):
        publish_week(office.stores, MEMBERS, frame=frame)
    assert office.stores.public.keys() == []


def test_the_publish_step_scans_what_it_is_about_to_copy(office):
    sealed = drafted_and_sealed(office.stores, record(office.stores, MEMBERS))
    (key,) = (key for key in office.stores.private.keys("drafts") if key.endswith("index.csv"))
    office.stores.private.put(key, b"numbat")
    with pytest.raises(Withheld, match=r"index\.csv holds 1 private names"):
        publish.publish(office.stores, sealed, NOW)
    assert office.stores.public.keys() == []


@pytest.mark.parametrize(
    ("reason", "names"),
    [
        ("A parser fault was mended.", False),
        ("", False),
        ("Numbat's clone had failed.", True),
        ("asked for by ACME labs", True),
        ("the survey was wrong", True),
        (f"misread {PIN[:8]}", True),
        ("left out former/member", True),
    ],
)
def test_a_reason_may_name_nobody(reason, names):
    assert mentions(MEMBERS, reason) is names
