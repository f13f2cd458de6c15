"""Writing and signing the stored site, and comparing a published one with what its signed files give."""

import contextlib
from collections import Counter
from collections.abc import Iterable

from jinja2 import TemplateError
from nacl.signing import SigningKey

from census.basics.hashes import sha256
from census.basics.store import ReadableStore, Store
from census.errors import CensusError, NotVerified
from census.formats import documents
from census.formats.public import CATALOG, SITE_LIST, Catalog, SiteList
from census.signing import envelope
from census.signing.chain import LOG, following
from census.site.contents import Contents
from census.site.outputs import NAMING_FOLDERS, OWN_FOLDERS, SHOW_NAMES, Output, outputs
from census.site.rendering import renderer


def refresh_site(public: Store, key: SigningKey | None) -> dict[str, int]:
    """Write what has changed, remove what no longer belongs, and sign the list of the files.

    Names can be taken down without the key. The list then goes too, until the next refresh that has it.
    A store has no compare-and-swap, so each writer looks again after writing: the last one is right.
    """
    counts = Counter(written=0, removed=0)
    while True:
        try:
            contents = Contents(public)
            wanted = list(outputs(contents)) if contents.editions else []
            if not wanted:
                _take_down(public, SHOW_NAMES)
            elif not key:
                _take_down(public, [SITE_LIST])
            hashes, faults = _write(public, wanted, _last_list(public, key), counts)
            if key and wanted and not faults:
                _sign(public, key, contents, wanted, hashes)
        except Exception as error:
            # Damage or a bug may last, and a page that cannot be made again may show a revoked name.
            if isinstance(error, NotVerified) or not isinstance(error, CensusError):
                _take_down(public, {*_own_keys(public), *SHOW_NAMES})
            raise
        if faults:
            raise faults[0]
        if contents.is_current():
            return dict(counts)


def is_half_written(public: ReadableStore) -> bool:
    """Whether a page differs from the list, or the list is lost. This can be told of any build's site."""
    if (stored := public.get(SITE_LIST)) is None:
        return any(link.body.get("site_is_signed") for link in LOG.read(public, None))
    files = envelope.read(stored, "site", None, SITE_LIST).predicate["files"]
    return any(sha256(public.get(path) or b"") != files[path] for path in files)


def first_difference(public: ReadableStore) -> str | None:
    """The path of a file of the site that is missing, does not belong, or is not as it would be written."""
    stored = public.get(CATALOG)
    if stored is None:
        return CATALOG
    catalog = documents.load(Catalog, stored, CATALOG)
    if catalog.renderer != renderer():
        raise CensusError(
            f"The pages were written by another build of census, version {catalog.program_version}.",
            "Compare them with that one, or verify without --pages.",
        )
    path, strays = CATALOG, _own_keys(public) | {key for key in public.keys("") if key.endswith(".html")}
    try:
        for output in outputs(Contents(public)):
            if public.get(path := output.path) != output.make():
                return path
            strays.discard(path)
    except (
        ArithmeticError,
        AttributeError,
        documents.DamagedDocument,
        LookupError,
        TemplateError,
        TypeError,
        ValueError,
    ):
        return path  # A stranger has signed something odd in a field that only pages use.
    return min(strays, default=None)


def _own_keys(public: ReadableStore) -> set[str]:
    return {key for folder in OWN_FOLDERS for key in public.keys(folder)}


def _write(
    public: Store, wanted: list[Output], before: SiteList, counts: Counter[str]
) -> tuple[dict[str, str], list[CensusError]]:
    """Return the hash of each file, and why any could not be made. One such does not hold up the others."""
    present = _own_keys(public)
    for path in sorted(present - {output.path for output in wanted}):
        public.delete(path)
        counts["removed"] += 1
    hashes, faults = {}, []
    for output in wanted:
        try:
            hashes[output.path] = _unchanged(public, output, before, present) or _update(
                public, output, counts
            )
        except CensusError as fault:
            faults.append(fault)
            _take_down(public, [output.path, SITE_LIST])
    return hashes, faults


def _unchanged(public: Store, output: Output, before: SiteList, present: set[str]) -> str | None:
    """The file's hash, if the last list shows that it need not be made again."""
    signed = before.files.get(output.path)
    if output.write_once:
        return signed if output.path in present else None
    if output.inputs and output.inputs == before.inputs.get(output.path):
        return signed if signed == sha256(public.get(output.path) or b"") else None
    return None


def _update(public: Store, output: Output, counts: Counter[str]) -> str:
    if (data := output.make()) != public.get(output.path):
        public.put(output.path, data)
        counts["written"] += 1
    return sha256(data)


def _last_list(public: Store, key: SigningKey | None) -> SiteList:
    """Anyone who can write to the store can plant a page, so only the key's own word spares one."""
    if key and (stored := public.get(SITE_LIST)):
        with contextlib.suppress(NotVerified):
            signed = envelope.read(stored, "site", [envelope.public_key(key)], SITE_LIST)
            return documents.build(SiteList, signed.predicate)
    return SiteList({}, {})


def _sign(
    public: Store, key: SigningKey, contents: Contents, wanted: list[Output], hashes: dict[str, str]
) -> None:
    """The list also holds what the pages were made from, so that neither can be set back alone."""
    made_from = {path: sha256(data) for path, data in contents.changing.items() if data is not None}
    predicate = {"files": hashes | made_from, "inputs": {output.path: output.inputs for output in wanted}}
    if (signed := envelope.sign(key, "site", following(contents.log), predicate)) != public.get(SITE_LIST):
        try:
            public.put(SITE_LIST, signed)
        except CensusError:
            _take_down(public, [SITE_LIST])
            raise


def _take_down(public: Store, paths: Iterable[str]) -> None:
    """A file that cannot be brought up to date might show a name whose consent has ended."""
    for path in paths:
        if path in SHOW_NAMES or path.partition("/")[0] in NAMING_FOLDERS:
            public.delete(path)
