import pytest

from tests.planning.city import new_city


@pytest.fixture
def city():
    with new_city() as opened:
        yield opened
