"""Loads the model from its folder, having it prepared first where files are missing."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from placescout_classifier.siglip.files import ModelFiles, ModelUnavailable, unusable_folder
from placescout_classifier.siglip.model import PhotoModel
from placescout_classifier.siglip.prompts import Prompts
from placescout_classifier.siglip.tower import Tower


def load(folder: Path, prompts: Prompts | None = None) -> PhotoModel:
    """Blocks until the model is ready, or raises `ModelUnavailable`.

    The first use downloads 813 MB. After that the folder is only read, and may be read-only or
    copied to a machine with no network. Without prompts, all that this does is to fill the folder.
    """
    prompts = prompts or Prompts()
    files = ModelFiles(folder.expanduser().absolute(), prompts.version)
    try:
        if files.are_ready():
            embeddings = files.verified(files.prompt_embeddings).read_bytes()
        else:
            embeddings = _prepare_in_child_process(files, prompts)
        return PhotoModel(Tower(files.verified(files.image_tower)), np.load(io.BytesIO(embeddings)))
    except OSError as error:
        raise unusable_folder(folder, error) from error
    except ImportError as error:
        raise ModelUnavailable(
            f"Cannot run the photo model: {error}. Run: pip install 'placescout[classifier]'"
        ) from error


def _prepare_in_child_process(files: ModelFiles, prompts: Prompts) -> bytes:
    """Converting takes over a gigabyte of memory, and only a process that ends returns it all."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.preparation", files.folder],
        stdin=subprocess.PIPE,  # the child stops when this closes
        stdout=subprocess.PIPE,
        env={
            **os.environ,
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_XET_CACHE": str(files.scratch / "xet"),
        },
    ) as child:
        assert child.stdin is not None
        assert child.stdout is not None
        child.stdin.write(f"{json.dumps([prompts.labels, prompts.sentences])}\n".encode())
        child.stdin.flush()
        output = child.stdout.read()
        status = child.wait()
    if status != 0:
        raise ModelUnavailable(
            os.fsdecode(output).strip()
            or f"Preparing the photo model in {files.folder} ended with status {status}. "
            "It needs 2 GB of memory once; try again, or set PLACESCOUT_MODEL_DIR to a folder "
            "prepared on another machine."
        )
    return output
