"""Where and in what precision the work runs. Nothing here is decided before a job starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from core.errors import Refusal
from translation.engines.description import Settings

# One core is left free. The site needs it, and torch slows down badly when its threads wait for a core.
DEFAULT_THREADS = max(1, min(torch.get_num_threads() - 1, 8))


def choose_device(settings: Settings) -> torch.device:
    if settings["threads"]:
        torch.set_num_threads(settings["threads"])
    elif "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(DEFAULT_THREADS)
    if settings["device"] == "cuda" and not torch.cuda.is_available():
        raise Refusal("The device cuda was chosen, but torch finds no GPU. Choose auto or cpu.")
    if settings["device"] == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    # TF32's coarse rounding would let the size of a batch change a translation.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")


def training_precision(device: torch.device, precision: str) -> torch.dtype:
    """The type of the matrix products in training. Weights and translation always use float32."""
    if precision == "full":
        return torch.float32
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native or precision == "mixed" else torch.float32


@contextmanager
def explaining_memory(remedy: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        on_gpu = isinstance(error, torch.OutOfMemoryError) or "CUDA error: out of memory" in str(error)
        on_cpu = isinstance(error, MemoryError) or any(
            sign in str(error) for sign in ("DefaultCPUAllocator", "std::bad_alloc")
        )
        if not (on_gpu or on_cpu):
            raise
        raise Refusal(f"The {'GPU' if on_gpu else 'machine'} ran out of memory. {remedy}") from error
