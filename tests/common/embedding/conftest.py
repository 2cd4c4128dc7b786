"""The real text model."""

import os

import pytest

from placescout_common.embedding import encoder
from placescout_common.inference.checkpoint import ModelUnavailable
from tests.pages import TEXT_MODEL_FOLDER


@pytest.fixture(scope="session")
def text_encoder():
    try:
        return encoder.prepare(TEXT_MODEL_FOLDER)
    except ModelUnavailable as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(error))
