"""A hierarchy in its zip archive: build -o, --precond and check."""

import io
import zipfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from systems import band, grid, write


def saddle(n, leading):
    """With the constraints among the other rows."""
    divergence = sp.eye(n * n // 2, n * n) - sp.eye(n * n // 2, n * n, 1) + sp.eye(n * n // 2, n * n, n * n // 2)
    order = np.random.default_rng(1).permutation(n * n + n * n // 2)
    return sp.bmat([[leading, divergence.T], [divergence, None]]).tocsr()[order][:, order]


def held(a):
    """With every seventh row held, and its column kept."""
    kept = np.arange(a.shape[0]) % 7 > 0
    return sp.diags(kept * 1.0) @ a + sp.diags(~kept * 1.0)


SYSTEMS = {
    "diffusion": (grid(30), "multilevel"),
    "negative": (-grid(20), "multilevel"),
    "convection": (grid(24) + band(24 * 24, -0.4, 0.4, 0), "multilevel"),
    "singular": (sp.block_diag([grid(16, ends=1.0), grid(3, ends=1.0)]), "multilevel"),
    "held": (held(grid(20)), "multilevel"),
    "one level": (grid(6), "multilevel"),
    "stalled": (sp.diags(np.arange(1.0, 701)), "multilevel"),
    "stokes": (saddle(20, grid(20)), "schur"),
    "darcy": (saddle(20, band(400, 1, 4, 1)), "schur"),
}


def save(clspai, name, *flags):
    a, method = SYSTEMS[name]
    write(clspai, "A.mtx", a)
    write(clspai, "b.mtx", a @ np.cos(np.arange(a.shape[0])))
    return clspai.json("build", "A.mtx", "--method", method, *flags, "-o", "M.zip", "--check")


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name in sorted(parts, reverse=True):
            archive.writestr(f"folder/{name}", parts[name])


def matrix(parts, name):
    return scipy.io.mmread(io.BytesIO(parts[f"{name}.clspai.mtx"])).tocsr()


@pytest.mark.parametrize("name", ["negative", "singular", "held", "one level", "stalled"])
def test_an_unusual_hierarchy_passes_its_check(clspai, name):
    assert save(clspai, name)["check"]["passed"]


@pytest.mark.parametrize("name", ["convection", "stokes", "darcy"])
def test_a_saved_hierarchy_solves_as_a_fresh_one_and_passes_its_check_for_its_own_matrix_alone(clspai, tmp_path, name):
    a, method = SYSTEMS[name]
    built = save(clspai, name)
    assert built["check"]["passed"]
    solve = "solve", "A.mtx", "--rhs", "b.mtx", "--rtol", 1e-8
    fresh, saved = clspai.json(*solve, "--method", method), clspai.json(*solve, "--precond", "M.zip")
    for key in ["iterations", "relative_residual", "solver", "levels", "settings", "entries"]:
        assert saved[key] == fresh[key]
    assert clspai.json("check", "A.mtx", "M.zip")["check"] == built["check"]
    other = sp.csr_matrix(a, copy=True)
    other.data[other.nnz // 2] *= 1.001
    assert not clspai.json("check", write(clspai, "other.mtx", other), "M.zip", code=1)["check"]["passed"]


def test_scipy_forms_the_same_coarse_matrix_from_the_parts(clspai, tmp_path):
    assert len(save(clspai, "diffusion")["levels"]) >= 3
    parts = parts_of(tmp_path / "M.zip")
    p = matrix(parts, "level0.P")
    assert abs(p.T @ SYSTEMS["diffusion"][0] @ p - matrix(parts, "level1.A")).max() < 1e-5


def test_a_wrong_value_in_any_matrix_fails_the_check(clspai, tmp_path):
    save(clspai, "darcy")
    parts = parts_of(tmp_path / "M.zip")
    operators = [member for member in parts if member.split(".")[-3:][0] in {"A", "P", "U", "smoother", "inverse"}]
    assert len(operators) >= 8
    for member in operators:
        *lines, last = parts[member].decode().splitlines()
        row, column, value = last.split()
        damaged = "\n".join([*lines, f"{row} {column} {float(value) * 1.05}"])
        rewrite(tmp_path / "bad.zip", {**parts, member: damaged})
        reason = clspai.json("check", "A.mtx", "bad.zip", code=1)["check"]["reason"]
        assert "R A P" in reason if ".P." in member else reason.startswith(member.removesuffix(".clspai.mtx"))


def test_a_damaged_archive_is_refused_with_its_cause(clspai, tmp_path):
    save(clspai, "diffusion")
    parts = parts_of(tmp_path / "M.zip")
    rewrite(tmp_path / "repacked.zip", parts)
    assert clspai.json("solve", "A.mtx", "--precond", "repacked.zip")["solver"] == "cg"
    name = "level1.P.clspai.mtx"
    others = {member: text for member, text in parts.items() if member != name}
    for damaged, cause in [
        (others, "but the archive holds"),
        ({**others, "spare.clspai.mtx": parts[name]}, "lacks its part level1.P"),
        ({**others, name: parts["level0.P.clspai.mtx"]}, "does not fit the others"),
        ({**others, name: parts[name][:-200]}, f"{name}: line"),
        ({"M.mtx": parts["M.mtx"]}, "only heads a preconditioner"),
    ]:
        rewrite(tmp_path / "bad.zip", damaged)
        assert cause in clspai.error("check", "A.mtx", "bad.zip", code=3)
    rewrite(tmp_path / "bad.zip", {**others, name: parts["level0.P.clspai.mtx"]})
    assert "does not fit" in clspai.error("solve", "A.mtx", "--precond", "bad.zip", code=3)
    assert "900" in clspai.error("solve", "gen:grid7:4", "--precond", "M.zip", code=3)
    assert "but A is 64 x 64" in clspai.error("check", "gen:grid7:4", "M.zip", code=3)
    assert "unzip it" in clspai.error("info", "M.zip", code=3)
    assert "would overwrite" in clspai.error("solve", "A.mtx", "-o", "M.zip", code=2)
    assert "would overwrite" in clspai.error("bench", "--csv", "M.zip", "A.mtx", code=2)


@pytest.mark.parametrize("flags", ["-o M.mtx", "-o -", "-o M.zip.gz", "--plot M.svg", "--residual"])
def test_what_needs_one_matrix_is_refused_before_any_work(deviceless, tmp_path, flags):
    assert flags.split()[0] in deviceless.error("build", "missing.mtx", "--method", "schur", *flags.split(), code=2)
    assert not list(tmp_path.iterdir())


def test_the_zip_of_one_matrix_is_still_one_matrix(clspai, tmp_path, sample):
    clspai("build", sample, "-o", "M.zip")
    assert list(parts_of(tmp_path / "M.zip")) == ["M"]
    assert clspai.json("check", sample, "M.zip")["method"] == "spai"
    assert "one matrix" in clspai.error("check", sample, "M.zip", "--method", "multilevel", code=3)
