"""Prepares a model in a child process.

Converting takes up to a gigabyte or two of memory, and only a process that ends returns it all.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from placescout_common.inference.checkpoint import Checkpoint, ModelUnavailable
from placescout_common.inference.files import Files


def prepare_in_child(module: str, files: Files, request: object = None) -> bytes:
    """Runs a module that calls `answer_parent`, and returns that answer."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", module, files.folder],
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
        child.stdin.write(f"{json.dumps(request)}\n".encode())
        child.stdin.flush()
        output = child.stdout.read()
        status = child.wait()
    if status != 0:
        raise ModelUnavailable(
            os.fsdecode(output).strip()
            or f"Preparing the {files.checkpoint.title} in {files.folder} ended with status "
            f"{status}. It needs 2 GB of memory once; try again, or set PLACESCOUT_MODEL_DIR to a "
            "folder prepared on another machine."
        )
    return output


def answer_parent(checkpoint: Checkpoint, prepare: Callable[[Path, Any], bytes | None]) -> int:
    """Prints what `prepare` makes of the folder and the request, or why it failed."""
    folder, request = Path(sys.argv[1]), json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        with checkpoint.explaining_errors(folder):
            sys.stdout.buffer.write(prepare(folder, request) or b"")
    except ModelUnavailable as error:
        print(error)
    except KeyboardInterrupt:
        print(f"Preparing the {checkpoint.title} was interrupted. It starts anew the next time.")
    else:
        return 0
    return 1


def _exit_with_parent() -> None:
    """Standard input is a pipe that only the parent holds open."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
