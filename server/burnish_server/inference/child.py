"""The engine's process: it calls the methods of `Llama` that its parent names, until stdin ends.

A request is a pickled (name, arguments), and an answer a pickled (result, error).
"""

import os
import pickle
import sys
from typing import BinaryIO

from burnish.errors import BurnishError
from burnish_server.inference.cuda import load_cuda_libraries


def main() -> None:
    """Answer on the standard output, and send whatever llama.cpp prints there to stderr."""
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        # On Windows the process that the parent started is only a launcher of this one.
        _send(answers, os.getpid(), None)
        _serve(sys.stdin.buffer, answers)
    # Freeing a model, and a GPU's state, takes time and can itself crash.
    os._exit(0)


def _serve(requests: BinaryIO, answers: BinaryIO) -> None:
    load_cuda_libraries()
    from burnish_server.inference.native import Llama

    llama = Llama()
    while True:
        try:
            name, arguments = pickle.load(requests)  # burnish: ignore[S301] Its parent wrote it.
        except EOFError:
            return
        try:
            result = getattr(llama, name)(*arguments)
        except BurnishError as error:
            _send(answers, None, str(error))
        else:
            _send(answers, result, None)


def _send(answers: BinaryIO, result: object, error: str | None) -> None:
    pickle.dump((result, error), answers, pickle.HIGHEST_PROTOCOL)
    answers.flush()


if __name__ == "__main__":
    main()
