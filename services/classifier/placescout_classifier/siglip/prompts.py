"""The sentences that photos are compared with."""

import hashlib
import json
import string
from collections.abc import Mapping
from dataclasses import dataclass

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


@dataclass(frozen=True)
class Prompts:
    """Sentences in the form SigLIP was trained on; `labels[i]` belongs to `sentences[i]`."""

    labels: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()

    @classmethod
    def of(cls, label_by_subject: Mapping[str, str]) -> "Prompts":
        sentences = (f"this is a photo of {subject}" for subject in label_by_subject)
        return cls(
            tuple(label_by_subject.values()),
            tuple(sentence.lower().translate(_NO_PUNCTUATION) for sentence in sentences),
        )

    @property
    def version(self) -> str:
        """Names their embeddings in a model folder, so copied folders rely on how it is made."""
        return hashlib.sha256(json.dumps([self.labels, self.sentences]).encode()).hexdigest()[:8]
