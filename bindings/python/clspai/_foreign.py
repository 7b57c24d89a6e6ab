"""A matrix from CuPy, PyTorch or PyOpenCL, as three arrays of CSR."""

import importlib
import sys
from typing import Any

import scipy.sparse

from ._arrays import Array, as_array, foreign_array, is_instance
from ._errors import InputError, UnsuitableError
from ._matrix import Matrix, scalar_type


class ForeignMatrix:
    """CSR in another library's arrays."""

    def __init__(self, data: Any, indices: Any, indptr: Any, shape: tuple[int, ...] | None = None) -> None:
        self.data, self.indices, self.indptr = arrays = as_array(data), as_array(indices), as_array(indptr)
        self.rows, self.place = self.indptr.size - 1, self.data.place
        self.tensor: Any = data  # what the caller gave for the values
        if shape and shape[0] != shape[1]:
            raise UnsuitableError(f"the matrix is {shape[0]} x {shape[1]}, but only a square one has an inverse")
        if any(len(array.shape) != 1 for array in arrays) or self.data.size != self.indices.size or self.rows < 0:
            raise InputError("A's data, indices and indptr must be vectors, the first two of one length")
        if self.indices.dtype.kind not in "iu" or self.indptr.dtype.kind not in "iu":
            raise InputError("A's indices and indptr must be integers; the order is (data, indices, indptr)")
        if len(places := {array.place for array in arrays}) > 1:
            raise InputError(f"A's data, indices and indptr are on different devices: {' and '.join(sorted(places))}")
        if not self.data.size:
            raise UnsuitableError("the matrix has no entries, so there is nothing to invert")

    def arrays(self) -> dict[str, Array]:
        return {"indptr": self.indptr, "indices": self.indices, "data": self.data}

    def to_host(self) -> Matrix:
        data = self.data.to_host().astype(scalar_type(self.data.dtype), copy=False)
        arrays = data, self.indices.to_host(), self.indptr.to_host()
        try:
            return scipy.sparse.csr_array(arrays, shape=(self.rows, self.rows))
        except ValueError as error:
            raise InputError(f"A's arrays are not CSR: {error}") from error


def require_two_dimensions(A: Any) -> None:
    if len(A.shape) != 2:
        raise InputError(f"a matrix has two dimensions, but this one has the shape {tuple(A.shape)}")


def from_torch(A: Any) -> ForeignMatrix:
    """If A is sparse, the data stays in its graph."""
    torch = sys.modules["torch"]
    require_two_dimensions(A)
    if A.layout == torch.sparse_csr:
        values, columns, starts = A.values(), A.col_indices(), A.crow_indices()
    else:
        entries = (A if A.is_sparse else (A.detach() if A.layout == torch.strided else A).to_sparse()).coalesce()
        values, (rows, columns) = entries.values(), entries.indices()
        starts = torch.searchsorted(rows.contiguous(), torch.arange(A.shape[0] + 1, device=A.device))
    matrix = ForeignMatrix(values, columns, starts, A.shape)
    matrix.tensor = A
    return matrix


def from_cupy(A: Any) -> ForeignMatrix:
    require_two_dimensions(A)
    csr = A.tocsr() if hasattr(A, "tocsr") else importlib.import_module("cupyx.scipy.sparse").csr_matrix(A)
    if not csr.has_canonical_format:
        csr = csr.copy()
        csr.sum_duplicates()
    return ForeignMatrix(csr.data, csr.indices, csr.indptr, csr.shape)


def foreign_matrix(A: Any) -> ForeignMatrix | None:
    if isinstance(A, ForeignMatrix):
        return A
    if is_instance(A, "torch", "Tensor"):
        return from_torch(A)
    if is_instance(A, "cupy", "ndarray") or type(A).__module__.startswith("cupyx."):
        return from_cupy(A)
    if isinstance(A, tuple) and len(A) == 3 and foreign_array(A[0]):
        return ForeignMatrix(*A)
    if foreign_array(A):
        raise TypeError("with PyOpenCL, give A as a tuple of its CSR arrays: (data, indices, indptr)")
    return None
