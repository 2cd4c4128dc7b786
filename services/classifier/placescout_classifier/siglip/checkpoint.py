"""The facts about the published SigLIP checkpoint that the other modules rely on."""

from placescout_common.inference.checkpoint import Checkpoint

WEIGHTS = "model.safetensors"
VOCABULARY = "spiece.model"
CHECKPOINT = Checkpoint(
    title="photo model",
    repository="google/siglip-base-patch16-224",
    revision="7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    sha256={
        VOCABULARY: "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec",
        WEIGHTS: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    },
    conversion=1,
    needed_bytes=1_200_000_000,
    extra="classifier",
)

LAYERS = 12
HEADS = 12
WIDTH = 768
IMAGE_SIDE = 224
PATCH_SIDE = 16
TEXT_TOKENS = 64
END_TOKEN = 1  # also the padding
LOGIT_SCALE = 117.3
