"""Where and in what precision the work runs. Nothing here is decided before a job starts."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import torch

from core.errors import Refusal
from translation.engines.description import OptionValues
from translation.engines.neural.options import MOST_DEFAULT_THREADS

logger = logging.getLogger(__name__)

# One core is left free. The site needs it, and torch slows down badly when its threads wait for a core.
DEFAULT_THREADS = max(1, min(torch.get_num_threads() - 1, MOST_DEFAULT_THREADS))
REMEDY = "docs/deployment.md says which driver and which build of PyTorch a GPU needs."


class GPU(NamedTuple):
    """A GPU that works has a name, and one that does not has a problem. A machine without one has neither."""

    name: str = ""
    problem: str = ""

    @property
    def device_name(self) -> str:
        return self.name or "CPU"

    @property
    def notice(self) -> str:
        return self.problem and f"The GPU cannot be used, so this runs on the CPU: {self.problem}. {REMEDY}"


@cache
def find_gpu() -> GPU:
    """Tries one operation, since torch calls a card available even if it has no code for it."""
    if not torch.backends.cuda.is_built():
        return GPU(problem="this build of PyTorch has no CUDA" if shutil.which("nvidia-smi") else "")
    # Unlike is_available, this counts a card whose driver is too old.
    if not torch.cuda.device_count():
        return GPU()
    try:
        with explaining_memory("Another program is using it."):
            square = torch.ones(8, 8, device="cuda")
            (square @ square).sum().item()
        return GPU(name=torch.cuda.get_device_name())
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        # The lines after the first are advice on debugging.
        return GPU(problem=str(error).strip().partition("\n")[0].rstrip("."))


def choose_device(settings: OptionValues) -> torch.device:
    if settings["threads"]:
        torch.set_num_threads(settings["threads"])
    elif "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(DEFAULT_THREADS)
    if settings["device"] == "cpu":
        return torch.device("cpu")
    gpu = find_gpu()
    if not gpu.name:
        if settings["device"] == "cuda":
            reason = f"the GPU cannot be used: {gpu.problem}" if gpu.problem else "torch finds no GPU"
            raise Refusal(f"The device cuda was chosen, but {reason}. Choose auto or cpu.")
        if gpu.problem:
            logger.warning(gpu.notice)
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


if __name__ == "__main__":
    # worker.presence shows this on the Jobs page.
    found = find_gpu()
    print(f"CPU, not the GPU: {found.problem}" if found.problem else found.device_name)
