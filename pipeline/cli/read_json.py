"""What `census read` does, short of wording it for people. It starts quickly, as it needs no click."""

import gc
import json
import sys
import time
from pathlib import Path

from census.git.repository import Repository
from census.zombies.model import ZombieReading, days_walking
from census.zombies.proof import confirming_commands
from census.zombies.reading import read_zombies

_DAY = 86_400


def read(path: Path, revision: str) -> ZombieReading:
    repo = Repository.open(path)
    # The reading makes many small objects and next to no garbage, so looking for it only costs time.
    gc.disable()
    reading = read_zombies(repo, repo.resolve(revision))
    gc.freeze()  # or Python would look once more as it exits
    return reading


def end_of_day(moment: float | None = None) -> int:
    """The last second of that day in UTC, by default today. Days walking are then calendar days."""
    return int(time.time() if moment is None else moment) // _DAY * _DAY + _DAY - 1


def print_reading(reading: ZombieReading, as_of: int) -> None:
    findings = [
        {
            **finding,
            "days_walking": days_walking(finding, as_of),
            "confirm": [command for command, _ in confirming_commands(finding)],
        }
        for finding in reading["findings"]
    ]
    sys.stdout.write(json.dumps({**reading, "findings": findings}, indent=2) + "\n")
    sys.stdout.flush()


def exit_status(reading: ZombieReading) -> int:
    if reading["not_scored"]:
        return 3
    return 1 if reading["inputs"]["walking"] else 0


def run_if_plain(arguments: list[str]) -> int | None:
    """Answer `FOLDER [--at REV] --json` with its exit status. Anything else is left to click."""
    match [argument for argument in arguments if argument != "--json"]:
        case [folder]:
            revision = "HEAD"
        case [folder, "--at", revision]:
            pass
        case _:
            return None
    if folder.startswith("-") or not Path(folder).is_dir():
        return None
    reading = read(Path(folder), revision)
    print_reading(reading, end_of_day())
    return exit_status(reading)
