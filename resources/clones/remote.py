"""Making a clone and fetching into it, with GitPython. This is the only place where git may use a network.

The remote and the token are given through the environment. Neither is written to the clone, so a later git
process has nowhere to fetch from. Time limits are not set here: see `resources.readers`.
"""

import base64
import shlex
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urljoin

from git.cmd import Git
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_chain, wait_fixed

from census.cohort.addresses import is_local
from census.errors import Outage
from census.git.environment import git_program, hardened_environment
from census.git.repository import Repository
from resources.clones.failures import GitFailure, Throttled, Unreadable
from resources.clones.isolated_git import IsolatedGit
from resources.retry_after import stated_wait

# After so many unreachable sources in a row the network is down, and waiting would only delay saying so.
_PATIENCE = 3
_MOST_REDIRECTS = 5

# Git drops its settings from the environment of a local source's upload-pack, so they are repeated.
_LOCAL_SERVER_CONFIG = (
    "uploadpack.allowFilter=true",
    "uploadpack.allowAnySHA1InWant=true",
    "core.alternateRefsCommand=true",
    "core.fsmonitor=false",
    "safe.bareRepository=all",
    "safe.directory=*",
)
_FETCH_OPTIONS = {
    "quiet": True,
    "stdin": True,
    "filter": "blob:none",
    "recurse_submodules": "no",
    "no_tags": True,
    "no_write_fetch_head": True,
    "no_auto_maintenance": True,
}
# Git reports neither a reply's status nor its Retry-After in any other way.
_TRACE_HEADERS = {"GIT_TRACE_CURL": "1", "GIT_TRACE_CURL_NO_DATA": "1"}


@dataclass(frozen=True)
class GitHubHost:
    """The git host whose throttles are waited out, and the only one that gets the token."""

    url: str
    token: str | None = field(default=None, repr=False)

    def serves(self, url: str) -> bool:
        return url.lower().startswith(f"{self.url.lower()}/")

    def name_of(self, url: str) -> str | None:
        """Return the owner/name in an address on this host, or None for an address elsewhere."""
        return url[len(self.url) + 1 :].removesuffix(".git") if self.serves(url) else None


class _OtherHash(Unreadable):
    """The clone and its source name their objects with different hashes."""


def _may_pass(error: BaseException) -> bool:
    return type(error) is Unreadable and error.reason == "unreachable"


_RETRYING = Retrying(
    retry=retry_if_exception(_may_pass), wait=wait_chain(wait_fixed(0.5), wait_fixed(2)), reraise=True
)


