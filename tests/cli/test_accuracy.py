"""Right answers: x, and not only its residual."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.linalg import solve as dense_solve
from scipy.sparse.linalg import spsolve
from systems import band, error, grid, solve, write


def penalised(A, rows, values):
    """A and b, with x held at those values by 1e30 on the diagonal."""
    b = np.zeros(A.shape[0])
    A[rows, rows], b[rows] = 1e30, 1e30 * np.asarray(values)
    return A, b


@pytest.mark.parametrize("flags", [[], ["--rtol", "1e-8"], ["--rtol", "1e-8", "--solver", "gmres"]])
def test_penalty_rows_do_not_hide_the_others(clspai, flags):
    x, report, _ = solve(clspai, *penalised(band(41, -1, 2, -1), [0, 40], [0, 1]), *flags)
    assert error(x, np.linspace(0, 1, 41)) < 1e-6
    assert report["scaled_residual"] <= 1e-8
    assert ("error_estimate" in report) == (not flags)


def test_a_scaled_residual_that_cannot_be_met_is_inaccurate(clspai):
    A, b = penalised(band(41, -1, 2, -1), [0, 40], [0, 1])
    x, report, errors = solve(clspai, A, b, "--rtol", "1e-8", "--method", "jacobi", "--max-iters", "5", code=1)
    scale = 1 / np.linalg.norm(A.toarray(), axis=1)
    assert report["outcome"] == "inaccurate"
    assert report["scaled_residual"] == pytest.approx(np.linalg.norm(scale * (b - A @ x)) / np.linalg.norm(scale * b))
    assert report["iterations"] <= 5
    assert "larger --max-iters" in errors


def test_a_small_field_beside_a_large_one_is_right(clspai):
    A = sp.block_diag([grid(7), band(60, -1.5, 2, -0.5), band(30, -1, 2.5, -1)])
    exact = np.random.default_rng(1).uniform(1, 2, 139) * np.repeat([1e15, 1, 1e-12], [49, 60, 30])
    x, _, _ = solve(clspai, A, A @ exact)
    assert np.abs(x / exact - 1).max() < 1e-4


def test_a_small_field_that_has_nearly_converged_is_finished(clspai):
    b = np.r_[1e15 * np.random.default_rng(1).normal(size=1600), np.ones(1600)]
    x, _, _ = solve(clspai, sp.block_diag([grid(40)] * 2), b)
    assert error(x[1600:], spsolve(grid(40).tocsc(), b[1600:])) < 1e-7


def test_a_right_x_has_converged_where_rounding_holds_the_residual(clspai):
    T = band(600, -1, 2, -1).toarray()
    x, report, _ = solve(clspai, sp.csr_matrix(T @ T), np.ones(600))
    assert report["relative_residual"] > 1e-8
    assert error(x, dense_solve(T, dense_solve(T, np.ones(600)))) < 1e-7
    flags = "--xtol=1e-4", "--rtol=1e-8", *report["flags"].split()
    assert "rounding allows no less" in solve(clspai, sp.csr_matrix(T @ T), np.ones(600), *flags, code=1)[2]


def weakly_held(leak):
    """A system whose residual does not show the mean of x. Powers of two keep b exact."""
    A = grid(8, ends=1) + leak * sp.identity(64)
    exact = np.random.default_rng(1).integers(1, 8, 64).astype(float)
    return A, A @ exact, exact


@pytest.mark.parametrize("xtol", [None, 1e-9, 1e-14])
def test_an_error_that_the_residual_hides_is_found(clspai, xtol):
    A, b, exact = weakly_held(2.0**-40)
    assert error(solve(clspai, A, b, "--rtol", "1e-8")[0], exact) > 1
    x, report, _ = solve(clspai, A, b, *([f"--xtol={xtol}"] if xtol else []))
    assert error(x, exact) <= report["error_estimate"] <= report["xtol"] == (xtol or 1e-4)


def test_an_x_that_cannot_be_checked_is_inaccurate(clspai):
    A, b, _ = weakly_held(2.0**-40)
    needed = solve(clspai, A, b, "--method=jacobi", "--rtol=1e-8")[1]["iterations"]
    _, report, errors = solve(clspai, A, b, "--method=jacobi", f"--max-iters={needed}", code=1)
    assert (report["outcome"], report["converged"]) == ("inaccurate", False)
    assert report["error_estimate"] >= 1
    assert "no digit" in errors
    assert "fewer digits" in solve(clspai, grid(8), b, "--xtol=1e-20", code=1)[2]


@pytest.mark.parametrize(("shift", "least"), [(0, 0.5), (1, -1)])
def test_a_dominant_diagonal_needs_no_more_iterations(clspai, shift, least):
    A, b = grid(8) + shift * sp.identity(64), np.random.default_rng(1).uniform(least, 1, 64)
    x, report, _ = solve(clspai, A, b)
    assert report["refinement_iterations"] == 0
    assert error(x, dense_solve(A.toarray(), b)) <= report["error_estimate"] < 1e-6


def test_single_precision_is_judged_against_the_system_as_stored(clspai):
    A = band(300, -0.1, 0.2000002, -0.1)  # rounding it to single moves x by 1e-4 and more
    b = np.random.default_rng(1).uniform(1, 2, 300)
    x, report, _ = solve(clspai, A, b, "--precision=single", "--xtol=1e-6")
    assert error(x, dense_solve(A.toarray(), b)) <= report["error_estimate"] <= 1e-6


def test_an_m_in_single_precision_leaves_the_solve_in_double(clspai):
    clspai("build", "gen:grid7:6", "--precision=single", "-o", "M.mtx")
    report = clspai.json("solve", "gen:grid7:6", "--precond=M.mtx")
    assert (report["precision"], report["apply_precision"], report["rtol"]) == ("double", "single", 1e-8)
    assert report["relative_residual"] <= 1e-8


def test_an_absolute_tolerance_ends_the_solve(clspai):
    A, b = grid(8), np.random.default_rng(1).uniform(size=64)
    x, report, _ = solve(clspai, A, b, "--atol=1e-2")
    assert 1e-4 < np.linalg.norm(b - A @ x) <= 1e-2
    assert solve(clspai, A, 1e-5 * b, "--atol=1e-2")[1]["iterations"] == 0
    assert "error_estimate" not in report


def test_cg_solves_held_rows_first_and_refuses_asymmetry(clspai):
    A = (-grid(8)).tolil()
    A[:8, :], A[range(8), range(8)] = 0, 1e6
    b = np.random.default_rng(1).uniform(1, 2, 64) * A.diagonal()
    x, report, _ = solve(clspai, A, b, "--method=fsai", "--xtol=1e-13")
    assert report["solver"] == "cg"
    assert report["iterations"] - report["refinement_iterations"] < 25
    assert error(x, dense_solve(A.toarray(), b)) < 1e-12
    skew = write(clspai, "A.mtx", band(200, -1.9, 2, -0.1))
    assert "CG needs a Hermitian matrix" in clspai.error("solve", skew, "--solver=cg", code=3)


def test_a_triangle_is_solved_as_written_unless_it_is_mirrored(clspai):
    half = sp.triu(band(3, -1, 4, -1))
    x, _, errors = solve(clspai, half, [2.0, 4, 10])
    assert x == pytest.approx([0.90625, 1.625, 2.5])
    assert "--symmetric" in errors
    assert solve(clspai, half, [2.0, 4, 10], "--symmetric")[0] == pytest.approx([1, 2, 3])
