"""The compose file, as Compose itself reads it."""

import json
import os
import shutil
import subprocess

import pytest

from pipeline.settings import load_settings
from pipeline.workers import require_shared_state
from resources.keys import master_keys
from resources.stores import bucket_locations
from tests.support.paths import ROOT
from tests.support.services import program

pytestmark = pytest.mark.services

SECRETS = f"CENSUS_MASTER_KEY={'a' * 64}\nPOSTGRES_PASSWORD=b\nAWS_SECRET_ACCESS_KEY=c\n"


def compose(folder, added):
    shutil.copy(ROOT / "infra/compose.yaml", folder)
    (folder / ".env").write_text((ROOT / "infra/example.env").read_text() + added)
    command = [program("docker-compose"), "config", "--format", "json"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


def test_the_example_has_no_secret_to_forget_to_change(tmp_path):
    refused = compose(tmp_path, "")
    assert refused.returncode and "see example.env" in refused.stderr


def test_workers_are_optional(tmp_path):
    services = json.loads(compose(tmp_path, SECRETS).stdout)["services"]
    assert set(services) == {"postgres", "s3", "buckets", "code", "daemon", "webserver"}


def test_ports_are_on_loopback_and_the_key_goes_only_where_code_runs(tmp_path):
    result = compose(tmp_path, f"{SECRETS}COMPOSE_PROFILES=workers\nCENSUS_EXECUTOR=celery\n")
    services = json.loads(result.stdout)["services"]
    assert {port["host_ip"] for one in services.values() for port in one.get("ports", [])} == {"127.0.0.1"}
    keyed = {name for name, one in services.items() if "CENSUS_MASTER_KEY" in one.get("environment", {})}
    assert keyed == {"code", "worker"}
    for name in keyed:
        settings = load_settings({**services[name]["environment"], "DAGSTER_HOME": "/var/lib/dagster"})
        require_shared_state(settings)
        assert settings.schedule_on and settings.executor == "celery"
        assert master_keys(settings) and bucket_locations(settings)


def test_the_s3_server_is_a_release_that_keeps_buckets_apart(tmp_path):
    image = json.loads(compose(tmp_path, SECRETS).stdout)["services"]["s3"]["image"]
    assert tuple(map(int, image.partition(":")[2].split("."))) >= (4, 34)


def test_the_s3_servers_identity_port_has_a_key_and_its_catalogs_are_closed(tmp_path):
    s3 = json.loads(compose(tmp_path, SECRETS).stdout)["services"]["s3"]
    assert s3["environment"]["WEED_JWT_FILER_SIGNING_KEY"] == "c"
    assert {"-ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-s3.port.lance=0"} <= set(s3["command"])


def test_whatever_runs_a_week_keeps_its_backups_on_one_volume_of_their_own(tmp_path):
    services = json.loads(compose(tmp_path, f"{SECRETS}COMPOSE_PROFILES=workers\n").stdout)["services"]
    for name in ("code", "worker"):
        folder = services[name]["environment"]["CENSUS_BACKUP_DIR"]
        assert [one["source"] for one in services[name]["volumes"] if one["target"] == folder] == ["backups"]
        assert folder in (ROOT / "infra/Dockerfile").read_text()
