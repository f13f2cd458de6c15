"""Writes docs/tool-rules.md from the method file: python -m tests.tools.rule_page"""

import textwrap

from census import methods
from census.tools.models.packages import listed
from tests.support.paths import ROOT

PAGE = ROOT / "docs/tool-rules.md"
LANGUAGES = {
    "python": "Python",
    "ecmascript": "TypeScript and JavaScript",
    "go": "Go",
    "rust": "Rust",
    "dotnet": "C#",
    "jvm": "Java and Kotlin",
}
FENCES = {
    "python": "python",
    "ecmascript": "js",
    "go": "go",
    "rust": "rust",
    "dotnet": "csharp",
    "jvm": "java",
}

OPENING = """\
# Tool rules

Every rule of `{name}`, by the id that a finding shows. [Tools](tools.md) explains how they are applied.
This page is generated from `census/methods/{name}/` by `python -m tests.tools.rule_page`, and the tests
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
LISTS = {
    "Verbs": (
        "verbs",
        "The verb of a client's method or of a procedure is its first word, or follows a plural.",
        ("reads", "client_writes", "rpc_writes", "only_asks"),
    ),
    "Clients": (
        "clients",
        "A value is a client if its package's model says so, or if it is made in one of these ways.",
        ("made", "credentials"),
    ),
    "Harmless calls": (
        "harmless",
        "Besides what the models list as computing, these are no operations.",
        ("methods", "sets_up"),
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
    kind = f"Effect: `{rule['kind']}`" if "kind" in rule else f"Unknown because: `{rule['reason']}`"
    only_deep = " Deep reading only." if rule.get("reading") == "deep" else ""
    return f"\n\n{kind}. {', '.join(LANGUAGES[family] for family in rule['families'])}.{only_deep}"


def modelled(rule_id):
    """The names of the models' rows that name a rule."""
    rows = (row for model in methods.load(methods.TOOLS).data["model"] for row in model.get("call", []))
    return [name for row in rows if row.get("rule") == rule_id for name in listed(row["name"])]


def section_of(table, rule):
    if "example" not in rule:
        return f"### {rule['id']}\n\n{rule['summary']}\n"
    fence = FENCES[rule["families"][0]] if table == "effect" else "python" if table == "claim" else "text"
    mark = "#" if fence in ("python", "text") else "//"
    patterns = "\n".join(f"{label}: {rule[key].strip()}" for key, label in PATTERNS.items() if key in rule)
    names = textwrap.fill(
        " ".join(modelled(rule["id"])), 110, initial_indent="models: ", break_on_hyphens=False
    )
    patterns = f"{patterns}\n{names}".strip()
    return (
        f"### {rule['id']}\n\n{rule['summary']}{facts(rule)}\n\n"
        f"```{fence}\n{mark} matched\n{rule['example']}\n\n{mark} left alone\n{rule['lookalike']}\n```\n\n"
        + (f"```text\n{patterns}\n```\n" if patterns else "")
    ).rstrip() + "\n"


def page():
    method = methods.load(methods.TOOLS)
    parts = [OPENING.format(name=method.name)]
    for table, (title, lead) in SECTIONS.items():
        parts += [f"## {title}\n\n{lead}\n", *(section_of(table, rule) for rule in method.data[table])]
    for title, (table, lead, names) in LISTS.items():
        parts.append(f"## {title}\n\n{lead}\n")
        parts += [f"### {table}.{n}\n\n```text\n{method.data[table][n].strip()}\n```\n" for n in names]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page())
