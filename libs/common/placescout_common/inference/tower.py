"""Runs one converted tower in ONNX Runtime, on the calling thread."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

INPUT, OUTPUT = "input", "embedding"


class Tower:
    """Maps one image or one text to a unit vector. Threads may share a tower."""

    def __init__(self, path: Path) -> None:
        # ONNX Runtime reads this once, as it is imported. Some Windows builds heed only the call.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # One input on each core is faster than all cores on each input.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(path), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, values: NDArray[np.number]) -> NDArray[np.float32]:
        embedding: NDArray[np.float32] = self._session.run([OUTPUT], {INPUT: values})[0]
        return embedding
