"""Singular systems."""

import numpy as np
import pytest
import scipy.sparse as sp
from systems import band, error, grid, solve, write


def least_squares(A, b):
    return np.linalg.pinv(A.toarray(), rcond=1e-12) @ b


def test_the_constants_are_noticed(clspai):
    A, b = 0.1 * grid(6, ends=1), np.r_[1, np.zeros(34), -0.999]
    part = abs(b.sum()) / 6 / np.linalg.norm(b)
    x, report, errors = solve(clspai, A, b, code=1)
    assert (report["outcome"], report["attempts"]) == ("inconsistent", 1)
    assert report["relative_residual"] == pytest.approx(part, rel=1e-6)
    assert "--null constant" in errors
    assert error(x, least_squares(A, b)) < 1e-7
    same, report, _ = solve(clspai, A, b, "--null=constant")
    assert (same == x).all()
    assert report["inconsistency"] == pytest.approx(part)
    assert report["relative_residual"] <= 1e-8
    x, report, errors = solve(clspai, A, b, "--rtol=2e-4")
    assert report["relative_residual"] == pytest.approx(np.linalg.norm(b - A @ x) / np.linalg.norm(b))
    assert report["relative_residual"] <= 2e-4
    assert "singular" in errors


def test_a_b_within_the_null_space_gives_zero(clspai):
    x, report, _ = solve(
        clspai, grid(6, ends=1), np.full(36, 0.3), "--null=constant", "--x0", write(clspai, "x0.mtx", np.ones(36))
    )
    assert not x.any()
    assert report["inconsistency"] == pytest.approx(1)


def test_a_named_null_space_may_have_any_basis(clspai):
    A = sp.block_diag([grid(5, ends=1), 1e3 * grid(4, ends=1)])
    first, b = np.r_[np.ones(25), np.zeros(16)], np.random.default_rng(1).normal(size=41)
    basis = write(clspai, "null.mtx", np.column_stack([1e-9 * first, np.ones(41), 1 - first]))
    x, report, _ = solve(clspai, A, b, "--null", basis, "--xtol=1e-10")
    assert report["null_vectors"] == 2
    assert error(x, least_squares(A, b)) <= 1e-10
    wrong = write(clspai, "wrong.mtx", np.arange(41.0))
    assert "no null vector" in clspai.error("solve", "A.mtx", "--null", wrong, code=3)
    assert "41 values" in clspai.error("solve", "A.mtx", "--null", write(clspai, "short.mtx", np.ones(5)), code=3)
    assert "sum to zero" in clspai.error("solve", "gen:grid7:3", "--null=constant", code=3)


def test_a_matrix_of_few_digits_has_the_null_space_that_is_named(clspai):
    exact, rng = grid(8, ends=1), np.random.default_rng(1)
    A, b = exact + sp.diags(1e-6 * rng.uniform(-1, 1, 64)), rng.normal(size=64)
    x, report, _ = solve(clspai, A, b, "--null=constant")
    assert report["attempts"] == 1
    assert error(x, least_squares(exact, b)) < 1e-4


def test_b_keeps_its_mean_where_a_is_not_hermitian(clspai):
    A = band(30, -1.2, 2, -0.8)
    A[0, 0], A[-1, -1] = 0.8, 1.2
    exact = np.random.default_rng(1).normal(size=30)
    x, report, _ = solve(clspai, A, A @ exact)
    assert error(x, exact - exact.mean()) < 1e-5
    assert "inconsistency" not in report


def test_an_unnamed_null_space_leaves_the_verdict_to_the_residual(clspai):
    units = sp.diags(np.random.default_rng(1).uniform(1, 2, 64))
    A = units @ grid(8, ends=1) @ units
    _, report, errors = solve(clspai, A, A @ np.random.default_rng(2).normal(size=64))
    assert report["singular"]
    assert "error_estimate" not in report
    assert "singular to working precision" in errors
    _, report, errors = solve(clspai, A, A @ np.arange(64.0), "--xtol=1e-4", "--method=jacobi", code=1)
    assert report["outcome"] == "inaccurate"
    assert "--null FILE" in errors


def test_x_is_finite_where_a_column_is_empty(clspai):
    for flags in (["--method=jacobi"], []):
        x, _, errors = solve(clspai, sp.csr_matrix([[1.0, 0], [1, 0]]), [2.0, 3], *flags, code=1)
        assert np.isfinite(x).all()
    assert "A seems singular" in errors


def test_a_singular_m_is_blamed(clspai):
    A = sp.csr_matrix([[0.0, 1, 0], [1, 0, 1], [0, 1, 1]])
    assert "M is singular, so use --method auto" in solve(clspai, A, np.ones(3), "--method=isai", code=1)[2]
    assert solve(clspai, A, np.ones(3))[0] == pytest.approx([1, 1, 0])
