import pytest

from tests.support.github import GitHubStandIn


@pytest.fixture
def hub(monkeypatch):
    with GitHubStandIn(token="good") as hub:
        for name, value in hub.env.items():
            monkeypatch.setenv(name, value)
        yield hub
