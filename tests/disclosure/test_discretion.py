"""No count, alone or beside another, ties a consenting name to a finding that is not released."""

import json

import pytest

from census.cohort.frame import load_frame
from tests.disclosure.office import W10, W11, W12, clean, flawed
from tests.support.records import member, publish_week, tool, tool_reading, unread_member

REPO = "acme/numbat"
CALM = [clean(f"calm/koala{n}") for n in range(6)]


def written_in(language, name, **effects):
    reading = tool_reading(tool("peek_state", **effects) | {"language": language}, python="not_applicable")
    reading["adapters"][language] = "complete"
    return member(name, tools=reading)


def weeks_of(office, name=REPO):
    return [week for week, _ in office.names()[name]]


ALONE = {
    "all have one": [flawed("zenith/dunnart")],
    "the others were not read": [unread_member("zenith/dunnart", "gone")],
    "the others have no tool": [member("zenith/dunnart")],
    "the others claim nothing": [member("zenith/dunnart", tool("peek_state", claim="none"))],
    "all in its language have one": [
        *(flawed(f"zenith/dunnart{n}") for n in range(4)),
        *(written_in("go", f"calm/gopher{n}") for n in range(5)),
    ],
}


@pytest.mark.parametrize("others", ALONE.values(), ids=ALONE)
def test_an_edition_in_which_a_whole_group_has_a_finding_names_no_row_until_its_release(office, others):
    office.run(W10, flawed(REPO), *others)
    office.grant(REPO)
    assert (office.names(), office.refresh()["closed_editions"]) == ({REPO: []}, 1)
    for entry in office.entries():
        office.clear(entry.id)
    office.release(W10)
    office.refresh()
    assert weeks_of(office) == [str(W10)]
    office.verify()


@pytest.mark.parametrize(("week", "revision"), [(W10, 2), (W11, 1)], ids=["a revision", "the next week"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([flawed(REPO)], []),
        ([], [flawed(REPO)]),
        ([flawed(REPO)], [clean(REPO, guest=True)]),
        ([unread_member(REPO, "unreachable")], [flawed(REPO)]),
        ([clean(REPO)], [flawed(REPO, pin="2" * 40)]),
    ],
    ids=["leaves", "joins", "becomes a guest", "is read at last", "alone has a new commit"],
)
def test_of_two_editions_that_differ_by_one_finding_only_the_first_names_rows(
    office, week, revision, first, second
):
    for name in (REPO, CALM[0].name):
        office.grant(name)
    office.run(W10, *first, *CALM)
    office.run(week, *second, *CALM, revision=revision)
    office.run(W12, *second, *CALM)
    assert weeks_of(office, CALM[0].name) == [str(W10)]
    assert weeks_of(office) == [str(W10)] * len(first)


def test_ordinary_turnover_holds_no_row_back(office):
    office.grant(REPO)
    office.run(W10, flawed(REPO), flawed("zenith/dunnart"), *CALM[:4])
    office.run(W11, flawed(REPO), flawed("zenith/bilby"), *CALM[1:])
    assert weeks_of(office) == [str(W10), str(W11)]


def test_no_comparison_carries_a_name_into_or_out_of_a_week_in_which_all_have_a_finding(office):
    office.run(W10, clean(REPO), clean("zenith/dunnart"))
    office.run(W11, flawed(REPO), flawed("zenith/dunnart"))
    office.run(W12, clean(REPO), clean("zenith/dunnart"))
    office.run(W12.plus(1), clean(REPO), clean("zenith/dunnart"))
    assert [bool(office.figures(week)["turnover"]) for week in W11.through(W12.plus(1))] == [
        False,
        False,
        True,
    ]


def test_nor_does_one_accuse_all_that_stayed(office):
    office.run(W10, *CALM[:5])
    office.run(W11, *(flawed(one.name) for one in CALM[:5]), *(clean(f"new/bilby{n}") for n in range(5)))
    assert office.figures(W11)["turnover"] is None


@pytest.mark.parametrize("language", ["go", "typescript", "javascript", "rust", "java"])
@pytest.mark.parametrize("rare", [1, 4, 5])
def test_no_count_by_language_describes_fewer_than_five_repositories(office, language, rare):
    members = [
        written_in(language, f"acme/rare{n}", own="file_write" if n == 0 else None) for n in range(rare)
    ]
    for one in members:
        one.tools["gaps"] = [{"kind": "unnamed", "language": language}]
    office.run(W10, *members, *CALM)
    counts = office.figures(W10)["survey_counts"]
    read = {name: row["complete"] for name, row in counts["adapters"].items() if row["complete"]}
    tools = {name: row["tools"] for name, row in counts["languages"].items() if row["tools"]}
    gaps = {name: n for name, n in counts["gaps"]["unnamed"].items() if n}
    if rare < 5:
        assert (read, tools, gaps) == ({"other": 6 + rare}, {"other": 6 + rare}, {"other": rare})
    else:
        assert (read, sorted(tools.values()), gaps) == ({"python": 6, language: 5}, [5, 6], {language: 5})
    office.verify()


def test_a_stratum_with_few_repositories_that_have_tools_is_merged(office):
    frame = load_frame()
    few, many, none, more = (stratum["name"] for stratum in frame["strata"][:4])
    members = [flawed(REPO, stratum=few), *(member(f"bare/few{n}", stratum=few) for n in range(5))]
    members += [member(f"bare/none{n}", stratum=none) for n in range(5)]
    members += [
        clean(f"calm/{name}{n}", stratum=name) for name, k in ((many, 5), (more, 6)) for n in range(k)
    ]
    publish_week(office.stores, members, frame=frame, funnel=funnel_of(members))
    cells = office.figures(W10)["breakdowns"]["stratum"]
    assert {name: cell["repositories"] for name, cell in cells.items() if cell} == {
        none: 5,
        more: 6,
        "other": 11,
    }


def funnel_of(members):
    n, strata = len(members), [one.stratum for one in members]
    stages = {"discovered": n, "excluded": 0, "eligible": n, "selected": n, "incomplete_queries": 0}
    return {
        **stages,
        "exclusions": {},
        "rules_not_applied": [],
        "strata": {s: strata.count(s) for s in strata},
    }


def test_a_frame_goes_public_only_in_the_default_frames_words(office):
    def published(week, **fields):
        frame = {**load_frame(), **fields}
        members = [clean(f"calm/koala{n}", stratum=frame["strata"][0]["name"]) for n in range(5)]
        publish_week(office.stores, members, str(week), frame=frame, funnel=funnel_of(members))
        return json.loads(office.stores.public.get(f"weeks/{week}/r1/frame.json"))

    assert published(W10).items() > load_frame().items()
    strata = [{"name": "potoroo", "query": "org:bilby"}, {"name": "wombat", "query": "topic:mcp-server"}]
    own = published(W11, name="numbat", licenses=["gpl-3.0", "dunnart"], strata=strata)
    assert (own["name"], own["licenses"][0]) == ("custom", "GPL-3.0")
    assert own["strata"][1] == {"name": "mcp-server", "query": "topic:mcp-server"}
    assert office.figures(W11)["breakdowns"]["stratum"]["stratum-1"]["repositories"] == 5
    assert not any(map(office.says, ("potoroo", "bilby", "wombat", "numbat", "dunnart")))
    other = published(W12, name="numbat", strata=[{"name": "potoroo", "query": "org:quokka"}])
    assert other["strata"][0] != own["strata"][0], "a reader can still tell that the frame has changed"
    office.verify()
