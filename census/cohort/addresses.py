"""The ways in which people spell a repository, and the one key and name that they all come to."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from census.errors import CensusError

GITHUB = "github.com"
MAX_SPELLING = 2_000

_ID_PREFIX = "github:"
_PART = r"(?!-)(?!\.\.?(?:/|$))[A-Za-z0-9_.~+-]+"
_SLUG = re.compile(rf"{_PART}/{_PART}")
_REMOTE_PATH = re.compile(rf"{_PART}(?:/{_PART})+")
_HOST = r"[A-Za-z0-9][A-Za-z0-9.-]*"
_SCP = re.compile(rf"(?:\w[\w.-]*@({_HOST})|({_HOST}\.[A-Za-z]+)):/?(?![:/]|[0-9]+/)(.*)")
_BARE_HOST = re.compile(rf"{_HOST}\.[A-Za-z]+(?::[0-9]+)?/[^/]+/.+")
_TRANSPORT = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)(::|://)")
_SPELLINGS = "Write owner/name, an https or SSH address, or the path of a local repository."


class Address(NamedTuple):
    key: str
    name: str  # owner/name, in lower case
    url: str  # what git fetches from: http, https, or an absolute path


def github_key(number: int) -> str:
    return f"{_ID_PREFIX}{number}"


def github_id(key: str) -> int | None:
    digits = key.removeprefix(_ID_PREFIX)
    return int(digits) if key.startswith(_ID_PREFIX) and digits.isdecimal() else None


def is_on_github(key: str) -> bool:
    return key.startswith((_ID_PREFIX, f"{GITHUB}/"))


def github_address(name: str, github_url: str) -> Address:
    """A GitHub repository whose numeric id is not known."""
    return Address(f"{GITHUB}/{name.lower()}", name.lower(), f"{github_url}/{name}.git")


def parse_address(spelling: str, folders: list[Path], github_url: str) -> Address:
    """A relative path is looked for in each of `folders`. `owner/name` is GitHub's unless it is one."""
    text = spelling.strip()
    if len(text) > MAX_SPELLING:
        raise CensusError(f"An entry is over {MAX_SPELLING:,} characters long.", _SPELLINGS)
    if text.startswith("-"):
        raise CensusError(f"{text!r} starts with '-', which git would take for an option.", _SPELLINGS)
    if not text.isprintable():
        raise CensusError(f"{text!r} holds a control character.", _SPELLINGS)
    if transport := _TRANSPORT.match(text):
        return _from_url(text, transport[1].lower().removeprefix("git+"), transport[2], github_url)
    if scp := _SCP.fullmatch(text):
        return _remote(text, f"https://{scp[1] or scp[2]}/{scp[3]}", github_url)
    if text.startswith("~"):
        return _local(Path(text).expanduser() if text.startswith("~/") else folders[0] / text)
    for folder in folders:
        if _is_repository(folder / text):
            return _local(folder / text)
    if text.startswith(("/", "./", "../")):
        return _local(folders[0] / text)
    if _BARE_HOST.fullmatch(text):
        return _remote(text, f"https://{text}", github_url)
    if _SLUG.fullmatch(name := _trimmed(text)) and not name.lower().startswith(f"{GITHUB}/"):
        return github_address(name, github_url)
    raise CensusError(f"{text!r} is not a repository.", _SPELLINGS)


def is_local(url: str) -> bool:
    return url.startswith("/")


def _from_url(text: str, scheme: str, separator: str, github_url: str) -> Address:
    if separator == "://":
        rest = text.partition(separator)[2]
        if scheme in ("http", "https"):
            return _remote(text, f"{scheme}://{rest}", github_url)
        if scheme == "ssh":
            # Public repositories need no key, so an SSH spelling is fetched over https.
            host, _, path = rest.partition("/")
            return _remote(text, f"https://{host.rpartition('@')[2].partition(':')[0]}/{path}", github_url)
        if scheme == "file" and rest.startswith("/"):
            return _local(Path(unquote(rest)))
    raise CensusError(f"The git transport '{scheme}{separator}' is refused.", _SPELLINGS)


def _remote(text: str, url: str, github_url: str) -> Address:
    try:
        parts = urlsplit(url)
        host = _host(parts)
    except ValueError:
        raise CensusError(f"{text!r} is not a valid address.", _SPELLINGS) from None
    if "@" in parts.netloc:
        raise CensusError("An address holds credentials.", "Remove them: only public repositories are read.")
    path = _trimmed(parts.path)
    on_github = host in (GITHUB, f"www.{GITHUB}", _host(urlsplit(github_url)))
    # An address copied from a browser may go on past the repository.
    path = _trimmed("/".join(path.split("/")[:2]) if on_github else path.partition("/-/")[0])
    if not re.fullmatch(
        rf"{_HOST}(?::[0-9]+)?|\[[0-9a-f:]+\](?::[0-9]+)?", host
    ) or not _REMOTE_PATH.fullmatch(path):
        raise CensusError(f"{text!r} does not lead to an owner and a repository.", _SPELLINGS)
    if on_github:
        return github_address(path, github_url)
    suffix = ".git" if parts.path.rstrip("/").endswith(".git") else ""
    return Address(f"{host}/{path.lower()}", path.lower(), f"{parts.scheme}://{host}/{path}{suffix}")


def _host(parts: SplitResult) -> str:
    return parts.netloc.lower().removesuffix(f":{parts.port}" if parts.port in (80, 443) else "")


def _trimmed(path: str) -> str:
    return re.sub(r"(?i)\.git$", "", path.strip("/")).rstrip("/")


def _is_repository(path: Path) -> bool:
    try:
        return (path / ".git").exists() or ((path / "HEAD").is_file() and (path / "objects").is_dir())
    except OSError:
        return False


def _local(path: Path) -> Address:
    """The path need not exist any more: a name must stay spellable after its clone is gone."""
    # Symlinks are not followed, since their targets may be called something else.
    path = Path(os.path.normpath(path.absolute()))
    if path.name == ".git":
        path = path.parent
    elif not path.exists() and path.name.endswith(".git") and path.with_suffix("").exists():
        path = path.with_suffix("")
    name = _trimmed("/".join(path.parts[1:][-2:])).lower()
    return Address(f"local:{name}", name, str(path))
