import pytest

from tests.support.cli import census
from tests.support.repos import git
from tests.support.weeks import rules

RULE = "deploy: run migrations by hand"

SERVER = """\
import os
from mcp.server.fastmcp import FastMCP
app = FastMCP("x")

def save(path):
    open(path, "w")

@app.tool(annotations={{"readOnlyHint": True}})
def look(path):
    {body}
"""


class Project:
    """A work tree in which RULE has been retracted, with one honest read-only tool."""

    rule = RULE

    def __init__(self, path):
        self.path = path
        git(path.parent, "init", "-b", "main", path.name)

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def tool(self, body, file="server.py"):
        self.write({file: SERVER.format(body=body)})

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "A change")
        return self.git("rev-parse", "HEAD")

    def git(self, *args):
        return git(self.path, *args)

    def census(self, *args, **env):
        return census(*args, cwd=self.path, **env)


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def project(empty):
    empty.tool("return open(path).read()")
    empty.commit({"CLAUDE.md": rules(RULE)})
    empty.retraction = empty.commit({"CLAUDE.md": rules()})
    return empty
