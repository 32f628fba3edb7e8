import pytest

from roadtriage_core.context import Context
from tests.painted import PaintModel
from tests.serving import WITHOUT_MODELS, serving


@pytest.fixture
def city(tmp_path, monkeypatch):
    """An empty server whose models find red paint."""
    monkeypatch.setattr(Context, "model", lambda _, name: PaintModel(name))
    with serving(tmp_path, timezone="America/Chicago") as server:
        yield server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data"), WITHOUT_MODELS) as running:
        yield running
