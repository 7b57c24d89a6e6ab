"""Buffers that CUDA and NVIDIA's OpenCL both see, by cl_khr_external_memory_opaque_fd.

Memory that CuPy or PyTorch has allocated cannot be exported. So an array is copied, on the GPU, to memory that can.
"""

import ctypes
import functools
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_char_p, c_int, c_uint64, c_void_p
from typing import Any

from ._device import Device
from ._errors import DeviceError, OutOfMemoryError
from ._library import library

PINNED = FILE_DESCRIPTOR = ON_DEVICE = 1
OUT_OF_MEMORY, READ_AND_WRITE = 2, 3
CL_MEM_READ_WRITE, CL_DEVICE_EXTENSIONS, CL_DEVICE_UUID, CL_OPAQUE_FD = 1, 0x1030, 0x106A, 0x2060


@functools.cache
def driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: Any) -> None:
    if code := getattr(driver(), name)(*(c_uint64(value) if isinstance(value, int) else value for value in arguments)):
        text = c_char_p()
        driver().cuGetErrorString(code, byref(text))
        error = OutOfMemoryError if code == OUT_OF_MEMORY else DeviceError
        raise error(f"CUDA's {name} failed: {(text.value or b'').decode()}")


@functools.cache
def primary_context(ordinal: int) -> c_void_p:
    context = c_void_p()
    call("cuDevicePrimaryCtxRetain", byref(context), ordinal)
    return context


@contextmanager
def current(ordinal: int) -> Iterator[None]:
    """Its work begins after that of all the GPU's streams, and has ended on exit."""
    call("cuCtxPushCurrent_v2", primary_context(ordinal))
    try:
        call("cuCtxSynchronize")
        yield
        call("cuCtxSynchronize")
    finally:
        call("cuCtxPopCurrent_v2", byref(c_void_p()))


def is_same_gpu(device: Device, ordinal: int) -> bool:
    uuid = ctypes.create_string_buffer(16)
    call("cuDeviceGetUuid_v2", uuid, ordinal)
    return device.query(CL_DEVICE_UUID) == uuid.raw


def can_share(device: Device) -> bool:
    extensions = device.query(CL_DEVICE_EXTENSIONS)
    return b"cl_khr_external_memory_opaque_fd" in extensions and hasattr(library, "clCreateBufferWithProperties")


class SharedBuffer:
    """Stands for its cl_mem as an argument."""

    def __init__(self, device: Device, ordinal: int, size: int) -> None:
        properties = (c_int * 8)(PINNED, FILE_DESCRIPTOR, ON_DEVICE, ordinal)  # CUmemAllocationProp
        access = (c_int * 3)(ON_DEVICE, ordinal, READ_AND_WRITE)  # CUmemAccessDesc
        grain, memory, address, descriptor, code = c_uint64(), c_uint64(), c_uint64(), c_int(), c_int()
        with current(ordinal), ExitStack() as undo:
            call("cuMemGetAllocationGranularity", byref(grain), properties, 0)
            size = (size // grain.value + 1) * grain.value
            call("cuMemCreate", byref(memory), size, properties, 0)
            undo.callback(call, "cuMemRelease", memory)
            call("cuMemAddressReserve", byref(address), size, 0, 0, 0)
            undo.callback(call, "cuMemAddressFree", address, size)
            call("cuMemMap", address, size, 0, memory, 0)
            undo.callback(call, "cuMemUnmap", address, size)
            call("cuMemSetAccess", address, size, access, 1)
            call("cuMemExportToShareableHandle", byref(descriptor), memory, FILE_DESCRIPTOR, 0)
            # OpenCL takes the descriptor over.
            create = library.clCreateBufferWithProperties
            create.restype, create.argtypes = c_void_p, [c_void_p, c_void_p, c_uint64, c_uint64, c_void_p, c_void_p]
            imported = (c_uint64 * 3)(CL_OPAQUE_FD, descriptor.value, 0)
            buffer = c_void_p(create(device.cl_context, imported, CL_MEM_READ_WRITE, size, None, byref(code)))
            if code.value:
                raise DeviceError(f"OpenCL could not import {size} bytes of CUDA's memory (error {code.value})")
            undo.callback(library.clReleaseMemObject, buffer)
            weakref.finalize(self, undo.pop_all().close).atexit = False
        self._as_parameter_, self.ordinal, self.address, self.size = buffer, ordinal, address.value, size

    def write(self, source: int | None, size: int) -> None:
        """From that address, or with zeros."""
        with current(self.ordinal):
            if source is None:
                call("cuMemsetD8_v2", self.address, 0, size)
            else:
                call("cuMemcpyDtoD_v2", self.address, source, size)

    def read(self, target: int, size: int) -> None:
        with current(self.ordinal):
            call("cuMemcpyDtoD_v2", target, self.address, size)
