"""A checkout without symlinks reads like one with them."""

import pytest

from census.maintain.check import walking
from census.zombies.reading import read_zombies
from pipeline.cli.rule_editing import line_at
from pipeline.cli.work_tree import open_work_tree, snapshot
from tests.support.repos import Link, build, git, line
from tests.zombies.scripts import DEPLOY, page

FILE = "guide/habits.md"
LINKS = {"CLAUDE.md": Link(FILE), "api/.claude/rules": Link("../../guide")}


@pytest.fixture(params=["true", "false"], ids=["with symlinks", "without"])
def checkout(request, tmp_path):
    build(tmp_path / "bare", line({**LINKS, FILE: page(DEPLOY)}, {FILE: page()}))
    git(tmp_path, "clone", "-c", f"core.symlinks={request.param}", "bare", "tree")
    return tmp_path / "tree"


def test_an_unchanged_checkout_is_its_commit(checkout):
    with snapshot(open_work_tree(checkout)) as now:
        assert not now.uncommitted


def test_a_return_behind_a_link_is_found(checkout):
    (checkout / FILE).write_text(page(DEPLOY))
    with snapshot(open_work_tree(checkout)) as now:
        assert [(f["file"], f["text"]) for f in walking(read_zombies(now.repo, now.commit))] == [
            (FILE, DEPLOY)
        ]


@pytest.mark.parametrize("path", ["CLAUDE.md", "api/.claude/rules/habits.md"])
def test_a_place_is_followed_through_links(checkout, monkeypatch, path):
    monkeypatch.chdir(checkout)
    assert line_at(f"{path}:3")[1:] == (FILE, 3)


def test_a_link_that_was_replaced_by_a_file_is_a_file_where_symlinks_exist(tmp_path):
    build(tmp_path / "bare", line({**LINKS, FILE: page()}))
    git(tmp_path, "clone", "bare", "tree")
    (tmp_path / "tree/CLAUDE.md").unlink()
    (tmp_path / "tree/CLAUDE.md").write_text(page(DEPLOY))
    with snapshot(open_work_tree(tmp_path / "tree")) as now:
        assert read_zombies(now.repo, now.commit)["rules"] == 3
