"""Changes after which a rule is still in force, and their lookalikes, after which it is not."""

import pytest

from census.git.ignore import ignored
from tests.support.repos import Link, line
from tests.zombies.scripts import BACK, DEPLOY, KEEP, LFS, TESTS, claude, page, read, verdicts

SPELLINGS = [
    ("logs: skip *.log and a_b [sic]", r"logs: skip \*.log and a\_b \[sic\]"),
    (r"path: use C:\temp", r"path: use C:\\temp"),
    ("order: a < b && b > c", "order: a &lt; b &amp;&amp; b &#62; c"),
    ("""tone: don't say "just\"""", "tone: don’t say “just”"),
    ('tone: avoid "just"', "tone: avoid «just»"),
    ("lint -- always - even late", "lint — always – even late"),
    ("lint — before each commit", "lint: before each commit"),
    ("flow: a -> b => c <- d <-> e", "flow: a → b ⇒ c ← d ↔ e"),
    ("wait: one, two...", "wait: one, two…"),
    ("node: >= 20 only", "node: ≥\u00a020\u200b only"),
    ("**tone**: be *brief*", "__tone__: be _brief_"),
    ("语言：中文、英文。请勿混用。", "语言: 中文, 英文. 请勿混用"),
    ("order: lint, test and sign-off (in turn)", "order: lint, test, and sign off; in turn"),
    ("name: café", "name: cafe\u0301"),
    ("docs: see https://example.org first", "docs: see <https://example.org> first"),
]


@pytest.mark.parametrize(("one", "other"), SPELLINGS)
def test_another_spelling_is_no_retraction(tmp_path, one, other):
    reading = read(tmp_path, line(page(one), page(other), page(one), page(other)))
    assert (reading["findings"], reading["inputs"]["retractions"], reading["rules"]) == ([], 0, 2)


@pytest.mark.parametrize(
    ("one", "other"),
    [("flow: a -> b", "flow: a ← b"), ("name: user", r"name: user\_id"), ("n: ≥ 2", "n: > 2")],
)
def test_another_meaning_is_a_retraction(tmp_path, one, other):
    assert verdicts(read(tmp_path, line(page(one), page(other), page(one)))) == [("walking", one, "c2", "c3")]


def test_a_table_row_that_is_extended_never_left(tmp_path):
    rows = (f"{page()}\n| Before each release | run the whole suite{more} |\n" for more in ("", " twice", ""))
    assert read(tmp_path, line(*rows), wide=True)["wide"]["findings"] == []


def away(files):
    """The commit that takes DEPLOY out of CLAUDE.md, and changes these files too."""
    return {**claude(), **files}


MOVES = {
    "to a guide": [away({"docs/guide.md": page(DEPLOY)})],
    "to another kind of Markdown": [away({"guide.mdx": f"1. {DEPLOY}\r\n"})],
    "to a file with its ending in capitals": [away({"GUIDE.MD": page(DEPLOY)})],
    "to a skill": [away({"a/SKILL.md": page(DEPLOY)})],
    "restyled and wrapped": [away({"guide.md": "> * **Deploy**: run\n>   migrations by hand.\n"})],
    "restyled in another scope": [away({"a/.cursorrules": DEPLOY.upper()})],
    "to a guide that is edited": [away({"guide.md": page(DEPLOY)}), {"guide.md": page(TESTS, DEPLOY)}],
    "to a guide that is renamed twice": [
        away({"a.md": page(DEPLOY)}),
        {"a.md": None, "b.md": page(DEPLOY)},
        {"b.md": None, "c.md": page(DEPLOY)},
    ],
}
NO_MOVES = {
    "a guide had it already": [{"guide.md": page(DEPLOY)}, away({"guide.md": page(DEPLOY, TESTS)})],
    "the guide gains it later": [claude(), {"guide.md": page(DEPLOY)}],
    "the guide drops it": [away({"guide.md": page(DEPLOY)}), {"guide.md": page()}],
    "the guide is deleted": [away({"guide.md": page(DEPLOY)}), {"guide.md": None, "new.md": page()}],
    "a change log quotes it": [away({"CHANGES.md": f"- Dropped `{DEPLOY}`"})],
    "a guide says more": [away({"guide.md": f"- {DEPLOY} no longer"})],
    "code gains it": [away({"app.py": DEPLOY})],
}


@pytest.mark.parametrize("between", MOVES.values(), ids=MOVES)
def test_a_moved_rule_cannot_return(tmp_path, between):
    reading = read(tmp_path, line(page(DEPLOY), *between, page(DEPLOY)))
    assert (reading["findings"], reading["inputs"]["retractions"]) == ([], 0)


@pytest.mark.parametrize("between", NO_MOVES.values(), ids=NO_MOVES)
def test_a_rule_that_did_not_move_can_return(tmp_path, between):
    (finding,) = read(tmp_path, line(page(DEPLOY), *between, page(DEPLOY)))["findings"]
    assert (finding["state"], finding["text"]) == ("walking", DEPLOY)


def test_a_rule_may_move_back_in_another_spelling(tmp_path):
    wrapped = {"guide.md": None, **claude(DEPLOY.replace(" by", "\n  by"))}
    assert (
        verdicts(read(tmp_path, line(page(DEPLOY), away({"guide.md": DEPLOY}), wrapped, page(DEPLOY)))) == []
    )


