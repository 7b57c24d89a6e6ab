"""CG and its kin get an M that they can use."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import spsolve


def with_held_rows(a, rows, diagonal):
    """As MatZeroRows leaves it: the columns stay."""
    keep = np.ones(a.shape[0])
    keep[rows] = 0
    held = sp.csr_matrix(sp.diags(keep) @ a + sp.diags((1 - keep) * diagonal))
    held.eliminate_zeros()
    return held


def assert_solves(petsc, result, name):
    right = spsolve(petsc.matrices[name].tocsc(), result.vector("b"))
    assert result.converged
    assert np.linalg.norm(result.vector("x") - right) <= (1e-2 if petsc.is_single else 1e-5) * np.linalg.norm(right)


@pytest.mark.parametrize("ranks", [1, 2])
def test_cg_solves_held_rows_first_and_keeps_fsai(petsc, ranks):
    grid, edge = petsc.matrices["grid"], np.arange(0, 240, 6)
    petsc.add("held", with_held_rows(grid, edge, 1))
    petsc.add("heldnegative", with_held_rows(-grid, edge, 1))
    petsc.add("heldhalf", with_held_rows(-grid, np.arange(120), 3))
    petsc.add("opposed", with_held_rows(grid, edge, -np.pi))
    cases = [
        "held -ksp_type cg",
        "held -ksp_type cg -ksp_initial_guess_nonzero",
        "held -ksp_type cg --method fsai",
        "held -ksp_type pipecg",
        "heldnegative -ksp_type minres",
        "heldhalf -ksp_type cg",
        "opposed -ksp_type cg --method fsai",
    ]
    jacobi, *results = petsc.run(ranks, ["grid -ksp_type cg -pc_type jacobi", *cases])
    for case, result in zip(cases, results, strict=True):
        assert_solves(petsc, result, case.split()[0])
        assert "-pc_clspai_method fsai" in result.view and result.iterations < jacobi.iterations
        assert result.ranks[0]["has_guess"] == ("nonzero" in case)


@pytest.mark.parametrize("ranks", [1, 2])
def test_where_fsai_fails_auto_gives_cg_a_positive_diagonal_and_says_why(petsc, ranks):
    grid = petsc.matrices["grid"] + sp.eye(240)
    petsc.add("mixed", sp.block_diag([grid, -grid]))
    cases = ["mixed,mixed -ksp_type minres", "grid -ksp_type cg --scale match", "mixed -ksp_type gmres"]
    minres, cg, gmres = petsc.run(ranks, cases if ranks == 1 else [cases[0], cases[0], cases[2]])
    for result, name in [(minres, "mixed"), (cg, "grid" if ranks == 1 else "mixed")]:
        assert_solves(petsc, result, name)
        petsc.assert_same(result.m, sp.diags(1 / abs(petsc.matrices[name].diagonal()), format="csr"))
    assert petsc.output.count("M is only a diagonal, since this KSP needs a Hermitian M and ") == 2
    assert "and fsai needs a definite matrix" in petsc.output
    assert gmres.converged and "-pc_clspai_method spai" in gmres.view


def test_a_named_method_that_does_not_suit_cg_is_warned_of_once(petsc):
    petsc.run(2, ["grid,othergrid -ksp_type cg --method spai -ksp_max_it 3", "grid --method spai"])
    assert petsc.output.count("-ksp_type cg needs a Hermitian M, which spai is not") == 1
