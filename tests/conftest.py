import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent
SLOW_FOLDERS = ("tests/browser/", "tests/scale/", "tests/training/")


def pytest_itemcollected(item):
    if item.nodeid.startswith(SLOW_FOLDERS) or "postgres" in item.nodeid or "data" in item.fixturenames:
        item.add_marker("slow")


def pytest_collection_modifyitems(items):
    """The longest test mostly waits, so it runs beside the others and not after them."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/scale/test_faults.py"))


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"needs real photos and requests in {folder}; TEST_DATA names another folder")
    return folder


@pytest.fixture(autouse=True)
def _no_settings_from_the_shell(monkeypatch):
    for name in [name for name in os.environ if name.startswith("ROADTRIAGE_")]:
        monkeypatch.delenv(name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"TEST_NO_SKIPS is set. {report.longrepr[2]}"
    return report


@pytest.fixture
def pipeline(tmp_path):
    from tests.pipeline import Pipeline

    running = Pipeline(tmp_path / "data")
    yield running
    running.context.close()


@pytest.fixture
def painted(pipeline, monkeypatch):
    """The pipeline, with the models of `tests.painted`."""
    from tests.painted import PaintModel

    monkeypatch.setattr(pipeline.context, "model", PaintModel)
    return pipeline
