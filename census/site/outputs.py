"""Every file of the site: its path, how to make it, and what it is made from."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from census import __version__
from census.basics.hashes import sha256
from census.formats import documents, parquet_v1
from census.formats.edition import download_path
from census.formats.public import CATALOG, SITE_LIST, Catalog, CatalogItem
from census.formats.schemas import SCHEMAS, schema_file
from census.site import spreadsheets
from census.site.badges import Badge, badges
from census.site.contents import Contents, edition_of
from census.site.findings import cases
from census.site.methods import versions
from census.site.rendering import FOLDER, page_path, render, renderer
from census.site.trends import time_line
from census.weeks import Edition

NAMING_FOLDERS = ("badges", "repositories", "archive")
OWN_FOLDERS = (*NAMING_FOLDERS, "assets", "downloads", "schemas")
"""Whatever else is in these is removed."""

SHOW_NAMES = ("index.html", "maintainers.html", "downloads/names.csv", SITE_LIST)
"""These may show a consented name, like all that is in the NAMING_FOLDERS."""


class Output(NamedTuple):
    path: str
    make: Callable[[], bytes]
    inputs: str | None = None  # A digest of all that it depends on, so that it need not be made every time.
    write_once: bool = False


def outputs(contents: Contents) -> Iterator[Output]:
    """What a page links to comes before the page, and the catalog comes last."""
    for file in sorted((FOLDER / "static").iterdir()):
        yield Output(file.name if file.suffix == ".mjs" else f"assets/{file.name}", file.read_bytes)
    for name in SCHEMAS:
        yield Output(f"schemas/{name}.json", partial(schema_file, name))
    pages: dict[str, str] = {}  # Each named row's salt leads to its repository's page.
    for badge in badges(contents):
        pages |= {named["salt"]: badge.page for named in badge.listed["rows"].value}
        yield Output(badge.path, partial(_badge, contents, badge))
        yield Output(badge.page, partial(_repository_page, contents, badge))
    for edition in contents.editions:
        for name in _parquet_names(contents, edition):
            yield Output(
                download_path(edition.folder, name),
                partial(_parquet, contents, edition, name),
                write_once=True,
            )
        yield _week_page(contents, edition, page_path(edition), pages)
    yield _week_page(contents, max(contents.editions), "index.html", pages)
    yield Output("downloads/names.csv", partial(spreadsheets.names_csv, contents))
    yield Output("downloads/findings.csv", partial(spreadsheets.findings_csv, contents))
    yield Output("downloads/trends.csv", partial(spreadsheets.trends_csv, contents))
    yield Output("downloads/turnover.csv", partial(spreadsheets.turnover_csv, contents))
    yield Output("downloads/breakdowns.csv", partial(spreadsheets.breakdowns_csv, contents))
    everything = _digest(
        contents.log[-1].sha256, [sha256(data or b"") for data in contents.changing.values()]
    )
    of_editions = _digest([link.sha256 for link in contents.editions.values()], contents.contact)
    for page in _PAGES:
        inputs = of_editions if page in ("method.html", "receipt.html") else everything
        yield Output(page, partial(_page, contents, page), inputs)
    yield Output(CATALOG, partial(_catalog, contents))


_PAGES: dict[str, Callable[[Contents], dict[str, object]]] = {
    "trends.html": lambda contents: {"slots": time_line(contents)},
    "archive.html": lambda contents: {"slots": time_line(contents)},
    "findings.html": lambda contents: {
        "cases": cases(contents),
        "corrections": [contents.entry(link) for link in contents.links("correction")],
        "opened_weeks": [
            contents.entry(link)
            for link in contents.links("release")
            if link.body["path"].endswith("/week.json")
        ],
    },
    "method.html": lambda contents: {"versions": versions(contents)},
    "maintainers.html": lambda contents: {"badges": badges(contents)},
    "data.html": lambda contents: {"schemas": list(SCHEMAS)},
    "receipt.html": lambda contents: {},
}


def _page(contents: Contents, path: str) -> bytes:
    return render(path, path, contents=contents, contact=contents.contact, **_PAGES[path](contents))


def _repository_page(contents: Contents, badge: Badge) -> bytes:
    """It is made from names.json alone, so it shows nothing of the survey, whose gate is another."""
    rows = {edition_of(named.value): named for named in badge.listed["rows"]}
    by_week = {edition.week: rows[edition] for edition in sorted(rows)}
    weeks = min(by_week).through(max(by_week))
    context = {"badge": badge, "rows": [rows[e] for e in sorted(rows)], "line": [*map(by_week.get, weeks)]}
    return render("repository.html", badge.page, contents=contents, contact=contents.contact, **context)


def _week_page(contents: Contents, edition: Edition, path: str, pages: dict[str, str]) -> Output:
    editions = list(contents.latest.values())
    context = {
        "edition": edition,
        "newest": contents.latest[edition.week],
        "earlier": next((other for other in reversed(editions) if other.week < edition.week), None),
        "later": next((other for other in editions if other.week > edition.week), None),
        "contact": contents.contact,
        "pages": {row["salt"]: pages[row["salt"]] for row in contents.named_rows[edition]},
        "has_releases": bool(contents.links("release", edition)),
    }
    link = contents.editions[edition]

    def make() -> bytes:
        facts = {"week": contents.detail(edition), "entry": contents.entry(link)}
        return render("week.html", path, published=contents.published(edition), **facts, **context)

    shown = link.sha256, context, contents.named_rows[edition], contents.withdrawn(edition)
    return Output(path, make, _digest(*shown))


def _digest(*inputs: object) -> str:
    return sha256(json.dumps([renderer(), *inputs], default=str).encode())


def _badge(contents: Contents, badge: Badge) -> bytes:
    figures = contents.summary(badge.edition)["figures"]
    flags = [flag for flag in ("reconstructed", "synthetic") if figures[flag]]
    return render("badge.svg", badge.path, name=badge.name.value, named=badge.named.value, flags=flags)


def _parquet_names(contents: Contents, edition: Edition) -> list[str]:
    return [
        name
        for table in ("index", "survey")
        for name in contents.published(edition).part_names(f"{table}.parquet")
    ]


def _parquet(contents: Contents, edition: Edition, name: str) -> bytes:
    published = contents.published(edition)
    if published.manifest.format > 1:
        return published.read(name)
    if name == "index.parquet":
        return parquet_v1.index_parquet(list(published.index_rows()))
    return parquet_v1.survey_parquet(documents.fields_of(next(published.surveys()))["figures"])


def _catalog(contents: Contents) -> bytes:
    editions = [CatalogItem(str(e.week), e.revision, e.folder, page_path(e)) for e in contents.editions]
    return documents.dump(Catalog(len(contents.log), __version__, renderer(), editions))
