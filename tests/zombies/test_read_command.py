"""`census read`, as a maintainer and as a script meet it."""

import json
import shlex
import subprocess
import sys

import pytest

from tests.support.cli import census
from tests.support.repos import build, git, line
from tests.zombies.scripts import DEPLOY, PROSE, TESTS, claude, page, there_and_back

ZOMBIE = line(*there_and_back("CLAUDE.md"))

REPORT = """\
Commit {c3}, method zombies-v3 ({method})
Scanned the history of 1 file:
  CLAUDE.md

Walking: retracted, back, and in force: 1

  CLAUDE.md:3  deploy: run migrations by hand
    retracted  {c2} on 2026-01-03
    returned   {c3} on 2026-01-04
    how        revert: by the exact reverse of the retracting change
    walking    10 days
    confirm    git show '{c2}~1:CLAUDE.md'  # it is on line 3
               git show {c2}:CLAUDE.md  # it is gone
               git show {c3}:CLAUDE.md  # it is back on line 3

  revert: If the revert was meant for other changes in that commit, make the retraction again by itself.
  To remove a line from every file of its scope: census retire CLAUDE.md:3 --reason TEXT
  If it is meant to be back: census allow CLAUDE.md:3 --reason TEXT

Score 67 of 100, over 2 rules (66% of 3 lines)
From 1 walking event and, in the year before the commit, 1 revival and 1 retraction (0 kept).
100 means only that no zombie was found among structured rules. It does not mean that the
rules are right, consistent or followed, and the other lines are not scored.
"""


def test_the_report(tmp_path):
    ids = {name: commit[:12] for name, commit in build(tmp_path, ZOMBIE).items()}
    document = census("read", tmp_path, "--as-of", "2026-01-14", "--json").json
    result = census("read", tmp_path, "--as-of", "2026-01-14")
    assert result.out == REPORT.format(**ids, method=document["method_sha256"][:12])
    assert (result.status, document["findings"][0]["days_walking"]) == (1, 10)


@pytest.mark.parametrize(
    ("versions", "status", "says"),
    [
        ([page()], 0, "100 means only"),
        ([page(DEPLOY), page(), page(DEPLOY), page()], 0, "Laid to rest"),
        (
            [page(DEPLOY), page(), page(f"{DEPLOY} <!-- census:allow robot broke -->")],
            0,
            "reason: robot broke",
        ),
        ([page(DEPLOY), page(), page("deploy: daily")], 0, f"was        {DEPLOY}"),
        ([page(), {"CLAUDE.md": None}, page()], 0, "a lost file was put back (not scored): 1"),
        ([page() + "```\n"], 0, "Warning: CLAUDE.md:4 opens a code fence that is never closed"),
        (["Only prose."], 3, "Not scored: no_structured_rules"),
        ([{"app.py": ""}], 3, "Not scored: no_instruction_files"),
    ],
)
def test_outcomes(tmp_path, versions, status, says):
    build(tmp_path, line(*versions))
    result = census("read", tmp_path)
    assert says in result.out
    assert result.status == census("read", tmp_path, "--json").status == status


def test_a_shallow_clone_gets_the_next_step(tmp_path):
    (tmp_path / "shallow").write_text(build(tmp_path, ZOMBIE)["c3"] + "\n")
    result = census("read", tmp_path)
    assert result.status == 3
    assert "git fetch --unshallow" in result.out
    assert "100" not in result.out.split()


def test_the_commands_confirm_each_finding(tmp_path):
    odd = "it's $(odd)/AGENTS.md"
    commits = [
        *line({odd: f"- {TESTS}", **claude(DEPLOY)}, {odd: None}, {odd: page(TESTS, "a: b")}),
        ("side", ["c3"], claude()),
        ("merge", ["c3", "side"], {}),
    ]
    build(tmp_path, commits)
    findings = census("read", tmp_path, "--json").json["findings"]
    assert [(f["text"], f["overridden"]) for f in findings] == [(TESTS, False), (DEPLOY, True)]
    for finding in findings:
        shown = [git(tmp_path, *shlex.split(command)[1:]) for command in finding["confirm"]]
        assert [finding["text"] in output for output in shown] == [True, False, True]
    assert "a merge that overrode the retraction" in census("read", tmp_path).out


def test_a_folder_of_a_work_tree_and_an_earlier_commit(tmp_path):
    build(tmp_path / "bare", line(*there_and_back("api/AGENTS.md")))
    git(tmp_path, "clone", "bare", "work")
    assert census("read", cwd=tmp_path / "work/api").status == 1
    assert census("read", tmp_path / "work", "--at", "HEAD~1", "--json").json["score"] == 100


