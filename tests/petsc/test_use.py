"""The plug-in among PETSc's other parts."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

ROOT = Path(__file__).resolve().parents[2]


def settings_of(result):
    return re.search(r"clspai [\d.]+: (.*)", result.view)[1].replace("-pc_clspai_", "--")


def test_auto_on_one_rank_is_the_command_lines(petsc):
    for name, result in zip(["grid", "skewed"], petsc.run(1, ["grid", "skewed"]), strict=True):
        petsc.assert_same(result.m, petsc.serial_m(f"{name} --method auto"))


def test_auto_takes_fsai_only_if_it_suits_every_rank(petsc):
    grid = petsc.matrices["grid"]
    petsc.add("lopsided", grid + sp.coo_matrix(([0.01], ([230], [229])), shape=grid.shape))
    petsc.add("oneway", grid + sp.coo_matrix(([0.01], ([0], [239])), shape=grid.shape))
    petsc.add("signs", sp.block_diag([grid, -grid]))
    names = ["grid", "negative", "lopsided", "oneway", "signs"]
    results = petsc.run(3, [f"{name} -empty 0 --overlap 1" for name in names])
    assert all(result.converged for result in results)
    assert all(re.match("--method fsai .*--adaptive", settings_of(result)) for result in results[:2])
    assert all(re.match("--method spai --side right .*--adaptive .*diag", settings_of(r)) for r in results[2:])


def test_auto_keeps_the_fill_within_20(petsc):
    petsc.add("chain", sp.eye(400) - sp.eye(400, k=1))
    [result, unbounded] = petsc.run(2, [f"chain --eps 0.01 --overlap 100 {cap}" for cap in ("", "--max_entries 64")])
    assert 15 * 799 < result.m.nnz <= 20 * 799 < unbounded.m.nnz
    petsc.assert_same(result.m, petsc.serial_m("chain --method auto --eps 0.01 --scale diag"))


def test_the_bound_on_the_fill_is_on_all_ranks_together(petsc):
    petsc.add("half", sp.block_diag([sp.eye(200) - sp.eye(200, k=1), sp.eye(200) - 0.001 * sp.eye(200, k=1)]))
    [result] = petsc.run(2, ["half --eps 0.01"])
    assert result.m[:200].nnz > 20 * 399 and result.m.nnz <= 20 * 798
    assert "--max_entries 64" in settings_of(result)


@pytest.mark.parametrize("ranks", [1, 3])
def test_other_kinds_of_matrix_give_the_m_of_their_entries_in_one_set_up(petsc, ranks):
    pairs = sp.diags([-1, 3, -1], [-1, 0, 1], shape=(30, 30))
    petsc.add("blocks", sp.kron(pairs, [[2, 0.5], [0.5, 1]]))
    empty = "-empty 1" if ranks > 1 else ""
    kinds = ["baij", "sbaij", "aijperm", "aijcrl", "sell", "dense", "nest", "transpose"]
    settings = "blocks --method spai --scale diag --threshold 1e-9"
    expected = petsc.serial_m(settings)
    cases = [f"{settings} {empty} -as {kind}" for kind in [*kinds, "baij -again", "sell -again"]]
    for case, result in zip(cases, petsc.run(ranks, cases), strict=True):
        petsc.assert_same(result.m, expected / 2 if "again" in case else expected)
        assert result.converged and {rank["set_ups"] for rank in result.ranks} == {1}
        assert result.numbers(r"refreshed (\d+)") == ["again" in case]


def test_new_values_refresh_m_and_a_new_pattern_rebuilds_it(petsc):
    petsc.add("wider", petsc.matrices["band"] + 0.01 * sp.eye(240, k=9))
    cases = {
        "band,otherband --method spai --side right --power 2": ("otherband --side right --power 2", 1),
        "grid,othergrid,negative --method fsai": ("negative --method fsai", 2),
        "band,wider --method isai": ("wider --method isai", 0),
        "grid,othergrid --method fsai --adaptive --overlap 12 --refresh 0": ("othergrid --method fsai --adaptive", 0),
    }
    for result, (fresh, refreshes) in zip(petsc.run(3, [f"{c} -empty 1" for c in cases]), cases.values(), strict=True):
        assert result.converged and result.numbers(r"refreshed (\d+)") == [refreshes]
        petsc.assert_same(result.m, petsc.serial_m(fresh))


def test_a_refresh_keeps_pattern_and_scaling_and_auto_outlives_one_that_fails(petsc):
    petsc.add("doubled", 2 * petsc.matrices["skewed"])
    petsc.add("unequal", petsc.matrices["grid"] + 0.1 * sp.tril(petsc.matrices["grid"], -1))
    first, doubled, unequal = petsc.run(2, ["skewed", "skewed,doubled", "grid,unequal"])
    petsc.assert_same(2 * doubled.m, first.m)
    assert doubled.numbers(r"refreshed (\d+)") == [1]
    assert unequal.converged and "--method spai" in settings_of(unequal)


def test_it_smooths_in_gamg_better_than_jacobi_and_serves_the_blocks_of_asm(petsc):
    gamg = "square -ksp_type cg -pc_type gamg -mg_levels_pc_type"
    smoothers = ["jacobi", "clspai -mg_levels_pc_clspai_method fsai", "clspai"]
    *cycles, blocks = petsc.run(3, [*(f"{gamg} {s}" for s in smoothers), "band -pc_type asm -sub_pc_type clspai"])
    assert all(result.converged for result in [*cycles, blocks])
    for result in cycles[1:]:
        assert result.view.count("-pc_clspai_method fsai") >= 2
        assert result.iterations < cycles[0].iterations


def test_200_cycles_neither_hang_nor_leak(petsc):
    # What glibc keeps in its threads' caches would count as in use.
    case = "band -cycles 200 --method spai"
    [result] = petsc.run(2, [case], GLIBC_TUNABLES="glibc.malloc.tcache_count=0")
    assert result.converged
    # MPI and the driver enlarge a pool now and then. The least leak, of 32 bytes, would show in every 20 cycles.
    for rank in result.ranks:
        assert np.median(np.diff(rank["heap"][::20])) < 20 * 16


def test_the_ranks_of_a_node_take_its_devices_in_turn(petsc):
    cases = ["band --method jacobi --device cpu", "band --method jacobi --device 1"]
    shared, named = petsc.run(3, cases, POCL_DEVICES="pthread pthread", OCL_ICD_VENDORS="pocl.icd")
    assert shared.numbers(r"on device (\d+)") == [0, 1, 0]
    assert named.numbers(r"on device (\d+)") == [1, 1, 1]


def test_help_and_the_manual_have_every_option(petsc):
    offered = set(
        re.findall(r"^ +(-pc_clspai_\w+)", petsc.mpirun(1, "petsc_poisson", "-n 2 -pc_type clspai -help"), re.M)
    )
    released = "method side power threshold pattern max_entries adaptive eps step scale filter precision kernel memory"
    assert {f"-pc_clspai_{name}" for name in f"{released} repeat device overlap refresh".split()} <= offered
    assert offered == set(re.findall(r"-pc_clspai_[a-z_]+", (ROOT / "docs" / "petsc.md").read_text()))


def test_the_manuals_commands_run_and_converge(petsc):
    [script] = [
        b for b in re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "petsc.md").read_text(), re.S) if "mpirun" in b
    ]
    (petsc.folder / "examples").symlink_to(ROOT / "examples")
    (petsc.folder / "build").symlink_to(petsc.build)
    prefix = os.environ["CLSPAI_PETSC_DIR"]
    output = petsc.execute(
        ["sh", "-ec", script],
        PATH=f"{os.environ['PATH']}:{prefix}/bin"
        if prefix.startswith("/usr")
        else f"{prefix}/bin:{os.environ['PATH']}",
        PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig",
        MPICH_CC="cc",
    )
    assert output.count("Linear solve converged") == script.count("mpirun")
