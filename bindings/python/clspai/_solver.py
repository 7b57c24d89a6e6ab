"""The whole solve on the device: once, or by a solver that stays there."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_void_p
from typing import Any

import numpy as np

from ._arrays import HOST, Array, Staging, TorchArray, as_array
from ._context import Handle
from ._device import open_device
from ._errors import ArgumentError, InputError, warn
from ._foreign import ForeignMatrix, foreign_matrix
from ._gradient import Snapshot, record
from ._library import library
from ._matrix import SCALARS, Matrix, dtype_of, import_matrix, scalar_type
from ._options import import_options
from ._preconditioner import Preconditioner, load
from ._progress import Progress, watching
from ._report import SolveResult, report


def take_matrix(A: Any) -> ForeignMatrix | Handle:
    return A if isinstance(A, Handle) else foreign_matrix(A) or import_matrix(A)


def rows_of(matrix: ForeignMatrix | Handle) -> int:
    return matrix.rows if isinstance(matrix, ForeignMatrix) else int(library.clspai_matrix_rows(matrix))


def take_vectors(rows: int, b: Any, x0: Any) -> tuple[Array, Array | None]:
    rhs, guess = as_array(b), None if x0 is None else as_array(x0)
    if len(rhs.shape) not in (1, 2) or rhs.shape[0] != rows or (rows and not rhs.size):
        raise InputError(f"b has the shape {rhs.shape}, but A has {rows} rows, so it must be ({rows},) or ({rows}, k)")
    if guess and (len(guess.shape) not in (1, 2) or guess.shape[0] != rows or guess.size != rhs.size):
        raise InputError(f"x0 has the shape {guess.shape}, but b has {rhs.shape}")
    if guess and guess.place != rhs.place:
        if type(guess) is not Array:
            raise ArgumentError(f"x0 is on another device than b: on {guess.place}, not on {rhs.place}")
        guess = as_array(rhs.from_host(np.array(guess.array, scalar_type(guess.dtype))))
    return rhs, guess


def is_single(dtype: np.dtype[Any]) -> bool:
    return scalar_type(dtype).char in "fF"


class Solver:
    """Keeps A, M and the work vectors on the device, for any number of solves with one pattern.

    It takes the arguments of `solve`. It builds the M that they name at once, and leaves method="auto" to the first
    solve. It never changes an `M` that it is given.
    """

    def __init__(
        self,
        A: Matrix,
        *,
        M: Preconditioner | Matrix | None = None,
        device: Any = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> None:
        matrix = take_matrix(A)
        foreign = matrix if isinstance(matrix, ForeignMatrix) else None
        if foreign and foreign.place != HOST and options.get("precision") is None and is_single(foreign.data.dtype):
            options["precision"], self._takes_double = "single", False
        else:
            self._takes_double = True
        settings = import_options(options)
        if device is None and isinstance(M, Preconditioner):
            self._device = M._device
        else:
            self._device = foreign.data.own_device() if foreign and device is None else open_device(device)
        if M is not None and not isinstance(M, Preconditioner):
            M = load(M, device=self._device, **options)
        if M is not None and M._device is not self._device:
            raise ArgumentError(f"M was not built with device={device!r}; leave that out to solve on M's device")
        self._options, self._progress, self._m = options, progress, M
        self._rows, self._place = rows_of(matrix), foreign.place if foreign else None
        self._dtype = scalar_type(matrix.data.dtype if isinstance(matrix, ForeignMatrix) else dtype_of(matrix))
        self._staging: Staging = {}
        self._noticed: set[str] = set()
        self._adjoint: Solver | None = None
        self._adjoint_of: Snapshot | None = None
        m = None if M is None else M._handle
        with self._on_device(matrix, {}) as (a, is_buffers):
            create = (
                (library.clspai_opencl_solver_create,) if is_buffers else (library.clspai_solver_create, self._device)
            )
            destroy = self._device.destroyer(library.clspai_solver_destroy, m)
            self._handle = self._device.create(*create, a, m, settings, destroy=destroy)
        self._snapshot = Snapshot(matrix)

    @property
    def shape(self) -> tuple[int, int]:
        return self._rows, self._rows

    def refresh(self, A: Matrix, keep: bool = False) -> None:
        """Takes new values of A, on the same pattern, and fits M to them unless it is to `keep` M as it is.

        After an error the solver still holds the A that it had.
        """
        matrix = take_matrix(A)
        with self._on_device(matrix, self._staging) as (a, is_buffers):
            refresh = library.clspai_opencl_solver_refresh if is_buffers else library.clspai_solver_refresh
            self._device.call(refresh, self._handle, a, bool(keep))
            self._snapshot = Snapshot(matrix)

    def solve(
        self, b: Any, x0: Any = None, *, progress: Progress | None = None, **options: Any
    ) -> tuple[Any, SolveResult]:
        """Solves for b of the shape (n,) or (n, k). Returns the best x found, in b's shape and kind, and a result.

        The options hold for this solve alone: tolerances, `max_iters`, `solver` and `restart`.
        """
        rhs, guess = take_vectors(self._rows, b, x0)
        snapshot = self._snapshot
        is_recorded = isinstance(rhs, TorchArray) and snapshot.is_wanted(rhs.array)
        if is_recorded and snapshot.requires_grad and self._mirrors():
            raise ArgumentError("the gradient in A's values needs both its triangles, so leave symmetric=True out")
        others = [array.dtype for array in (guess, self._m) if array is not None]
        dtype = scalar_type(self._dtype, rhs.dtype, *others)
        if not self._takes_double and not is_single(rhs.dtype) and rhs.dtype.kind in "fc":
            raise ArgumentError("b has double precision, but the solver has A's single; give it precision='double'")
        arguments = self._handle, import_options(options) if options else None, math.prod(rhs.shape[1:])
        run = self._solve_in_buffers if self._is_direct(rhs, "b") else self._solve_on_host
        with self._device, watching(self._device, progress or self._progress):
            x, found = run(arguments, rhs, guess, dtype)
        return record(x, rhs.array, self, snapshot, options) if is_recorded else x, SolveResult(found)

    def _solve_on_host(self, arguments: Any, rhs: Array, guess: Array | None, dtype: np.dtype[Any]) -> tuple[Any, Any]:
        b = np.require(rhs.to_host(), dtype, ["F", "A"])
        x = np.array(guess.to_host().reshape(b.shape), dtype, order="F") if guess else np.zeros_like(b)
        found = report(self._device, library.clspai_solver_solve, *arguments, SCALARS[dtype], b.ctypes, x.ctypes)
        return rhs.from_host(x), found

    def _solve_in_buffers(
        self, arguments: Any, rhs: Array, guess: Array | None, dtype: np.dtype[Any]
    ) -> tuple[Any, Any]:
        dtype = self._working(dtype)
        b = rhs.lend(self._device, self._staging, "b", dtype)
        x = (guess.lend if guess else rhs.lend_zeros)(self._device, self._staging, "x", dtype)
        found = report(self._device, library.clspai_opencl_solver_solve, *arguments, SCALARS[dtype], b, x)
        return rhs.collect(x, dtype), found

    def _working(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        """The same field, in the solver's precision."""
        size = 4 if self._options.get("precision") == "single" else 8
        return np.dtype(f"c{2 * size}" if dtype.kind == "c" else f"f{size}")

    def _mirrors(self) -> bool:
        return bool(self._options.get("symmetric") or self._options.get("hermitian"))

    def _is_direct(self, array: Array, name: str) -> bool:
        """Whether an array gets to the device without passing through the host."""
        if type(array) is Array:
            return False
        if self._place not in (None, array.place):
            raise ArgumentError(
                f"{name} is on another device than the solver's A: on {array.place}, not on {self._place}"
            )
        is_direct = array.reaches(self._device, name)
        if not is_direct and array.place != HOST and name not in self._noticed:
            self._noticed.add(name)
            warn(f"{name} passes through the host, since {self._device.name} cannot reach memory on {array.place}")
        return is_direct

    @contextmanager
    def _on_device(self, matrix: ForeignMatrix | Handle, staging: Staging) -> Iterator[tuple[Any, bool]]:
        """Takes the device, and gives the library's matrix, with whether it is one in buffers."""
        if isinstance(matrix, ForeignMatrix) and (not self._is_direct(matrix.data, "A") or self._mirrors()):
            matrix = import_matrix(matrix.to_host())
        with self._device as device:
            if isinstance(matrix, Handle):
                yield matrix, False
                return
            dtype, index = self._working(scalar_type(self._dtype, matrix.data.dtype)), np.dtype(np.int32)
            starts, columns, values = (
                array.lend(device, staging, use, dtype if use == "data" else index)
                for use, array in matrix.arrays().items()
            )
            handle, sizes = c_void_p(), (matrix.rows, matrix.data.size)
            device.call(
                library.clspai_opencl_matrix_create,
                device,
                *sizes,
                starts,
                columns,
                SCALARS[dtype],
                values,
                byref(handle),
            )
            try:
                yield handle, True
            finally:
                library.clspai_opencl_matrix_destroy(handle)

    def _for_adjoint(self, snapshot: Snapshot) -> "Solver":
        """A solver for the adjoint of that A: this one where it can be, else a second that stays too."""
        if self._adjoint and self._adjoint_of is snapshot:
            return self._adjoint
        if snapshot is self._snapshot and snapshot.is_hermitian:
            return self
        adjoint = snapshot.adjoint(self._rows)
        if self._adjoint:
            self._adjoint.refresh(adjoint)
        else:
            options = {name: value for name, value in self._options.items() if name != "pattern"}
            self._adjoint = Solver(adjoint, device=self._device, **options)
        self._adjoint_of = snapshot
        return self._adjoint


def solve(
    A: Matrix,
    b: Any,
    x0: Any = None,
    *,
    M: Preconditioner | Matrix | None = None,
    device: Any = None,
    progress: Progress | None = None,
    **options: Any,
) -> tuple[Any, SolveResult]:
    """Solves A x = b, for b of the shape (n,) or (n, k). Returns the best x found, in b's shape and kind, and a result:
    see its `converged`. The arrays may come from NumPy and SciPy, CuPy, PyTorch or PyOpenCL.

    The options are those of `clspai solve --help`, with underscores, as in `solver="gmres", rtol=1e-10, max_iters=500`.
    Without `M` they also say what to build, by default with method="auto". `progress(attempt, iteration,
    relative_residual)` hears of every iteration, and stops the solve by returning True.
    """
    matrix = take_matrix(A)
    rhs, guess = take_vectors(rows_of(matrix), b, x0)
    if isinstance(matrix, ForeignMatrix):
        if options.get("precision") is None and not is_single(rhs.dtype):
            options["precision"] = "double"
    elif device is None and rhs.place != HOST and not isinstance(M, Preconditioner):
        device = rhs.own_device()
    return Solver(matrix, M=M, device=device, progress=progress, **options).solve(rhs.array, guess and guess.array)
