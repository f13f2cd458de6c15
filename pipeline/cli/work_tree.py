"""Opening the user's work tree for `check`, `retire` and `allow`."""

import contextlib
import os
import re
import subprocess
import time
from dataclasses import replace
from pathlib import Path

from census.git.environment import git_program
from census.git.worktree import Snapshot, WorkTree
from census.maintain.check import is_read

_MERGE_HEAD = re.compile(r"GITHEAD_([0-9a-fA-F]{40,64})")


def open_work_tree(path: Path) -> WorkTree:
    """Open it with what git tells a hook, and with what the user's git settings say of its files."""
    # Git runs pre-merge-commit before it writes MERGE_HEAD, and names the other parents only here.
    merging = tuple(found[1] for name in os.environ if (found := _MERGE_HEAD.fullmatch(name)))
    index = os.environ.get("GIT_INDEX_FILE")
    configured = _setting("--global", "--includes", "--type=path", "core.excludesFile")
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "git/ignore"
    tree = WorkTree.open(path, Path(index).absolute() if index else None, Path(configured or usual), merging)
    symlinks = _setting("--type=bool", "core.symlinks", git_dir=tree.repo.git_dir)
    return replace(tree, has_symlinks=symlinks != "false")


def _setting(*query: str, git_dir: Path | None = None) -> str:
    """Ask the user's own git, since every other git process here runs without the user's settings."""
    asked = [git_program(), *([f"--git-dir={git_dir}"] if git_dir else []), "config", "--get", *query]
    return os.fsdecode(subprocess.run(asked, capture_output=True, check=False).stdout.removesuffix(b"\n"))


def snapshot(tree: WorkTree, *, staged: bool = False) -> contextlib.AbstractContextManager[Snapshot]:
    return tree.snapshot(int(time.time()), staged=staged, is_wanted=is_read)
