"""Where the prepared photo model's files live."""

from dataclasses import dataclass
from pathlib import Path

from placescout_classifier.siglip.checkpoint import CHECKPOINT, VOCABULARY
from placescout_common.inference.files import Files


@dataclass(frozen=True)
class ModelFiles(Files):
    """The model with one version of the prompts."""

    checkpoint = CHECKPOINT
    prompts_version: str

    @property
    def converted(self) -> tuple[Path, ...]:
        return self.vocabulary, self.text_tower, self.image_tower

    @property
    def image_tower(self) -> Path:
        return self.root / "image-tower.onnx"

    @property
    def text_tower(self) -> Path:
        return self.root / "text-tower.onnx"

    @property
    def vocabulary(self) -> Path:
        return self.root / VOCABULARY

    @property
    def prompt_embeddings(self) -> Path:
        return self.root / f"prompts-{self.prompts_version}.npy"

    def are_ready(self) -> bool:
        """Whether classifying can start; the text tower is needed only for new prompts."""
        return self.image_tower.is_file() and self.prompt_embeddings.is_file()
