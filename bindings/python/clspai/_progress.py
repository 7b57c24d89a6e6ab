"""The caller's progress function, and Ctrl-C, during a solve."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from ._device import Device
from ._library import ProgressHandler, library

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
