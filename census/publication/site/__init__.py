"""The static site: a function of the public store alone."""

from jinja2 import Environment, PackageLoader

from census import documents
from census.publication.log import LOG, latest_editions
from census.store import Store


def refresh_site(public: Store) -> dict[str, int]:
    """Bring the pages up to date with the log."""
    latest = latest_editions(LOG.read(public, None))
    if not latest:
        return {"written": 0, "removed": 0}
    key = f"{latest[max(latest)].folder}/figures.json"
    figures = documents.load("figures", public.get(key) or b"", key)
    templates = Environment(loader=PackageLoader(__name__), autoescape=True)
    page = templates.get_template("week.html").render(figures=figures).encode()
    changed = public.get("index.html") != page
    if changed:
        public.put("index.html", page)
    return {"written": int(changed), "removed": 0}
