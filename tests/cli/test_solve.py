import contextlib
import csv
import os
import pty

import numpy as np
import pytest
import scipy.io
import scipy.sparse

DEFINITE, SKEWED = "gen:grid7:6", "gen:grid7:6:0.3"


def model(clspai, name):
    clspai("gen", name, "-o", "A.mtx")
    return scipy.io.mmread(clspai.folder / "A.mtx").tocsr()


def write(clspai, name, values):
    values = values if scipy.sparse.issparse(values) else np.reshape(values, (-1, 1))
    scipy.io.mmwrite(clspai.folder / name, values, precision=17, symmetry="general")
    return name


def solution(clspai):
    return scipy.io.mmread(clspai.folder / "x.mtx").ravel()


def residual(clspai, a, b=None):
    b = np.ones(a.shape[0]) if b is None else b
    return np.linalg.norm(b - a @ solution(clspai)) / np.linalg.norm(b)


@pytest.mark.parametrize(
    ("problem", "flags", "solver"),
    [
        (DEFINITE, "", "cg"),
        (SKEWED, "", "bicgstab"),
        (DEFINITE, "--method fsai", "cg"),
        (DEFINITE, "--method jacobi", "cg"),
        (DEFINITE, "--method none", "cg"),
        (DEFINITE, "--method spai", "bicgstab"),
        (SKEWED, "--method jacobi", "bicgstab"),
        (SKEWED, "--method spai --solver gmres --restart 5", "gmres"),
    ],
)
def test_the_written_solution_meets_the_tolerance(clspai, problem, flags, solver):
    result = clspai.json("solve", problem, "-o", "x.mtx", *flags.split())
    assert (result["converged"], result["solver"], result["attempts"]) == (True, solver, 1)
    assert result["fill"] > 0 and result["seconds"]["solve"] > 0
    assert residual(clspai, model(clspai, problem)) == pytest.approx(result["relative_residual"], rel=1e-4)
    assert result["relative_residual"] <= 1e-8


@pytest.mark.parametrize("scale", ["1e200", "1e-200"])
def test_no_preconditioner_serves_a_matrix_of_any_size(clspai, tmp_path, scale):
    (tmp_path / "A.mtx").write_text(
        f"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 {scale}\n2 2 {2 * float(scale)}\n"
    )
    assert clspai.json("solve", "A.mtx", "--method", "none")["iterations"] == 2


def test_a_negative_definite_system_takes_cg_and_as_many_iterations(clspai):
    a = -model(clspai, DEFINITE)
    result = clspai.json("solve", write(clspai, "N.mtx", a), "--method", "fsai", "-o", "x.mtx")
    assert result["solver"] == "cg" and residual(clspai, a) <= 1e-8
    assert result["iterations"] == clspai.json("solve", DEFINITE, "--method", "fsai")["iterations"]


def test_a_real_matrix_takes_a_complex_right_hand_side(clspai):
    a = model(clspai, DEFINITE)
    b = np.exp(1j * np.arange(a.shape[0]))
    clspai("solve", "A.mtx", "--rhs", write(clspai, "b.mtx", b), "-o", "x.mtx")
    assert residual(clspai, a, b) <= 1e-8


def test_single_precision_is_judged_on_the_matrix_as_given(clspai):
    a, flags = model(clspai, DEFINITE), ["--method", "jacobi", "--precision", "single", "-o", "x.mtx"]
    result = clspai.json("solve", "A.mtx", *flags)
    assert residual(clspai, a) == pytest.approx(result["relative_residual"]) and result["relative_residual"] <= 1e-4
    assert "--precision double" in clspai("solve", "A.mtx", *flags, "--rtol", "1e-9", code=1).stderr
    huge = write(clspai, "b.mtx", np.full(a.shape[0], 1e200))
    assert "single" in clspai.error("solve", "A.mtx", *flags, "--rhs", huge, code=3)


def test_falling_short_exits_with_1_advises_and_writes_an_x_to_go_on_from(clspai):
    a, flags = model(clspai, DEFINITE), ["--method", "fsai", "-o", "x.mtx"]
    done = clspai("solve", "A.mtx", *flags, "--max-iters", 8, code=1)
    assert "NOT CONVERGED" in done.stdout and "try" in done.stderr and "--max-iters" in done.stderr
    assert 1e-8 < residual(clspai, a) < 0.1
    assert clspai.json("solve", "A.mtx", *flags, "--x0", "x.mtx")["iterations"] > 0
    assert clspai.json("solve", "A.mtx", *flags, "--x0", "x.mtx")["iterations"] == 0


def test_a_zero_right_hand_side_and_a_single_unknown_work(clspai):
    result = clspai.json("solve", DEFINITE, "--rhs", write(clspai, "b.mtx", np.zeros(216)), "-o", "x.mtx")
    assert (result["iterations"], result["relative_residual"]) == (0, 0) and not solution(clspai).any()
    clspai("solve", write(clspai, "one.mtx", scipy.sparse.csr_matrix([[-4.0]])), "-o", "x.mtx")
    assert solution(clspai) == pytest.approx([-0.25])


