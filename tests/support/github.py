"""A stand-in for GitHub on loopback: the search and repository API, and real git over HTTP."""

import base64
import json
import math
import os
import re
import socket
import subprocess
import threading
import time
from dataclasses import dataclass, field
from email.utils import formatdate
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.support.servers import Handler, Server

DOCS = "https://docs.github.com/rest"

_REPOSITORY_LINKS = (
    "html forks keys collaborators teams hooks issue_events events assignees branches tags blobs git_tags "
    "git_refs trees statuses languages stargazers contributors subscribers subscription commits git_commits "
    "comments issue_comment contents compare merges archive downloads issues pulls milestones notifications "
    "labels releases deployments git ssh svn"
)
_USER_LINKS = (
    "avatar html followers following gists starred subscriptions organizations repos events received_events"
)


@dataclass
class Repo:
    id: int
    name: str
    path: Path | None = None  # the git repository that is served under its name
    topics: tuple = ("mcp-server",)
    stars: int = 100
    indexed_stars: int | None = None  # what the search index believes, if it lags
    license: str | None = "MIT"
    fork: bool = False
    archived: bool = False
    private: bool = False  # the token opens it
    owner_id: int = 1
    created: str = "2025-01-01T00:00:00Z"
    former_names: list = field(default_factory=list)
    blocked: int | None = None  # 451 or 403
    deleted: bool = False  # it may still be in the search index
    allow_list: bool = False  # its organisation refuses a token from this address


def rate_limited(status=403, **headers):
    body = {"message": "API rate limit exceeded", "documentation_url": DOCS}
    return status, body, {name.replace("_", "-"): str(value) for name, value in headers.items()}


DROP = "drop the connection"
HANG = "never answer"

_LIMITING = (
    b"GitHub is temporarily limiting some unauthenticated downloads. Please retry later or authenticate."
)
_LOGIN = {"WWW-Authenticate": 'Basic realm="GitHub"'}
_ERR = b"%04xERR %b" % (len(_LIMITING) + 8, _LIMITING)
THROTTLES = {
    "401": ("POST", 401, _LOGIN, b""),
    "ERR": ("POST", 200, {"Content-Type": "application/x-git-upload-pack-result"}, _ERR),
    "early ERR": ("GET", 200, {"Content-Type": "application/x-git-upload-pack-advertisement"}, _ERR),
    "429": ("GET", 429, {"Retry-After": 7}, b""),
    "late 429": ("POST", 429, {"Retry-After": 7}, b""),
}
"""The ways in which GitHub throttles git: the request that it refuses, and its status, headers and body."""


class GitHubStandIn(Server):
    """`intercept(path, query)` may return DROP, HANG, (status, body, headers), or None to serve as usual."""

    def __init__(self, repos=(), token=None):
        super().__init__(_Handler)
        self.repos, self.token = list(repos), token
        self.intercept = lambda path, query: None
        self.allow_filter = True
        self.throttle = lambda path, has_token: None  # a key of THROTTLES, to refuse a git request
        self.clock_offset = 0  # how far GitHub's clock is ahead of this machine's, in seconds
        self.anonymous_lookups = math.inf  # what is left of the hourly limit without a token
        self.requests = []  # (method, path, query, headers)
        self.replies = []  # (path, status, body) of the API
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"CENSUS_GITHUB_API": f"{self.url}/api", "CENSUS_GITHUB_URL": self.url}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def asked(self, part):
        return [(path, query) for _, path, query, _ in self.requests if part in path]

    def by_name(self, name):
        live = [repo for repo in self.repos if not repo.deleted]
        own = [repo for repo in live if repo.name.lower() == name.lower()]
        return next(iter(own or [repo for repo in live if name in repo.former_names]), None)

    def api(self, path, query, has_token=False):
        if path == "/rate_limit":
            limit = {"limit": 30, "remaining": 30, "reset": 0, "used": 0}
            return 200, {"resources": {"core": limit, "search": limit}}, {}
        if path == "/search/repositories":
            return self.search(query)
        self.anonymous_lookups -= not has_token
        if not has_token and self.anonymous_lookups < 0:
            reset = int(time.time() + self.clock_offset) + 3_000
            return rate_limited(x_ratelimit_remaining=0, x_ratelimit_reset=reset)
        kind, _, which = path[1:].partition("/")
        by_id = (repo for repo in self.repos if str(repo.id) == which and not repo.deleted)
        repo = self.by_name(which) if kind == "repos" else next(by_id, None)
        if repo is None or (repo.private and not has_token):
            return 404, {"message": "Not Found", "documentation_url": DOCS}, {}
        if repo.blocked:
            return repo.blocked, {"message": "Repository access blocked", "block": {"reason": "tos"}}, {}
        if repo.allow_list and has_token:
            return 403, {"message": "The organization has an IP allow list enabled."}, {}
        if kind == "repos" and which.lower() != repo.name.lower():
            moved = f"{self.url}/api/repositories/{repo.id}"
            return 301, {"message": "Moved Permanently", "url": moved}, {"location": moved}
        counts = {"has_discussions": False, "subscribers_count": 1, "network_count": 0}
        return 200, {**self.item(repo), **counts}, {}

    def search(self, query):
        size, page = int(query["per_page"]), int(query["page"])
        if size > 100 or size * page > 1000:
            message = "Only the first 1000 search results are available"
            return 422, {"message": message, "documentation_url": DOCS}, {}
        terms = [term.split(":", 1) for term in query["q"].split()]
        names = {value for qualifier, value in terms if qualifier == "repo"}
        found = [repo for repo in self.repos if all(_matches(repo, *term) for term in terms)]
        found = [repo for repo in found if not names or repo.name.lower() in names]
        found = [repo for repo in found if not repo.fork or ["fork", "true"] in terms]
        found.sort(key=lambda repo: (-(repo.indexed_stars or repo.stars), repo.id))
        items = [{**self.item(repo), "score": 1.0} for repo in found[(page - 1) * size : page * size]]
        return 200, {"total_count": len(found), "incomplete_results": False, "items": items}, {}

    def item(self, repo):
        owner, name = repo.name.split("/")
        link = f"{self.url}/{repo.name}"
        licence = {"key": "other", "name": "A licence", "url": None, "spdx_id": repo.license, "node_id": "L"}
        return {
            **{f"{kind}_url": link for kind in _REPOSITORY_LINKS.split()},
            **dict.fromkeys(("mirror_url", "description", "homepage", "language")),
            **dict.fromkeys(("size", "forks", "forks_count", "open_issues", "open_issues_count"), 1),
            **dict.fromkeys(("has_issues", "has_projects", "has_pages", "has_wiki", "disabled"), False),
            **dict.fromkeys(("stargazers_count", "watchers_count", "watchers"), repo.stars),
            **dict.fromkeys(("created_at", "updated_at", "pushed_at"), repo.created),
            "id": repo.id,
            "node_id": f"R_{repo.id}",
            "name": name,
            "full_name": repo.name,
            "owner": {
                **{f"{kind}_url": f"{self.url}/{owner}" for kind in _USER_LINKS.split()},
                "login": owner,
                "id": repo.owner_id,
                "node_id": "U",
                "gravatar_id": "",
                "type": "User",
                "url": f"{self.url}/{owner}",
                "site_admin": False,
            },
            "url": f"{self.url}/api/repos/{repo.name}",
            "clone_url": f"{link}.git",
            "default_branch": "main",
            "private": repo.private,
            "visibility": "private" if repo.private else "public",
            "fork": repo.fork,
            "archived": repo.archived,
            "topics": list(repo.topics),
            "license": licence if repo.license else None,
        }


