"""Opening the user's work tree for `check`, `retire` and `allow`, and changing a rule in it."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import click

from census.errors import CensusError
from census.git.environment import git_program
from census.git.worktree import Snapshot, WorkTree
from census.maintain.check import is_read
from census.maintain.rules import Rule, find_rule
from pipeline.cli.output import json_option

Command = TypeVar("Command", bound=Callable[..., None])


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


def rule_options(command: Command) -> Command:
    reason = click.option("--reason", required=True, metavar="TEXT", help="Why, for whoever meets it next.")
    return click.argument("place", metavar="FILE:LINE")(reason(json_option(command)))


def rule_at(place: str) -> tuple[Path, Rule]:
    """The root of the work tree, and the rule at FILE:LINE."""
    parts = re.fullmatch(r"(.+):([1-9][0-9]{0,8})", place, re.DOTALL)
    if parts is None:
        raise CensusError(f"{place!r} is not FILE:LINE.", "For example: CLAUDE.md:12")
    file = Path(parts[1])
    # `census read` shows paths from the root, wherever it is run.
    if not file.exists() and not file.is_absolute():
        with contextlib.suppress(CensusError):
            file = open_work_tree(Path()).root / file
    if not file.is_file():
        raise CensusError(f"{parts[1]} is not a file.", "Give FILE:LINE as `census read` shows it.")
    tree = open_work_tree(file.parent)
    if not file.resolve().is_relative_to(tree.root):
        raise CensusError(f"{parts[1]} leads out of the repository.", "Only files inside it are changed.")
    with snapshot(tree) as now:
        return tree.root, find_rule(
            tree.root, now, file.resolve().relative_to(tree.root).as_posix(), int(parts[2])
        )


def write_files(root: Path, contents: Mapping[str, bytes]) -> None:
    """Every file is written beside its place before any takes it, so that a full disk changes none."""
    with contextlib.ExitStack() as cleanup:
        written = {}
        for name, data in contents.items():
            path = root / name
            if path.resolve() != path:
                raise CensusError(f"{name} is reached through a symlink.", "Nothing was changed.")
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=path.parent)))
            written[path] = folder / "new"
            written[path].write_bytes(data)
            if path.exists():
                shutil.copymode(path, written[path])
        for path, new in written.items():
            new.replace(path)


def places(rule: Rule) -> list[str]:
    return [f"{file}:{number}" for file, numbers in rule.copies.items() for number in numbers]