class Remote:
    _unreachable_in_a_row: ClassVar[int] = 0

    def __init__(
        self, git_dir: Path, url: str, inherited: Mapping[str, str], github: GitHubHost | None = None
    ) -> None:
        self._git_dir, self._url, self._inherited = git_dir, url, inherited
        self._github = github if github and github.serves(url) else None
        self._token = self._github.token if self._github else None

    def init(self, object_format: str = "sha1") -> None:
        self._run(lambda git: git.init(quiet=True, bare=True, template="", object_format=object_format))

    def use_object_format(self, object_format: str) -> None:
        """Empty the clone and make it anew, unless it names its objects with this hash already."""
        if self._object_format() != object_format:
            for name in ("HEAD", "config", "packed-refs", "shallow"):
                (self._git_dir / name).unlink(missing_ok=True)
            for name in ("objects", "refs", "reftable"):
                shutil.rmtree(self._git_dir / name, ignore_errors=True)
            self.init(object_format)

    def _object_format(self) -> str:
        return Repository(self._git_dir).run("rev-parse", "--show-object-format").decode().strip()

    def branches(self) -> list[str]:
        listed = self._run(lambda git: git.ls_remote("origin", heads=True))
        return [line.split()[1] for line in listed.splitlines()]

    def fetch_history(self, refspec: str) -> None:
        """Fetch commits and trees, without any blob. A clone with another hash than its source is remade."""
        try:
            self._fetch([refspec], is_history=True)
        except _OtherHash:
            self.use_object_format("sha256" if self._object_format() == "sha1" else "sha1")
            self._fetch([refspec], is_history=True)

    def fetch_blobs(self, oids: Sequence[str]) -> None:
        self._fetch(oids, is_history=False)

    def _fetch(self, wanted: Sequence[str], *, is_history: bool) -> None:
        def fetch(git: Git) -> Any:
            if not is_history:
                git = git(c="fetch.negotiationAlgorithm=noop")  # No commit in common says anything of blobs.
            with tempfile.TemporaryFile() as stdin:
                stdin.write("".join(f"{line}\n" for line in wanted).encode(errors="surrogateescape"))
                stdin.seek(0)
                return git.fetch("origin", istream=stdin, update_shallow=is_history, **_FETCH_OPTIONS)

        patient = not is_local(self._url) and Remote._unreachable_in_a_row < _PATIENCE
        try:
            _RETRYING.copy(stop=stop_after_attempt(3 if patient else 1))(self._run, fetch)
        except Unreadable as failure:
            Remote._unreachable_in_a_row += _may_pass(failure)
            raise
        Remote._unreachable_in_a_row = 0

    def _run(self, command: Callable[[Git], Any]) -> str:
        """Run one of GitPython's commands on the clone and return its output, or raise why it failed."""
        redirects = 0
        while isinstance(outcome := command(IsolatedGit(self._environment())), GitFailure):
            if disk := outcome.full_disk:
                raise Outage(f"Cannot write to the clone cache: {disk}.", "Make room in CENSUS_HOME.")
            if self._github and outcome.is_throttle:
                raise Throttled(stated_wait(outcome.headers))
            if self._token and outcome.redirect and redirects < _MOST_REDIRECTS:
                redirects += 1
                self._follow(outcome.redirect)
            elif self._token and outcome.status in (401, 403):
                # An organisation's IP allow list refuses a token, and serves its public repositories without.
                self._token = None
            else:
                error = _OtherHash if outcome.is_other_hash else Unreadable
                raise error(outcome.reason, self._without_token(outcome.text)[:500])
        return str(outcome)

    def _follow(self, location: str) -> None:
        """Go on at a renamed repository's address. Git follows any other redirect, but without the token."""
        target, found, _ = urljoin(f"{self._url}/info/refs", location).partition("/info/refs")
        if found and self._github and self._github.serves(target):
            self._url = target
        else:
            self._token = None

    def _environment(self) -> dict[str, str]:
        config = {
            "remote.origin.url": self._url,
            "remote.origin.promisor": "true",
            "remote.origin.partialCloneFilter": "blob:none",
            "http.lowSpeedLimit": "1000",
            "http.lowSpeedTime": "60",
        }
        if is_local(self._url):
            options = [word for setting in _LOCAL_SERVER_CONFIG for word in ("-c", setting)]
            config["remote.origin.uploadpack"] = shlex.join([git_program(), *options, "upload-pack"])
        if self._token:
            # A credential helper would never be asked, since a public repository answers 200 at first.
            config[f"http.{self._url}.extraHeader"] = f"Authorization: Basic {_credentials(self._token)}"
            # After a redirect, git would send that header to the new address too.
            config["http.followRedirects"] = "false"
        remote_protocols = "https" if self._url.startswith("https:") else "http:https"
        protocols = "file" if is_local(self._url) else remote_protocols
        hardened = hardened_environment(protocols, config)
        return {**self._inherited, **hardened, **_TRACE_HEADERS, "GIT_DIR": str(self._git_dir)}

    def _without_token(self, text: str) -> str:
        """A server's words are stored with the week, and a server can repeat what it was sent."""
        if self._github and (token := self._github.token):
            return text.replace(_credentials(token), "[token]").replace(token, "[token]")
        return text


def _credentials(token: str) -> str:
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()
