"""The site's files, against the signed list of them. The build that wrote them does not matter."""

import csv
import html
import io
import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from census.basics.hashes import sha256
from census.formats.limits import LARGE
from census.formats.public import SITE_LIST
from census.signing.chain import LOG
from census.verification.history import VerifiedLog
from census.verification.refusal import require
from census.verification.shapes import (
    Digest,
    Shape,
    matching,
    same,
)
from census.verification.sources import Source, optional, receipt

SiteState = Literal["signed", "unsigned", "absent"]

_FINDINGS_PAGE, _FINDINGS_TABLE = "findings.html", "downloads/findings.csv"
# Where files cannot be listed, these show that there is a site.
_PAGES = (
    *(f"{page}.html" for page in ("index", "trends", "archive", "method", "maintainers", "data", "receipt")),
    *(_FINDINGS_PAGE, _FINDINGS_TABLE, "downloads/names.csv", "assets/page.js"),
)
# These are checked elsewhere, or are the publisher's state, or hosts and copies put them beside a site.
_NEEDS_NO_LIST = re.compile(
    r"(log|weeks|releases|\.git|\.scratch)/.*|(keys|catalog|anchor|hold)\.json"
    r"|CNAME|robots\.txt|\.nojekyll|(.*/)?\.DS_Store",
    re.DOTALL,
)
_SHOWN_NAME = re.compile(r'data-is="releases/(\d{1,8})/repositories/(\d{1,8})/name">([^<]*)', re.ASCII)


class _List(Shape):
    files: dict[Annotated[str, matching(r"(?a:([\w-]+/){0,8}[\w-][\w.-]{0,249})")], Digest]


def check_site(
    source: Source,
    history: VerifiedLog,
    changing: Mapping[str, bytes | None],
    checked: Collection[str],
    released: Mapping[str, Any],
) -> SiteState:
    """`changing` has the list and the files that pages are made from, as they were read before the log.

    The paths in `checked` are not read again. `released` has each release under the path of its log entry.
    """
    listing = source.listing("")
    known = {*changing, *checked}
    others = [path for path in listing or () if path not in known and not _NEEDS_NO_LIST.fullmatch(path)]
    if (signed := changing[SITE_LIST]) is None:
        if not (others or (listing is None and any(optional(source, path, LARGE) for path in _PAGES))):
            return "absent"
        was_signed = any(entry.body.get("site_is_signed") for entry in history.entries)
        require(
            not was_signed, "stale_site", SITE_LIST, "is missing, though the log says that the site is signed"
        )
        _check_unsigned_findings(source, released)
        return "unsigned"

    files = _listed_files(signed, history)
    for path, data in changing.items():
        is_same = path == SITE_LIST or (data and sha256(data)) == files.get(path)
        require(is_same, "stale_site", path, "is not the one that the site was made from")
    for path in sorted(files.keys() - known):
        data = optional(source, path, LARGE)
        require(data is not None, "page", path, "is missing")
        require(sha256(data or b"") == files[path], "page", path, "does not have the signed hash")
    for path in others:
        require(path in files, "page", path, "is not in the signed list of the site")
    return "signed"


def _listed_files(signed: bytes, history: VerifiedLog) -> dict[str, str]:
    subjects, predicate, signer = receipt(signed, SITE_LIST, "site", history.keys, _List)
    require(signer == history.keys[-1], "stale_site", SITE_LIST, "is signed by a key that is retired")
    # An older site may lack a correction, and so repeat a finding that was withdrawn.
    is_newest = same(subjects, {"previous": {"sha256": history.entries[-1].sha256}})
    require(is_newest, "stale_site", SITE_LIST, "was not made for the newest entry of the log")
    return dict(predicate["files"])


def _check_unsigned_findings(source: Source, released: Mapping[str, Any]) -> None:
    """Releases up to 0.3.0 signed no list. They name a finding's repository in two files, in these forms."""

    def text(path: str) -> str:
        return (optional(source, path, LARGE) or b"").decode(errors="replace")

    fault = "names a repository that no release does"
    for entry, n, name in _SHOWN_NAME.findall(text(_FINDINGS_PAGE)):
        repositories = released.get(LOG.key(int(entry)), {}).get("repositories", [])
        holds = int(n) < len(repositories) and _plain(repositories[int(n)]["name"]) == _plain(
            html.unescape(name)
        )
        require(holds, "page", _FINDINGS_PAGE, fault)
    accused = {
        (release["week"], _plain(repository["name"]))
        for release in released.values()
        for repository in release["repositories"]
        if repository["findings"]
    }
    try:
        rows = list(csv.DictReader(io.StringIO(text(_FINDINGS_TABLE), newline=""), restval=""))
    except csv.Error:
        rows = [{}]
    holds = all((row.get("week"), _plain(row.get("name", ""))) in accused for row in rows)
    require(holds, "page", _FINDINGS_TABLE, fault)


def _plain(name: str) -> str:
    """Without the characters that a page or a spreadsheet would replace."""
    return re.sub(r"[^\w./-]", "", name, flags=re.ASCII)
