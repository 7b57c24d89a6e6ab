"""The benchmark beside multigrid, on small cases."""

import os
import sys

import numpy as np
import pytest
import scipy.io
from conftest import Program


@pytest.fixture
def benchmark(clspai, tmp_path, root):
    python = Program(sys.executable, tmp_path)
    python.environment["PATH"] = f"{clspai.path.parent}{os.pathsep}{os.environ['PATH']}"
    python.environment |= {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_plm_rsh_agent": "false"}

    def run(*arguments, code=0):
        output = python("-B", root / "bench/multilevel.py", "--repeat=1", *arguments, code=code).stdout
        heading, _, *rows = ([cell.strip() for cell in line.split("|")] for line in output.splitlines() if "|" in line)
        return [dict(zip(heading, row, strict=True)) for row in rows]

    return run


@pytest.fixture
def generators(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "bench")
    return __import__("systems").GENERATORS


def test_each_system_is_of_its_kind(generators):
    assert len(generators) == 7
    for name, generate in generators.items():
        a = generate(300)[0].toarray()
        assert np.allclose(a, a.T) == (name != "transport")
        assert (np.linalg.eigvalsh(a + a.T)[0] > 0) == (name != "stokes")
        assert np.linalg.cond(a) < 1e12


def test_the_bar_moves_rigidly_at_no_cost_away_from_its_clamp(generators):
    a, points = generators["elasticity"](1000)
    modes = __import__("multilevel").rigid_body_modes(points)
    assert np.linalg.matrix_rank(modes) == 6
    assert abs((a @ modes)[np.repeat(points[:, 0] > 1.5, 3)]).max() < 1e-12 * abs(a).max()


def test_a_generated_system_is_timed_beside_boomeramg(benchmark, clspai):
    if not (clspai.path.parent / "clspai-boomeramg").exists() or "ASAN_OPTIONS" in os.environ:
        pytest.skip("needs hypre, and a build without sanitizers")
    [row] = benchmark("--size=tiny", "--rows=layers")
    assert row["Rows"] == "1000" and float(row["Residual"]) <= 1e-6 and float(row["Memory"]) > 1
    assert 0 < int(row["BoomerAMG"].split("(")[1].rstrip(")")) < 30


def test_a_folder_is_timed_and_a_residual_that_is_missed_fails_the_run(benchmark, generators, tmp_path):
    scipy.io.mmwrite(tmp_path / "own.mtx", generators["layers"](200)[0])
    [solved] = benchmark(tmp_path, "--no-peers", "--method=jacobi")
    [missed] = benchmark(tmp_path, "--no-peers", "--method=jacobi", "--max-iters=1", code=1)
    assert (solved["System"], solved["Method"], missed["Method"]) == ("own", "jacobi", "FAILED")
