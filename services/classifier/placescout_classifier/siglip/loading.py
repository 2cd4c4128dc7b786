"""Loads the model from its folder, having it prepared first where files are missing."""

import io
from pathlib import Path

import numpy as np

from placescout_classifier.siglip.checkpoint import CHECKPOINT
from placescout_classifier.siglip.files import ModelFiles
from placescout_classifier.siglip.model import PhotoModel
from placescout_classifier.siglip.prompts import Prompts
from placescout_common.inference.child import prepare_in_child
from placescout_common.inference.tower import Tower


def load(folder: Path, prompts: Prompts | None = None) -> PhotoModel:
    """Blocks until the model is ready, or raises `ModelUnavailable`.

    The first use downloads 813 MB. After that the folder is only read, and may be read-only or
    copied to a machine with no network. Without prompts, all that this does is to fill the folder.
    """
    prompts = prompts or Prompts()
    files = ModelFiles(folder.expanduser().absolute(), prompts.version)
    with CHECKPOINT.explaining_errors(folder):
        if files.are_ready():
            embeddings = files.verified(files.prompt_embeddings).read_bytes()
        else:
            request = prompts.labels, prompts.sentences
            embeddings = prepare_in_child(f"{__package__}.preparation", files, request)
        return PhotoModel(Tower(files.verified(files.image_tower)), np.load(io.BytesIO(embeddings)))
