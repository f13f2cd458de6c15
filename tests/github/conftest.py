import pytest

from resources.github import GitHub
from tests.support.github import GitHubStandIn


@pytest.fixture
def hub():
    with GitHubStandIn(token="good") as hub:
        yield hub


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(hub, waits):
    client = GitHub(f"{hub.url}/api", "good", sleep=waits.append)
    yield client
    client.close()