def _matches(repo, qualifier, value):
    if qualifier == "topic":
        return value in repo.topics
    if qualifier in ("fork", "repo"):
        return True
    own, parse = {"stars": (repo.indexed_stars or repo.stars, int), "created": (repo.created[:10], str)}[
        qualifier
    ]
    if value.startswith(">="):
        return own >= parse(value[2:])
    low, high = map(parse, value.split(".."))
    return low <= own <= high


class _Handler(Handler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        query, body = dict(parse_qsl(url.query)), self._body()
        server.requests.append((self.command, url.path, query, self.headers))
        answer = server.intercept(url.path, query)
        if answer in (DROP, HANG):
            if answer == HANG:
                server.closing.wait(120)
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
        elif answer is None and not url.path.startswith("/api/"):
            self._git(url, body)
        else:
            given = self.headers.get("Authorization")
            if answer is None and given and given != f"Bearer {server.token}":
                answer = 401, {"message": "Bad credentials", "documentation_url": DOCS}, {}
            status, document, headers = answer or server.api(
                url.path.removeprefix("/api"), query, bool(given)
            )
            server.replies.append((url.path, status, document))
            content = document if isinstance(document, bytes) else json.dumps(document).encode()
            date = formatdate(time.time() + server.clock_offset, usegmt=True)
            self.answer(status, {"Date": date, **headers}, content)

    do_POST = do_GET

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _git(self, url, body):
        name, rest = re.fullmatch(r"/([^/]+/[^/]+?)(?:\.git)?(/.*)", url.path).groups()
        repo = self.server.by_name(name)
        given = self.headers.get("Authorization")
        if given and base64.b64decode(given.split()[1]).decode() != f"x-access-token:{self.server.token}":
            return self.answer(401, _LOGIN, b"")
        if repo is None or (repo.private and not given):
            # GitHub asks for a login, so as not to say whether a private repository exists.
            return self.answer(404 if given else 401, _LOGIN, b"")
        if repo.blocked or (repo.allow_list and given):
            return self.answer(repo.blocked or 403, {}, b"")
        if name.lower() != repo.name.lower():
            return self.answer(301, {"Location": f"{self.server.url}/{repo.name}.git{rest}?{url.query}"}, b"")
        if (form := self.server.throttle(url.path, bool(given))) and THROTTLES[form][0] == self.command:
            return self.answer(*THROTTLES[form][1:])
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(repo.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": rest,
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        backend = ["git", "-c", f"uploadpack.allowFilter={self.server.allow_filter}", "http-backend"]
        head, _, content = subprocess.run(backend, input=body, env=env, capture_output=True).stdout.partition(
            b"\r\n\r\n"
        )
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self.answer(int(headers.pop("Status", "200").split()[0]), headers, content)
