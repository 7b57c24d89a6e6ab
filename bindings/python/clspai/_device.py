"""One context for each device, kept for the life of the process with the kernels that it has loaded."""

import ctypes
import functools
import logging
import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from ctypes import byref, c_size_t, c_void_p
from typing import Any

from ._context import Context, encode
from ._errors import ArgumentError, DeviceError, warn
from ._library import library
from ._report import report

CL_DEVICE_NAME, CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE = 0x102B, 0x1090, 0x1091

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

    def __init__(self, choice: str | c_void_p) -> None:
        """Opens a device, or works on a queue of the caller's."""
        super().__init__()
        self._lock = threading.Lock()
        self._holder: int | None = None
        self._discarded: deque[Callable[[], None]] = deque()
        self.is_callers = not isinstance(choice, str)
        if isinstance(choice, str):
            self.call(library.clspai_context_open_device, self, encode(choice))
        else:
            self.call(library.clspai_opencl_adopt_queue, self, choice)
        queue, self.cl_context, self.cl_device = c_void_p(), c_void_p(), c_void_p()
        self.call(library.clspai_opencl_get_queue, self, byref(queue))
        for what, handle in (CL_QUEUE_CONTEXT, self.cl_context), (CL_QUEUE_DEVICE, self.cl_device):
            library.clGetCommandQueueInfo(queue, what, c_size_t(ctypes.sizeof(handle)), byref(handle), None)
        self.name = self.query(CL_DEVICE_NAME).rstrip(b"\0").decode(errors="replace")
        # Having no GPU is no fault of the calling code, so it is not a warning that `-W error` would raise.
        for text in self.take_notices():
            logging.getLogger("clspai").warning("clspai: %s", text)

    def query(self, what: int) -> bytes:
        """Empty if the device does not know."""
        answer, size = ctypes.create_string_buffer(1 << 14), c_size_t()
        failed = library.clGetDeviceInfo(self.cl_device, what, c_size_t(len(answer)), answer, byref(size))
        return b"" if failed else answer.raw[: size.value]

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

    def destroyer(self, destroy: Callable[[c_void_p], None], needed: object = None) -> Callable[[c_void_p], None]:
        """For an object on this device, which `needed` must outlive.

        The garbage collector calls the result, in any thread and even within a call. So it never waits for its turn.
        """

        def discard(pointer: c_void_p) -> None:
            if _starter == os.getpid():
                self._discarded.append(functools.partial(lambda _: destroy(pointer), needed))
                self._destroy_discarded()

        return discard

    def _destroy_discarded(self) -> None:
        while self._discarded and self._lock.acquire(blocking=False):
            try:
                while self._discarded:
                    self._discarded.popleft()()
            finally:
                self._lock.release()


@functools.lru_cache(maxsize=4)
def adopt_context(context: Any, device: Any) -> Device:
    """PyOpenCL's. The queue is another than the caller's, which may not run in order."""
    queue = sys.modules["pyopencl"].CommandQueue(context, device)
    return Device(c_void_p(queue.int_ptr))


def open_device(device: Any) -> Device:
    """By index, by a word, or by a queue of PyOpenCL."""
    start_opencl()
    with _opening:
        if isinstance(device, Device):
            return device
        if hasattr(device, "int_ptr") and hasattr(device, "context"):
            return adopt_context(device.context, device.device)
        choice = os.environ.get("CLSPAI_DEVICE", "") if device is None else str(device)
        if choice not in _opened:
            _opened[choice] = Device(choice)
        return _opened[choice]


def devices() -> list[dict[str, Any]]:
    """The OpenCL devices, each with the keys of `clspai devices --json`. Raises DeviceError if there is none."""
    start_opencl()
    with _opening, Context() as context:
        return list(report(context, library.clspai_context_list_devices, context)["devices"])
