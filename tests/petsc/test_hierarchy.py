"""multilevel and schur, with what the user has told PETSc."""

import numpy as np
import pytest
import scipy.sparse as sp
from test_hermitian import with_held_rows


def truss(length, height):
    """A cantilever of springs along the edges and the diagonals of a grid, and its free nodes."""
    points = np.indices((length + 1, height)).reshape(2, -1).T
    pairs = [
        (i, i + step[0] * height + step[1], np.array(step) / np.hypot(*step))
        for i, point in enumerate(points)
        for step in [(0, 1), (1, 0), (1, 1), (1, -1)]
        if point[0] + step[0] <= length and 0 <= point[1] + step[1] < height
    ]
    strain = sp.lil_matrix((len(pairs), points.size))
    for k, (i, j, direction) in enumerate(pairs):
        strain[k, [2 * i, 2 * i + 1, 2 * j, 2 * j + 1]] = [*direction, *-direction]
    free = strain.tocsr()[:, 2 * height :]
    return free.T @ free, points[height:]


CASES = {
    "cycle": "square -ksp_type cg --method multilevel -apply",
    "one level": "square -ksp_type cg --method fsai",
    "transposed": "windy --method multilevel -apply",
    "refreshed": "grid,othergrid -ksp_type cg --method multilevel",
    "block": "truss -ksp_type cg --method multilevel -as baij",
    "coordinates": "truss -ksp_type cg --method multilevel -points points",
    "modes": "truss -ksp_type cg --method multilevel -as aij -points points -rigid",
    "file": "truss -ksp_type cg --method multilevel --coordinates points",
    "own block": "truss -ksp_type cg --method multilevel -as baij --block 4 -ksp_max_it 1",
    "saddle": "saddle --method schur",
    "blocks": "square -ksp_type cg -pc_type bjacobi -sub_pc_type clspai -sub_pc_clspai_method multilevel",
    "held": "heldsquare -ksp_type cg --method multilevel",
    "opposed": "opposedsquare -ksp_type cg --method multilevel",
    "wrong": "grid --method multilevel --block 7",
}


@pytest.fixture(scope="module")
def results(petsc):
    a, points = truss(80, 6)
    petsc.add("truss", a)
    np.savetxt(petsc.folder / "points", points)
    square = sp.csr_matrix(petsc.matrices["square"])
    petsc.add("windy", square + 0.3 * (sp.eye(1024) - sp.eye(1024, k=-1)))
    petsc.add("heldsquare", with_held_rows(square, np.arange(32), 1))
    petsc.add("opposedsquare", with_held_rows(square, np.arange(32), -np.pi))
    constraint = sp.diags([1, -1], [0, 1], shape=(1024, 1024), format="csr")[::4]
    petsc.add("saddle", sp.bmat([[square, constraint.T], [constraint, None]]))
    one, several = petsc.run(1, CASES.values()), petsc.run(2, CASES.values())
    return dict(zip(CASES, zip(one, several, strict=True), strict=True))


def test_a_cycle_beats_one_level_and_is_the_same_on_any_number_of_ranks(petsc, results):
    one, several = results["cycle"]
    assert one.converged and several.converged and one.iterations < results["one level"][0].iterations / 3
    assert np.array_equal(one.vector("applied"), several.vector("applied"))
    assert several.numbers(r"level \d+: (\d+) rows")[0] == 1024 > several.numbers(r"level \d+: (\d+) rows")[1]


def test_the_transpose_is_that_of_the_cycle(results):
    for result in results["transposed"]:
        b, applied, transposed = map(result.vector, ["b", "applied", "transposed"])
        assert result.converged and not np.allclose(applied, transposed, rtol=0.01)
        assert b @ transposed == pytest.approx(b @ applied, rel=1e-4)


def test_held_rows_cost_cg_no_iterations(results):
    for result in results["held"] + results["opposed"]:
        assert result.converged and result.iterations <= results["cycle"][0].iterations + 2


def test_new_values_refresh_the_hierarchy(results):
    assert all(result.converged and result.numbers(r"refreshed (\d+)") == [1] for result in results["refreshed"])


def test_the_block_size_serves_unless_an_option_names_one(results):
    assert all("-pc_clspai_block 2" in result.view and result.converged for result in results["block"])
    assert all("-pc_clspai_block 4" in result.view for result in results["own block"])


@pytest.mark.parametrize("source", ["coordinates", "modes", "file"])
def test_rigid_body_modes_save_iterations(results, source):
    for result, translations in zip(results[source], results["block"], strict=True):
        assert result.converged and result.iterations < 0.7 * translations.iterations


def test_schur_solves_a_saddle_point_and_cycles_serve_block_jacobi(results):
    assert all(result.converged and result.iterations < 100 for result in results["saddle"] + results["blocks"])


def test_a_failure_on_the_first_rank_fails_all(results):
    for result in results["wrong"]:
        assert result.reason == "DIVERGED_PC_FAILED" and "-pc_clspai_block 7 does not divide" in result.view
