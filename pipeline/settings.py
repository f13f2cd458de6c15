"""Reading the settings from environment variables."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from census.basics.hashes import sha256
from census.errors import CensusError
from census.weeks import Week
from resources.settings import DEMO_LIST, DEMO_MARK, Settings

_LONGEST_LINE = 200
_INHERITED = (
    *("http_proxy", "https_proxy", "all_proxy", "no_proxy"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE"),
    "LD_LIBRARY_PATH",
)


def load_settings(environment: Mapping[str, str] = os.environ) -> Settings:
    """A variable that is empty counts as not set."""
    env = {name: value.strip() for name, value in environment.items() if value.strip()}
    token = env.get("GITHUB_TOKEN")
    if token and not re.fullmatch(r"[!-~]+", token):
        raise CensusError("GITHUB_TOKEN holds characters that no token has.", "Copy it again, or unset it.")
    source_url = "CENSUS_SOURCE_URL" in env and _address(env, "CENSUS_SOURCE_URL", "https://host/project")
    site_url = "CENSUS_SITE_URL" in env and _address(env, "CENSUS_SITE_URL", "https://host/census")
    data = (_path(env, "XDG_DATA_HOME") or Path.home() / ".local/share") / "agent-census"
    home = _path(env, "CENSUS_HOME") or _default_home(data)
    # A week that is run in the demo's home must not search GitHub for real repositories.
    demo_list = home / DEMO_LIST if os.path.isfile(home / DEMO_MARK) else None  # noqa: PTH113
    return Settings(
        home=home,
        backup_dir=None if demo_list else _path(env, "CENSUS_BACKUP_DIR") or data / "backups",
        spare_key_file=None if demo_list else _spare_key_file(data, home),
        private_url=env.get("CENSUS_PRIVATE_URL"),
        public_url=env.get("CENSUS_PUBLIC_URL"),
        master_key=env.get("CENSUS_MASTER_KEY"),
        new_master_key=env.get("CENSUS_NEW_MASTER_KEY"),
        github_api=_address(env, "CENSUS_GITHUB_API", Settings.github_api),
        github_url=_address(env, "CENSUS_GITHUB_URL", Settings.github_url),
        github_token=token,
        dagster_home=_path(env, "DAGSTER_HOME"),
        repos_file=_path(env, "CENSUS_REPOS") or demo_list,
        frame_file=_path(env, "CENSUS_FRAME"),
        response_days=_number(env, "CENSUS_RESPONSE_DAYS", Settings.response_days, least=14),
        requests_repo=env.get("CENSUS_REQUESTS_REPO"),
        source_url=source_url or None,
        operator=_line(env, "CENSUS_OPERATOR"),
        contact=_contact(env),
        site_url=site_url or None,
        review_required=_choice(env, "CENSUS_REVIEW", "off", "required") == "required",
        actor=env.get("CENSUS_ACTOR") or env.get("USER") or env.get("LOGNAME") or Settings.actor,
        workers=_number(env, "CENSUS_WORKERS", min(os.cpu_count() or 1, 8)),
        shard_size=_number(env, "CENSUS_SHARD_SIZE", Settings.shard_size),
        clone_seconds=_number(env, "CENSUS_CLONE_SECONDS", Settings.clone_seconds),
        read_seconds=_number(env, "CENSUS_READ_SECONDS", Settings.read_seconds),
        throttle_seconds=_number(env, "CENSUS_THROTTLE_SECONDS", Settings.throttle_seconds, least=0),
        clone_megabytes=_number(env, "CENSUS_CLONE_MEGABYTES", Settings.clone_megabytes),
        cache_megabytes=_number(env, "CENSUS_CACHE_MEGABYTES", Settings.cache_megabytes),
        executor=_choice(env, "CENSUS_EXECUTOR", "in_process", "multiprocess", "celery"),
        broker_url=env.get("CENSUS_BROKER_URL"),
        schedule_on=_choice(env, "CENSUS_SCHEDULE", "off", "on") == "on",
        first_week=_week(env, "CENSUS_FIRST_WEEK"),
        silence_seconds=_number(env, "CENSUS_SILENCE_SECONDS", Settings.silence_seconds, least=5),
        inherited={name: env[name] for name in _INHERITED if name in env},
    )


def _default_home(data: Path) -> Path:
    """A new deployment lies outside the current folder, where `git clean` would offer to delete it."""
    here = Path(".census").absolute()
    return here if any(map(os.path.exists, (here, _spare_key_file(data, here)))) else data / "home"


def _spare_key_file(data: Path, home: Path) -> Path:
    return data / "spare-keys" / f"{sha256(os.fsencode(home))[:16]}.key"


def _path(env: Mapping[str, str], name: str) -> Path | None:
    return Path(env[name]).expanduser().absolute() if name in env else None


def _line(env: Mapping[str, str], name: str) -> str | None:
    value = env.get(name)
    if value and (len(value) > _LONGEST_LINE or not value.isprintable()):
        raise CensusError(f"{name} is not one line of at most {_LONGEST_LINE} characters.", "Shorten it.")
    return value


def _contact(env: Mapping[str, str]) -> str | None:
    value = _line(env, "CENSUS_CONTACT")
    if value and not re.fullmatch(
        r"https?://\S+|[^\s@:<>]+@[^\s@:<>]+", value := value.removeprefix("mailto:")
    ):
        raise CensusError(
            "CENSUS_CONTACT is neither a mail address nor a web address.", "Write it like census@example.org."
        )
    return value


def _week(env: Mapping[str, str], name: str) -> Week | None:
    try:
        return Week.parse(env[name]) if name in env else None
    except CensusError as error:
        raise CensusError(f"{name}: {error.cause}", error.next_step) from None


def _number(env: Mapping[str, str], name: str, default: int, least: int = 1) -> int:
    value = env.get(name, str(default))
    if not re.fullmatch(r"[0-9]{1,6}", value) or int(value) < least:
        raise CensusError(f"{name} is {value!r}.", f"Set it to a whole number from {least} to 999999.")
    return int(value)


def _choice(env: Mapping[str, str], name: str, default: str, *others: str) -> str:
    value = env.get(name, default).lower()
    if value not in (default, *others):
        raise CensusError(f"{name} is {value!r}.", f"Set it to one of: {', '.join((default, *others))}.")
    return value


def _address(env: Mapping[str, str], name: str, default: str) -> str:
    value = env.get(name, default).rstrip("/")
    try:
        parts = urlsplit(value)
        usable = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
        )
    except ValueError:
        usable = False
    if not usable:
        raise CensusError(f"{name} is not a web address.", f"Write it like {default}, without credentials.")
    return value
