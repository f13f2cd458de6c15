"""Real Postgres, MinIO and Redis on free loopback ports, each started once and stopped by its process id.

`make test-services` installs them. One that is missing fails its tests.
"""

import atexit
import contextlib
import functools
import json
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import boto3
import httpx
import psycopg2

from infra.create_buckets import create_buckets, policy
from tests.support.paths import SERVICES
from tests.support.processes import Process, free_port, listens

ADMIN = {"aws_access_key_id": "dummykey", "aws_secret_access_key": "dummysecret123"}


def program(name):
    folders = [SERVICES / "conda/bin", Path(sys.executable).parent, os.environ["PATH"]]
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    assert found, f"These tests need {name}: `make test-services` installs it."
    return found


def _folder():
    """Not pytest's own, which the user that Postgres runs as cannot enter."""
    folder = Path(tempfile.mkdtemp(prefix="census-service-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _serve(command, ready, **options):
    server = Process(command, **options)
    atexit.register(server.stop)
    server.wait_for(ready, f"{command[0]} answers")


@functools.cache
def _postgres():
    folder, port, user = _folder(), free_port(), {}
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    initdb = [program("initdb"), "-D", folder, "-A", "trust", "-U", "dagster", "-E", "UTF8", "--no-sync"]
    subprocess.run([*initdb, "--no-locale"], check=True, capture_output=True, cwd=folder, **user)
    server = f"postgresql://dagster@127.0.0.1:{port}"

    def ready():
        with contextlib.suppress(psycopg2.OperationalError):
            return not psycopg2.connect(f"{server}/postgres").close()

    command = [program("postgres"), "-D", folder, "-p", port, "-h", "127.0.0.1", "-k", "", "-F"]
    _serve(command, ready, stop_signal=signal.SIGQUIT, cwd=folder, **user)
    return server


def new_database():
    name = f"dagster_{secrets.token_hex(4)}"
    with contextlib.closing(psycopg2.connect(f"{_postgres()}/postgres")) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
    return f"{_postgres()}/{name}"


@functools.cache
def redis_url():
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    _serve([*command, "--requirepass", "brokersecret"], lambda: listens(port), cwd=_folder())
    return f"redis://:brokersecret@127.0.0.1:{port}"


@functools.cache
def minio_url():
    folder, url = _folder(), f"http://127.0.0.1:{free_port()}"
    env = {
        "MINIO_ROOT_USER": ADMIN["aws_access_key_id"],
        "MINIO_ROOT_PASSWORD": ADMIN["aws_secret_access_key"],
        **dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"), "off"),
    }

    def ready():
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{url}/minio/health/cluster").status_code == 200

    options = ["--address", url.removeprefix("http://"), "--certs-dir", folder / "certs", "--quiet"]
    _serve([program("minio"), "server", folder / "data", *options], ready, env=env)
    return url


@functools.cache
def admin(service="s3"):
    return boto3.client(service, endpoint_url=minio_url(), region_name="us-east-1", **ADMIN)


@dataclass
class Buckets:
    private: str
    public: str
    env: dict


def new_buckets():
    """Two buckets under the project's policies, and credentials that have the operator's and no more."""
    private, public = (f"{kind}-{secrets.token_hex(4)}" for kind in ("private", "public"))
    create_buckets(admin(), private, public)
    # MinIO refuses the condition on If-None-Match, so the proxy in s3_proxy.py enforces that statement.
    allowed = json.loads(policy("operator", private, public))
    allowed["Statement"] = [one for one in allowed["Statement"] if "Condition" not in one]
    operator = admin("sts").assume_role(
        RoleArn="arn:aws:iam::000000000000:role/operator",
        RoleSessionName="operator",
        Policy=json.dumps(allowed),
    )["Credentials"]
    env = {
        "AWS_ENDPOINT_URL": minio_url(),
        "AWS_ACCESS_KEY_ID": operator["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": operator["SecretAccessKey"],
        "AWS_SESSION_TOKEN": operator["SessionToken"],
        "CENSUS_PRIVATE_URL": f"s3://{private}",
        "CENSUS_PUBLIC_URL": f"s3://{public}",
        "CENSUS_MASTER_KEY": secrets.token_hex(32),
    }
    return Buckets(private, public, env)
