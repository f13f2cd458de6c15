import pytest

from resources.readers import Readers
from resources.settings import Settings
from tests.support.github import Repo


@pytest.fixture
def serve(hub):
    def serve(path, **fields):
        hub.repos.append(Repo(len(hub.repos) + 1, f"acme/{path.name}", path, **fields))
        return f"{hub.url}/acme/{path.name}.git"

    return serve


@pytest.fixture(params=["http", "local"])
def source(request, serve):
    """The address of a repository, over HTTP or as a path."""
    return serve if request.param == "http" else str


@pytest.fixture
def readers(home):
    started = []

    def readers(**settings):
        started.append(Readers(Settings(home, **settings)))
        return started[-1]

    yield readers
    for pool in started:
        pool.close()
