"""Whether a repository is public now. A token may open private ones, so a successful clone shows nothing."""

import contextlib
from typing import Literal

import httpx

from census.cohort.addresses import Address, github_id, is_local, is_on_github
from resources.github import GitHub, Reply

Publicity = Literal["yes", "no", "unknown"]

_SECONDS = 10
_ADVERTISEMENT = "application/x-git-upload-pack-advertisement"


def still_public(github: GitHub, address: Address) -> Publicity:
    """Ask once, and wait for no limit. A local folder, and a host that is out of reach, are "unknown".

    A repository whose GitHub id is known is followed by that, whoever has its name now.
    """
    if is_local(address.url):
        return "unknown"
    reply = None
    if is_on_github(address.key):
        reply = github.glance(f"/repos/{address.name}")
        number = github_id(address.key)
        if reply and number is not None and reply.field("id") != number:
            return by_api(github.glance(f"/repositories/{number}"))
    if (answer := by_api(reply)) != "unknown":
        return answer
    with Stranger() as stranger:
        return stranger.can_clone(address.url)


def by_api(reply: Reply | None) -> Publicity:
    """Say what GitHub's reply about one repository shows."""
    if reply is None:
        return "unknown"
    if reply.status in (404, 410, 451) or reply.field("block") or reply.field("private"):
        return "no"
    if reply.status != 200 or reply.field("private") is not False:
        return "unknown"
    return "yes" if reply.field("visibility") in (None, "public") else "no"


class Stranger(httpx.Client):
    """A visitor of git hosts who has no credential. The visits count against no limit of GitHub's API."""

    def __init__(self) -> None:
        # Version 2 of git's protocol opens with a few lines, where the first lists every ref.
        super().__init__(headers={"Git-Protocol": "version=2"}, timeout=_SECONDS, follow_redirects=True)

    def can_clone(self, url: str) -> Publicity:
        with (
            contextlib.suppress(httpx.HTTPError),
            self.stream("GET", f"{url}/info/refs", params={"service": "git-upload-pack"}) as reply,
        ):
            if reply.status_code in (401, 404, 410):
                return "no"
            if reply.status_code == 200 and reply.headers.get("content-type") == _ADVERTISEMENT:
                # A throttle can come as an error packet, and says nothing about the repository.
                return "unknown" if b"ERR " in next(reply.iter_bytes(4096), b"ERR ") else "yes"
        return "unknown"
