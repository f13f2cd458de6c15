"""Confirm every walking zombie of some repositories with plain git, and none of the reading's code."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from benchmarks.reading_common import CENSUS, LIST_HELP, git, measure, repositories


def doubts(repository: Path, reading: dict, finding: dict) -> list[str]:
    """What git does not bear out."""
    pin, retracted, returned = reading["commit"], finding["retracted_in"], finding["returned_in"]

    def lines(commit: str, file: str) -> list[str]:
        return [" ".join(line.split()) for line in git(repository, "show", f"{commit}:{file}").split("\n")]

    def stands(commit: str, file: str, number: int) -> bool:
        return lines(commit, file)[number - 1].endswith(finding["text"])

    # Wider than the scope on purpose: every scanned file at or below its folder.
    files = git(repository, "ls-tree", "-r", "-z", "--name-only", retracted, "--", *reading["files"])
    left = [
        line
        for file in files.split("\0")[:-1]
        if file.startswith(finding["scope"])
        for line in lines(retracted, file)
    ]
    claims = {
        "it stood before the retraction": stands(
            f"{retracted}~1", finding["retracted_file"], finding["retracted_line"]
        ),
        "the retraction left no copy": not any(line.endswith(finding["text"]) for line in left),
        "it stands in the return": stands(returned, finding["returned_file"], finding["returned_line"]),
        "it stands at the pin": stands(pin, finding["file"], finding["line"]),
        "the return follows the retraction": git(repository, "merge-base", retracted, returned).strip()
        == retracted,
        "the return is on the first-parent line": returned
        in git(repository, "rev-list", "--first-parent", pin),
    }
    return [claim for claim, holds in claims.items() if not holds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, help=LIST_HELP)
    totals: Counter[str] = Counter()
    for repository, commit in repositories(parser.parse_args().list):
        reading = measure(CENSUS, "read", repository, "--at", commit, "--json").document
        walking = [finding for finding in reading["findings"] if finding["state"] == "walking"]
        totals.update(
            {"repositories": 1, reading["not_scored"] or "scored": 1, "with a zombie": int(bool(walking))}
        )
        for finding in walking:
            found = doubts(repository, reading, finding)
            totals["lines in doubt" if found else "lines confirmed"] += 1
            if found:
                print(
                    f"{repository} {finding['file']}:{finding['line']}: not shown that {found}",
                    file=sys.stderr,
                )
    for name, total in totals.items():
        print(f"{total:6} {name}")
    sys.exit(totals["lines in doubt"] > 0)


if __name__ == "__main__":
    main()
