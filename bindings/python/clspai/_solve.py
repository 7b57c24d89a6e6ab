"""The whole solve on the device."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._device import Device, open_device
from ._errors import ArgumentError, InputError
from ._library import ProgressHandler, library
from ._matrix import SCALARS, Matrix, as_dense, dtype_of, import_matrix, packed, scalar_type
from ._options import import_options
from ._preconditioner import Preconditioner, load
from ._report import SolveResult, report

Progress: TypeAlias = Callable[[int, int, float], object]


@contextmanager
def watching(device: Device, progress: Progress | None) -> Iterator[None]:
    """An exception cannot pass through C. So Ctrl-C, or one from `progress`, stops the solve and is raised after it."""
    raised: list[BaseException] = []
    is_interruptible = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )

    def should_stop(_: object, attempt: int, iteration: int, relative_residual: float) -> bool:
        try:
            return bool(raised or (progress and progress(attempt, iteration, relative_residual)))
        except BaseException as error:
            raised.append(error)
            return True

    handler = ProgressHandler(should_stop) if progress or is_interruptible else None
    library.clspai_context_set_progress_handler(device, handler, None)
    if is_interruptible:
        signal.signal(signal.SIGINT, lambda *_: raised.append(KeyboardInterrupt()))
    try:
        yield
    finally:
        library.clspai_context_set_progress_handler(device, None, None)
        if is_interruptible:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if raised:
        raise raised[0]


def as_vector(name: str, values: ArrayLike, length: int) -> NDArray[Any]:
    vector = as_dense(values)
    if vector.shape not in ((length,), (length, 1)):
        raise InputError(f"{name} has the shape {vector.shape}, but A is {length} x {length}")
    return vector


def solve(
    A: Matrix,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    M: Preconditioner | Matrix | None = None,
    device: int | str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> tuple[NDArray[Any], SolveResult]:
    """Solves A x = b. Returns the best x found, in the shape of b, and a result: see its `converged`.

    The options are those of `clspai solve --help`, with underscores, as in `solver="gmres", rtol=1e-10, max_iters=500`.
    Without `M` they also say what to build, by default with method="auto". `progress(attempt, iteration,
    relative_residual)` hears of every iteration, and stops the solve by returning True.
    """
    a, settings = import_matrix(A), import_options(options)
    rows = library.clspai_matrix_rows(a)
    rhs = as_vector("b", b, rows)
    guess = np.zeros(rows) if x0 is None else as_vector("x0", x0, rows)
    place = M._device if isinstance(M, Preconditioner) and device is None else open_device(device)
    if M is not None and not isinstance(M, Preconditioner):
        M = load(M, device=device, **options)
    if M is not None and M._device is not place:
        raise ArgumentError(f"M was not built with device={device!r}; leave that out to solve on M's device")
    dtype = scalar_type(dtype_of(a), rhs.dtype, guess.dtype, *([] if M is None else [M.dtype]))
    rhs, x = packed(rhs, dtype), np.array(guess, dtype, order="C").reshape(rhs.shape)
    m = None if M is None else M._handle
    with place, watching(place, progress):
        found = report(place, library.clspai_solve, place, a, m, settings, SCALARS[dtype], rhs.ctypes, x.ctypes)
    return x, SolveResult(found)
