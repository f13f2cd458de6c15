"""The golden histories of the method. A digest of their readings is pinned in test_method.py."""

from tests.support.repos import Link, line
from tests.zombies.scripts import (
    BACK,
    DEPLOY,
    KEEP,
    LFS,
    NEW,
    NPM,
    OLD,
    PNPM,
    PROSE,
    TESTS,
    Case,
    claude,
    page,
)

BLOCK = f"\n<!-- BEGIN TRACKER v2 -->\n- {DEPLOY}\n<!-- END TRACKER -->\n"
SKILL = "---\nname: ship\n---\n"
PREFACE = "Be brief.\n\nBe kind.\n\n"
WHOLE = page(DEPLOY, TESTS)
STEPS = ["Fetch the latest tags", "Build the wheel", "Sign what you built"]


def repaired(*versions):
    findings = [("review", text, "c2", "c3") for text in (KEEP, DEPLOY, TESTS)]
    return Case(line(*versions), findings, mechanism="repair")


def numbered(*steps):
    return page(*(f"**Step {n}:** {step}" for n, step in enumerate(steps, 1)))


def marked(inside, outside):
    return f"<!-- SUMMARY-START -->\n{page(*inside)}<!-- SUMMARY-END -->\n\n{page(*outside)}"


CASES = {
    "removed, then re-added": Case(line(page(DEPLOY), page(), page(DEPLOY)), BACK, 67),
    "never retracted": Case(line(page(DEPLOY), page(DEPLOY, TESTS))),
    "retracted and still gone": Case(line(page(DEPLOY), page())),
    "a merge restores the old text": Case(
        [
            ("base", [], claude(DEPLOY)),
            ("stale", ["base"], {"app.py": "pass\n"}),
            ("retract", ["base"], claude()),
            ("merge", ["retract", "stale"], claude(DEPLOY)),
        ],
        [("walking", DEPLOY, "retract", "merge")],
        67,
    ),
    "a pull keeps the stale side": Case(
        [
            ("base", [], claude(DEPLOY)),
            ("retract", ["base"], claude()),
            ("upstream", ["retract"], {"lib.py": "pass\n"}),
            ("local", ["base"], {"app.py": "pass\n"}),
            ("pull", ["local", "upstream"], {"lib.py": "pass\n"}),
        ],
        [("walking", DEPLOY, "retract", "pull")],
        67,
        mechanism="overridden_merge",
    ),
    "parallel branches only add": Case(
        [
            ("base", [], claude()),
            ("left", ["base"], claude(DEPLOY)),
            ("right", ["base"], claude(TESTS)),
            ("merge", ["left", "right"], claude(DEPLOY, TESTS)),
            ("later", ["merge"], claude(DEPLOY, TESTS, NPM)),
        ]
    ),
    "gone and back inside one branch": Case(
        [
            ("base", [], claude(DEPLOY)),
            ("drop", ["base"], claude()),
            ("undo", ["drop"], claude(DEPLOY, TESTS)),
            ("merge", ["base", "undo"], claude(DEPLOY, TESTS)),
        ]
    ),
    "retracted by a merged branch, back later": Case(
        [
            ("base", [], claude(DEPLOY)),
            ("side", ["base"], claude()),
            ("merge", ["base", "side"], claude()),
            ("back", ["merge"], claude(DEPLOY)),
        ],
        [("walking", DEPLOY, "merge", "back")],
        67,
    ),
    "a value changes and changes back": Case(
        line(page(NPM), page(PNPM), page(NPM)), [("walking", NPM, "c2", "c3")], 72
    ),
    "back with other words": Case(
        line(page(DEPLOY), page(), page("deploy: the robot migrates")),
        [("review", "deploy: the robot migrates", "c2", "c3")],
    ),
    "edited in one commit": Case(line(page(NPM), page(PNPM))),
    "recased, extended and restored": Case(
        line(page(DEPLOY), page("**Deploy**: Run migrations by hand, twice"), page(DEPLOY))
    ),
    "re-wrapped and unwrapped": Case(
        line(page(DEPLOY), page("deploy: run migrations\n  by hand"), page(DEPLOY))
    ),
    "back in a sibling file": Case(line(page(DEPLOY), page(), {"AGENTS.md": page(DEPLOY)}), BACK, 67),
    "mirrored files count once": Case(
        line(*({"CLAUDE.md": p, "AGENTS.md": p} for p in (page(DEPLOY), page(), page(DEPLOY)))), BACK, 67
    ),
    "migrated behind a symlink and back": Case(
        line(
            page(DEPLOY),
            {"docs/agents.md": page(DEPLOY), "CLAUDE.md": Link("docs/agents.md")},
            page(DEPLOY),
        )
    ),
    "moved into an import and back": Case(
        line(page(DEPLOY), {"docs/more.md": page(DEPLOY), "CLAUDE.md": "@docs/more.md\n"}, page(DEPLOY))
    ),
    "back inside an imported file": Case(
        line(
            {"CLAUDE.md": "See @docs/more.md for the rest.\n", "docs/more.md": page(DEPLOY)},
            {"docs/more.md": page()},
            {"docs/more.md": page(DEPLOY)},
        ),
        BACK,
        67,
    ),
    "moved to a subfolder and back": Case(
        line(page(DEPLOY), {**claude(), "api/AGENTS.md": page(DEPLOY)}, page(DEPLOY))
    ),
    "appears later in another scope": Case(line(page(DEPLOY), page(), {"api/AGENTS.md": page(DEPLOY)})),
    "laid to rest": Case(
        line(page(DEPLOY), page(), page(DEPLOY), page()), [("laid_to_rest", DEPLOY, "c2", "c3")], 96
    ),
    "declared as it returns": Case(
        line(page(DEPLOY), page(), page(f"{DEPLOY} <!-- census:allow the robot broke -->")),
        [("restored_with_intent", DEPLOY, "c2", "c3")],
    ),
    "declared afterwards": Case(
        line(page(DEPLOY), page(), page(DEPLOY), page(f"{DEPLOY} <!-- sagrada:allow on purpose -->")),
        [("restored_with_intent", DEPLOY, "c2", "c3")],
    ),
    "two lines are two zombies": Case(
        line(page(DEPLOY, TESTS), page(), page(DEPLOY, TESTS)), [*BACK, ("walking", TESTS, "c2", "c3")], 54
    ),
    "three lines are one churn event": Case(
        line(page(*OLD), page(), page(*OLD)), [("walking", rule, "c2", "c3") for rule in OLD], 67
    ),
    "an oscillation is one churn event": Case(
        line(page(*OLD), page(*NEW), page(*OLD), page(*NEW), page(*OLD)),
        [("laid_to_rest", rule, "c2", "c3") for rule in OLD]
        + [("laid_to_rest", rule, "c3", "c4") for rule in NEW]
        + [("walking", rule, "c4", "c5") for rule in OLD],
        74,
    ),
    "line ends, BOM and bullets change": Case(
        line(page(DEPLOY), f"\ufeff*  {DEPLOY} \r\n1. {KEEP}\r\n", page(DEPLOY))
    ),
    "a broken fence hides nothing": Case(line(page(DEPLOY), "```\n" + page(DEPLOY), page(DEPLOY))),
    "one of two copies goes and returns": Case(
        line(page(DEPLOY, DEPLOY), page(DEPLOY), page(DEPLOY, DEPLOY))
    ),
    "a Latin-1 byte in the file": Case(
        line(*(p.encode() + b"\ncaf\xe9\n" for p in (page(DEPLOY), page(), page(DEPLOY)))), BACK, 67
    ),
    "spaces and accents in the path": Case(
        line(*({"my café/AGENTS.md": p} for p in (page(DEPLOY), page(), page(DEPLOY)))), BACK, 67
    ),
    "commit dates run backwards": Case(
        line(page(DEPLOY), page(), page(DEPLOY)), BACK, 67, days={"c1": 5, "c2": 1, "c3": 3}
    ),
    "walking for over a year": Case(
        line(page(DEPLOY), page(), page(DEPLOY), {"app.py": "pass\n"}),
        BACK,
        72,
        days={"c1": -500, "c2": -490, "c3": -480},
    ),
    "fixtures are not instructions": Case(
        line(claude(), *({"tests/fixtures/a/CLAUDE.md": p} for p in (page(DEPLOY), page(), page(DEPLOY))))
    ),
    "moved behind a pointer in prose and back": Case(
        line(page(DEPLOY), {"CLAUDE.md": "Read the guide.", "guide.md": page(DEPLOY)}, page(DEPLOY))
    ),
    "untracked and tracked again": Case(
        line(page(), {"CLAUDE.md": None, ".gitignore": "/CLAUDE.md"}, page(TESTS))
    ),
    "through Git LFS": Case(line(page(DEPLOY), LFS, page(DEPLOY))),
    "in Git LFS": Case(line(page(DEPLOY), {"AGENTS.md": LFS}), score=None, not_scored="missing_objects"),
    "escaped and curled": Case(line(*map(page, ["temp: skip '*.tmp'", r"temp: skip ‘\*.tmp’"] * 2))),
    "a sample in indented code": Case(line(*(f"{page()}\nLike so:\n\n    port: {n}\n" for n in (1, 2, 1)))),
    "below a ruler on the first line": Case(
        line(*(f"---\n\n{text}\n---\n" for text in (page(DEPLOY), page(), page(DEPLOY)))), BACK, 67
    ),
    "criss-cross merges": Case(
        [
            ("base", [], claude(DEPLOY)),
            ("left", ["base"], {"app.py": ""}),
            ("right", ["base"], claude()),
            ("kept", ["left", "right"], {}),
            ("dropped", ["left", "right"], claude()),
            ("joined", ["kept", "dropped"], {}),
        ],
        [("walking", DEPLOY, "right", "kept")],
        67,
    ),
    "a repair": Case(
        line(page(DEPLOY), "", page(DEPLOY)),
        [("review", text, "c2", "c3") for text in (DEPLOY, KEEP)],
        mechanism="repair",
    ),
    "a link's target is lost, and is back in the link's place without its last newline": repaired(
        {"CLAUDE.md": WHOLE, "AGENTS.md": Link("CLAUDE.md")}, {"CLAUDE.md": None}, {"AGENTS.md": WHOLE[:-1]}
    ),
    "a lost file is back under its other name": repaired(WHOLE, {"CLAUDE.md": None}, {"AGENTS.md": WHOLE}),
    "an emptied file is refilled without its appendix": repaired(page(DEPLOY, TESTS, *OLD, *NEW), "", WHOLE),
    "a setting in front matter below a banner": Case(
        line(
            *(
                {".cursor/rules/a.mdc": f"<!-- generated -->\n---\nalwaysApply: {on}\n---\n\n{page()}"}
                for on in ("true", "false", "true")
            )
        )
    ),
    "a count in a generated block": Case(
        line(*(f"{page()}\n<!-- map:start -->\n- Modules: {n}\n<!-- map:end -->\n" for n in (41, 42, 41)))
    ),
    "steps get their numbers back": Case(
        line(numbered(*STEPS), numbered("Clean the tree", *STEPS), numbered(*STEPS))
    ),
    "a revert reaches into a section that is marked by hand": Case(
        line(marked([TESTS], [DEPLOY]), marked([], []), marked([TESTS], [DEPLOY])),
        [*BACK, ("walking", TESTS, "c2", "c3")],
        54,
        mechanism="revert",
    ),
    "a name in lower case": Case(
        line(*({"agents.md": text} for text in (page(DEPLOY), page(), page(DEPLOY)))), BACK, 67
    ),
    "back below a fence that is never closed": Case(
        line(page(DEPLOY), page(), f"{page()}\n```sh\nmake\n\n## Deploying\n\n- {DEPLOY}\n"), BACK, 67
    ),
    "a generated block": Case(
        line(page() + BLOCK, page(), page() + BLOCK), BACK, 67, mechanism="generated_block"
    ),
    "a revert": Case(line(page(DEPLOY), page(), page(DEPLOY)), BACK, 67, mechanism="revert"),
    "a restored file": Case(
        line(
            {"CLAUDE.md": PREFACE + page(DEPLOY), "AGENTS.md": page()},
            {"CLAUDE.md": None},
            PREFACE + page(DEPLOY, *OLD),
        ),
        BACK,
        67,
        mechanism="file_restored",
    ),
    "a stale copy": Case(
        line(page(DEPLOY), page(), page(*NEW), page(DEPLOY, TESTS)),
        [("walking", DEPLOY, "c2", "c4")],
        74,
        mechanism="stale_copy",
    ),
    "a passage": Case(
        line(page(*OLD), page(*NEW), page(*NEW, *OLD)),
        [("walking", rule, "c2", "c3") for rule in OLD],
        67,
        mechanism="passage",
    ),
    "a single line": Case(
        line(page(DEPLOY), page(*NEW), page(*NEW, DEPLOY)), BACK, 67, mechanism="single_line"
    ),
    "prose comes back": Case(line(page(*PROSE), page(), page(*PROSE)), wide=PROSE),
    "rules of a skill come back": Case(
        line(claude(), *({"ship/SKILL.md": SKILL + text} for text in (page(*OLD), page(), page(*OLD)))),
        wide=OLD,
    ),
    "prose only": Case(line("Use type annotations.\n"), score=None, not_scored="no_structured_rules"),
    "no instruction file": Case(line({"app.py": "pass\n"}), score=None, not_scored="no_instruction_files"),
}
