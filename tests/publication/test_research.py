"""`census export`, `census diff`, and the code on the manual's page for research."""

import re
import shutil

import duckdb
import polars as pl
import pytest

from census.disclosure.ledger import events
from census.disclosure.ledger.audit_chains import Attribution
from census.editions import columns
from tests.site.samples import FIRST, address, after, run_week
from tests.support import records
from tests.support.cli import census
from tests.support.paths import ROOT
from tests.support.records import member, tool
from tests.support.repos import git
from tests.vectors.forgery import FIXTURE

LAST = FIRST.plus(1)
PAGE = (ROOT / "docs/research.md").read_text()


@pytest.fixture
def two_weeks(home):
    """One finding is fixed after its notice, one is gained, and one repository gives way to another."""
    stores = records.new_stores(home)
    steady = [member(f"acme/steady{n}", tool("peek"), tool("quiet", "none")) for n in range(4)]
    zombie = member("acme/wombat", tool("=cmd()", "none"), zombies=["deploy: by hand"])
    before = [member("acme/quokka", tool("look", own="file_write")), member("acme/numbat", tool("scan"))]
    now = [member("acme/quokka", tool("look")), member("acme/numbat", tool("scan", deep="sql_write"))]
    run_week(stores, [*steady, zombie, *before, member("acme/bilby", tool("peek"))], FIRST)
    notice = Attribution("operator", after(FIRST, 2), "by mail")
    events.record(stores, "notified", [address(before[0])], notice, events.Details(days=90))
    run_week(stores, [*steady, zombie, *now, member("acme/dunnart", tool("quiet", "none"))], LAST)


def test_the_pages_code_gives_the_same_answers_in_polars_and_duckdb(two_weeks, tmp_path, monkeypatch):
    assert census("export", FIRST, LAST, "--out", tmp_path / "research").status == 0
    monkeypatch.chdir(tmp_path / "research")
    answers = []
    for python, sql in zip(
        *(re.findall(f"(?s)```{kind}\n(.*?)```", PAGE) for kind in ("python", "sql")), strict=True
    ):
        exec(python, names := {"pl": pl})
        answers.append(names["answer"].rows())
        assert duckdb.sql(sql).fetchall() == answers[-1]
    assert answers == [
        [("acme/numbat", 0, 1), ("acme/quokka", 1, 0)],
        [("mcp_sdk", 8, 12, 0.5)],
        [("walking", "revert", 1, 15.0)],
        [("acme/quokka", "look", "effect_removed", 5)],
    ]


def test_the_tables_have_their_documented_columns_and_no_formula(two_weeks, tmp_path):
    git(tmp_path, "init")
    done = census("export", FIRST, LAST.plus(1), "--out", tmp_path / "out", "--json").json
    assert git(tmp_path, "status", "--porcelain", "out") == ""
    assert (done["missing"], done["rows"]["repositories"]) == ([str(LAST.plus(1))], 16)
    for name in ("repositories", "tools", "zombies"):
        expected = [*columns.EXPORTED, *getattr(columns, name.upper())]
        assert pl.read_parquet(tmp_path / f"out/{name}.parquet").columns == expected
        assert pl.read_csv(tmp_path / f"out/{name}.csv").columns == expected
    assert "=cmd()" in pl.read_parquet(tmp_path / "out/tools.parquet")["tool"]
    assert "'=cmd()" in pl.read_csv(tmp_path / "out/tools.csv")["tool"]


def test_an_export_is_refused_inside_a_publication_or_without_weeks(two_weeks, home, tmp_path):
    shutil.copytree(FIXTURE / "public", tmp_path / "copy")
    (tmp_path / "link").symlink_to(home / "public")
    (tmp_path / "file").write_text("")
    for args, cause in (
        ((FIRST, "--out", home / "public/data"), "inside a public store"),
        ((FIRST, "--out", tmp_path / "link/data"), "inside a public store"),
        ((FIRST, "--out", tmp_path / "copy/data"), "inside a public store"),
        ((FIRST, "--out", tmp_path / "file"), "file"),
        ((LAST, FIRST, "--out", tmp_path / "out"), "comes after"),
        (("2025-W01", "--out", tmp_path / "out"), "no published week"),
    ):
        refused = census("export", *args)
        assert (refused.status, cause in refused.err, "unexpected" in refused.err) == (2, True, False), (
            refused.err
        )
    assert not list(tmp_path.rglob("tools.csv"))


def test_a_diff_tells_change_from_turnover(two_weeks):
    diff = census("diff", FIRST, LAST, "--json").json
    assert (diff["joined"], diff["left"], diff["both"]) == (["acme/dunnart"], ["acme/bilby"], 7)
    assert [one["repo"] for one in diff["gained"]] == ["acme/numbat"]
    assert [(one["repo"], one["why"]) for one in diff["lost"]] == [("acme/quokka", "effect_removed")]
    declaring = diff["rates"]["tools_with_claim"]
    assert declaring["before"] == declaring["now"]
    assert "1 joined, 1 left, 7 repositories in both" in census("diff", FIRST, LAST).out
    assert census("diff", FIRST, "2025-W01").status == 2
