"""M does not depend on how A is distributed."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

STATIC = [
    "band --method spai",
    "band --method spai --side right --power 2",
    "band --method spai --power 3 --threshold 0.3 --max_entries 6",
    "band --method spai --power 0",
    "band --method spai --side right --pattern otherpattern.mtx",
    "band --method isai --power 2 --filter 0.1",
    "band --method isai --side right --pattern otherpattern.mtx",
    "band --method jacobi --scale diag",
    "hollow --method isai",
    "skewed --method spai --scale diag --side right --threshold 0.2",
    "skewed --method isai --scale diag --max_entries 3",
    "grid --method fsai",
    "grid --method fsai --pattern otherpattern.mtx",
    "negative --method fsai --power 2 --filter 0.05",
    "skewedgrid --method fsai --scale diag --power 3 --threshold 0.2 --max_entries 3",
]
# With an overlap that covers all they would take.
ADAPTIVE = [
    "band --method spai --adaptive",
    "band --method spai --adaptive --side right",
    "grid --method fsai --adaptive",
]
CASES = STATIC + ADAPTIVE
LAYOUTS = {1: "", 2: "", 4: "-empty 2"}


@pytest.fixture(scope="module")
def results(petsc):
    hollow = sp.lil_matrix(petsc.matrices["band"])
    hollow[117:123, :] = hollow[[118, 117, 120, 119, 122, 121], :]
    hollow[79:81, :] = hollow[[80, 79], :]
    petsc.add("hollow", hollow)
    petsc.add("otherpattern", sp.diags([1, 1, 1, 1], [-11, -1, 0, 3], shape=(240, 240)))
    # Restarts and lost orthogonality would magnify rounding into other iteration counts.
    common = "--overlap 12 -ksp_gmres_restart 240 -ksp_gmres_cgs_refinement_type refine_always"
    runs = [petsc.run(ranks, [f"{case} {common} {layout}" for case in CASES]) for ranks, layout in LAYOUTS.items()]
    return dict(zip(CASES, zip(*runs, strict=True), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_m_is_that_of_the_command_line_on_any_number_of_ranks(petsc, results, case):
    expected = petsc.serial_m(case)
    for result in results[case]:
        petsc.assert_same(result.m, expected)


@pytest.mark.parametrize("case", CASES)
def test_iterations_do_not_depend_on_the_ranks(petsc, results, case):
    assert all(result.converged for result in results[case])
    assert np.ptp([result.iterations for result in results[case]]) <= petsc.is_single


@pytest.mark.parametrize("case", CASES)
def test_the_pc_applies_m_and_its_transpose(petsc, results, case):
    for result in results[case]:
        m, b = result.m, result.vector("b")
        if "fsai" in case:
            m = m.conj().T @ m * (-1 if case.startswith("negative") else 1)
        assert np.linalg.norm(result.vector("applied") - m @ b) <= petsc.rounding * np.linalg.norm(m @ b)
        assert np.linalg.norm(result.vector("transposed") - m.T @ b) <= petsc.rounding * np.linalg.norm(m.T @ b)


def test_the_cases_reach_capped_rows_and_the_fallback(results):
    for case, count in [(STATIC[2], r"capped (\d+)"), ("hollow --method isai", r"fallback (\d+)")]:
        [counted] = {result.numbers(count)[0] for result in results[case]}
        assert counted > 0


def test_a_rank_fetches_only_its_neighbours_rows(results):
    view = results["grid --method fsai"][2]
    assert view.numbers(r"rank (\d+):") == [0, 1, 3]
    assert view.numbers(r"(\d+) own rows") == [80, 80, 80]
    assert view.numbers(r"(\d+) fetched") == [6, 12, 6]
    assert "at most 92 of the 240 rows" in view.view


def test_memory_on_a_rank_shrinks_with_its_share(petsc):
    def peaks(ranks):
        options = "-n 40 -ksp_type preonly -pc_type clspai -pc_clspai_method fsai -ksp_view"
        output = petsc.mpirun(ranks, "petsc_poisson", f"{options} -malloc_debug -memory_view")
        host = re.search(r"Maximum \(over computational time\) space PetscMalloc.*max (\S+)", output)[1]
        return np.array([float(host), int(re.search(r"(\d+) bytes on device", output)[1])])

    assert np.all(peaks(4) < 0.45 * peaks(1))


def test_adaptive_rows_stay_within_the_overlap(petsc):
    cases = [
        f"grid --method {method} --adaptive --overlap {levels} -ksp_type preonly"
        for method in ("fsai", "spai")
        for levels in (0, 1)
    ]
    for result, levels in zip(petsc.run(2, cases), [0, 1, 0, 1], strict=True):
        assert result.m[120:].indices.min() == 120 - 6 * levels
        assert result.m[:120].indices.max() < 120 + 6 * levels


def test_real_matrices_take_as_many_iterations_on_one_rank_as_on_four(petsc):
    if not os.environ.get("CLSPAI_SHARED") or petsc.is_single:
        pytest.skip("needs CLSPAI_SHARED and double precision")
    for name in "orsirr_2", "494_bus":
        petsc.add(name, scipy.io.mmread(Path(os.environ["CLSPAI_SHARED"]) / "matrices" / f"{name}.mtx"))
    cases = ["orsirr_2 --method spai --power 2 -ksp_gmres_restart 200", "494_bus --method fsai --power 2 -ksp_type cg"]
    for one, four in zip(petsc.run(1, cases), petsc.run(4, [f"{case} -empty 0" for case in cases]), strict=True):
        petsc.assert_same(four.m, one.m)
        assert one.converged and abs(one.iterations - four.iterations) <= 1
