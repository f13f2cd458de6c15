"""The S3 store under faults, the buckets' policies, `census doctor`, and the ways in and out of S3."""

import json
import posixpath
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from census.errors import Outage
from infra.create_buckets import policy
from tests.support.cli import census, failed_checks
from tests.support.processes import free_port
from tests.support.production import Production
from tests.support.s3_proxy import CUT_SHORT, DROP
from tests.support.services import admin, minio_url
from tests.support.weeks import WEEK, contents, files

pytestmark = pytest.mark.services


@pytest.fixture
def proxied(tmp_path, proxy):
    return Production(tmp_path / "proxied", **proxy.env)


def once(fault, method, key):
    faults = [fault]
    return lambda asked, path, _: faults.pop() if faults and asked == method and key in path else None


def ignore_conditions(method, path, headers):
    """Some servers do. The header cannot just be dropped on the way, since it is signed."""
    if method == "PUT" and "If-None-Match" in headers:
        bucket, key = path[1:].split("/", 1)
        admin().delete_object(Bucket=bucket, Key=key)


def open_to_all(bucket, folder="", action="s3:GetObject"):
    document = json.loads(policy("public-bucket", "", bucket).replace("/*", f"/{folder}*"))
    document["Statement"][0]["Action"] = [action]
    admin().put_bucket_policy(Bucket=bucket, Policy=json.dumps(document))


def doctor(production, **env):
    return failed_checks(**{**production.env, **env})


def test_a_listing_goes_past_one_page(production):
    keys = [f"pins/{n:04}" for n in range(1_005)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda key: production.public.put(key, b""), keys))
    assert production.public.keys("pins") == keys


@pytest.mark.parametrize("fault", [DROP, (503, "SlowDown"), (409, "ConditionalRequestConflict")])
def test_a_passing_fault_is_retried(proxied, proxy, fault):
    proxy.before = once(fault, "PUT", "/link")
    assert proxied.private.put_if_absent("link", b"mine") and proxied.private.get("link") == b"mine"


def test_a_write_whose_answer_was_lost_is_known_for_ones_own(proxied, proxy):
    for expected in (True, False):
        proxy.after = once(DROP, "PUT", "/link")
        assert proxied.private.put_if_absent("link", b"the same bytes") is expected


def test_a_body_that_breaks_off_is_read_again(proxied, proxy):
    proxied.private.put("record", b"x" * 10_000)
    proxy.after = once(CUT_SHORT, "GET", "/record")
    assert proxied.private.get("record") == b"x" * 10_000


@pytest.mark.parametrize(
    "fault", [DROP, (403, "AccessDenied"), (404, "NoSuchBucket"), (500, "InternalError")]
)
def test_trouble_never_passes_for_absence_and_names_no_key(proxied, proxy, fault):
    proxy.before = lambda *_: fault
    with pytest.raises(Outage, match="Cannot read the private store") as outage:
        proxied.private.get("quokka")
    assert "quokka" not in str(outage.value)


def test_nothing_is_written_to_a_private_bucket_that_anyone_can_read(production, repos):
    open_to_all(production.buckets.private)
    result = production.census("run", "--week", WEEK, "--repos", repos)
    assert result.status == 2 and "Anyone can read the private bucket" in result.err
    assert production.private.keys() == []


def test_nothing_is_written_where_conditions_are_ignored(proxied, proxy):
    proxy.before = ignore_conditions
    with pytest.raises(Outage, match="ignores conditional writes"):
        proxied.private.put_if_absent("keys/keyring.json", b"x")
    assert "ignores conditional writes" in doctor(proxied)["private store"]


def test_the_policies_give_no_more_than_is_needed(production):
    private, public = (
        f"{minio_url()}/{name}" for name in vars(production.buckets).values() if type(name) is str
    )
    production.private.put("ledger/00000001.json", b"{}")
    production.public.put("log/00000001.json", b"{}")
    production.public.put("verify.mjs", b"")

    served = httpx.get(f"{public}/verify.mjs")
    assert (served.status_code, served.headers["Cache-Control"]) == (200, "no-cache")
    assert served.headers["Content-Type"] == "text/javascript; charset=utf-8"
    refused = [httpx.get(f"{private}/ledger/00000001.json"), httpx.delete(f"{public}/verify.mjs")]
    refused += [reply for url in (private, public) for reply in (httpx.get(url), httpx.put(f"{url}/x"))]
    assert {reply.status_code for reply in refused} == {403}
    for store, key in (
        (production.private, "ledger/00000001.json"),
        (production.public, "log/00000001.json"),
    ):
        with pytest.raises(Outage, match="AccessDenied"):
            store.delete(key)


