"""A week of many tools: its time and memory from the readings on, its front page, and the ledger's growth.

Usage: python -m benchmarks.week_large

Pins and readings are put into the private store beforehand, so `census run` does all but clone and read.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks.week_common import NOWHERE, cost_of, megabytes, run_week
from census.basics.hashes import file_name, sha256
from census.cohort.addresses import github_address
from census.disclosure.ledger.weekly import open_entries
from census.editions.members import Member
from census.formats import documents
from census.formats.private import CachedReading, Pin
from census.git.repository import Repository
from census.tools.reading import read_sources
from census.weeks import Week
from census.zombies.reading import read_zombies
from resources.keys import unlock_stores
from resources.readings import reading_key
from resources.settings import Settings
from tests.support.weeks import WEEK, agent_repo

_HEAD = 'import requests\nfrom mcp.server.fastmcp import FastMCP\napp = FastMCP("x")\n'
_HINTS = ('annotations={"readOnlyHint": True}', 'annotations={"readOnlyHint": False}', "")
_BODIES = ("open(target).read()", "open(target, 'w').write('x')", "requests.post(target)")


def tool_reading(tools: int, *, contradicted: bool) -> str:
    """A third of the tools claim to be read-only, a third to write, and a third declare nothing."""
    source = _HEAD + "".join(
        f"@app.tool({_HINTS[n % 3]})\ndef SERIAL_tool{n}(target):\n"
        f"    return {_BODIES[1 if contradicted and not n else n % 3]}\n"
        for n in range(tools)
    )
    return json.dumps(read_sources([("src/SERIAL/server.py", source.encode())], "COMMIT"))


def members(scratch: Path, numbers: range, tools: int) -> Iterator[Member]:
    """One in ten has a zombie, and one in twenty a contradicted tool. No two readings are alike."""
    zombies = []
    for has_zombie in (False, True):
        if not (path := scratch / f"sample{has_zombie}").exists():
            agent_repo(path, zombie=has_zombie)
        repo = Repository.open(path)
        zombies.append(read_zombies(repo, repo.resolve()))
    surveys = [tool_reading(tools, contradicted=flag) for flag in (False, True)]
    for n in numbers:
        pin = sha256(str(n).encode())[:40]
        survey = json.loads(surveys[n % 20 == 0].replace("SERIAL", f"kit{n}").replace("COMMIT", pin))
        yield Member(*github_address(f"owner{n}/agent{n}", NOWHERE), pin, zombies[n % 10 == 0], tools=survey)


def prepare(home: Path, cohort: Iterator[Member]) -> list[str]:
    unlock_stores(Settings(home), create=True)
    names = []
    for member in cohort:
        stored = {
            f"pins/{WEEK}/{file_name([member.key, member.url])}.json": Pin(member.url, str(member.pin)),
            reading_key("zombies", member): CachedReading(dict(member.zombies or {})),
            reading_key("tools", member): CachedReading(dict(member.tools or {})),
        }
        for key, document in stored.items():
            (path := home / "private" / key).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(documents.dump(document, readable=False))
        names.append(member.name)
    return names


def measure_week(scratch: Path, size: int, tools: int) -> tuple[float, float]:
    home = scratch / f"home{size}"
    costs = {
        "run": run_week(
            home, prepare(home, members(scratch, range(size), tools)), WEEK, CENSUS_SHARD_SIZE=500
        )
    }
    env = {"PATH": os.environ["PATH"]}
    costs["verify"] = cost_of([sys.executable, "-m", "pipeline", "verify", home / "public"], env)
    parts = len(list(home.glob("public/weeks/*/*/survey*.csv")))
    page = (home / "public/index.html").stat().st_size
    public = megabytes(home / "public")
    print(f"{size:,} of {tools} tools: {parts} parts, {public:.0f} MB public, a front page of {page:,} bytes")
    for name, cost in costs.items():
        print(f"  {name:<10} {cost}", flush=True)
    if shutil.which("node"):
        print(
            f"  verify.mjs {cost_of(['node', home / 'public/verify.mjs', home / 'public'], env)}", flush=True
        )
    shutil.rmtree(home)
    return sum(cost.seconds for cost in costs.values()), sum(cost.cpu_seconds for cost in costs.values())


def measure_ledger(scratch: Path, size: int) -> None:
    """The first week, one in which nothing changes, and two in which some members are replaced."""
    stores, first = unlock_stores(Settings(scratch / f"ledger{size}"), create=True), 0
    for n, replaced in enumerate((0, 0, 10, 100)):
        week, first = Week.parse(WEEK).plus(n), first + replaced
        cohort = list(members(scratch, range(first, first + size), 3))
        open_entries(stores, week, cohort, week.cut_off + timedelta(days=1))
        event = stores.private.get(stores.private.keys("ledger")[-1]) or b""
        print(f"ledger of {size:,}, week {n + 1}, {replaced} replaced: {len(event):,} bytes", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[2_000, 20_000], help="the cohorts")
    parser.add_argument("--tools", type=int, default=30, help="in each repository")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        totals = [measure_week(Path(folder), size, arguments.tools) for size in arguments.sizes]
        time, cpu = (large / small for small, large in zip(totals[0], totals[-1], strict=True))
        print(f"Run and verify, the last cohort against the first: {time:.1f}x the time, {cpu:.1f}x the CPU")
        for size in arguments.sizes:
            measure_ledger(Path(folder), size)


if __name__ == "__main__":
    main()
