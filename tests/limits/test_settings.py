"""The stated limits on settings: at each, and just over it."""

import pytest

from placescout.settings import load_settings
from placescout_common.errors import BadInput


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("PLACESCOUT_TICK_MINUTES", 30),
        ("PLACESCOUT_PHOTOS_PER_SHOP", 10),
        ("CLASSIFIER_MAX_CONCURRENCY", 100),
        ("AZURE_VISION_CONCURRENCY", 5),
        ("PLACESCOUT_PAGES_PER_SITE", 30),
        ("PLACESCOUT_PHOTOS_PER_SITE", 10),
        ("PLACESCOUT_LLM_PHOTOS", 8),
    ],
)
def test_a_setting_over_its_limit_is_refused_with_that_limit(monkeypatch, tmp_path, name, most):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(name, str(most))
    load_settings()
    monkeypatch.setenv(name, str(most + 1))
    with pytest.raises(BadInput, match=rf"{name}: .*\b{most}\b"):
        load_settings()
