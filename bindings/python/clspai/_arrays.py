"""The dense arrays of NumPy, CuPy, PyTorch and PyOpenCL, behind one interface.

None of the last three is imported here: a caller who has one of their arrays has imported it.
"""

import functools
import math
import sys
from ctypes import c_void_p
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _cuda
from ._device import Device, devices, open_device
from ._errors import ArgumentError
from ._matrix import as_dense

HOST = "the host"
CL_DEVICE_VENDOR = 0x102C

# The buffers that a solver keeps for arrays to pass through, by their use.
Staging: TypeAlias = dict[str, _cuda.SharedBuffer]


def is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


class Array:
    """NumPy's, and the base of the others. The caller's array is only read."""

    place = HOST

    def __init__(self, array: Any) -> None:
        self.array = array
        self.shape: tuple[int, ...] = tuple(array.shape)
        self.size = math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.array.dtype)

    def to_host(self) -> NDArray[Any]:
        return np.asarray(self.array)

    def from_host(self, values: NDArray[Any]) -> Any:
        """An array of the same kind, in the same place."""
        return values

    def own_device(self) -> Device:
        """Where to solve, if the caller does not say."""
        return open_device(None)

    def reaches(self, device: Device, name: str) -> bool:
        """Whether it gets there without passing through the host. Refuses a device that must be a mistake."""
        return False

    def refuse(self, device: Device, name: str) -> NoReturn:
        raise ArgumentError(f"{name} is on another device than the solver: on {self.place}, not on {device.name}")

    # The rest is for a device that it reaches. A buffer stands for a cl_mem, with one column after another.

    def lend(self, device: Device, staging: Staging, use: str, dtype: np.dtype[Any]) -> Any:
        """A buffer with a copy of the values."""
        raise NotImplementedError

    def lend_zeros(self, device: Device, staging: Staging, use: str, dtype: np.dtype[Any]) -> Any:
        raise NotImplementedError

    def collect(self, buffer: Any, dtype: np.dtype[Any]) -> Any:
        """An array of the same kind and shape, with the values of a buffer that was lent."""
        raise NotImplementedError


class CudaArray(Array):
    ordinal: int | None = None  # of its GPU, if that is CUDA's

    def by_columns(self, dtype: np.dtype[Any]) -> tuple[Any, int]:
        """The transpose in C order, and its address."""
        raise NotImplementedError

    def empty(self, dtype: np.dtype[Any]) -> tuple[Any, int]:
        """An array of the same shape in Fortran order, and its address."""
        raise NotImplementedError

    def own_device(self) -> Device:
        return open_device(None if self.ordinal is None else index_of_gpu(self.ordinal))

    def reaches(self, device: Device, name: str) -> bool:
        if self.ordinal is None or b"NVIDIA" not in device.query(CL_DEVICE_VENDOR):
            return False
        if not _cuda.is_same_gpu(device, self.ordinal):
            self.refuse(device, name)
        return _cuda.can_share(device)

    def _stage(self, device: Device, staging: Staging, use: str, size: int, source: int | None) -> Any:
        if use not in staging or staging[use].size < size:
            staging.pop(use, None)
            staging[use] = _cuda.SharedBuffer(device, self.ordinal or 0, size)
        staging[use].write(source, size)
        return staging[use]

    def lend(self, device: Device, staging: Staging, use: str, dtype: np.dtype[Any]) -> Any:
        _alive, address = self.by_columns(dtype)
        return self._stage(device, staging, use, self.size * dtype.itemsize, address)

    def lend_zeros(self, device: Device, staging: Staging, use: str, dtype: np.dtype[Any]) -> Any:
        return self._stage(device, staging, use, self.size * dtype.itemsize, None)

    def collect(self, buffer: Any, dtype: np.dtype[Any]) -> Any:
        array, address = self.empty(dtype)
        buffer.read(address, self.size * dtype.itemsize)
        return array


@functools.cache
def index_of_gpu(ordinal: int) -> int | None:
    """OpenCL's index for that GPU. The two orders mostly agree, so the search opens no other GPU."""
    indices = [device["index"] for device in devices() if "NVIDIA" in device["vendor"]]
    return next((k for k in indices[ordinal:] + indices[:ordinal] if _cuda.is_same_gpu(open_device(k), ordinal)), None)


class CupyArray(CudaArray):
    def __init__(self, array: Any) -> None:
        super().__init__(array)
        self.cupy = sys.modules["cupy"]
        self.place = f"cuda:{array.device.id}"
        self.ordinal = None if self.cupy.cuda.runtime.is_hip else array.device.id

    def to_host(self) -> NDArray[Any]:
        return np.asarray(self.array.get())

    def from_host(self, values: NDArray[Any]) -> Any:
        with self.array.device:
            return self.cupy.asarray(values)

    def by_columns(self, dtype: np.dtype[Any]) -> tuple[Any, int]:
        with self.array.device:
            columns = self.cupy.ascontiguousarray(self.array.T, dtype)
        return columns, columns.data.ptr

    def empty(self, dtype: np.dtype[Any]) -> tuple[Any, int]:
        with self.array.device:
            array = self.cupy.empty(self.shape, dtype, order="F")
        return array, array.data.ptr