@pytest.mark.parametrize(("problem", "method"), [(DEFINITE, "fsai"), (SKEWED, "spai")])
def test_a_saved_preconditioner_solves_as_the_built_one(clspai, problem, method):
    clspai("build", problem, "--method", method, "-o", "M.mtx")
    saved, built = (clspai.json("solve", problem, *flags) for flags in (["--precond", "M.mtx"], ["--method", method]))
    for key in ("method", "solver", "fill", "iterations", "relative_residual"):
        assert saved[key] == built[key]
    assert "216 rows" in clspai.error("solve", "gen:grid7:5", "--precond", "M.mtx", code=3)


def test_the_history_has_a_row_for_each_iteration_however_many_repeats(clspai):
    result = clspai.json("solve", SKEWED, "--method", "spai", "--history", "h.csv", "--repeat", 2)
    rows = list(csv.DictReader((clspai.folder / "h.csv").read_text().splitlines()))
    assert [int(row["iteration"]) for row in rows] == list(range(result["iterations"] + 1))
    assert float(rows[0]["relative_residual"]) == 1
    assert float(rows[-1]["relative_residual"]) == pytest.approx(result["relative_residual"], rel=1e-3)


def test_progress_shows_on_a_terminal_only(clspai):
    assert "iteration" not in clspai("solve", DEFINITE).stderr
    reader, terminal = pty.openpty()
    clspai("solve", DEFINITE, stderr=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError), os.fdopen(reader, "rb", buffering=0) as stream:
        while piece := stream.read(4096):
            shown += piece
    assert b"iteration 0" in shown and shown.endswith(b"\r\x1b[K")


def test_cg_with_an_unsymmetric_preconditioner_is_warned_of(clspai):
    done = clspai("solve", DEFINITE, "--method", "spai", "--solver", "cg", "--max-iters", 1, code=1)
    assert "CG needs a Hermitian M" in done.stderr


def test_cg_takes_a_hermitian_preconditioner_from_elsewhere_with_no_warning(clspai):
    m = write(clspai, "M.mtx", scipy.sparse.diags([0.1, 1, 0.1], [-1, 0, 1], (216, 216)))
    assert "Hermitian" not in clspai("solve", DEFINITE, "--precond", m, "--solver", "cg").stderr


@pytest.mark.parametrize("solver", ["cg", "bicgstab", "gmres"])
def test_no_iterations_keep_the_guess_and_no_tolerance_ends_at_rounding(clspai, solver):
    flags = ["solve", DEFINITE, "--method", "jacobi", "--solver", solver]
    result = clspai.json(*flags, "--max-iters", 0, code=1)
    assert (result["outcome"], result["iterations"], result["relative_residual"]) == ("iteration limit", 0, 1)
    result = clspai.json(*flags, "--rtol", 0, code=1)
    assert result["outcome"] == "stagnation" and result["relative_residual"] < 1e-14


def test_wrong_files_are_refused_and_inputs_are_not_overwritten(clspai):
    b = write(clspai, "b.mtx", np.ones(5))
    assert "has 5 values, but the matrix has 216 rows" in clspai.error("solve", DEFINITE, "--rhs", b, code=3)
    assert "overwrite" in clspai.error("solve", DEFINITE, "--rhs", b, "-o", b, code=2)
    assert "overwrite" in clspai.error("solve", DEFINITE, "--x0", b, "--history", b, code=2)
    assert "both" in clspai.error("solve", DEFINITE, "-o", "x", "--history", "x", code=2)
    assert "cannot write" in clspai.error("solve", DEFINITE, "--history", "missing/h.csv", code=3)
    assert "square" in clspai.error("solve", b, code=3)


@pytest.mark.parametrize(("name", "solver"), [("1138_bus", "cg"), ("jpwh_991", "bicgstab"), ("orsirr_1", "gmres")])
def test_real_systems_are_solved(clspai, matrices, name, solver):
    path = matrices / f"{name}.mtx.gz"
    a = scipy.io.mmread(str(path)).tocsr()
    b = a @ np.ones(a.shape[0])
    clspai("solve", path, "--rhs", write(clspai, "b.mtx", b), "--method", "jacobi", "--solver", solver, "-o", "x.mtx")
    assert residual(clspai, a, b) <= 1e-8


def test_several_right_hand_sides_give_as_many_columns_of_x(clspai):
    a = model(clspai, DEFINITE)
    b = np.random.default_rng(1).standard_normal((a.shape[0], 5)) * [1, 0, 1e30, 1e-30, 1]
    np.savetxt(clspai.folder / "b.txt", b)
    result = clspai.json("solve", "A.mtx", "--rhs", "b.txt", "-o", "x.mtx", "--rtol", "1e-8")
    x = scipy.io.mmread(clspai.folder / "x.mtx")
    assert (np.linalg.norm(b - a @ x, axis=0) <= 1e-8 * np.linalg.norm(b, axis=0)).all()
    assert [column["iterations"] > 0 for column in result["columns"]] == [True, False, True, True, True]
    assert result["relative_residual"] == max(column["relative_residual"] for column in result["columns"])
    assert "5, of which 5 converged" in clspai("solve", "A.mtx", "--rhs", "b.txt", "--x0", "x.mtx").stdout
    assert "has 5 columns, but b has 1" in clspai.error("solve", "A.mtx", "--x0", "x.mtx", code=3)
