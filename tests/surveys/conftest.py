import pytest

from tests.surveys.drives import write_drive
from tests.surveys.painted import use_paint_models


@pytest.fixture
def detector(pipeline, monkeypatch):
    return use_paint_models(pipeline.context, monkeypatch)


@pytest.fixture(scope="session")
def drive(tmp_path_factory):
    return write_drive(tmp_path_factory.mktemp("drive"))
