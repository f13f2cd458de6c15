"""What the benchmarks of the two readings share: a list of repositories, and the cost of one command."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

CENSUS = str(Path(sys.executable).with_name("census"))
LIST_HELP = "a text file with a line for each repository: its folder, then a tab and a commit if not HEAD"


class Run(NamedTuple):
    document: Any
    cpu_seconds: float  # user and system, with every process that the command waited for
    peak_megabytes: float  # of the largest of those processes


def measure(*command: str | Path) -> Run:
    """Run a command that prints JSON."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    return Run(json.loads(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def git(repository: Path, *arguments: str | Path, stdin: str = "") -> str:
    command = ["git", "-C", repository, *arguments]
    done = subprocess.run(command, input=stdin.encode(), capture_output=True, check=True)
    return done.stdout.decode("utf-8", "replace")


def repositories(listing: Path) -> list[tuple[Path, str]]:
    """Each folder with the full id of its commit."""
    rows = [line.partition("\t") for line in listing.read_text().splitlines() if line.strip()]
    return [(Path(folder), git(Path(folder), "rev-parse", at or "HEAD").strip()) for folder, _, at in rows]
