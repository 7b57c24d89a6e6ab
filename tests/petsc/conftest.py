"""Runs the plug-in under mpirun. CMakeLists.txt beside this file sets the environment."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

BUILD = Path(os.environ["CLSPAI_BUILD"])
IS_COMPLEX = bool(os.environ["CLSPAI_PETSC_COMPLEX"])
IS_SINGLE = bool(os.environ["CLSPAI_PETSC_SINGLE"])

# Open MPI refuses root and more ranks than cores unless told, and spends a second looking for networks.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_plm_rsh_agent": "false",
}


class Result:
    """What the ranks saw of one case."""

    def __init__(self, prefix, ranks):
        self.ranks = [json.loads(Path(f"{prefix}.{rank}").read_text()) for rank in range(ranks)]
        self.view = Path(f"{prefix}.view").read_text()
        [(self.reason, self.iterations, self.failed)] = {
            (r["reason"], r["iterations"], r["failed"]) for r in self.ranks
        }
        self.converged = self.reason.startswith("CONVERGED")

    def joined(self, name):
        return np.array([item for rank in self.ranks for item in rank[name]])

    def vector(self, name):
        return self.joined(name) @ [1, 1j]

    @property
    def m(self):
        entries, order = self.joined("m"), len(self.joined("b"))
        return sp.csr_matrix((entries[:, 2:] @ [1, 1j], entries[:, :2].T.astype(int)), shape=(order, order))

    def numbers(self, pattern):
        return [int(number) for number in re.findall(pattern, self.view)]


class Petsc:
    """Runs programs in one folder, which holds the matrices by name."""

    is_complex, is_single, build = IS_COMPLEX, IS_SINGLE, BUILD
    rounding = 1e-4 if IS_SINGLE else 1e-11

    def __init__(self, folder):
        self.folder, self.matrices = folder, {}
        self.environment = {**OPEN_MPI, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", **os.environ}

    def add(self, name, a):
        a = self.matrices[name] = sp.coo_matrix(a, dtype=complex if IS_COMPLEX else float)
        entries = np.column_stack([a.row, a.col, a.data.real, a.data.imag])
        np.savetxt(self.folder / name, entries, fmt="%.17g", header=f"{a.shape[0]} {a.nnz}", comments="")
        scipy.io.mmwrite(self.folder / f"{name}.mtx", a, precision=17, symmetry="general")

    def execute(self, command, succeeds=True, **environment):
        """What the command printed. A hang ends as a timeout."""
        done = subprocess.run(
            ["timeout", "300", *map(str, command)],
            cwd=self.folder,
            env={**self.environment, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        assert done.returncode != 124 and (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    def mpirun(self, ranks, program, options, **settings):
        launcher = [os.environ["CLSPAI_MPIRUN"], "-n", ranks, BUILD / "tests" / "petsc" / program]
        return self.execute([*launcher, "-dll_append", BUILD / "libclspai_petsc.so", *options.split()], **settings)

    def run(self, ranks, cases, **settings):
        """A Result for each case, which is a matrix's name and options. PETSc itself looks for leaks and overruns."""
        common = f"-pc_type clspai -ksp_rtol {1e-4 if IS_SINGLE else 1e-8} -ksp_max_it 1000"
        lines = (f"{common} -out case{k} -matrix {case.replace('--', '-pc_clspai_')}\n" for k, case in enumerate(cases))
        (self.folder / "cases").write_text("".join(lines))
        self.output = self.mpirun(ranks, "petsc_driver", "-cases cases -malloc_debug -malloc_dump", **settings)
        if not settings.get("succeeds", True):
            return self.output
        assert not re.search(r"^\[ *\d+\] *\d+ bytes", self.output, re.MULTILINE), self.output
        return [Result(self.folder / f"case{k}", ranks) for k in range(len(cases))]

    def serial_m(self, case):
        """The M or G that the command line builds from the whole matrix."""
        name, *flags = case.replace("_", "-").split()
        precision = ["--precision", "single"] if IS_SINGLE else []
        self.execute([BUILD / "clspai", "build", f"{name}.mtx", "-o", "m.mtx", *precision, *flags])
        return sp.csr_matrix(scipy.io.mmread(self.folder / "m.mtx"))

    def assert_same(self, m, expected):
        """One pattern, and values that agree to rounding, row by row."""
        assert np.array_equal(m.indptr, expected.indptr) and np.array_equal(m.indices, expected.indices)
        assert np.all(abs(m - expected).max(axis=1).toarray() <= self.rounding * abs(expected).max(axis=1).toarray())


def with_random_values(pattern, generator):
    a = sp.csr_matrix(pattern, dtype=complex if IS_COMPLEX else float)
    a.data = -generator.uniform(0.1, 1, a.nnz) * (np.exp(0.2j * generator.random(a.nnz)) if IS_COMPLEX else 1)
    return a


def with_dominant_diagonal(a, margin):
    return a + sp.diags(margin * np.ravel(abs(a).sum(axis=1)) + 1e-3)


def hermitian_grid(width, height, generator):
    along, across = sp.eye(width, k=-1), sp.eye(height, k=-1)
    pattern = sp.kron(sp.eye(height), along, "csr") + sp.kron(across, sp.eye(width), "csr")
    lower = with_random_values(pattern, generator)
    return with_dominant_diagonal(lower + lower.conj().T, 1.0)


def uneven_band(order, generator):
    """Neither its values nor its pattern are symmetric."""
    rows = np.repeat(np.arange(order), 3)
    columns = np.clip(rows + generator.choice([-7, -4, -2, -1, 1, 3, 6], rows.size), 0, order - 1)
    pattern = sp.csr_matrix((np.ones(rows.size), (rows, columns)))
    return with_dominant_diagonal(with_random_values(sp.tril(pattern, -1) + sp.triu(pattern, 1), generator), 1.05)


@pytest.fixture(scope="session")
def petsc(tmp_path_factory):
    petsc, generator = Petsc(tmp_path_factory.mktemp("petsc")), np.random.default_rng(1)
    grid, band = hermitian_grid(6, 40, generator), uneven_band(240, generator)
    petsc.add("grid", grid)
    petsc.add("negative", -grid)
    petsc.add("othergrid", hermitian_grid(6, 40, generator))
    petsc.add("square", hermitian_grid(32, 32, generator))
    petsc.add("band", band)
    petsc.add("otherband", with_dominant_diagonal(with_random_values(band - sp.diags(band.diagonal()), generator), 1.1))
    scales = sp.diags(10 ** generator.uniform(-1, 1, 240))
    petsc.add("skewed", scales @ band)
    petsc.add("skewedgrid", scales @ grid @ scales)
    return petsc
