"""Verifying a whole publication. The first fault raises a Refusal.

1. The log: each entry is signed by the key in use and holds the hash of the one before.
2. The caller's expectations: a key, and an entry seen earlier.
3. Each edition: its files' hashes, each score from its inputs, each figure from its rows.
4. Each name, release and correction, against the edition that it opens.
5. Where files can be listed: nothing else is in the signed folders.
6. The site, against the signed list of its files.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from census.formats.disclosure import DISCLOSURE
from census.formats.limits import LARGE
from census.formats.public import CONTACT, NAMES, SITE_LIST
from census.verification import disclosures
from census.verification.editions import check_downloads, verify_edition
from census.verification.history import Seen, read_history, require_key, require_seen
from census.verification.refusal import require
from census.verification.site import SiteState, check_site
from census.verification.sources import Source, optional

COUNTED = ("entries", "editions", "files", "rows", "named_rows", "releases", "corrections", "downloads")


@dataclass(frozen=True)
class Report:
    keys: list[str]  # the one in use is last
    pinned: bool
    head: str  # the last entry of the log, as --since takes it
    listed: bool  # whether files that do not belong could be looked for
    checked: dict[str, int]
    site: SiteState


def verify(
    source: Source,
    key: str | None = None,
    since: Seen | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    # These are read before the log, which is written after a week's files and before its names.
    listings = [source.listing(folder) for folder in ("weeks", "releases")]
    changing = {path: optional(source, path, LARGE) for path in (SITE_LIST, NAMES, DISCLOSURE, CONTACT)}

    history = read_history(source)  # 1
    if key is not None:  # 2
        require_key(history, key)
    if since is not None:
        require_seen(history, since)

    names = disclosures.read_names(changing[NAMES], history)
    disclosures.check_news(changing[DISCLOSURE], history)
    checked = Counter(entries=len(history.entries))
    covered: set[str] = set()
    released: dict[str, Any] = {}
    for folder, entry in history.editions.items():
        edition = verify_edition(source, entry)  # 3
        releases, corrections = history.about(folder, "release"), history.about(folder, "correction")
        for named in names[folder]:  # 4
            disclosures.check_named_row(named, edition)
        for release in releases:
            released[release.path] = disclosures.check_release(source, release, edition)
        for correction in corrections:
            disclosures.check_correction(correction, edition)
        covered.update(edition.paths, (release.body["path"] for release in releases))
        checked.update(editions=1, files=len(edition.paths), rows=len(edition.rows))
        checked.update(named_rows=len(names[folder]), releases=len(releases), corrections=len(corrections))
        covered.update(downloads := check_downloads(source, edition))
        checked.update(downloads=len(downloads))
        progress(checked["editions"], len(history.editions))

    for path in (path for listing in listings for path in listing or ()):  # 5
        in_edition = "/".join(path.split("/")[:3]) in history.editions
        require(
            in_edition or path in covered, "unlogged", path, "is in no week or release that the log lists"
        )
        require(path in covered, "extra", path, "is not in its week's manifest")
    site = check_site(source, history, changing, covered, released)  # 6
    head = f"{len(history.entries)}:{history.entries[-1].sha256}"
    counts = {name: checked[name] for name in COUNTED}
    return Report(history.keys, key is not None, head, None not in listings, counts, site)
