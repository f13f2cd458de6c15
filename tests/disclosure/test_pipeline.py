"""Both gates on real repositories, through the weekly job and Dagster's other entry points."""

import re
import shutil
from dataclasses import replace
from functools import partial

import dagster as dg
import pytest

from census.cohort.addresses import parse_address
from census.disclosure.consent import record as consent
from census.publication import files as edition
from pipeline.definitions import WEEKLY_JOB, build_definitions
from pipeline.instance import dagster_home
from resources.deployment import Deployment
from resources.settings import Settings
from tests.disclosure.office import W10, Office, holds, mac
from tests.support.cli import census
from tests.support.weeks import NAMES, WEEK, agent_repo, dagster_text, four_repos, listing, public_text


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Two weeks of four repositories: quokka has a zombie, numbat and dunnart a contradiction."""
    folder = tmp_path_factory.mktemp("published")
    repos, commits = four_repos(folder)
    done = census("backfill", "2026-W09", WEEK, "--repos", repos, CENSUS_HOME=folder / "home")
    assert done.status == 0, done.err
    return folder, commits


def sensors(deployment):
    """For each sensor, a function that ticks it and says whether that asked for a run."""
    definitions, cursors = build_definitions(deployment), {}

    def tick(name):
        given = {
            "resources": {"deployment": deployment},
            "definitions": definitions,
            "cursor": cursors.get(name),
        }
        with dg.build_sensor_context(**given) as context:
            result = definitions.resolve_sensor_def(name).evaluate_tick(context)
        cursors[name] = result.cursor
        return bool(result.run_requests)

    return partial(tick, "consent_changed"), partial(tick, "consent_requests")


class Live(Office):
    def __init__(self, home, folder, commits=()):
        self.deployment = Deployment(Settings(home, github_api="http://127.0.0.1:9"))
        super().__init__(home, self.deployment.stores, self.deployment.now())
        self.folder, self.commits = folder, commits

    def path(self, animal):
        return self.folder / f"{animal[::-1]}-org" / animal

    def instance(self):
        return dg.DagsterInstance.from_config(str(dagster_home(self.deployment.settings)))

    def launch(self, job, **options):
        with self.deployment, self.instance() as instance:
            resolved = build_definitions(self.deployment).resolve_job_def(job)
            return resolved.execute_in_process(instance=instance, raise_on_error=False, **options)

    def release_job(self, repository, **config):
        ops = {"release_salts": {"config": {"week": WEEK, "repository": repository, **config}}}
        return self.launch("salt_release", run_config={"ops": ops})

    def exposed(self, text=None):
        text = public_text(self.home) if text is None else text
        return {animal for animal in NAMES if holds(text, animal) or holds(text, animal[::-1])}

    def opened(self):
        """How many public identifiers of each repository some public salt opens."""
        words, counts = set(re.findall(r"\b[0-9a-f]{64}\b", public_text(self.home))), {}
        for animal in NAMES:
            name = f"{animal[::-1]}-org/{animal}"
            salts = words | {mac(word, "salt", f"local:{name}") for word in words}
            counts[animal] = len(words & {mac(salt, "repo", name) for salt in salts})
        return {animal: n for animal, n in counts.items() if n}

    def require_nameless_dagster(self):
        text = dagster_text(self.home)
        assert "step_success" in text
        assert not self.exposed(text) and not any(commit[:12] in text for commit in self.commits)


@pytest.fixture
def live(published, home):
    folder, commits = published
    return Live(shutil.copytree(folder / "home", home), folder, commits)


def test_consent_and_release_open_exactly_what_they_should(live):
    ids = {
        entry["repo"].split("/")[1]: entry["id"]
        for entry in census("ledger", "list", "--json").json["entries"]
    }
    assert (set(ids), len(live.entries())) == ({"numbat", "dunnart"}, 2)

    def release(animal=None):
        return census(
            "salt", "release", WEEK, "--yes", *(("--repo", live.path(animal)) if animal else ())
        ).status

    def record(animal, *events):
        assert {census("ledger", event, ids[animal], "--note", "by email").status for event in events} == {0}

    def decide(verb):
        assert {census("consent", verb, live.path(animal)).status for animal in ("quokka", "numbat")} == {0}

    assert (release("numbat"), release()) == (1, 1)
    record("numbat", "notified")
    assert release("numbat") == 1
    record("numbat", "agreed")
    assert (release(), live.exposed(), live.opened()) == (1, set(), {})
    assert (release("numbat"), live.exposed(), live.opened()) == (0, {"numbat"}, {"numbat": 1})
    decide("grant")
    assert (live.exposed(), live.opened()) == ({"numbat", "quokka"}, {"numbat": 3, "quokka": 2})
    decide("revoke")
    assert (live.exposed(), live.opened()) == ({"numbat"}, {"numbat": 1})
    record("dunnart", "notified", "agreed", "disputed")
    assert (release("dunnart"), release()) == (1, 1)
    record("dunnart", "resolved")
    assert (release(), live.exposed(), live.opened()) == (0, {"numbat", "dunnart"}, dict.fromkeys(NAMES, 1))
    assert census("verify", live.home / "public").status == 0


def test_the_release_job_goes_through_the_same_gate_and_tells_dagster_no_name(live):
    numbat, dunnart = (
        entry.id for entry in sorted(live.entries(), key=lambda entry: entry.tool, reverse=True)
    )
    for options in ({}, {"dry_run": False}):
        refused = live.release_job(numbat, **options)
        assert (
            f"{numbat}: its maintainer has not"
            in refused.failure_data_for_node("release_salts").error.message
        )
    live.now = live.deployment.now()
    live.clear(numbat)
    assert live.release_job(numbat).success and not live.exposed()
    assert not live.release_job("all", dry_run=False).success
    assert not live.release_job("some/name", dry_run=False).success
    assert live.release_job(numbat, dry_run=False).success and live.exposed() == {"numbat"}
    live.clear(dunnart)
    assert live.release_job("all", dry_run=False).success and live.exposed() == {"numbat", "dunnart"}
    live.verify()

    live.stores.private.delete("ledger/00000001.json")
    assert not live.release_job("all", dry_run=False).success
    live.require_nameless_dagster()


def test_an_unexpected_error_in_a_job_is_kept_from_dagster(live, monkeypatch):
    monkeypatch.setattr("pipeline.disclosure.preview", lambda *_: {}["tabmun-org/numbat"])
    assert not live.release_job("all").success
    live.require_nameless_dagster()


def test_a_sensor_refreshes_names_and_pages_when_the_record_changes(live):
    changed, requests = sensors(live.deployment)
    assert (changed(), changed(), requests()) == (True, False, False)
    quokka = parse_address(str(live.path("quokka")), [live.folder], "")
    consent.grant(live.stores, quokka, live.attribution())
    assert (changed(), requests(), requests()) == (True, True, False)
    assert live.launch("names_refresh").success and live.exposed() == {"quokka"}
    assert live.launch("consent_sync").success

    # As if a refresh had lost a race with the revocation, and died before it looked again.
    stale = live.stores.public.get("names.json")
    live.revoke(quokka.name)
    assert (changed(), changed()) == (True, False)
    live.stores.public.put("names.json", stale)
    assert changed() and live.launch("names_refresh").success and not live.exposed()
    live.require_nameless_dagster()


def test_the_sensors_make_no_keys_in_an_empty_home(home):
    assert [tick() for tick in sensors(Deployment(Settings(home)))] == [False, False]
    assert not home.exists()


def test_a_failed_leak_scan_blocks_the_seal_and_the_publish_step_when_launched_alone(
    home, tmp_path, monkeypatch
):
    repos, commits = four_repos(tmp_path)
    live = Live(home, tmp_path, commits)
    live.deployment.settings = replace(live.deployment.settings, repos_file=repos)
    week = {"partition_key": W10.monday.isoformat()}
    with monkeypatch.context() as faulty:
        faulty.setattr(
            edition,
            "caveats",
            lambda record: {"biases": [], "not_measured": [], "notes": [m.name for m in record.members]},
        )
        whole = live.launch(WEEKLY_JOB, **week)
        failed = [check.check_name for check in whole.get_asset_check_evaluations() if not check.passed]
        assert failed == ["nothing_private_leaks"], live.deployment.failure
        seal, publish = (
            live.launch(WEEKLY_JOB, asset_selection=[dg.AssetKey(name)], **week)
            for name in ("receipts", "weekly_publication")
        )
    assert (seal.get_asset_check_evaluations(), publish.success) == ([], False)
    assert "private names" in seal.failure_data_for_node("receipts").error.message
    assert not list(home.rglob("record.json"))
    assert live.stores.public.keys() == ["anchor.json"]
    live.require_nameless_dagster()


def test_repositories_with_common_words_as_names_do_not_block_a_clean_week(home, tmp_path):
    paths = [tmp_path / name for name in ("agent/census", "index/survey", "week/score")]
    for path in paths:
        agent_repo(path, zombie=True, writes=True)
    done = census("run", "--week", WEEK, "--repos", listing(tmp_path, *paths), "--json")
    assert (done.status, done.json["survey"]["contradicted"]) == (0, 3)
