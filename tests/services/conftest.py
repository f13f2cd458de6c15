import pytest

from tests.support.production import Production
from tests.support.s3_proxy import S3Proxy
from tests.support.servers import serving
from tests.support.services import minio_url
from tests.support.weeks import four_repos


@pytest.fixture
def repos(tmp_path):
    return four_repos(tmp_path)[0]


@pytest.fixture
def proxy():
    proxy = S3Proxy(minio_url())
    with serving(proxy) as url:
        proxy.env = {"AWS_ENDPOINT_URL": url, "AWS_MAX_ATTEMPTS": "2"}
        yield proxy


@pytest.fixture
def production(tmp_path):
    return Production(tmp_path / "production")