def test_the_operators_policy_lets_nothing_of_the_record_be_overwritten(proxied):
    kept = [(proxied.private, f"weeks/2026-W10/r1/{name}.json") for name in ("salts", "record")]
    kept += [(proxied.private, f"{chain}/00000001.json") for chain in ("ledger", "consent")]
    kept += [(proxied.public, "log/00000001.json"), (proxied.public, "weeks/2026-W10/r1/manifest.json")]
    for store, key in kept:
        assert store.put_if_absent(key, b"first")
        with pytest.raises(Outage, match="AccessDenied"):
            store.put(key, b"second")
        assert store.get(key) == b"first"


def test_doctor_passes_a_sound_deployment_and_finds_each_fault(production):
    assert doctor(production) == {}
    assert production.private.keys() == production.public.keys() == []

    production.private.put("ledger/00000001.json", b"{}")
    open_to_all(production.buckets.private, "ledger/")
    open_to_all(production.buckets.public, action="s3:PutObject")
    down = f"postgresql://dagster:hunter2@127.0.0.1:{free_port()}/dagster"
    failed = doctor(production, DAGSTER_PG_URL=down)
    assert set(failed) == {"private access", "public access", "master key", "dagster"}
    assert "hunter2" not in str(failed)

    failed = doctor(production, AWS_SECRET_ACCESS_KEY="wrong", DAGSTER_PG_URL="")
    assert "AWS_SECRET_ACCESS_KEY" in failed["private store"] and "DAGSTER_PG_URL" in failed["dagster"]


def test_doctor_finds_a_server_that_authorizes_one_bucket_and_serves_the_other(proxied, proxy):
    def resolve_after_authorizing(method, path, headers):
        if "/../" not in path:
            return None
        bucket, key = posixpath.normpath(path)[1:].split("/", 1)
        return admin().get_object(Bucket=bucket, Key=key)["Body"].read()

    proxy.before = resolve_after_authorizing
    assert set(doctor(proxied)) == {"bucket isolation"}


def test_from_the_embedded_default_to_s3_and_through_a_backup(home, repos, production, proxy, tmp_path):
    assert census("run", "--week", WEEK, "--repos", repos).status == 0
    assert census("ledger", "notified", "tabmun-org/numbat", "--note", "by mail").status == 0
    assert census("consent", "grant", "akkouq-org/quokka", "--note", "asked by mail").status == 0
    ledger = census("ledger", "list", "--json").json
    production.env["CENSUS_HOME"] = str(home)

    assert "does not open" in production.census("migrate").err
    production.env["CENSUS_MASTER_KEY"] = (home / "master.key").read_text().strip()
    proxy.before = lambda method, path, _: DROP if method == "PUT" and "figures.json" in path else None
    assert production.census("migrate", **proxy.env).status == 2 and production.published() == []
    assert production.census("migrate").status == 0
    assert contents(production.public) == files(home / "public")
    assert contents(production.private) == files(home / "private")
    assert production.census("ledger", "list", "--json").json == ledger

    stale = census("consent", "revoke", "akkouq-org/quokka")
    assert stale.status == 2 and "were moved to S3" in stale.err
    assert production.census("run", "--week", "2026-W11", "--repos", repos).status == 0
    assert production.published() == [WEEK, "2026-W11"] and production.census("migrate").status == 1
    site = f"{minio_url()}/{production.buckets.public}/"
    assert census("verify", site, "--pages").status == 0

    assert production.census("backup", tmp_path / "b").status == 0
    ledger = production.census("ledger", "list", "--json").json
    for key in contents(production.private):
        admin().delete_object(Bucket=production.buckets.private, Key=key)
    assert production.census("restore", tmp_path / "b").status == 0
    assert production.census("ledger", "list", "--json").json == ledger
