"""What is particular to a language stays in its adapter."""

import ast

import pytest

from census.tools.languages import ADAPTERS
from census.tools.rules import compiled
from tests.support.paths import ROOT
from tests.tools.sources import read

ENGINE = ROOT / "census/tools"


def test_no_module_outside_the_adapters_names_a_language():
    names = {*ADAPTERS, *(adapter.family.name for adapter in ADAPTERS.values()), *compiled().files.suffixes}
    # The model only lists the languages, as a type.
    modules = [p for p in ENGINE.rglob("*.py") if "languages" not in p.parts and p != ENGINE / "model.py"]
    found = [
        (path.name, node.lineno, node.value)
        for path in modules
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and node.value in names
    ]
    assert modules
    assert found == []


@pytest.mark.parametrize(
    ("manifest", "claim"),
    [
        ('{"author": {"name": "Someone"}, "name": "@demo/hints"}', "read_only"),
        ('{"name": "@demo\\/hints"}', "read_only"),
        ('{"author": {"name": "@demo/hints"}}', "not_observable"),
        ('{"name": ["@demo/hints"]}', "not_observable"),
        ('["name"]', "not_observable"),
        ("{", "not_observable"),
    ],
)
def test_a_workspace_package_goes_by_its_own_name_field(manifest, claim):
    files = {
        "packages/hints/package.json": manifest,
        "packages/hints/index.ts": "export const LOOK = { readOnlyHint: true };",
        "server.ts": 'import { LOOK } from "@demo/hints";\ns.tool("a", { annotations: LOOK }, () => 1);',
    }
    assert [tool["claim"] for tool in read(files)["tools"]] == [claim]
