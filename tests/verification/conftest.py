import shutil

import pytest

from tests.vectors.forgery import FIXTURE


@pytest.fixture
def public(home):
    """The public store of a copy of the frozen deployment, which is the test's CENSUS_HOME."""
    shutil.copytree(FIXTURE, home)
    return home / "public"
