"""The files that say what a week is made from: a list of repositories and a frame."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from census.basics.hashes import sha256
from census.cohort.addresses import is_local
from census.cohort.candidates import Candidate
from census.cohort.frame import Frame, load_frame
from census.cohort.listing import read_listing
from census.cohort.user_files import BadFile
from census.editions.plan import Inputs, Plan
from census.editions.record import is_sealed
from census.errors import AwaitsReview, Nameless
from resources.deployment import Deployment
from resources.settings import DEMO_MARK


def read_inputs(deployment: Deployment, repos: Path | None = None, frame_file: Path | None = None) -> Inputs:
    """A file that is not given is the one in the settings, if there is one."""
    settings = deployment.settings
    frame = _frame(frame_file or settings.frame_file)
    given = {name: _digest(path) for name, path in (("repos", repos), ("frame", frame_file)) if path}
    return replace(_listed(deployment, repos or settings.repos_file, frame), given=given)


def present_inputs(deployment: Deployment, plan: Plan) -> Inputs | None:
    """Read the settings' files again for a week that was begun, since they may have been corrected.

    Returns None if the week keeps what it has: it is sealed or a revision, or a command named other files.
    """
    settings = deployment.settings
    new_list, new_frame = (
        path is not None and plan.given.get(name, _digest(path)) == _digest(path)
        for name, path in (("repos", settings.repos_file), ("frame", settings.frame_file))
    )
    if not (new_list or (new_frame and plan.source == "github")):
        return None
    if plan.edition.revision > 1 or is_sealed(deployment.stores.private, plan.edition):
        return None
    frame = _frame(settings.frame_file) if new_frame else plan.frame
    return replace(_listed(deployment, settings.repos_file if new_list else None, frame), given=plan.given)


def require_unchanged_inputs(deployment: Deployment, plan: Plan) -> None:
    """Stop whatever would go on with a list or a frame that has been corrected since."""
    inputs, week = present_inputs(deployment, plan), plan.edition.week
    if inputs and inputs.sha256 != plan.inputs_sha256:
        raise (AwaitsReview if plan.review else Nameless)(
            f"The list or the frame has changed since {week} was begun.",
            f"Run the whole week again, from discovered_repos on, as `census run --week {week}` does.",
        )


def _frame(path: Path | None) -> Frame:
    with _told_without_names("The frame in CENSUS_FRAME"):
        return load_frame(path)


def _listed(deployment: Deployment, path: Path | None, frame: Frame) -> Inputs:
    if path is None:
        return Inputs(frame)
    with _told_without_names("The list in CENSUS_REPOS"):
        listing = read_listing(path, frame, deployment.settings.github_url, Path.cwd())
    for note in listing.notes:
        deployment.progress(note)
    return Inputs(frame, listing.candidates, any(map(_is_synthetic, listing.candidates)))


@contextlib.contextmanager
def _told_without_names(file: str) -> Iterator[None]:
    """Only a run in Dagster shows these words, and such a run reads no file but the settings'."""
    try:
        yield
    except BadFile as error:
        error.file = file
        raise


def _is_synthetic(candidate: Candidate) -> bool:
    """The demo keeps its repositories in repos/OWNER/NAME under its home, whatever list names them."""
    return is_local(candidate.url) and (Path(candidate.url).parent.parent.parent / DEMO_MARK).is_file()


def _digest(path: Path) -> str:
    return sha256(os.fsencode(path.resolve()))
