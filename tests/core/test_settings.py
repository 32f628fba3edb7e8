import pytest

from roadtriage_cli.settings import Settings, load_settings
from roadtriage_core.errors import UserError
from roadtriage_core.settings import PREFIX
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("MIN_CONFIDENSE", "0.5", "no setting ROADTRIAGE_MIN_CONFIDENSE"),
        ("MIN_CONFIDENCE", "50", "min_confidence"),
        ("MIN_CONFIDENCE", "nan", "min_confidence"),
        ("TIMEZONE", "Houston", "timezone"),
        ("SERVICE_AREA", "-96,30,-95,29", "west,south,east,north"),
        ("SERVICE_AREA", "29,-96,30,-95", "service_area"),
        ("WEIGHTS", "pothole=1", "weights"),
        ("WEIGHTS", '{"puddle": 1}', "weights"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value, cause):
    monkeypatch.setenv(PREFIX + name, value)
    with pytest.raises(UserError, match=cause):
        load_settings()


def test_an_option_wins_and_other_weights_keep_their_defaults(monkeypatch):
    monkeypatch.setenv("ROADTRIAGE_MIN_CONFIDENCE", "0.5")
    monkeypatch.setenv("ROADTRIAGE_WEIGHTS", '{"pothole": 1}')
    assert load_settings(min_confidence=None).min_confidence == 0.5
    settings = load_settings(min_confidence=0)
    assert (settings.min_confidence, settings.weights["pothole"], settings.weights["alligator_crack"]) == (0, 1, 0.3)


def test_the_manual_lists_every_setting():
    manual = (ROOT / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{PREFIX}{name.upper()}`" not in manual] == []
