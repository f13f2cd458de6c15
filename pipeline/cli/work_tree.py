"""Opening the user's work tree for `check`, `retire` and `allow`."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

from census.git.environment import git_program
from census.git.worktree import Snapshot, WorkTree
from census.maintain.check import is_read


def open_work_tree(path: Path) -> WorkTree:
    """With the index that git gives a hook, and the ignore list from the user's own git settings."""
    index = os.environ.get("GIT_INDEX_FILE")
    asked = [git_program(), "config", "--global", "--includes", "--type=path", "--get", "core.excludesFile"]
    configured = subprocess.run(asked, capture_output=True, check=False).stdout.removesuffix(b"\n")
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "git/ignore"
    ignore_file = Path(os.fsdecode(configured)) if configured else usual
    return WorkTree.open(path, Path(index).absolute() if index else None, ignore_file)


def snapshot(tree: WorkTree, *, staged: bool = False) -> contextlib.AbstractContextManager[Snapshot]:
    return tree.snapshot(int(time.time()), staged=staged, is_wanted=is_read)
