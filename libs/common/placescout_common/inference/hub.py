"""Fetches a checkpoint's files from the Hugging Face Hub, at the pinned revision."""

import errno
from pathlib import Path

import huggingface_hub

from placescout_common.inference.checkpoint import Checkpoint, ModelUnavailable
from placescout_common.inference.files import sha256

PROBE_SECONDS = 10


def fetch(checkpoint: Checkpoint, filename: str, folder: Path) -> Path:
    """The verified file: from the user's Hub cache if it is there, else downloaded to `folder`."""
    cached = huggingface_hub.try_to_load_from_cache(
        checkpoint.repository, filename, revision=checkpoint.revision
    )
    if isinstance(cached, str) and sha256(Path(cached)) == checkpoint.sha256[filename]:
        return Path(cached)
    path = _download(checkpoint, filename, folder)
    if sha256(path) != checkpoint.sha256[filename]:
        raise _download_failed(checkpoint, f"{filename} arrived damaged (its checksum is wrong)")
    return path


def _download(checkpoint: Checkpoint, filename: str, folder: Path) -> Path:
    repository, revision = checkpoint.repository, checkpoint.revision
    try:
        # A download retries a dead network for minutes; this request is tried once.
        smallest = next(iter(checkpoint.sha256))
        probe = huggingface_hub.hf_hub_url(repository, smallest, revision=revision)
        huggingface_hub.get_hf_file_metadata(probe, token=False, timeout=PROBE_SECONDS)
        return Path(
            huggingface_hub.hf_hub_download(
                repository,
                filename,
                revision=revision,
                local_dir=folder,
                token=False,
                force_download=True,  # or a damaged file in the Hub cache would be copied
            )
        )
    except Exception as error:
        # The Hub client passes on the errors of its transports, which share no base class.
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        summary = str(error).strip().partition("\n")[0].rstrip(".")
        raise _download_failed(checkpoint, f"{type(error).__name__}: {summary}") from error


def _download_failed(checkpoint: Checkpoint, reason: str) -> ModelUnavailable:
    return ModelUnavailable(
        f"Cannot download the {checkpoint.title} {checkpoint.repository} from "
        f"{huggingface_hub.constants.ENDPOINT}: {reason}. Check the network and try again, or set "
        "PLACESCOUT_MODEL_DIR to a folder prepared on another machine."
    )
