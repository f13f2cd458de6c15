"""A store in an S3 bucket. The endpoint, region and credentials come from boto3's usual sources.

An error tells S3's code and never its message or the key, because it may reach Dagster's event log.
"""

import contextlib
import secrets
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

import boto3
import botocore.session
from botocore import UNSIGNED, exceptions
from botocore.config import Config
from tenacity import (
    Retrying,
    retry_if_exception,
    retry_if_exception_type,
    stop_after_attempt,
    wait_chain,
    wait_fixed,
)

from census.errors import Outage
from census.site.media_types import MEDIA_TYPES
from resources.stores.paths import SCRATCH, require_inside

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

    from resources.stores import Location

_ATTEMPTS = 5
# For the two faults that botocore does not retry: a body that breaks off, and a race that S3 leaves open.
_RETRYING = Retrying(
    stop=stop_after_attempt(4), wait=wait_chain(*map(wait_fixed, (0.1, 0.5, 2))), reraise=True
)
_BROKEN_BODY = (
    exceptions.ResponseStreamingError,
    exceptions.IncompleteReadError,
    exceptions.ReadTimeoutError,
)
_CANARY = f"{SCRATCH}/canary"

_PLAIN_UPLOADS = "The server may lack chunked uploads: set AWS_REQUEST_CHECKSUM_CALCULATION=when_required."
_NEXT_STEPS = {
    "NoSuchBucket": "Create the bucket, or correct its address.",
    "AccessDenied": "Allow these credentials to list the bucket and to get, put and delete its objects.",
    "InvalidAccessKeyId": "Check AWS_ACCESS_KEY_ID.",
    "SignatureDoesNotMatch": "Check AWS_SECRET_ACCESS_KEY.",
    "NotImplemented": "Use a server that supports conditional writes (If-None-Match).",
    "XAmzContentSHA256Mismatch": _PLAIN_UPLOADS,
    "MissingContentLength": _PLAIN_UPLOADS,
    "NoCredentialsError": "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the machine a role.",
}
_OTHERWISE = "Check AWS_ENDPOINT_URL and the server with `census doctor`, then run this again."


def open_buckets(private: "Location", public: "Location") -> tuple["BucketStore", "BucketStore"]:
    clients = _Clients()
    return BucketStore(clients, private, private=True), BucketStore(clients, public)


def endpoint() -> tuple[str, str | None]:
    """Return the S3 server's address, and the file of certificates that is set for it, if there is one."""
    with _aws_settings():
        core = botocore.session.get_session()
        client = core.create_client("s3", config=Config(signature_version=UNSIGNED))
        return client.meta.endpoint_url, core.get_config_variable("ca_bundle")


@contextlib.contextmanager
def _aws_settings() -> Iterator[None]:
    try:
        yield
    except (exceptions.BotoCoreError, ValueError) as error:
        raise Outage(
            f"The AWS settings cannot be used ({type(error).__name__}).",
            "Check AWS_ENDPOINT_URL, AWS_PROFILE and the other AWS_ variables.",
        ) from None


class _Clients:
    def __init__(self) -> None:
        with _aws_settings():
            core = botocore.session.get_session()
            session = boto3.Session(botocore_session=core)
            config = Config(
                connect_timeout=5,
                read_timeout=30,
                retries={
                    "mode": "standard",
                    "total_max_attempts": core.get_config_variable("max_attempts") or _ATTEMPTS,
                },
            )
            self.signed: S3Client = session.client("s3", config=config)
            unsigned = config.merge(Config(signature_version=UNSIGNED))
            self.anonymous: S3Client = session.client("s3", config=unsigned)


