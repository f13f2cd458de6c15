import pytest

from tests.disclosure.office import Office


@pytest.fixture
def office(home):
    return Office(home)
