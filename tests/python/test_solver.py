"""clspai.Solver on NumPy's and SciPy's arrays."""

import gc
import resource

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import clspai


def residuals(A, x, b):
    return np.linalg.norm(b - A @ x, axis=0) / np.maximum(np.linalg.norm(b, axis=0), 1e-300)


def rescaled(A, decades):
    scale = scipy.sparse.diags(10 ** (decades * np.sin(np.arange(A.shape[0]))))
    return (scale @ A @ scale).tocsr()


@pytest.mark.parametrize("order", "CF")
def test_each_column_converges_by_its_own_norm(A, order):
    b = np.array(np.random.default_rng(1).standard_normal((64, 5)) * [1, 0, 1e40, 1e-40, 1], order=order)
    x, result = clspai.solve(A, b, rtol=1e-9)
    assert x.shape == b.shape and (residuals(A, x, b) <= 1e-9).all() and not x[:, 1].any()
    assert [column.converged for column in result.columns] == [True] * 5
    assert_allclose([column["relative_residual"] for column in result.columns], residuals(A, x, b), rtol=1e-3)
    assert clspai.Solver(A, rtol=1e-9).solve(b, x)[1].iterations == 0


@pytest.mark.parametrize("method", ["auto", "fsai", "spai"])
@pytest.mark.parametrize("keep", [False, True])
def test_x_is_right_after_a_refresh_that_changes_much(definite, method, keep):
    solver, b = clspai.Solver(definite, method=method, rtol=1e-10), np.arange(64.0)
    assert solver.solve(b)[1].seconds["setup"] > 0
    assert solver.solve(b)[1].seconds["setup"] == 0
    later = rescaled(definite, 0.5 if keep else 2)
    solver.refresh(later, keep=keep)
    x, result = solver.solve(b)
    assert result.converged and residuals(later, x, b) <= 1e-10


def test_a_solve_may_give_its_own_tolerance_and_field_but_not_another_m(A):
    solver, b = clspai.Solver(A, method="spai", rtol=1e-3), np.arange(64.0)
    assert solver.solve(b, rtol=1e-12)[1].relative_residual <= 1e-12 < solver.solve(b)[1].relative_residual
    assert residuals(A, solver.solve(b + 1j)[0], b + 1j) <= 1e-3
    with pytest.raises(clspai.ArgumentError, match="method is settled"):
        solver.solve(b, method="isai")


def test_errors_name_the_cause_and_leave_the_solver_usable(A):
    solver, b = clspai.Solver(A), np.ones(64)
    shuffled = A[np.roll(np.arange(64), 1)]
    for call, words in [
        (lambda: solver.refresh(A[:8, :8]), "this matrix is 8 x 8"),
        (lambda: solver.refresh(shuffled), "entries have moved"),
        (lambda: solver.refresh(A * 1j), "complex values"),
        (lambda: solver.refresh(A * np.nan), "NaN"),
        (lambda: solver.solve(b[:9]), r"b has the shape \(9,\)"),
        (lambda: solver.solve(b, np.ones((64, 2))), r"x0 has the shape \(64, 2\)"),
    ]:
        with pytest.raises(clspai.InputError, match=words):
            call()
        assert residuals(A, solver.solve(b)[0], b) <= 1e-8


def test_a_solver_keeps_the_m_that_it_was_given(A):
    solver = clspai.Solver(A, M=clspai.preconditioner(A, "spai", power=9), rtol=1e-8)
    gc.collect()
    assert solver.solve(np.ones(64))[1].iterations == 1


def test_a_thousand_steps_hold_memory_flat(definite):
    matrices, solver = [definite, rescaled(definite, 0.1)], clspai.Solver(definite, rtol=1e-2)
    used = []
    for step in range(1000):
        solver.refresh(matrices[step % 2])
        _, result = solver.solve(np.ones(64))
        used.append((result.memory["peak"], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))
    assert used[-1][0] == used[99][0]
    assert used[-1][1] - used[99][1] < 1024  # KiB
