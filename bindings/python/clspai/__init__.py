"""Sparse approximate inverse preconditioners on OpenCL devices, for SciPy's solvers.

M = clspai.preconditioner(A)
x, info = scipy.sparse.linalg.bicgstab(A, b, M=M)

x, result = clspai.solve(A, b)  # the whole solve on the device

solver = clspai.Solver(A)  # for many solves with one pattern
x, result = solver.solve(b)
"""

from . import _library
from ._device import devices
from ._errors import ArgumentError, DeviceError, Error, FileError, InputError, Notice, OutOfMemoryError, UnsuitableError
from ._matrix import read
from ._preconditioner import Preconditioner, load, preconditioner
from ._report import CheckResult, SolveResult
from ._solver import Solver, solve

__version__: str = _library.library.clspai_version().decode()

__all__ = [
    "ArgumentError",
    "CheckResult",
    "DeviceError",
    "Error",
    "FileError",
    "InputError",
    "Notice",
    "OutOfMemoryError",
    "Preconditioner",
    "SolveResult",
    "Solver",
    "UnsuitableError",
    "devices",
    "load",
    "preconditioner",
    "read",
    "solve",
]
