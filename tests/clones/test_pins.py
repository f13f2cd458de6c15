"""Only what is public is pinned and read, whatever the token opens and whatever the cache holds."""

from datetime import UTC, datetime

import pytest

from census.cohort.addresses import github_address
from census.cohort.frame import load_frame
from census.editions.members import Member
from census.editions.plan import Inputs, new_plan
from census.weeks import Edition, Week
from resources.deployment import Deployment
from resources.pins import pin_members
from resources.readings import read_members
from resources.settings import Settings
from tests.support.github import DROP, Repo
from tests.support.weeks import agent_repo

NOW = datetime(2026, 4, 1, tzinfo=UTC)


@pytest.fixture(params=["good"])
def deployment(request, hub, home, tmp_path):
    agent_repo(tmp_path / "r")
    hub.repos = [Repo(1, "acme/payroll", tmp_path / "r")]
    settings = Settings(home, github_api=f"{hub.url}/api", github_url=hub.url, github_token=request.param)
    with Deployment(settings) as deployment:
        deployment.github._sleep = lambda _: None
        yield deployment


@pytest.fixture(params=["by name", "by id"])
def pin(request, deployment, hub):
    address = github_address("acme/payroll", hub.url)
    member = Member(*(address._replace(key="github:1") if request.param == "by id" else address))

    def pin(week):
        plan = new_plan(Edition(Week.parse(week)), Inputs(load_frame()), NOW.replace(month=3, day=31))
        private = deployment.stores.private
        return pin_members(private, deployment.github, deployment.readers, plan, [member], NOW)[0]

    return pin


def test_a_private_repository_is_not_fetched_with_a_token_that_opens_it(hub, pin):
    hub.repos[0].private = True
    assert (pin("2026-W10").unread, hub.asked("git-upload-pack")) == ("gone", [])


@pytest.mark.parametrize("deployment", ["good", None], indirect=True)
def test_one_that_has_turned_private_is_not_read_from_the_cache_but_a_reading_stands(hub, deployment, pin):
    first = pin("2026-W10")
    hub.repos[0].private = True
    assert [(one.pin, one.unread) for one in (pin("2026-W10"), pin("2026-W11"))] == [(None, "gone")] * 2
    hub.repos[0].private = False
    read_members(deployment.stores.private, deployment.readers, "zombies", [first])
    hub.repos[0].private = True
    assert first.pin and pin("2026-W10") == first


@pytest.mark.parametrize("pin", ["by name"], indirect=True)
def test_while_strangers_are_throttled_the_api_decides(hub, pin):
    hub.throttle = lambda path, has_token: None if has_token else "429"
    assert pin("2026-W10").pin
    hub.intercept = lambda path, query: (200, {}, {}) if path.startswith("/api") else None
    assert pin("2026-W11").unread == "unreachable"


@pytest.mark.parametrize("pin", ["by name"], indirect=True)
def test_without_the_api_a_public_repository_is_still_read_and_a_private_one_is_not(hub, pin):
    hub.intercept = lambda path, query: DROP if path.startswith("/api") else None
    assert pin("2026-W10").pin
    hub.repos[0].private = True
    assert pin("2026-W11").unread == "unreachable"
