from contextlib import ExitStack

import pytest

from roadtriage_core.context import Context
from tests import servers
from tests.painted import PaintModel
from tests.serving import WITHOUT_MODELS, serving


@pytest.fixture(scope="package", params=["sqlite", "postgresql"])
def new_server(request, tmp_path_factory):
    """`serving` on an empty archive, with each database in turn."""
    with ExitStack() as stack:
        try:
            postgres = stack.enter_context(servers.Postgres()) if request.param == "postgresql" else None
        except servers.MissingProgramError as error:
            pytest.skip(str(error))

        def start(*names, **settings):
            url = postgres and postgres.new_database()
            return serving(tmp_path_factory.mktemp("data"), *names, database_url=url, **settings)

        yield start


@pytest.fixture
def city(new_server, monkeypatch):
    """An empty server whose models find red paint."""
    monkeypatch.setattr(Context, "model", lambda _, name: PaintModel(name))
    with new_server(timezone="America/Chicago") as server:
        yield server


@pytest.fixture(scope="module")
def server(new_server):
    with new_server(WITHOUT_MODELS) as running:
        yield running
