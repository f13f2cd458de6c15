import subprocess
import sys

import pytest

from tests.support.weeks import agent_repo


@pytest.mark.parametrize("command", ["read", "tools", "verify"])
def test_the_light_commands_import_neither_dagster_polars_nor_boto3(tmp_path, command):
    agent_repo(tmp_path / "r")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pipeline", command, tmp_path / "r"],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "census" in imported
    assert imported.isdisjoint({"dagster", "polars", "boto3", "botocore"})
