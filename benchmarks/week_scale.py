"""How a week grows with ten times the repositories, and whether the clone cache keeps to its limit.

Usage: python -m benchmarks.week_scale
"""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from benchmarks.week_common import CORES, megabytes, run_week, storage
from tests.support.weeks import WEEK, agent_repo


def sources(folder: Path, size: int) -> list[Path]:
    """Each has its own rules and a tool. One in ten has a zombie, and one in twenty a contradicted tool."""
    paths = [folder / f"owner{n}" / f"agent{n}" for n in range(size)]
    with ThreadPoolExecutor(CORES) as threads:
        list(threads.map(lambda n: agent_repo(paths[n], zombie=n % 10 == 0, writes=n % 20 == 0), range(size)))
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=200, help="the smaller cohort")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cohort = sources(folder / "sources", 10 * size)
        small = run_week(folder / "small", cohort[:size], WEEK)
        print(f"{size:>6,}  {small}\n  {storage(folder / 'small')}", flush=True)
        large = run_week(folder / "large", cohort, WEEK)
        print(f"{len(cohort):>6,}  {large}\n  {storage(folder / 'large')}")
        time, memory = large.seconds / small.seconds, large.peak_megabytes / small.peak_megabytes
        cpu = large.cpu_seconds / small.cpu_seconds
        print(f"{time:.1f}x the time, {cpu:.1f}x the CPU, {memory:.2f}x the memory", flush=True)

        needed = megabytes(folder / "small/cache", on_disk=True)
        limit, peak = max(1, int(needed / 4)), 0.0
        with ThreadPoolExecutor(1) as thread:
            run = thread.submit(run_week, folder / "tight", cohort[:size], WEEK, CENSUS_CACHE_MEGABYTES=limit)
            while not wait([run], 0.2).done:
                peak = max(peak, megabytes(folder / "tight/cache/clones", on_disk=True))
        same = all(
            json.loads(run.result().output)[key] == json.loads(small.output)[key]
            for key in ("index", "survey")
        )
        print(
            f"{size:,} need a cache of {needed:.1f} MB. With a limit of {limit} MB it peaked at {peak:.1f} MB"
        )
        print(f"        {run.result()}  same figures: {same}")


if __name__ == "__main__":
    main()
