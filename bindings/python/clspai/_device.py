"""One context for each device, kept for the life of the process with the kernels that it has loaded."""

import logging
import os
import threading
from collections import deque
from ctypes import c_void_p
from typing import Any

from ._context import Context, encode
from ._errors import ArgumentError, DeviceError, warn
from ._library import library
from ._report import report

_starter: int | None = None  # the process that started OpenCL
_opened: dict[str, "Device"] = {}
_opening = threading.Lock()


def start_opencl() -> None:
    """A driver's threads do not survive a fork, so a call in the child would wait for ever."""
    global _starter
    _starter = _starter or os.getpid()
    if _starter != os.getpid():
        raise DeviceError("OpenCL was started before this process was forked; use multiprocessing's 'spawn' method")


class Device(Context):
    """A context that threads take in turn, with `with`."""

    def __init__(self, choice: str) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._holder: int | None = None
        self._discarded: deque[c_void_p] = deque()
        self.call(library.clspai_context_open_device, self, encode(choice))
        # Having no GPU is no fault of the calling code, so it is not a warning that `-W error` would raise.
        for text in self.take_notices():
            logging.getLogger("clspai").warning("clspai: %s", text)

    def __enter__(self) -> "Device":
        start_opencl()
        if self._holder == threading.get_ident():
            raise ArgumentError("a progress function must not use the device that is solving")
        self._lock.acquire()
        self._holder = threading.get_ident()
        return self

    def __exit__(self, *_: object) -> None:
        notices = self.take_notices()
        self._holder = None
        self._lock.release()
        self._destroy_discarded()
        for text in notices:
            warn(text)

    def discard(self, preconditioner: c_void_p) -> None:
        """The garbage collector calls this, in any thread and even within a call. So it never waits for its turn."""
        if _starter == os.getpid():
            self._discarded.append(preconditioner)
            self._destroy_discarded()

    def _destroy_discarded(self) -> None:
        while self._discarded and self._lock.acquire(blocking=False):
            try:
                while self._discarded:
                    library.clspai_preconditioner_destroy(self._discarded.pop())
            finally:
                self._lock.release()


def open_device(device: int | str | None) -> Device:
    choice = os.environ.get("CLSPAI_DEVICE", "") if device is None else str(device)
    start_opencl()
    with _opening:
        if choice not in _opened:
            _opened[choice] = Device(choice)
        return _opened[choice]


def devices() -> list[dict[str, Any]]:
    """The OpenCL devices, each with the keys of `clspai devices --json`. Raises DeviceError if there is none."""
    start_opencl()
    with _opening, Context() as context:
        return list(report(context, library.clspai_context_list_devices, context)["devices"])
