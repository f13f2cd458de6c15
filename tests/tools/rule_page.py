"""Writes docs/tool-rules.md from the method file: python -m tests.tools.rule_page"""

from census import methods
from tests.support.paths import ROOT

PAGE = ROOT / "docs/tool-rules.md"
LANGUAGES = {"python": "Python", "ecmascript": "TypeScript and JavaScript", "go": "Go"}
FENCES = {"python": "python", "ecmascript": "js", "go": "go"}

OPENING = """\
# Tool rules

Every rule of `{name}`, by the id that a finding shows. [Tools](tools.md) explains how they are applied.
This page is generated from `census/methods/{name}.toml` by `python -m tests.tools.rule_page`, and the tests
run each example and lookalike. Patterns are Python regular expressions in verbose mode.
"""
SECTIONS = {
    "claim": (
        "Claims by annotation",
        "Examples are options of a tool's definition. The lowest rank wins. Keys are compared in lower\n"
        "case, without underscores and hyphens.",
    ),
    "description": (
        "Claims in the description",
        "These apply to one sentence at a time, and only when no annotation says anything.",
    ),
    "effect": (
        "Effects",
        "Examples are the body of a read-only tool whose caller gives `path` and `text`. In a pattern,\n"
        "`\\x01` stands for text that the caller supplies and `\\x00` for text that is not known.",
    ),
}
PATTERNS = {
    "key": "key",
    "read_only": "read-only value",
    "writes": "writing value",
    "sentence": "sentence",
    "callee": "callee",
    "matches": "argument",
}


def facts(rule):
    if "rank" in rule:
        return f" Rank {rule['rank']}."
    if "families" not in rule:
        return ""
    kind = f"Effect: `{rule['kind']}`" if "kind" in rule else "Exemption: `post_or_put`"
    only_deep = " Deep reading only." if rule.get("reading") == "deep" else ""
    return f"\n\n{kind}. {', '.join(LANGUAGES[family] for family in rule['families'])}.{only_deep}"


def section_of(table, rule):
    fence = FENCES[rule["families"][0]] if table == "effect" else "python" if table == "claim" else "text"
    mark = "//" if fence in ("js", "go") else "#"
    patterns = "\n".join(f"{label}: {rule[key].strip()}" for key, label in PATTERNS.items() if key in rule)
    return (
        f"### {rule['id']}\n\n{rule['summary']}{facts(rule)}\n\n"
        f"```{fence}\n{mark} matched\n{rule['example']}\n\n{mark} left alone\n{rule['lookalike']}\n```\n\n"
        f"```text\n{patterns}\n```\n"
    )


def page():
    method = methods.load(methods.TOOLS)
    parts = [OPENING.format(name=method.name)]
    for table, (title, lead) in SECTIONS.items():
        parts += [f"## {title}\n\n{lead}\n", *(section_of(table, rule) for rule in method.data[table])]
    parts.append(
        "## Commands\n\nA subprocess rule judges its command line by the first of these lists that matches.\n"
        "A fixed command on none of them counts in a tool's own body, and not below it.\n"
    )
    for name in ("dry_runs", "writes", "read_only"):
        parts.append(f"### {name}\n\n```text\n{method.data['commands'][name].strip()}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page())
