"""A fixture that takes a deployment to some state does so once, and later tests get a copy."""

import functools
import shutil
import tempfile
from pathlib import Path


def built_once(build):
    """Goes under `@pytest.fixture`, on a function that changes an Office and returns it."""
    built = {}

    @functools.wraps(build)
    def fixture(office):
        if not built:
            build(office)
            built["folder"] = tempfile.TemporaryDirectory(prefix="census-tests-")
            built["state"] = {
                name: value for name, value in vars(office).items() if name not in ("home", "stores")
            }
            shutil.copytree(office.home, Path(built["folder"].name, "home"))
            return office
        shutil.rmtree(office.home)
        copy = type(office)(shutil.copytree(Path(built["folder"].name, "home"), office.home))
        vars(office).update(built["state"], stores=copy.stores)
        return office

    return fixture
