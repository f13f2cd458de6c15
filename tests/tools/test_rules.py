"""Each rule catches its example and leaves its lookalike alone, and the page of rules says so."""

import textwrap
from typing import get_args

import pytest

from census import methods
from census.tools.model import EffectKind
from tests.tools import rule_page
from tests.tools.sources import FRAMES, outcome, read, tool_with_body, tool_with_options

METHOD = methods.load(methods.TOOLS).data


def rules(table):
    return pytest.mark.parametrize(
        "rule", [rule for rule in METHOD[table] if "example" in rule], ids=lambda rule: rule["id"]
    )


@rules("claim")
def test_claim_rule(rule):
    assert tool_with_options(rule["example"])["claim_rule"] == rule["id"]
    assert tool_with_options(rule["lookalike"])["claim"] == "none"


@rules("description")
def test_description_rule(rule):
    tool = tool_with_options(f"description={rule['example']!r}")
    assert (tool["claim"], tool["claim_source"], tool["claim_rule"]) == (
        "read_only",
        "description",
        rule["id"],
    )
    assert tool_with_options(f"description={rule['lookalike']!r}")["claim"] == "none"


def with_example(rule, key):
    """Read a tool with one of a rule's examples as its body, beside any other tool that the rule needs."""
    if "beside" not in rule:
        return tool_with_body(rule[key], rule["families"][0])
    _, frame, indent = FRAMES["python"]
    sources = {
        f"{name}.py": frame.replace("BODY", textwrap.indent(rule[name], indent)) for name in (key, "beside")
    }
    return next(tool for tool in read(sources)["tools"] if tool["file"] == f"{key}.py")


@rules("effect")
def test_effect_rule(rule):
    caught, spared = (with_example(rule, key) for key in ("example", "lookalike"))
    if "kind" in rule:
        found = [(effect["rule"], effect["kind"], effect["reading"]) for effect in caught["effects"]]
        assert found == [(rule["id"], rule["kind"], rule.get("reading", "own_body"))]
    else:
        assert outcome(caught) == rule["reason"] != outcome(spared)
    assert spared["evidence"] == []


def test_only_the_first_eight_kinds_count_in_a_tools_own_body():
    own = {rule["kind"] for rule in METHOD["effect"] if "kind" in rule and "reading" not in rule}
    assert own == set(get_args(EffectKind)[:8])
    assert {rule["kind"] for rule in METHOD["effect"] if "kind" in rule} == set(get_args(EffectKind))


def test_the_accusing_rules_of_the_second_method_keep_their_ids_and_kinds():
    earlier, now = (
        {r["id"]: r.get("kind") for r in m["effect"]} for m in (methods.load("tools-v2").data, METHOD)
    )
    assert {(id_, kind) for id_, kind in earlier.items() if kind} <= now.items()


def test_ids_are_distinct():
    ids = [rule["id"] for table in rule_page.SECTIONS for rule in METHOD[table]]
    assert len(ids) == len(set(ids))


def test_the_page_is_current():
    assert rule_page.PAGE.read_text() == rule_page.page(), "Run: python -m tests.tools.rule_page"
