import pytest

from resources.github import GitHub


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(hub, waits):
    client = GitHub(f"{hub.url}/api", "good", sleep=waits.append)
    yield client
    client.close()