class TorchArray(CudaArray):
    def __init__(self, array: Any) -> None:
        self.torch = sys.modules["torch"]
        super().__init__(array if array.layout == self.torch.strided else array.to_dense())
        self.place = HOST if array.device.type == "cpu" else str(array.device)
        self.ordinal = array.device.index if array.is_cuda and self.torch.version.cuda else None

    @property
    def dtype(self) -> np.dtype[Any]:
        name = str(self.array.dtype).removeprefix("torch.")
        return np.dtype({"bfloat16": "float32", "complex32": "complex64"}.get(name, name))

    def _as(self, dtype: np.dtype[Any]) -> Any:
        return self.array.detach().to(getattr(self.torch, dtype.name)).resolve_conj().resolve_neg()

    def reaches(self, device: Device, name: str) -> bool:
        if self.array.is_meta:
            self.refuse(device, name)
        return super().reaches(device, name)

    def to_host(self) -> NDArray[Any]:
        return np.asarray(self._as(self.dtype).cpu().numpy())

    def from_host(self, values: NDArray[Any]) -> Any:
        return self.torch.from_numpy(np.require(values, requirements=["W"])).to(self.array.device)

    def by_columns(self, dtype: np.dtype[Any]) -> tuple[Any, int]:
        columns = self._as(dtype).t().contiguous()
        return columns, columns.data_ptr()

    def empty(self, dtype: np.dtype[Any]) -> tuple[Any, int]:
        strides = (1, self.shape[0])[: len(self.shape)]
        array = self.torch.empty_strided(
            self.shape, strides, dtype=getattr(self.torch, dtype.name), device=self.array.device
        )
        return array, array.data_ptr()


# PyOpenCL copies only contiguous arrays. Strides and sizes are in bytes.
BY_COLUMNS = """
kernel void by_columns(global const uchar *source, long offset, long row_stride, long column_stride, long size,
                       global uchar *target)
{
    long i = get_global_id(0), j = get_global_id(1);

    for (long k = 0; k < size; k++)
        target[(j * get_global_size(0) + i) * size + k] = source[offset + i * row_stride + j * column_stride + k];
}"""


@functools.lru_cache(maxsize=4)
def by_columns_program(context: Any) -> Any:
    return sys.modules["pyopencl"].Program(context, BY_COLUMNS).build()


class OpenclBuffer:
    """Stands for the cl_mem of a PyOpenCL array, once its queue has finished."""

    def __init__(self, array: Any) -> None:
        array.queue.finish()
        self.array, self._as_parameter_ = array, c_void_p(array.data.int_ptr)


class OpenclArray(Array):
    def __init__(self, array: Any) -> None:
        self.opencl, self.arrays = sys.modules["pyopencl"], sys.modules["pyopencl.array"]
        super().__init__(array if array.queue else array.with_queue(self.opencl.CommandQueue(array.context)))
        self.queue = self.array.queue
        self.place = f"{self.queue.device.name} in the OpenCL context {array.context.int_ptr:#x}"

    def _copy(self) -> Any:
        """In Fortran order."""
        source, target = self.array, self.arrays.empty(self.queue, self.shape, self.dtype, order="F")
        source.finish()
        if self.size:
            layout = np.array([source.offset, *(*source.strides, 0)[:2], self.dtype.itemsize], np.int64)
            kernel = self.opencl.Kernel(by_columns_program(source.context), "by_columns")
            kernel.set_args(source.base_data, *layout, target.data)
            self.opencl.enqueue_nd_range_kernel(self.queue, kernel, (*self.shape, 1)[:2], None).wait()
        return target

    def to_host(self) -> NDArray[Any]:
        return np.asarray(self._copy().get())

    def from_host(self, values: NDArray[Any]) -> Any:
        return self.arrays.to_device(self.queue, np.asfortranarray(values))

    def own_device(self) -> Device:
        return open_device(self.queue)

    def reaches(self, device: Device, name: str) -> bool:
        if device.cl_context.value == self.array.context.int_ptr:
            return True
        if device.is_callers or device.cl_device.value != self.queue.device.int_ptr:
            self.refuse(device, name)
        return False

    def lend(self, device: Device, staging: Staging, use: str, dtype: np.dtype[Any]) -> Any:
        copy = self._copy()
        return OpenclBuffer(copy if dtype == self.dtype else copy.astype(dtype))

    def lend_zeros(self, device: Device, staging: Staging, use: str, dtype: np.dtype[Any]) -> Any:
        return OpenclBuffer(self.arrays.zeros(self.queue, self.shape, dtype, order="F"))

    def collect(self, buffer: Any, dtype: np.dtype[Any]) -> Any:
        return buffer.array.reshape(self.shape, order="F")


def foreign_array(values: object) -> Array | None:
    if is_instance(values, "cupy", "ndarray"):
        return CupyArray(values)
    if is_instance(values, "torch", "Tensor"):
        return TorchArray(values)
    return OpenclArray(values) if is_instance(values, "pyopencl.array", "Array") else None


def as_array(values: Any) -> Array:
    if not (foreign := foreign_array(values)) and hasattr(values, "toarray"):
        return as_array(values.toarray())
    return foreign or Array(as_dense(values))
