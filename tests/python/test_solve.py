import inspect
import signal

import numpy as np
import pytest
import scipy.sparse.linalg as linalg

import clspai


def relative_residual(A, x, b):
    return np.linalg.norm(b - A @ x) / np.linalg.norm(b)


def count_iterations(solver, A, b, M):
    """The iterations that one of SciPy's solvers takes, or has taken when it gives up, and its x."""
    steps = []
    settings = {"rtol" if "rtol" in inspect.signature(solver).parameters else "tol": 1e-8}
    if solver is linalg.gmres:
        settings["callback_type"] = "legacy"
    x, _ = solver(A, b, M=M, atol=0, maxiter=1500, callback=steps.append, **settings)
    return len(steps), x


@pytest.mark.parametrize(
    ("solver", "name"),
    [
        (linalg.cg, "1138_bus.mtx.gz"),
        (linalg.cg, "bcsstk14.mtx.gz"),
        (linalg.bicgstab, "orsirr_1.mtx.gz"),
        (linalg.gmres, "orsirr_2.mtx"),
        (linalg.bicg, "orsirr_1.mtx.gz"),
    ],
)
def test_scipys_solvers_need_far_fewer_iterations(matrices, solver, name):
    A = clspai.read(matrices / name)
    b = A @ np.random.default_rng(1).standard_normal(A.shape[0])
    without, _ = count_iterations(solver, A, b, None)
    iterations, x = count_iterations(solver, A, b, clspai.preconditioner(A))
    assert relative_residual(A, x, b) < 1e-7
    assert 3 * iterations < without


@pytest.mark.parametrize(
    "b", [np.arange(64), np.ones((64, 1), "f4"), np.arange(128.0)[::2], np.arange(64) + 1j, [True] * 64]
)
def test_x_solves_the_system_in_double_and_in_the_shape_of_b(A, b):
    x, result = clspai.solve(A, b, method="spai")
    assert result.converged is result["converged"] is True
    assert x.shape == np.shape(b)
    assert relative_residual(A, x, np.asarray(b)) == pytest.approx(result.relative_residual, rel=1e-3)
    assert result.relative_residual <= 1e-8


def test_a_complex_matrix_takes_a_real_b(A):
    x, _ = clspai.solve(A + 0.5j * A.T, np.ones(64), method="spai")
    assert relative_residual(A + 0.5j * A.T, x, np.ones(64)) <= 1e-8


def test_the_guess_is_used_and_left_alone(A):
    guess = np.ones(64)
    assert clspai.solve(A, A @ guess, guess, rtol=1e-8)[1].iterations == 0
    assert clspai.solve(A, guess, guess)[1].iterations > 0
    assert (guess == 1).all()


def test_m_is_a_preconditioner_or_a_matrix(A):
    M = clspai.preconditioner(A, "spai", power=9, device=0)
    for given in (M, M.tocsr()):
        assert clspai.solve(A, np.ones(64), M=given, apply_precision="double")[1].iterations == 1
    with pytest.raises(clspai.ArgumentError, match="M's device"):
        clspai.solve(A, np.ones(64), M=M, device=M.stats["device"])


def test_not_converging_is_a_result(A):
    x, result = clspai.solve(A, np.ones(64), method="spai", solver="gmres", max_iters=2)
    assert (result.converged, result.iterations, result.outcome) == (False, 2, "iteration limit")
    assert 1e-8 < relative_residual(A, x, np.ones(64)) < 1


@pytest.mark.parametrize(
    "b", [np.ones(63), np.ones((64, 2, 1)), np.ones((64, 0)), np.ones((1, 64)), 1.0, np.full(64, np.nan)]
)
def test_a_wrong_b_is_refused(A, b):
    with pytest.raises(clspai.InputError):
        clspai.solve(A, b)


def solve_watched(progress):
    return clspai.solve(clspai.read("gen:grid7:12"), np.ones(12**3), method="none", rtol=1e-13, progress=progress)[1]


def test_progress_hears_every_iteration_and_may_stop_the_solve():
    heard = []
    whole = solve_watched(lambda attempt, iteration, residual: heard.append(iteration))
    assert heard == list(range(whole.iterations + 1))
    assert solve_watched(lambda *_: True).iterations < whole.iterations


def test_an_exception_or_ctrl_c_comes_out_of_the_solve(A):
    with pytest.raises(ZeroDivisionError):
        solve_watched(lambda *_: 1 / 0)
    with pytest.raises(clspai.ArgumentError, match="progress function"):
        solve_watched(lambda *_: clspai.preconditioner(A))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        solve_watched(lambda *_: signal.raise_signal(signal.SIGINT))
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