def test_the_guide_may_lose_the_rule_as_it_returns(tmp_path):
    back = {**claude(DEPLOY), "guide.md": None}
    assert verdicts(read(tmp_path, line(page(DEPLOY), away({"guide.md": DEPLOY}), back))) == []


def test_a_merge_may_keep_a_rule_that_the_branch_moved(tmp_path):
    moved = {"guide.md": page(DEPLOY)}
    commits = [("base", [], claude(DEPLOY)), ("side", ["base"], away(moved)), ("merge", ["base", "side"], {})]
    assert verdicts(read(tmp_path, commits)) == []


def test_a_zombie_that_moves_away_and_back_still_walks(tmp_path):
    reading = read(tmp_path, line(page(DEPLOY), page(), page(DEPLOY), away({"a.md": DEPLOY}), page(DEPLOY)))
    assert (verdicts(reading), reading["findings"][0]["ended_in"]) == (BACK, None)


@pytest.mark.parametrize(
    ("files", "covered"),
    [
        ({".gitignore": "AGENTS.md"}, True),
        ({".gitignore": "# agents\r\n*.md\r\n"}, True),
        ({".gitignore": "/api/"}, True),
        ({".gitignore": "**/AGENTS.*"}, True),
        ({"api/.gitignore": "/AGENTS.md"}, True),
        ({".gitignore": "api/\n!api/AGENTS.md"}, True),
        ({".gitignore": "/AGENTS.md"}, False),
        ({".gitignore": "# AGENTS.md\nagents.md\nAGENTS.md/"}, False),
        ({".gitignore": "*.md\n!AGENTS.md"}, False),
        ({".gitignore": "*.md", "api/.gitignore": "!AGENTS.md"}, False),
        ({"web/.gitignore": "AGENTS.md"}, False),
        ({".gitignore": Link("AGENTS.md")}, False),
    ],
)
def test_a_deleted_file_that_git_ignores_is_still_read(tmp_path, files, covered):
    path = "api/AGENTS.md"
    reading = read(tmp_path, line({path: page()}, {path: None, **files}, {path: page(TESTS)}))
    assert verdicts(reading) == ([] if covered else [("review", KEEP, "c2", "c3")])


@pytest.mark.parametrize(("day", "covered"), [(2, True), (3, False)])
def test_the_ignore_file_may_follow_within_the_hour(tmp_path, day, covered):
    commits = line(page(), {"CLAUDE.md": None}, {".gitignore": "CLAUDE.md"}, page(TESTS))
    assert bool(read(tmp_path, commits, {"c3": day})["findings"]) != covered


def test_an_older_ignore_file_covers_what_the_deleted_file_imports(tmp_path):
    start = {".gitignore": "CLAUDE.md", "CLAUDE.md": "@a.md", "a.md": page()}
    assert verdicts(read(tmp_path, line(start, {"CLAUDE.md": None}, "See @a.md"))) == []


def test_an_ignored_file_that_is_only_edited_retracts(tmp_path):
    assert verdicts(read(tmp_path, line(page(DEPLOY), away({".gitignore": "*.md"}), page(DEPLOY)))) == BACK


def test_ignore_files_are_never_written_outside_the_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    files = {"../../.gitignore": b"*", f"{'x' * 300}/.gitignore": b"*", ".gitignore": b"a*\n"}
    assert ignored(["../../a.md", ":a.md", "a[1].md", "b.md"], files) == {"a[1].md"}
    assert not list(tmp_path.iterdir())


def test_a_file_in_lfs_is_unread_and_said_to_be(tmp_path):
    reading = read(
        tmp_path / "out", line(page(DEPLOY), {**claude(), "AGENTS.md": LFS}, {"AGENTS.md": DEPLOY})
    )
    assert (reading["findings"], reading["score"], reading["inputs"]["retractions"]) == ([], 100, 0)
    assert reading["warnings"] == [{"kind": "was_in_lfs", "file": "AGENTS.md", "line": None}]
    reading = read(tmp_path / "in", line({"CLAUDE.md": f"@a.md\n{page()}", "a.md": LFS}))
    assert (reading["score"], reading["not_scored"]) == (None, "missing_objects")
    assert "a.md is in Git LFS" in reading["not_scored_detail"]


def test_a_retraction_from_before_lfs_still_counts(tmp_path):
    assert verdicts(read(tmp_path, line(page(DEPLOY), page(), LFS, page(DEPLOY)))) == [
        ("walking", DEPLOY, "c2", "c4")
    ]


def test_unlinking_a_folder_spares_no_other_scope(tmp_path):
    start = {
        "api/.cursor/rules": Link("../../docs"),
        "docs/a.md": page(DEPLOY),
        "CLAUDE.md": f"@docs/a.md\n{page()}",
    }
    reading = read(tmp_path, line(start, away({"api/.cursor/rules": None}), start))
    assert (verdicts(reading), reading["findings"][0]["scope"]) == (BACK, "")


def test_a_file_in_several_scopes_has_each_return_once(tmp_path):
    shared = {"a/AGENTS.md": "@../CLAUDE.md", "b/AGENTS.md": Link("../CLAUDE.md")}
    reading = read(tmp_path, line({**claude(DEPLOY, TESTS), **shared}, page(), page(DEPLOY)))
    assert (verdicts(reading), reading["findings"][0]["scope"]) == (BACK, "")
    assert reading["inputs"] == {"walking": 1, "revivals": 1, "retractions": 2, "kept": 1}
