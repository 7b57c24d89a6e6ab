"""What fails on one rank fails on all, with its cause."""

import numpy as np
import pytest
import scipy.sparse as sp


def with_entry(a, i, j, value):
    a = sp.lil_matrix(a)
    a[i, j] = value
    return a


def assert_failed(result, cause):
    assert result.reason == "DIVERGED_PC_FAILED" and result.failed != 0
    assert cause in result.view


def test_an_unsuitable_matrix_fails_every_rank_and_the_next_set_up_recovers(petsc):
    grid = petsc.matrices["grid"]
    petsc.add("asymmetric", with_entry(grid, 239, 238, -7))
    petsc.add("indefinite", with_entry(grid, 239, 239, 1e-9))
    petsc.add("signs", sp.block_diag([grid, -grid]))
    petsc.add("nan", with_entry(grid, 239, 239, np.nan))
    causes = {
        "asymmetric --method fsai": "row 240 differs from its column; use -pc_clspai_method spai",
        "indefinite --method fsai -ksp_type cg": "the submatrix for row 240 is indefinite",
        "grid,indefinite --method fsai -ksp_type bcgs": "the submatrix for row 240 is indefinite",
        "signs --method fsai -ksp_type preonly": "positive on some ranks and negative on others",
        "nan": "NaN",
        "band --scale match": "needs all of A on one rank",
        "band --pattern absent.mtx": "absent.mtx",
        "band --pattern square.mtx": "the pattern is not of the matrix's order",
        "band --method spai --kernel scratch --memory 8": "-pc_clspai_memory",
        "band --device nonesuch": "no OpenCL device matches 'nonesuch'",
    }
    *failed, recovered = petsc.run(3, [f"{case} -empty 0" for case in [*causes, "indefinite,grid --method fsai"]])
    for result, cause in zip(failed, causes.values(), strict=True):
        assert_failed(result, cause)
    assert petsc.output.count("clspai: error: ") == len(causes) + 1
    assert recovered.converged and recovered.failed == 0


def test_capped_and_zero_rows_are_warned_of_once_for_all_ranks(petsc):
    petsc.add("half", sp.block_diag([petsc.matrices["grid"], sp.csr_matrix((240, 240))]))
    petsc.run(2, ["grid --method spai --max_entries 2", "half --method spai -ksp_type preonly"])
    assert petsc.output.count("240 of M's rows kept only their largest entries") == 1
    assert petsc.output.count("240 of M's rows came out zero") == 1


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("band --method best", "-pc_clspai_method takes spai|"),
        ("band --method isai --adaptive", "-pc_clspai_adaptive goes with"),
        ("band -as shell", "clspai needs the entries of A"),
        ("band -as composite", "a matrix of type composite has none"),
        ("band --method fsai -ksp_error_if_not_converged", "fsai needs a"),
    ],
)
def test_wrong_use_is_a_petsc_error(petsc, case, cause):
    assert cause in petsc.run(2, [case], succeeds=False)
