"""A solve as a node of PyTorch's graph.

With x = A^-1 b and a gradient g of x, that of b is y = A^-H g, and that of A is -y x^H at its stored entries.
"""

import functools
import sys
from typing import TYPE_CHECKING, Any

from ._arrays import TorchArray
from ._context import Handle
from ._errors import ArgumentError, warn
from ._foreign import ForeignMatrix, from_torch
from ._matrix import dtype_of, export_matrix

if TYPE_CHECKING:
    from ._solver import Solver


class Snapshot:
    """A as a solver took it. The backward pass needs it, and may come after later refreshes."""

    def __init__(self, matrix: ForeignMatrix | Handle) -> None:
        self._matrix: ForeignMatrix | Handle | None = matrix
        self.tensor: Any = None  # the caller's: sparse, dense, or the values alone
        if isinstance(matrix, ForeignMatrix) and isinstance(matrix.data, TorchArray):
            self.tensor = matrix.tensor
            self._matrix = ForeignMatrix(matrix.data.array.detach().clone(), matrix.indices.array, matrix.indptr.array)
        elif isinstance(matrix, ForeignMatrix):
            self._matrix = None

    def is_wanted(self, b: Any) -> bool:
        """Whether a solve with this tensor must be recorded."""
        if not sys.modules["torch"].is_grad_enabled():
            return False
        if b.requires_grad and self._matrix is None:
            raise ArgumentError("a solve can be differentiated only if A comes from PyTorch, SciPy or NumPy")
        return bool(b.requires_grad or self.requires_grad)

    @property
    def requires_grad(self) -> bool:
        return self.tensor is not None and bool(self.tensor.requires_grad)

    def source(self) -> Any:
        """What takes the gradient of A. A backward pass frees its part of the graph, so each solve makes its own."""
        if not self.requires_grad:
            return None
        is_sparse = self.tensor.layout != sys.modules["torch"].strided
        return from_torch(self.tensor).data.array if is_sparse else self.tensor

    @functools.cached_property
    def entries(self) -> tuple[Any, Any, Any]:
        """Rows, columns and values."""
        torch, matrix = sys.modules["torch"], self._matrix
        if isinstance(matrix, ForeignMatrix):
            starts, columns, values = (array.array for array in matrix.arrays().values())
        else:
            assert matrix
            csr = export_matrix(matrix, dtype_of(matrix))
            starts, columns, values = map(torch.from_numpy, (csr.indptr, csr.indices, csr.data))
        return torch.repeat_interleave(starts.long().diff()), columns.long(), values

    def _adjoint_entries(self) -> tuple[Any, Any, Any]:
        rows, columns, values = self.entries
        new_rows, moved = sys.modules["torch"].sort(columns, stable=True)
        return new_rows, rows[moved], values[moved].conj().resolve_conj()

    @functools.cached_property
    def is_hermitian(self) -> bool:
        return all(map(sys.modules["torch"].equal, self._adjoint_entries(), self.entries))

    def adjoint(self, order: int) -> Any:
        """A^H, for a solver."""
        torch, (rows, columns, values) = sys.modules["torch"], self._adjoint_entries()
        adjoint = ForeignMatrix(values, columns, torch.searchsorted(rows, torch.arange(order + 1, device=rows.device)))
        return adjoint if isinstance(self._matrix, ForeignMatrix) else adjoint.to_host()

    def gradient(self, x: Any, y: Any) -> Any:
        x, y = x.reshape(len(x), -1), y.reshape(len(y), -1)
        if self.tensor.dim() == 2 and self.tensor.layout == sys.modules["torch"].strided:
            return -y @ x.conj().T
        rows, columns, _ = self.entries
        return -sum(y[rows, c] * x[columns, c].conj() for c in range(x.shape[1]))


def like(gradient: Any, dtype: Any) -> Any:
    return (gradient if dtype.is_complex else gradient.real).to(dtype)


@functools.cache
def solve_function() -> Any:
    torch = sys.modules["torch"]

    def forward(context: Any, solution: list[Any], b: Any, source: Any, *rest: Any) -> Any:
        context.rest, context.b_type = rest, b.dtype
        context.save_for_backward(solution[0])
        return solution[0]

    def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
        (x,), (solver, snapshot, options) = context.saved_tensors, context.rest
        y, result = solver._for_adjoint(snapshot).solve(gradient, **options)
        if not result.converged:
            warn(f"the gradient is not to be trusted: its solve with A^H ended in '{result.outcome}'")
        _, of_b, of_a, *_ = context.needs_input_grad
        b_gradient = like(y, context.b_type) if of_b else None
        a_gradient = like(snapshot.gradient(x, y), snapshot.tensor.dtype) if of_a else None
        return None, b_gradient, a_gradient, None, None, None

    methods = {"forward": forward, "backward": torch.autograd.function.once_differentiable(backward)}
    return type("Solve", (torch.autograd.Function,), {name: staticmethod(method) for name, method in methods.items()})


def record(x: Any, b: Any, solver: "Solver", snapshot: Snapshot, options: dict[str, Any]) -> Any:
    """Gives x, which has been solved for, its place in the graph."""
    return solve_function().apply([x], b, snapshot.source(), solver, snapshot, options)
