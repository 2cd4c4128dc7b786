"""The child process that downloads and converts the text model."""

import sys
from collections.abc import Mapping
from pathlib import Path

from placescout_common.embedding.checkpoint import CHECKPOINT, VOCABULARY, WEIGHTS, TextFiles
from placescout_common.inference.child import answer_parent
from placescout_common.inference.filling import fill


def _convert(files: TextFiles, downloads: Mapping[str, Path]) -> None:
    # Imported late, so that a missing extra is explained.
    from placescout_common.embedding import conversion

    files.publish(files.vocabulary, downloads[VOCABULARY].read_bytes())
    files.publish(files.token_table, conversion.token_table(downloads[WEIGHTS]))
    files.publish(files.tower, conversion.tower(downloads[WEIGHTS]))


if __name__ == "__main__":
    sys.exit(answer_parent(CHECKPOINT, lambda folder, _: fill(TextFiles(folder), _convert)))
