"""Tolerances, null spaces and stored triangles, from Python."""

import numpy as np
import pytest
import scipy.sparse as sp
from meshes import elastic, flow_blocks, line, network, saddle, square

import clspai


def test_a_solver_estimates_the_condition_once_for_each_matrix(definite):
    exact = np.random.default_rng(1).normal(size=(64, 3))
    A = definite @ definite
    solver = clspai.Solver(A, method="fsai")
    first, again = (solver.solve(A @ exact)[1] for _ in range(2))
    assert first.refinement_iterations > again.refinement_iterations == 0
    x, result = solver.solve(A @ exact, xtol=1e-13)
    assert result.converged
    assert np.linalg.norm(x - exact) <= 1e-12 * np.linalg.norm(x)
    assert result.error_estimate == max(column["error_estimate"] for column in result.columns) <= 1e-13
    solver.refresh(2 * A)
    assert solver.solve(A @ exact)[1].refinement_iterations > 0


def test_the_progress_handler_hears_of_the_check_and_can_stop_it(definite):
    A, b, heard = definite @ definite, np.random.default_rng(1).normal(size=64), []
    _, result = clspai.solve(A, b, method="jacobi", progress=lambda _, iteration, __: heard.append(iteration))
    assert heard == list(range(result.iterations + 1))
    _, stopped = clspai.solve(
        A,
        b,
        progress=lambda _, iteration, __: iteration == result.iterations - result.refinement_iterations + 1,
        method="jacobi",
    )
    assert (stopped.converged, stopped.outcome) == (False, "stopped")


def test_a_null_space_may_be_an_array(definite):
    phases = sp.diags(np.exp(1j * np.arange(64)))
    free = definite - sp.diags(definite @ np.ones(64))
    A, b = phases @ free @ phases.conj(), np.random.default_rng(1).normal(size=64)
    x, result = clspai.solve(A, b, null=phases.diagonal())
    assert result.converged
    assert x == pytest.approx(np.linalg.pinv(A.toarray(), rcond=1e-12) @ b, abs=1e-6)
    assert result.inconsistency == pytest.approx(abs(np.vdot(phases.diagonal(), b)) / 8 / np.linalg.norm(b))


def test_a_triangle_is_mirrored_in_every_call(definite):
    half, b = sp.csr_array(sp.triu(definite)), np.ones(64)
    assert (clspai.solve(half, b, symmetric=True)[0] == clspai.solve(definite, b)[0]).all()
    M = clspai.preconditioner(half, "fsai", symmetric=True)
    M.refresh(2 * half)
    assert M.check(2 * half)
    assert M.check(2 * definite)


def test_a_refresh_may_hold_rows_that_were_free(definite):
    M, held = clspai.preconditioner(definite, "fsai"), definite.copy()
    held.data[held.indptr[5] : held.indptr[6]] = held.indices[held.indptr[5] : held.indptr[6]] == 5
    for A in (held, definite):
        M.refresh(A)
        assert M.check(A)


@pytest.mark.parametrize("solver", ["cg", "bicgstab"])
def test_a_weakly_held_body_does_not_pass_for_a_free_one(solver):
    """Its condition is 6e14. All products here are exact, so x* is known."""
    A = square(64, free=True)
    A[0, 0] += 2.0**-34
    exact = np.random.default_rng(1).integers(0, 9, 64 * 64).astype(float)
    x, result = clspai.solve(A, A @ exact, method="fsai", solver=solver, max_iters=3000)
    assert not result.singular
    assert result.converged or (solver, result.outcome) == ("bicgstab", "inaccurate")
    assert not result.converged or np.linalg.norm(x - exact) <= 1e-4 * np.linalg.norm(exact)


@pytest.mark.parametrize("solver", ["cg", "bicgstab"])
def test_a_body_that_is_free_up_to_rounding_is_singular(solver):
    free, random = elastic(30, 30, clamped=False)[0], np.random.default_rng(1)
    units = sp.diags(random.uniform(1, 3, free.shape[0]))
    A = units @ free @ units
    with pytest.warns(match="singular to working precision"):
        _, result = clspai.solve(A, A @ random.normal(size=A.shape[0]), method="fsai", solver=solver, max_iters=3000)
    assert (result.converged, result.singular) == (True, True)


