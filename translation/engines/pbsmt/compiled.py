"""How this package compiles its loops and spreads them over the cores.

Compiled functions never allocate: Python hands them every array. That lets them go without numba's reference
counts (`_nrt=False`), which threads would fight over, and it keeps compilation short. Where they cast to
`int64`, that keeps a variable to one type, or a helper from being compiled a second time for a constant.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from numba import njit

from core.progress import Progress, silent

T = TypeVar("T")
R = TypeVar("R")

_OPTIONS = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.py"))))).hexdigest()[:8]

# A function for compiled code only. It becomes part of each kernel that uses it.
helper = njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


def kernel(function: Callable[..., Any]) -> Any:
    """A loop that Python calls. It is cached on disk, under its name."""
    # numba watches only a kernel's own file. After an upgrade, it would run the old helpers from other files,
    # or fail on a class that they no longer have.
    function.__qualname__ += f"_{_SOURCES}"
    return njit(cache=True, **_OPTIONS)(function)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def chunks(count: int, size: int) -> list[range]:
    return [range(first, min(first + size, count)) for first in range(0, count, size)]


def in_parallel(function: Callable[[T], R], items: Sequence[T], progress: Progress = silent) -> Iterator[R]:
    """The results in the order of the items, so that no sum depends on the number of cores.

    Few items are begun ahead: results do not pile up, and a caller that is cancelled does not wait long.
    """
    threads = cores()
    with ThreadPoolExecutor(threads) as pool:
        waiting = (pool.submit(function, item) for item in items)
        begun = deque(islice(waiting, threads + 1))
        for done in range(1, len(items) + 1):
            begun.extend(islice(waiting, 1))
            yield begun.popleft().result()
            progress(done, len(items))
