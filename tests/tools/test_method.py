"""The method is frozen: its file, and what it says of the golden source tree."""

import hashlib
import re
from pathlib import Path

import rfc8785

from census import methods
from tests.tools.golden import EXPECTED, FILES
from tests.tools.sources import read, states

# Once a version is released these never move. A changed result is a new version with a new file.
METHOD_SHA256 = "7bfe2f3be2cc7972ff98b699352127fc479a30e94666c0c99efb24c3ea37cf90"
GOLDEN_SHA256 = "d403c61118094925abf86764a34c605d0ba5c22ac7ee5374bbb1ce9d46167cc4"


def test_golden_tree():
    reading = read(FILES)
    assert states(reading) == EXPECTED
    assert set(reading["adapters"].values()) == {"complete"}


def test_the_method_file_is_pinned():
    reading = read(FILES)
    assert (reading["method"], reading["method_sha256"]) == ("tools-v1", METHOD_SHA256)


def test_the_golden_results_are_pinned():
    assert hashlib.sha256(rfc8785.dumps(read(FILES)["tools"])).hexdigest() == GOLDEN_SHA256


def test_the_order_of_files_changes_nothing():
    assert read(dict(reversed(FILES.items()))) == read(FILES)


def test_the_manual_states_the_limits_of_the_method():
    manual = (Path(__file__).parents[2] / "docs/tools.md").read_text()
    stated = re.findall(r"^\| `(\w+)` \| ([\d,]+) \|", manual, re.MULTILINE)
    limits = methods.load(methods.TOOLS).data["limits"]
    assert {name: int(value.replace(",", "")) for name, value in stated} == limits
