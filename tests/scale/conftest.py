import os
from contextlib import ExitStack

import pytest

from roadtriage_cli.settings import Settings
from tests import servers


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from _skipping())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from _skipping())


def _skipping():
    try:
        return (yield)
    except servers.MissingProgramError as error:
        pytest.skip(str(error))


@pytest.fixture
def running():
    """Enters a context manager until the end of the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def nats(running):
    return running(servers.Nats())


@pytest.fixture(scope="package")
def postgres():
    with servers.Postgres() as server:
        yield server


@pytest.fixture(scope="package")
def triton():
    with servers.Triton() as server:
        yield server


@pytest.fixture
def triton_fault(triton):
    yield triton.fault
    triton.fault.unlink(missing_ok=True)


@pytest.fixture(scope="package")
def seaweed():
    with servers.Bucket() as server:
        yield server


@pytest.fixture
def bucket(seaweed, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in seaweed.env.items():
        monkeypatch.setenv(name, value)
    return seaweed


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_settings(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    return Settings(data_dir=tmp_path, database_url=url)
