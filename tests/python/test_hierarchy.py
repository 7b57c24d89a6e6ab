"""multilevel and schur."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import cg

import clspai

LENGTH, HEIGHT = 80, 6
POINTS = np.indices((LENGTH + 1, HEIGHT)).reshape(2, -1).T[HEIGHT:]
ONES = np.ones(POINTS.size)
MODES = np.column_stack([np.tile(np.eye(2), (len(POINTS), 1)), np.ravel(POINTS[:, ::-1] * [-1, 1])])


@pytest.fixture(scope="module")
def truss():
    """A cantilever of springs along the edges and the diagonals of a grid."""
    springs = []
    for x, y in [(0, 1), (1, 0), (1, 1), (1, -1)]:
        ends = sp.kron(sp.eye(LENGTH + 1, k=x), sp.eye(HEIGHT, k=y), "csr")
        stretch = ends - sp.diags(np.ravel(ends.sum(axis=1)))
        springs.append(sp.kron(stretch, [[x, y]] / np.hypot(x, y)))
    strain = sp.vstack(springs).tocsr()[:, 2 * HEIGHT :]
    return (strain.T @ strain).tocsr()


def iterations(a, **options):
    x, result = clspai.solve(a, ONES, method="multilevel", rtol=1e-6, **options)
    assert result.converged and np.linalg.norm(ONES - a @ x) <= 1e-6 * np.linalg.norm(ONES)
    return result.iterations


def test_rigid_body_modes_save_iterations_however_they_are_given(truss, tmp_path):
    np.savetxt(tmp_path / "points.xyz", POINTS)
    ways = [POINTS, POINTS.tolist(), np.asfortranarray(POINTS, np.float32), tmp_path / "points.xyz"]
    [by_coordinates] = {iterations(truss, coordinates=way) for way in ways}
    [by_modes] = {
        iterations(truss, modes=way, block=2) for way in (MODES, np.asfortranarray(MODES), sp.csr_matrix(MODES))
    }
    assert abs(by_coordinates - by_modes) <= 1 and by_coordinates < 0.7 * iterations(truss, block=2)


def test_the_levels_are_a_list_that_gives_the_complexity(truss):
    _, result = clspai.Solver(truss, method="multilevel", coordinates=POINTS, rtol=1e-6).solve(ONES)
    rows = [level["rows"] for level in result.levels]
    assert rows[0] == len(ONES) and len(rows) > 1 and rows == sorted(set(rows), reverse=True)
    entries = [level["entries"] for level in result.levels]
    assert result.complexity == pytest.approx(sum(entries) / entries[0])


def test_a_cycle_serves_scipys_cg_and_is_no_one_matrix(truss):
    M, steps = clspai.preconditioner(truss, "multilevel", coordinates=POINTS), []
    assert cg(truss, ONES, M=M, atol=0, callback=steps.append)[1] == 0 and len(steps) < 30
    assert M.stats["levels"][0]["rows"] == len(ONES)
    with pytest.raises(clspai.ArgumentError, match="no one matrix"):
        M.tocsr()


def test_schur_solves_a_saddle_point(truss):
    ties = sp.diags([1.0, -1.0], [0, 2], shape=truss.shape, format="csr")[::40]
    a = sp.bmat([[truss, ties.T], [ties, None]])
    b = np.ones(a.shape[0])
    x, result = clspai.solve(a, b, method="schur", coordinates=POINTS, rtol=1e-6)
    assert result.iterations < 60 and np.linalg.norm(b - a @ x) <= 1e-6 * np.linalg.norm(b)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"coordinates": POINTS[:-1]}, "coordinates have 479 rows"),
        ({"coordinates": POINTS.T}, "2 or 3 numbers for each node"),
        ({"coordinates": POINTS.reshape(LENGTH, HEIGHT, 2)}, "one or two dimensions"),
        ({"coordinates": 1j * POINTS}, "must be real"),
        ({"coordinates": np.empty((0, 2))}, "coordinates are 0 x 2"),
        ({"modes": np.full(len(ONES), np.nan)}, "row 1 of the modes is not finite"),
        ({"modes": MODES[1:]}, "modes have 959 rows"),
        ({"modes": 1j * MODES}, "modes are complex"),
    ],
)
def test_wrong_arrays_are_refused_with_their_cause(truss, options, cause):
    with pytest.raises(clspai.InputError, match=cause):
        clspai.preconditioner(truss, "multilevel", **options)


def test_a_hierarchy_is_checked_saved_loaded_and_refreshed(truss, tmp_path):
    M = clspai.preconditioner(truss, "multilevel", coordinates=POINTS)
    assert M.check(truss) and not M.check(truss + sp.eye(len(ONES)))
    M.save(tmp_path / "M.zip")
    loaded = clspai.load(tmp_path / "M.zip")
    assert loaded.stats["levels"] == M.stats["levels"] and loaded.shape == truss.shape
    fresh, saved = (clspai.solve(truss, ONES, M=each, rtol=1e-6)[1] for each in (M, loaded))
    assert saved.converged and saved.iterations == fresh.iterations
    M.refresh(4 * truss)
    assert np.allclose(4 * (M @ ONES), loaded @ ONES, rtol=1e-3)
