"""Whether the encoder and classla run on a CUDA GPU."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import cause_of

# Unlike `spacy.require_gpu()`, this needs no CuPy, and applies to all threads.
GPU_VARIABLE = "WSD_EM_GPU"
# torch raises AssertionError if it was built without CUDA. Out-of-memory is a RuntimeError.
GPU_ERRORS = (RuntimeError, AssertionError)


def is_gpu_requested() -> bool:
    """Return True if `WSD_EM_GPU` is 1, or spaCy uses a CUDA GPU in the current thread."""
    from thinc.api import CupyOps, get_current_ops

    return os.environ.get(GPU_VARIABLE) == "1" or isinstance(get_current_ops(), CupyOps)


def is_gpu_available() -> bool:
    """Return True if torch is installed and finds a CUDA device."""
    try:
        import torch
    except ImportError:
        return False
    return torch.cuda.is_available()


@contextmanager
def request_gpu() -> Iterator[None]:
    """Set `WSD_EM_GPU` to 1 inside the block."""
    previous_value = os.environ.get(GPU_VARIABLE)
    os.environ[GPU_VARIABLE] = "1"
    try:
        yield
    finally:
        if previous_value is None:
            del os.environ[GPU_VARIABLE]
        else:
            os.environ[GPU_VARIABLE] = previous_value


def warn_cpu_fallback(component_name: str, error: BaseException) -> None:
    warnings.warn(
        f"{component_name} failed on the GPU and falls back to the CPU: {cause_of(error)}",
        stacklevel=2,
    )