def first(n):
    return sp.diags(np.eye(1, n)[0])


def drift():
    """Flow away from the one end that is held."""
    return sp.diags([-15.0, 16, -1], [-1, 0, 1], (20, 20)) - 15 * first(20)


HELD = {
    "by a leak": lambda: square(32, free=True) + 2.0**-40 * first(1024),
    "through a soft layer": lambda: network(41, range(40), range(1, 41), np.r_[1.0, 1, np.full(38, 2.0**46)])[1:, 1:],
    "downstream": drift,
    "downstream, by its columns": lambda: drift().T,
}


@pytest.mark.parametrize("name", HELD)
def test_a_held_network_is_regular_at_any_condition(name):
    A = HELD[name]().tocsr()
    exact = np.random.default_rng(1).integers(0, 9, A.shape[0]).astype(float)
    x, result = clspai.solve(A, A @ exact, method="jacobi" if A.shape[0] == 20 else "fsai")
    assert not result.singular
    assert result.outcome == "inaccurate" or np.linalg.norm(x - exact) <= 1e-4 * np.linalg.norm(exact)


@pytest.mark.parametrize("seed", range(198, 202))
def test_units_do_not_make_a_body_on_soft_springs_singular(seed):
    random = np.random.default_rng(seed)
    body = elastic(3, 3, clamped=False)[0] + 10 ** random.uniform(-12, -6) * sp.eye(32)
    units = sp.diags(10 ** (random.uniform(2, 25) * random.uniform(size=33)[1:]))
    A = (units @ body @ units).tocsr()
    assert not clspai.solve(A, A @ random.normal(size=32), max_iters=200)[1].singular


def test_a_free_part_that_feeds_a_held_one_is_singular():
    A = sp.bmat([[line(20, free=True) / 3, None], [-sp.eye(20), line(20) + sp.eye(20)]], "csr")
    with pytest.warns(match="singular to working precision"):
        assert clspai.solve(A, A @ np.random.default_rng(1).normal(size=40), method="spai")[1].converged


def test_a_closed_flow_is_singular_though_assembly_left_rounding_for_zeros():
    (k, b), random = flow_blocks(6), np.random.default_rng(1)
    b = b @ sp.diags(1.0 * (np.arange(60) != 30)) + sp.csr_matrix(([1e-17, 2e-17], ([3, 4], [30, 30])), b.shape)
    A = saddle(k, b)
    with pytest.warns(match="singular to working precision"):
        assert clspai.solve(A, A @ random.normal(size=96), method="schur")[1].converged


def test_a_guess_that_needs_no_iteration_is_checked_as_any_x(definite):
    solver, b = clspai.Solver(definite, method="fsai"), np.ones((64, 2)) * [1, 1e-200]
    x, first = solver.solve(b)
    same, again = solver.solve(b, x)
    assert (again.iterations, again.converged, (same == x).all()) == (0, True, True)
    assert again.error_estimate == pytest.approx(first.error_estimate, rel=1e-9)
    better, tighter = solver.solve(b, x, xtol=1e-14)
    assert tighter.converged
    assert better[:, 0] == pytest.approx(np.linalg.solve(definite.toarray(), b[:, 0]), rel=1e-13)


def test_a_guess_that_misses_only_tiny_held_rows_is_refined():
    is_held = np.arange(400) < 20
    A = sp.diags(1.0 * ~is_held) @ square(20, free=True) + sp.diags(1e-20 * is_held)
    solver, exact = clspai.Solver(A, method="fsai", solver="cg"), np.random.default_rng(1).normal(size=400)
    x, result = solver.solve(A @ exact, exact + 1)
    assert result.converged
    assert x == pytest.approx(exact, abs=1e-4)
    assert solver.solve(A @ exact, exact)[1].iterations == 0
