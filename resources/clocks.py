"""The time by other clocks than this machine's, for steps that a fast clock would take too early."""

import contextlib
import ssl
from datetime import datetime

import httpx

from resources.retry_after import http_time
from resources.settings import Settings

_SECONDS = 3
_NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME, for which `ssl` has no name


def outside_times(settings: Settings, *, reads_github: bool = False) -> dict[str, datetime]:
    """Return the `Date` of a reply from "GitHub" and from "the S3 server". One that is silent is left out.

    Each is asked only if the deployment uses it. For GitHub, either the settings show that, or the caller
    knows that its repositories are there (`reads_github`). No request carries a credential.
    """
    times = {}
    if reads_github or _names_github(settings):
        times["GitHub"] = _date_of(f"{settings.github_api}/rate_limit")
    if settings.uses_s3:
        from resources.stores.bucket import endpoint  # boto3 takes half a second to import.

        times["the S3 server"] = _date_of(*endpoint())
    return {source: time for source, time in times.items() if time}


def _names_github(settings: Settings) -> bool:
    return bool(settings.github_token or settings.requests_repo or settings.github_api != Settings.github_api)


def _date_of(url: str, ca_bundle: str | None = None) -> datetime | None:
    with contextlib.suppress(httpx.HTTPError, OSError):
        trust = ssl.create_default_context(cafile=ca_bundle) if ca_bundle else httpx.create_ssl_context()
        # To a clock that is months fast every certificate has expired, which would pass for being offline.
        trust.verify_flags |= _NO_CHECK_TIME
        with httpx.stream("GET", url, verify=trust, timeout=_SECONDS) as reply:
            return http_time(reply.headers.get("date", ""))
    return None
