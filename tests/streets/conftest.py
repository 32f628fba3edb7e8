import pytest

from roadtriage_streets import layer_routes
from roadtriage_streets.layer_files.reader import read_layer
from tests.serving import WITHOUT_MODELS, serving


@pytest.fixture
def read(tmp_path):
    def read_bytes(kind, data, **chosen):
        (tmp_path / "layer").write_bytes(data)
        return read_layer(kind, tmp_path / "layer", chosen)

    return read_bytes


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It reads layers in its own process, which saves a second for each."""
    monkeypatch.setattr(layer_routes, "read_apart", read_layer)
    with serving(tmp_path / "data", WITHOUT_MODELS) as running:
        yield running
