"""Whole invented repositories, each with the outcome that its tools must have."""

import tomllib
from pathlib import Path

import pytest

from census.tools.reading import read_sources

FILES = ("behaviour_cases.toml", "definition_cases.toml")
CASES = {
    name: case
    for file in FILES
    for name, case in tomllib.loads(Path(__file__).with_name(file).read_text()).items()
}


@pytest.mark.parametrize("name", CASES)
def test_scripted_case(name):
    case = CASES[name]
    reading = read_sources([(p, text.encode()) for p, text in case["files"].items()], all_paths=case["files"])
    gaps = {gap["kind"] for gap in reading["gaps"]}
    for tool in reading["tools"]:
        word = {"read_only": tool["deep_verdict"], "not_observable": "unclear"}.get(
            tool["claim"], tool["claim"]
        )
        assert word in case["expect"][tool["name"]].split("|")
    is_whole = sorted(tool["name"] for tool in reading["tools"]) == sorted(case["expect"])
    assert is_whole or gaps & set(case.get("or_gap", "").split("|"))
    assert (
        gaps & set(case["gap"].split("|"))
        if "gap" in case
        else "or_gap" in case or "unmatched_hints" not in gaps
    )
