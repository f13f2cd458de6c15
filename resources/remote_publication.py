"""Reading a publication by its URL. Files cannot be listed, and a bucket says 403 of a missing one."""

from typing import Self

import httpx

from census import __version__
from census.errors import CensusError

_ABSENT = (403, 404, 410)
_NOTHING_VERIFIED = "Nothing was verified. Check the address, and try again."


class RemotePublication:
    """Redirects are not followed: what is verified is what stands at the address that was given."""

    def __init__(self, address: str) -> None:
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL:
            raise CensusError(f"{address!r} is not a web address.", _NOTHING_VERIFIED) from None
        root = url.copy_with(path=url.path.removesuffix("/index.html"), query=None, fragment=None)
        self._host = url.host
        self._http = httpx.Client(
            base_url=root, timeout=60, headers={"User-Agent": f"agent-census/{__version__}"}
        )

    def read(self, path: str, limit: int) -> bytes | None:
        try:
            with self._http.stream("GET", path) as response:
                if response.status_code in _ABSENT:
                    return None
                if response.status_code != 200:
                    moved = (
                        f" It has moved to {response.headers['location']}."
                        if response.has_redirect_location
                        else ""
                    )
                    raise CensusError(
                        f"The server answered {response.status_code} for {path}.{moved}", _NOTHING_VERIFIED
                    )
                body = bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > limit:
                        break
                return bytes(body)
        except (httpx.HTTPError, UnicodeError) as error:
            raise CensusError(f"Cannot fetch {path} from {self._host}: {error}.", _NOTHING_VERIFIED) from None

    def listing(self, folder: str) -> None:
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()