def test_every_file_is_listed_and_ended_findings_are_abridged_unless_all_is_asked(tmp_path):
    files = [f"d{n:02}/AGENTS.md" for n in range(12)]
    build(tmp_path, line(*(dict.fromkeys(files, text) for text in (page(DEPLOY), page()) * 2)))
    out = census("read", tmp_path).out
    assert "".join(f"  {file}\n" for file in files) in out
    assert "and 2 more (--all lists them)" in out
    assert census("read", tmp_path, "--all").out.count("    ended      ") == 12


def test_a_generators_line_gets_no_advice_to_edit_it(tmp_path):
    block = f"<!-- BEGIN TOOL -->\n- {DEPLOY}\n<!-- END TOOL -->\n"
    build(tmp_path, line(page() + block, page(), page() + block))
    out = census("read", tmp_path).out
    assert ("generator's setting" in out, "census retire" in out) == (True, False)
    assert "generator's setting" in census("read", tmp_path, "--json").json["findings"][0]["advice"]


def test_wide_lists_lines_and_leaves_the_exit_status(tmp_path):
    build(tmp_path / "r", line(page(*PROSE), page(), page(*PROSE), {".claude/commands/a.md": "Go."}))
    result = census("read", tmp_path / "r", "--wide", "--sarif", tmp_path / "sarif")
    assert result.status == 0
    for words in "(not scored): 3", PROSE[0], "2 more lines of that file", "  .claude/commands/a.md\n":
        assert words in result.out
    assert PROSE[2] in census("read", tmp_path / "r", "--wide", "--all").out
    results = json.loads((tmp_path / "sarif").read_text())["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["line-came-back"] * 3
    document = census("read", tmp_path / "r", "--wide", "--json").json
    assert [(f["text"], len(f["confirm"])) for f in document["wide"]["findings"]] == [(p, 3) for p in PROSE]
    assert {**document, "wide": None} == census("read", tmp_path / "r", "--json").json


def test_a_wide_reading_that_fails_says_so_beside_the_score(tmp_path):
    skills = ({"a/SKILL.md": text, **claude()} for text in ("one", "x" * 300_000, "one"))
    build(tmp_path, line(*skills))
    result = census("read", tmp_path, "--wide")
    assert (result.status, "came back" in result.out) == (0, False)
    assert "The wide reading could not be made: over_limit" in result.out
    assert "Score 100" in result.out


def test_text_from_the_repository_cannot_act_in_a_terminal(tmp_path):
    rule, file = "title: \x1b]0;owned\x07 \u202e", "\x1b[2J/AGENTS.md"
    build(tmp_path, line({file: page(rule)}, {file: page()}, {file: page(rule)}))
    out = census("read", tmp_path).out
    assert "\\x1b]0;owned" in out
    assert out.replace("\n", "").isprintable()


@pytest.mark.parametrize("as_json", [[], ["--json"]])
@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["missing"], "does not exist"),
        (["plain"], "is not a git repository"),
        (["empty"], "is empty"),
        (["repo", "--at", "nowhere"], "no commit called 'nowhere'"),
        (["repo", "--at", "--all"], "no commit called '--all'"),
        (["repo", "--as-of", "soon"], "--as-of"),
    ],
)
def test_errors(tmp_path, arguments, says, as_json):
    (tmp_path / "plain").mkdir()
    git(tmp_path, "init", "empty")
    build(tmp_path / "repo", ZOMBIE)
    result = census("read", *arguments, *as_json, cwd=tmp_path)
    assert (result.status, says in result.err) == (2, True)
    assert says in result.json["error"] if as_json else not result.out


def test_output_that_nobody_reads_gives_no_traceback(tmp_path):
    build(tmp_path, ZOMBIE)
    command = [sys.executable, "-m", "pipeline", "read", tmp_path, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 2)


def test_the_plain_json_call_gives_the_same_without_heavy_imports(tmp_path):
    build(tmp_path, ZOMBIE)

    def run(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "pipeline", "read", tmp_path, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        modules = {entry.rpartition("|")[2].strip() for entry in done.stderr.splitlines()}
        return done.returncode, done.stdout, modules & {"boto3", "click", "dagster", "git", "polars", "rich"}

    status, out, heavy = run("--at", "main", "--json")
    assert (status, heavy) == (1, set())
    assert run("--at=main", "--json") == (status, out, {"click"})
