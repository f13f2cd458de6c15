"""CPU time and memory of `census tools` on a made-up repository, and on one with ten times the files."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.reading_common import CENSUS, measure
from tests.support.repos import build, line
from tests.tools.golden import EXPECTED, FILES


def tree(copies: int) -> dict[str, str]:
    """Copies of the golden sources. All use the same names, the worst case for finding a tool's body."""
    return {
        f"p{n}/{path}": text + " " * (n % 40) + "\n" * (n // 40)
        for n in range(copies)
        for path, text in FILES.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=100)
    copies = parser.parse_args().copies
    for size in (1, copies, 10 * copies):
        with tempfile.TemporaryDirectory() as folder:
            files = tree(size)
            build(Path(folder), line(files))
            run = measure(CENSUS, "tools", folder, "--json")
        tools = run.document["tools"]
        right = sum((t["claim"], t["verdict"], t["deep_verdict"]) == EXPECTED[t["name"]] for t in tools)
        print(
            f"{len(files)} files: {right} of {size * len(EXPECTED)} tools read as expected, "
            f"{run.cpu_seconds:.2f} s, {run.peak_megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
