"""M on a device, as a SciPy operator."""

import operator
import os
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import LinearOperator

from ._context import Context, Handle, encode
from ._device import Device, open_device
from ._errors import ArgumentError
from ._library import library
from ._matrix import (
    SCALARS,
    Matrix,
    as_csr,
    as_dense,
    dtype_of,
    export_matrix,
    import_matrix,
    packed,
    read_matrix,
    scalar_type,
)
from ._options import import_options
from ._report import CheckResult, report

PLAIN, ADJOINT = 0, 2  # clspai_operation


class Preconditioner(LinearOperator):
    """M, close to the inverse of A, for the `M=` of SciPy's solvers. `preconditioner` and `load` make one."""

    def __init__(self, device: Device, make: Any, matrix: Handle, options: Handle, kind: type) -> None:
        self._device, self._kind = device, kind
        with device:
            self._handle = device.create(
                make, device, matrix, options, destroy=device.destroyer(library.clspai_preconditioner_destroy)
            )
        stats = self.stats
        dtype, rows = dtype_of(matrix, stats["precision"]), stats["rows"]
        super().__init__(dtype, (rows, rows))  # type: ignore[call-arg, unused-ignore]  # SciPy's stubs lack it

    @property
    def stats(self) -> dict[str, Any]:
        """The keys of `clspai build --json`: the settings, the size, the row counts and the times."""
        with self._device as device:
            return report(device, library.clspai_preconditioner_describe, self._handle)

    def tocsr(self) -> Matrix:
        """A copy of M. For fsai that is the product G^H G (negated if A is negative definite), formed on the host."""
        stats = self.stats
        if "levels" in stats:
            raise ArgumentError(
                f"an M from {stats['method']} is a hierarchy and no one matrix; save() writes its parts"
            )
        stored = export_matrix(self._export(), self.dtype, self._kind)
        if stats["method"] != "fsai":
            return stored
        product = (stored.conj().T @ stored).tocsr()
        return -product if stats["negative_definite"] else product

    def factor(self) -> Matrix:
        """A copy of the lower triangular G of fsai."""
        if (method := self.stats["method"]) != "fsai":
            raise ArgumentError(f"only fsai has a factor, and this M is from {method}; tocsr() gives M")
        return export_matrix(self._export(), self.dtype, self._kind)

    def refresh(self, A: Matrix) -> None:
        """Fits M to new values of A, whose pattern is unchanged. M keeps its own pattern, matching and scaling."""
        a = import_matrix(A)
        with self._device as device:
            device.call(library.clspai_preconditioner_refresh, self._handle, a)

    def check(self, A: Matrix, rows: int = 0) -> CheckResult:
        """Solves the rows of M again with CXSparse, and compares: all of them, or a sample of `rows`."""
        a, m = import_matrix(A), self._export()
        sample = max(-1, min(operator.index(rows), self.shape[0]))  # ctypes would wrap a larger one
        with Context() as context:
            found = report(context, library.clspai_matrix_check, context, a, m, None, sample)
        return CheckResult(found["check"], residual=found.get("residual", np.nan), settings=found["settings"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes M, the G of fsai, or a hierarchy as a .zip, with its settings, as `clspai build -o` does."""
        m = self._export()
        with Context() as context:
            context.call(library.clspai_matrix_write, context, m, encode(path))

    def _export(self) -> Handle:
        with self._device as device:
            return device.create(
                library.clspai_preconditioner_export, self._handle, destroy=library.clspai_matrix_destroy
            )

    def _apply(self, operation: int, vectors: NDArray[Any]) -> NDArray[Any]:
        """Applies M to a vector of any shape, or to each vector along the last axis."""
        dtype = scalar_type(self.dtype, vectors.dtype)
        sources = packed(vectors, dtype).reshape(-1, self.shape[0])
        results = np.empty_like(sources)
        with self._device as device:
            for x, y in zip(sources, results, strict=True):
                device.call(
                    library.clspai_preconditioner_apply, self._handle, operation, SCALARS[dtype], x.ctypes, y.ctypes
                )
        return results.reshape(vectors.shape)

    def _matvec(self, x: ArrayLike) -> NDArray[Any]:
        return self._apply(PLAIN, as_dense(x))

    def _rmatvec(self, x: ArrayLike) -> NDArray[Any]:
        return self._apply(ADJOINT, as_dense(x))

    def _matmat(self, X: ArrayLike) -> NDArray[Any]:
        return self._apply(PLAIN, as_dense(X).swapaxes(-1, -2)).swapaxes(-1, -2)

    def _rmatmat(self, X: ArrayLike) -> NDArray[Any]:
        return self._apply(ADJOINT, as_dense(X).swapaxes(-1, -2)).swapaxes(-1, -2)


def preconditioner(A: Matrix, method: str | None = "auto", *, device: Any = None, **options: Any) -> Preconditioner:
    """Builds M for a square sparse matrix or array.

    `method` is "spai", "isai", "fsai", "multilevel", "schur", "jacobi", "none" or "auto", which chooses from A.
    `device` is an index into `devices()`, "gpu", "cpu" or part of a name. The options are those of `clspai build
    --help`, with underscores, as in `adaptive=True, max_entries=32`. `pattern` takes a sparse matrix or a file.
    `coordinates` takes an array with a row for each node, and `modes` one with a column for each mode, or files.
    """
    csr = as_csr(A)
    a, settings = import_matrix(csr), import_options({"method": "auto" if method is None else method, **options})
    return Preconditioner(open_device(device), library.clspai_preconditioner_create, a, settings, type(csr))


def load(source: Matrix | str | os.PathLike[str], *, device: Any = None, **options: Any) -> Preconditioner:
    """Puts a saved M, or a sparse matrix, on a device. With method="fsai" a matrix is taken as the factor G."""
    m = read_matrix(source) if isinstance(source, str | os.PathLike) else import_matrix(source)
    settings = import_options(options)
    return Preconditioner(open_device(device), library.clspai_preconditioner_load, m, settings, scipy.sparse.csr_array)
