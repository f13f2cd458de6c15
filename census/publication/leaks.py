"""The leak scan: does anything private occur in bytes that are about to become public?

Repositories and tools are often called by common words, such as `index` or `survey`, that every
publication contains. So the staged files are compared with a blank edition, one that is made in the same
way from a placeholder cohort. What the blank edition says too gives nothing away.
"""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from nacl.signing import SigningKey

from census.publication.files import edition_files
from census.publication.rows import IndexRow, Rows
from census.record import Member, Record

_WORD = re.compile(r"[^\W_]+")
_PAYLOAD = re.compile(r'"payload"\s*:\s*"([A-Za-z0-9+/=]*)"')
_SIGNATURE = re.compile(r'"sig"\s*:\s*"[A-Za-z0-9+/]{86}=="')
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[nrtbf/\"\\])+")
_COMMIT_PREFIX = re.compile(r"[0-9a-f]{7,64}")


def find_leaks(record: Record, staged: Mapping[str, bytes]) -> list[str]:
    """One line for each file and kind of private string in it. No line quotes the string."""
    blank = _blank_edition(record)
    own = {path: data for path, data in blank.items() if not path.startswith("methods/")}
    vocabulary = {
        "true",
        "false",
        "null",
        *(word for data in own.values() for word in _words(_decoded(data))),
    }
    leaks = []
    for path, data in staged.items():
        if path not in own and blank.get(path) == data:
            continue  # A method file as it was shipped. It names SDKs, and an SDK may be in the cohort.
        hits = _hits(record.members, f"{path}\n{_decoded(data)}", vocabulary | set(_words(" ".join(blank))))
        leaks += [f"{path} holds {n} private {kind}" for kind, n in sorted(hits.items())]
    return leaks


def mentions(members: Iterable[Member], text: str) -> bool:
    """Whether a person's own words name a member's owner, repository or commit, even by a common word."""
    return any(kind in ("names", "commits") for kind in _hits(members, text.lower(), set()))


def _hits(members: Iterable[Member], text: str, vocabulary: set[str]) -> Counter[str]:
    words = _words(text)
    present, spaced = set(words), f" {' '.join(words)} "
    telling = {word for word in present - vocabulary if not word.isdecimal()}
    prefixes = {word for word in present - vocabulary if _COMMIT_PREFIX.fullmatch(word)}
    lengths = {len(prefix) for prefix in prefixes}
    hits: Counter[str] = Counter()
    for member in members:
        # A whole owner/name is a leak even when both parts are common words.
        if present.issuperset(_words(member.name)) and re.search(
            rf"(?<![\w.-]){re.escape(member.name)}(?![\w-])", text
        ):
            hits["names"] += 1
        for kind, string in _private_strings(member):
            if kind == "commits":
                hits[kind] += any(string[:length] in prefixes for length in lengths)
            elif telling.intersection(parts := _words(string.lower())) and present.issuperset(parts):
                hits[kind] += f" {' '.join(parts)} " in spaced
    return +hits


def _private_strings(member: Member) -> Iterator[tuple[str, str]]:
    yield from (("names", string) for string in (member.key, member.url, *member.name.split("/")))
    yield "error texts", member.detail
    if member.pin:
        yield "commits", member.pin
    if member.zombies:
        yield from (("paths", path) for path in member.zombies["files"])
        for finding in member.zombies["findings"]:
            yield "rule texts", finding["text"]
            yield "commits", finding["retracted_in"]
            yield "commits", finding["returned_in"]
    if member.tools:
        for tool in member.tools["tools"]:
            yield "tool names", tool["name"]
            yield "paths", tool["file"]


def _words(text: str) -> list[str]:
    return _WORD.findall(text)


def _decoded(data: bytes) -> str:
    """The text in lower case, with receipts' payloads and JSON's escapes opened."""

    def opened(text: str) -> str:
        # A signature is random letters, which now and then spell a short name.
        text = _SIGNATURE.sub('"sig"', text)
        return _PAYLOAD.sub(
            lambda m: f'"payload" {opened(base64.b64decode(m[1]).decode(errors="replace"))}', text
        )

    return _ESCAPES.sub(lambda m: str(json.loads(f'"{m[0]}"')), opened(data.decode(errors="replace"))).lower()


def _blank_edition(record: Record) -> dict[str, bytes]:
    digest = "0" * 64
    index = [IndexRow(digest, digest, "gone"), IndexRow(digest, digest, None, 0, 1, 0, 0, 0, 0, 0)]
    return edition_files(replace(record, members=[]), Rows(index, [], []), SigningKey(bytes(32)))
