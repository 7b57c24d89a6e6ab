"""schur with several right-hand sides."""

import numpy as np
import pytest
from meshes import flow_blocks, saddle

import clspai


@pytest.mark.parametrize("krylov", ["bicgstab", "gmres"])
def test_each_column_of_a_saddle_point_converges_by_its_own_norm(krylov):
    k, divergence = flow_blocks(24)
    A = saddle(k, divergence[1:])
    exact = np.random.default_rng(1).normal(size=(A.shape[0], 4)) * [1, 0, 1e-30, 1e30]
    solver = clspai.Solver(A, method="schur", solver=krylov, max_iters=500)
    for factor in 1, 3:
        solver.refresh(factor * A)
        x, result = solver.solve(factor * A @ exact)
        assert result.converged
        assert (np.linalg.norm(x - exact, axis=0) <= 1e-4 * np.linalg.norm(exact, axis=0)).all()
        assert [column.iterations > 0 for column in result.columns] == [True, False, True, True]
