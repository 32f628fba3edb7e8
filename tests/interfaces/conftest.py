import pytest

from tests.interfaces.support import peer
from tests.serving import serving


@pytest.fixture(scope="package")
def media_host():
    with peer() as running:
        yield running


@pytest.fixture(scope="package")
def server(tmp_path_factory, media_host):
    with serving(tmp_path_factory.mktemp("data"), media_hosts=[media_host.host]) as running:
        yield running