class BucketStore:
    def __init__(self, clients: _Clients, location: "Location", *, private: bool = False) -> None:
        self._clients, self._s3 = clients, clients.signed
        self._bucket, self._prefix = location
        self._name = "private" if private else "public"
        self._must_vet = private

    def __str__(self) -> str:
        return f"s3://{self._bucket}/{self._prefix}".rstrip("/")

    def get(self, key: str) -> bytes | None:
        with self._explained("read"), contextlib.suppress(self._s3.exceptions.NoSuchKey):
            retrying = _RETRYING.copy(retry=retry_if_exception_type(_BROKEN_BODY))
            return retrying(lambda: self._s3.get_object(**self._at(key))["Body"].read())
        return None

    def keys(self, folder: str = "") -> list[str]:
        prefix = self._at(f"{folder.rstrip('/')}/" if folder else "")["Key"]
        with self._explained("read"):
            pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=prefix)
            found = [item["Key"] for page in pages for item in page.get("Contents", [])]
        keys = (key.removeprefix(self._prefix) for key in found if not key.endswith("/"))
        return sorted(key for key in keys if not key.startswith(f"{SCRATCH}/"))

    def put(self, key: str, data: bytes) -> None:
        self._vet()
        with self._explained("write to"):
            self._s3.put_object(**self._object(key, data))

    def put_if_absent(self, key: str, data: bytes) -> bool:
        self._vet()
        return self._put_if_absent(key, data)

    def put_folder(self, folder: str, files: Mapping[str, bytes]) -> None:
        """If an earlier attempt left other bytes, the last file is not written: it would vouch for them."""
        for name, data in files.items():
            key = f"{folder}/{name}"
            if not self.put_if_absent(key, data) and self.get(key) != data:
                return

    def delete(self, key: str) -> None:
        with self._explained("write to"):
            self._s3.delete_object(**self._at(key))

    def samples(self) -> list[str]:
        """The first key of each folder at the top."""
        with self._explained("read"):
            top = self._s3.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix, Delimiter="/")
            firsts = (
                self._s3.list_objects_v2(Bucket=self._bucket, Prefix=folder["Prefix"], MaxKeys=1)
                for folder in top.get("CommonPrefixes", [])
            )
            return [
                item["Key"].removeprefix(self._prefix) for one in firsts for item in one.get("Contents", [])
            ]

    def anyone_can_read(self, key: str) -> bool:
        """Asked of a key that exists."""
        return self._allowed(lambda s3: s3.get_object(**self._at(key))["Body"].close())

    def lets_anyone_into(self, other: "BucketStore", key: str) -> bool:
        """Say whether a reader of this bucket gets a key that exists in the other, by a path with `..`.

        Some servers authorize a request for the bucket that its path starts with, and then resolve the path.
        """
        up = "../" * (self._prefix.count("/") + 1)
        path = f"{self._prefix}{up}{other._bucket}/{other._at(key)['Key']}"
        expected, got = other.get(key), []
        self._allowed(lambda s3: got.append(s3.get_object(Bucket=self._bucket, Key=path)["Body"].read()))
        return expected is not None and got == [expected]

    def anyone_can_list(self) -> bool:
        return self._allowed(
            lambda s3: s3.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix, MaxKeys=1)
        )

    def anyone_can_write(self, key: str) -> bool:
        return self._allowed(lambda s3: s3.put_object(**self._object(key, b"")))

    def _allowed(self, request: Callable[["S3Client"], object]) -> bool:
        with self._explained("test access to"):
            try:
                request(self._clients.anonymous)
            except exceptions.ClientError as error:
                if _status(error) not in (400, 401, 403, 404):
                    raise
                return False
        return True

    def _vet(self) -> None:
        """Before the first write, rule out the two faults that would otherwise do their harm in silence."""
        if not self._must_vet:
            return
        if self._put_if_absent(_CANARY, b"") and self._put_if_absent(_CANARY, b""):
            raise Outage(
                "The S3 server ignores conditional writes, so salts and ledger events could be overwritten.",
                _NEXT_STEPS["NotImplemented"],
            )
        if self.anyone_can_read(_CANARY):
            raise Outage(
                "Anyone can read the private bucket, so nothing is written to it.",
                "Remove its public policy, and check that the two addresses are not swapped.",
            )
        self._must_vet = False

    def _put_if_absent(self, key: str, data: bytes) -> bool:
        # If a write lands and its answer is lost, the retry finds the key taken. The mark shows by whom;
        # without it the caller would append its ledger event a second time.
        mark, repeated = secrets.token_hex(16), False

        def attempt() -> bool:
            nonlocal repeated
            try:
                self._s3.put_object(**self._object(key, data), IfNoneMatch="*", Metadata={"write": mark})
            except exceptions.ClientError as error:
                repeated |= error.response["ResponseMetadata"].get("RetryAttempts", 0) > 0
                if _status(error) == 412:
                    return repeated and self._mark_of(key) == mark
                raise
            return True

        with self._explained("write to"):
            return _RETRYING.copy(retry=retry_if_exception(_is_race))(attempt)

    def _mark_of(self, key: str) -> str | None:
        metadata = self._s3.head_object(**self._at(key))["Metadata"]
        return {name.lower(): value for name, value in metadata.items()}.get("write")

    def _at(self, key: str) -> dict[str, Any]:
        return {"Bucket": self._bucket, "Key": self._prefix + require_inside(key)}

    def _object(self, key: str, data: bytes) -> dict[str, Any]:
        return {
            **self._at(key),
            "Body": data,
            "ContentType": MEDIA_TYPES.get(PurePosixPath(key).suffix, "application/octet-stream"),
            # A cache must ask again each time, or a name that was taken down would stay in it.
            "CacheControl": "no-cache",
        }

    @contextlib.contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (exceptions.BotoCoreError, exceptions.ClientError) as error:
            answered = isinstance(error, exceptions.ClientError) and error.response.get("Error", {}).get(
                "Code"
            )
            code = answered or type(error).__name__
            raise Outage(
                f"Cannot {verb} the {self._name} store, {self}: {code}.", _NEXT_STEPS.get(code, _OTHERWISE)
            ) from None


def _is_race(error: BaseException) -> bool:
    return isinstance(error, exceptions.ClientError) and _status(error) == 409


def _status(error: exceptions.ClientError) -> int:
    return error.response["ResponseMetadata"]["HTTPStatusCode"]
