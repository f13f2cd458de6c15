"""The `--repos` file: from a list as somebody saved it to candidates."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from census.cohort.addresses import is_local, parse_address
from census.cohort.candidates import Candidate
from census.cohort.frame import Frame, strata_with_topics
from census.cohort.listing import cells
from census.cohort.listing.layout import BadLine, Row, read_rows
from census.cohort.user_files import BadFile, bad_file, read_text
from census.errors import CensusError

MAX_MEGABYTES = 50
MAX_LINES = 200_000
_FAULTS_SHOWN = 10


class Listing(NamedTuple):
    candidates: list[Candidate]  # by key, so that the order of the lines does not matter
    notes: list[str]


def read_listing(path: Path, frame: Frame, github_url: str, working_folder: Path) -> Listing:
    """A relative path in the file is taken from the file's folder, or else from `working_folder`."""
    text = read_text(path, MAX_MEGABYTES)
    if text.count("\n") > MAX_LINES:
        raise bad_file(path, f"is over the limit of {MAX_LINES:,} lines", "List fewer repositories.")
    try:
        rows, titles = read_rows(text)
    except BadLine as fault:
        raise _bad_lines(path, [(fault.line, fault)]) from None
    if not rows:
        raise bad_file(path, "lists no repository", "Write one on each line, such as owner/name.")

    columns = {column for row in rows for column in row.cells}
    folders = [working_folder / path.parent, working_folder]
    found: dict[str, tuple[int, Candidate, set[str]]] = {}
    faults: list[tuple[int, CensusError]] = []
    for row in rows:
        try:
            candidate = _candidate(row, columns, folders, github_url)
            line, first, topics = found.setdefault(candidate.key, (row.line, candidate, set()))
            _require_same(candidate, first, line)
            topics.update(cells.topics(row.cells.get("topics")))
        except CensusError as fault:
            faults.append((row.line, fault))
            if len(faults) == _FAULTS_SHOWN:
                break
    if faults:
        raise _bad_lines(path, faults)

    candidates = [replace(c, strata=strata_with_topics(frame, topics)) for _, c, topics in found.values()]
    notes = [f"Line {line} of the list is taken as a title." for line in titles]
    return Listing(sorted(candidates, key=lambda candidate: candidate.key), notes)


def _bad_lines(path: Path, faults: list[tuple[int, CensusError]]) -> BadFile:
    """A fault's cause may quote its line, but its next step is in fixed words."""
    causes = "\n".join(f"{path}, line {line}: {fault.cause}" for line, fault in faults)
    next_steps = "\n".join(dict.fromkeys(fault.next_step for _, fault in faults))
    lines = ", ".join(f"line {line}" for line, _ in faults)
    return BadFile(causes, next_steps, f"has a fault in {lines}, which `census doctor` quotes")


def _candidate(row: Row, columns: set[str], folders: list[Path], github_url: str) -> Candidate:
    address = parse_address(cells.repository(row.cells), folders, github_url)
    get = row.cells.get
    return Candidate(
        *address,
        stars=cells.stars(get("stars")) if "stars" in columns else None,
        license=cells.license_name(get("license")) if "license" in columns else None,
        fork=cells.flag("fork", get("fork")) if "fork" in columns else None,
        archived=cells.flag("archived", get("archived")) if "archived" in columns else None,
        private=cells.is_private(row.cells) if columns & {"private", "public", "visibility"} else None,
    )


def _require_same(candidate: Candidate, first: Candidate, line: int) -> None:
    """A repository may be listed twice, as long as both lines say the same."""
    if is_local(first.url) and Path(candidate.url).resolve() != Path(first.url).resolve():
        raise CensusError(
            f"this folder and the one on line {line} would both be called {first.name}.",
            "A local repository's name is its last two path parts. Move or link one of them.",
        )
    for fact in ("stars", "license", "fork", "archived", "private"):
        if str(getattr(candidate, fact)).lower() != str(getattr(first, fact)).lower():
            raise CensusError(
                f"{first.name} is on line {line} too, with another value for {fact}.",
                "Keep one of the two lines.",
            )
