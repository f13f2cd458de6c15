"""What each tool is listed as doing, and that no other tool has a say in it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from census.tools.operations import operation_line, operations_of
from tests.tools.sources import read, tool_with_body, with_limit

HELPERS = """\
import httpx, os, shelfkit, sqlite3, subprocess
BASE = "https://sky.invalid/v1"
def gone4(p): os.remove(p)
def gone3(p): gone4(p)
def gone2(p): gone3(p)
def gone1(p): gone2(p)
def ask(method, path, body=None): return httpx.request(method, BASE + path, json=body)
def ctl(*words): return subprocess.run(["kubectl", *words])
def ping(n): return pong(n)
def pong(n): return ping(n) if n else os.remove("notes")
def retried(work): return work()
class Dock:
    def __init__(self, root): self.root = root
    def keep(self, name): open(os.path.join(self.root, name), "w")
"""
BODIES = {
    "return 1 + len(text)": [],
    "open('logs/a.txt', 'w'); print(text)": [],
    "return open(path).read()": [("file", "read *", "reads", "chooses")],
    "ask('GET', f'/towns/{text}')": [("http", "GET https://sky.invalid/v1/towns/*", "reads", "reaches")],
    "ask('GET', '/towns')": [("http", "GET https://sky.invalid/v1/towns", "reads", "none")],
    "httpx.get(path)": [("http", "GET *", "reads", "chooses")],
    "ask('POST', '/bookings', {'a': text})": [
        ("http", "POST https://sky.invalid/v1/bookings", "unknown", "reaches")
    ],
    "retried(lambda: ask('DELETE', '/a/' + path))": [
        ("http", "DELETE https://sky.invalid/v1/a/*", "deletes", "reaches")
    ],
    "ctl('config', 'use-context', text)": [("command", "kubectl config use-context *", "changes", "reaches")],
    "ctl('get', 'pods')": [("command", "kubectl get pods", "reads", "none")],
    "sqlite3.connect('a.db').execute('SELECT a FROM b')": [("query", "SELECT a FROM b", "reads", "none")],
    "shelfkit.Client().list_books(text)": [("client", "shelfkit.Client.list_books", "reads", "reaches")],
    "ping(path)": [("file", "delete notes", "deletes", "none")],
    "pong(path)": [("file", "delete notes", "deletes", "none")],
    "Dock('notes').keep(text)": [("file", "write notes/*", "changes", "chooses")],
    "Dock('logs').keep(text)": [],
    "open('visits.txt', 'a').write('x'); shelfkit.frob(path); gone1(path)": [
        ("file", "add to visits.txt", "adds", "none"),
        ("unknown", "shelfkit.frob", "unknown", "reaches"),
        ("file", "delete *", "deletes", "chooses"),
    ],
}


def listed(tool):
    return [(one["kind"], one["text"], one["does"], one["caller"]) for one in tool["operations"]]


def server(bodies):
    """Each tool has a line of its own number, so that its places do not depend on the others."""
    files = {
        f"t{n}.py": f"from helpers import *\n@app.tool()\ndef t(path, text):\n    {b}\n" for n, b in bodies
    }
    return {"helpers.py": HELPERS, **files}


@pytest.mark.parametrize("body", BODIES)
def test_each_operation_is_listed(body):
    assert listed(tool_with_body(body, below=HELPERS)) == BODIES[body]


def test_one_wrapper_serves_every_request():
    below = """
    import { Pool } from "pg";
    async function call(path, method = "GET") { return fetch(`https://harbour.invalid${path}`, { method }); }
    """
    body = """
    await call(`/boats/${path}`); await call(`/boats/${path}`, "DELETE");
    await new Pool().query("DELETE FROM crew WHERE id = $1", [text]);
    """
    assert sorted(listed(tool_with_body(body, "ecmascript", below))) == [
        ("http", "DELETE https://harbour.invalid/boats/*", "deletes", "reaches"),
        ("http", "GET https://harbour.invalid/boats/*", "reads", "reaches"),
        ("query", "DELETE FROM crew WHERE id = $1", "deletes", "reaches"),
    ]


def test_the_evidence_is_the_nearest_of_the_writes():
    tool = tool_with_body("open(text, 'w'); gone1(path)", below=HELPERS)
    assert [len(one["chain"]) for one in tool["operations"]] == [0, 4]
    assert [effect["text"] for effect in tool["evidence"]] == ["open(text, 'w')"]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(list(BODIES)), min_size=2, max_size=8), st.data())
def test_other_tools_never_change_a_tools_operations(bodies, data):
    def operations(bodies):
        tools = read(server(enumerate(bodies)))["tools"]
        return [json.dumps(tool["operations"]).replace(tool["file"], "") for tool in tools]

    among_all = dict(zip(bodies, operations(bodies), strict=True))
    others = data.draw(st.permutations(bodies))[: data.draw(st.integers(1, len(bodies)))]
    assert operations(others) == [among_all[body] for body in others]


@pytest.mark.parametrize(
    ("helper", "limit", "reason"),
    [
        ("def helper(p):\n" + "    os.stat(p + p)\n" * 400, 300, "over_limit"),
        ("def helper(p):\n    os.stat(p) ]]\n", 30_000, "unparsed_body"),
    ],
)
def test_a_function_that_cannot_be_read_is_unknown_only_to_the_tools_that_reach_it(helper, limit, reason):
    files = server([(0, "helper(path)"), (1, "os.stat(path)"), (2, "helper(path); os.remove(path)")])
    files["helpers.py"] = f"import os\n{helper}"
    first, second, third = read(files, with_limit("function_steps", limit))["tools"]
    assert [first["behaviour"], second["behaviour"], third["behaviour"]] == ["unknown", "reads", "writes"]
    for tool in (first, third):
        assert {(one["kind"], one["reason"]) for one in tool["operations"] if one["reason"]} == {
            ("unknown", reason)
        }


def test_a_limit_on_runs_hides_only_what_is_farthest():
    wide = "".join(f"def w{n}(p): w{n + 1}(p); w{n + 1}(p + 'a')\n" for n in range(25))
    files = {
        **server([(0, "w0(path); gone3(path)")]),
        "helpers.py": f"{HELPERS}{wide}def w25(p): os.stat(p)\n",
    }
    (tool,) = read(files)["tools"]
    assert [effect["kind"] for effect in tool["evidence"]] == ["file_delete"]


def test_a_long_list_keeps_one_operation_of_each_sort():
    body = "".join(f"os.stat('a{n}'); " for n in range(9)) + "gone1(path)"
    (tool,) = read(server([(0, body)]), with_limit("operations", 3))["tools"]
    assert [one["text"] for one in tool["operations"]] == ["read a0", "read a1", "delete *"]


def test_an_operation_as_a_line_and_a_tool_of_an_earlier_method():
    tool = tool_with_body("os.remove(path)", below="import os")
    lines = [operation_line(one) for one in operations_of(tool)]
    assert lines == ["file: delete * (deletes, as the caller chooses) at server.py:3"]
    del tool["operations"]
    assert operations_of(tool) == []
