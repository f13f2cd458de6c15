import shutil

import pytest

from tests.support.cli import Result, census
from tests.vectors.forgery import FIXTURE
from tests.vectors.verifiers import node


@pytest.fixture(params=["census", pytest.param("node", marks=pytest.mark.services)])
def run(request):
    def with_node(*arguments):
        done = node(*arguments)
        return Result(done.returncode, done.stdout, done.stderr)

    return with_node if request.param == "node" else lambda *arguments: census("verify", *arguments)


@pytest.fixture
def public(home):
    """The public store of a copy of the frozen deployment, which is the test's CENSUS_HOME."""
    shutil.copytree(FIXTURE, home)
    return home / "public"
