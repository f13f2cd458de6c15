"""The verdicts on the destructive and open-world hints, and on a POST to a collection."""

import pytest

from tests.tools.sources import outcomes, read

HEAD = "import httpx, os, shelfkit, tempfile\n"


def hint(name, annotations, body):
    (tool,) = read({"a.py": f"{HEAD}@app.tool(annotations={annotations})\ndef t(path):\n    {body}\n"})[
        "tools"
    ]
    return tool["hints"][name]["claim"], tool["hints"][name]["verdict"]


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("os.remove(path)", "contradicted"),
        ("httpx.delete(f'https://a.invalid/b/{path}')", "contradicted"),
        ("open('notes.txt', 'a').write(path)", "consistent"),
        ("os.remove(tempfile.mkstemp()[1])", "consistent"),
        ("os.remove('state.json')", "not_observable"),
        ("httpx.patch(f'https://a.invalid/b/{path}')", "not_observable"),
        ("shelfkit.frob(path)", "not_observable"),
    ],
)
def test_a_tool_that_claims_only_to_add(body, verdict):
    assert hint("destructive", {"destructiveHint": False}, body) == (False, verdict)


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("httpx.get(path)", "contradicted"),
        ("httpx.Client().post(path)", "contradicted"),
        ("httpx.Client(base_url='https://a.invalid').get(path)", "not_observable"),
        ("httpx.get(f'https://a.invalid/{path}')", "not_observable"),
        ("shelfkit.check_host(path); httpx.get(path)", "not_observable"),
        ("open(path).read()", "consistent"),
    ],
)
def test_a_tool_that_claims_a_closed_world(body, verdict):
    assert hint("open_world", {"openWorldHint": False}, body) == (False, verdict)


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ({}, (None, None)),
        ({"destructiveHint": True}, (True, None)),
        ({"destructiveHint": False, "readOnlyHint": True}, (False, None)),
        ("{'destructiveHint': os.environ['A']}", ("not_observable", None)),
        ("shelfkit.hints()", ("not_observable", None)),
    ],
)
def test_a_claim_that_promises_nothing_has_no_verdict(annotations, expected):
    assert hint("destructive", annotations, "os.remove(path)") == expected


def test_the_read_only_hint_repeats_the_deep_verdict():
    assert hint("read_only", {"readOnlyHint": True}, "os.remove(path)") == (True, "contradicted")
    assert hint("read_only", {"readOnlyHint": False}, "os.remove(path)") == (False, None)


def test_a_post_writes_only_where_the_repository_deletes_a_member():
    bodies = {"add": "post(f'{A}/kites')", "rank": "post(f'{A}/ranks')", "cut": "delete(f'{A}/kites/{kite}')"}
    source = HEAD + "A = 'https://a.invalid'\n"
    source += "".join(f"@app.tool()\ndef {name}(kite): httpx.{body}\n" for name, body in bodies.items())
    assert outcomes({"a.py": source}) == {"add": "http_create", "rank": "post_or_put", "cut": "http_delete"}
    assert outcomes({"a.py": source.replace("delete", "get")})["add"] == "post_or_put"
