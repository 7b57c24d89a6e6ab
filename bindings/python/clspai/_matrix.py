"""NumPy's and SciPy's arrays, to the library and back. The caller's arrays are only read."""

import os
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._context import Context, Handle, encode
from ._errors import InputError
from ._library import library

# SciPy's sparse matrices and arrays have no common type in all the versions that are supported.
Matrix: TypeAlias = Any

INDICES = {np.dtype(np.int32): 0, np.dtype(np.int64): 1}  # clspai_index
SCALARS = {np.dtype(np.float64): 0, np.dtype(np.float32): 1, np.dtype(np.complex128): 2, np.dtype(np.complex64): 3}


def scalar_type(*dtypes: np.dtype[Any]) -> np.dtype[Any]:
    """The library's type for values of all these types. It is single only if all are."""
    for dtype in dtypes:
        if dtype.kind not in "biufc":
            raise TypeError(f"clspai takes arrays of numbers, not of {dtype}")
    is_single = all(dtype.char in "efF" for dtype in dtypes)
    if any(dtype.kind == "c" for dtype in dtypes):
        return np.dtype(np.complex64 if is_single else np.complex128)
    return np.dtype(np.float32 if is_single else np.float64)


def packed(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """As C reads it: contiguous, aligned and in the host's byte order. A copy only where that takes one."""
    return np.require(array, dtype, ["C", "A"])


def as_dense(values: ArrayLike | Matrix) -> NDArray[Any]:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def as_csr(matrix: Matrix) -> Matrix:
    is_sparse = scipy.sparse.issparse(matrix)
    array: Any = matrix if is_sparse else np.asarray(matrix)
    if array.ndim == 0:
        raise TypeError(f"clspai needs the entries of a sparse matrix or a 2-D array, not {type(matrix).__name__}")
    if array.ndim != 2:
        raise InputError(f"a matrix has two dimensions, but this one has the shape {array.shape}")
    return array.tocsr() if is_sparse else scipy.sparse.csr_array(packed(array, scalar_type(array.dtype)))


def import_matrix(matrix: Matrix, *, with_values: bool = True) -> Handle:
    csr = as_csr(matrix)
    index = np.dtype(np.int32 if csr.indptr.dtype == csr.indices.dtype == np.int32 else np.int64)
    starts, columns = packed(csr.indptr, index), packed(csr.indices, index)
    values = packed(csr.data, scalar_type(csr.dtype))
    # The library validates all else, but cannot see where an array ends.
    if starts.size != csr.shape[0] + 1 or starts[-1] > min(columns.size, values.size):
        raise InputError("the lengths of the matrix's indptr, indices and data do not fit each other and its shape")
    with Context() as context:
        return context.create(
            library.clspai_matrix_create,
            context,
            *csr.shape,
            INDICES[index],
            0,
            starts.ctypes,
            columns.ctypes,
            SCALARS[values.dtype],
            values.ctypes if with_values else None,
            destroy=library.clspai_matrix_destroy,
        )


def dtype_of(matrix: Handle, precision: str = "double") -> np.dtype[Any]:
    real, complex_ = (np.float32, np.complex64) if precision == "single" else (np.float64, np.complex128)
    return np.dtype(complex_ if library.clspai_matrix_is_complex(matrix) else real)


def export_matrix(matrix: Handle, dtype: np.dtype[Any], kind: type = scipy.sparse.csr_array) -> Matrix:
    shape = library.clspai_matrix_rows(matrix), library.clspai_matrix_cols(matrix)
    entries = library.clspai_matrix_entries(matrix)
    starts, columns, values = np.empty(shape[0] + 1, np.int32), np.empty(entries, np.int32), np.empty(entries, dtype)
    with Context() as context:
        arrays = INDICES[starts.dtype], 0, starts.ctypes, columns.ctypes, SCALARS[dtype], values.ctypes
        context.call(library.clspai_matrix_export, context, matrix, *arrays)
    return kind((values, columns, starts), shape=shape)


def read_matrix(source: str | os.PathLike[str]) -> Handle:
    with Context() as context:
        return context.create(
            library.clspai_matrix_read, context, encode(source), destroy=library.clspai_matrix_destroy
        )


def read(source: str | os.PathLike[str]) -> Matrix:
    """A Matrix Market file, plain or compressed, or a model problem such as "gen:grid7:20:0.3", as a csr_array."""
    matrix = read_matrix(source)
    return export_matrix(matrix, dtype_of(matrix))
