"""Matrices as assembly leaves them: held rows, asymmetry from rounding, one stored triangle."""

import numpy as np
import pytest
import scipy.sparse as sp
from systems import band, grid, read, write


def with_held_rows(A, rows, diagonal=1.0):
    """The rows' columns stay."""
    A = A.tolil(copy=True)
    A[rows, :] = 0
    A[rows, rows] = diagonal
    return A


def rounded(A, size=5e-7):
    A = sp.csr_matrix(A, copy=True)
    A.data *= 1 + size * np.random.default_rng(1).uniform(-1, 1, A.nnz)
    return A


HELD = [0, 3, 17, 18, 35]


@pytest.mark.parametrize("flags", [[], ["--adaptive"], ["--scale", "diag", "--power", "2"]])
@pytest.mark.parametrize(("sign", "diagonal"), [(1, 1), (-1, 1e-9), (1, 0)])
def test_fsai_decouples_held_and_empty_rows(clspai, sign, diagonal, flags):
    A = rounded(with_held_rows(sign * grid(6), HELD, diagonal))
    report = clspai.json("build", write(clspai, "A.mtx", A), "--method", "fsai", "--check", "-o", "G.mtx", *flags)
    G = read(clspai, "G.mtx")
    coupling = G - np.diag(np.diag(G))
    assert report["check"]["passed"]
    assert report["negative_definite"] == (sign < 0)
    assert np.diag(G).all()
    assert not coupling[HELD].any()
    assert not coupling[:, HELD].any()


def test_fsai_refuses_more_than_rounding(clspai):
    A = write(clspai, "A.mtx", rounded(grid(6), 1e-4))
    assert "needs a symmetric matrix" in clspai.error("build", A, "--method", "fsai", code=3)


@pytest.mark.parametrize("triangle", [sp.triu, sp.tril])
def test_one_triangle_is_mirrored_on_request(clspai, triangle):
    half = write(clspai, "half.mtx", triangle(grid(4)))
    assert "--symmetric" in clspai("info", half).stderr
    whole = clspai.json("info", half, "--symmetric")
    assert whole == clspai.json("info", write(clspai, "whole.mtx", grid(4)))
    assert whole == clspai.json("info", "whole.mtx", "--symmetric")
    clspai("build", half, "--symmetric", "--method", "fsai", "--check", "-o", "G.mtx")
    clspai("check", half, "G.mtx", "--symmetric")
    clspai("check", "whole.mtx", "G.mtx")


def test_a_complex_triangle_is_mirrored_either_way(deviceless):
    half = write(deviceless, "half.mtx", band(3, 0, 4, 1j))
    for flag, lower in (("--symmetric", 1j), ("--hermitian", -1j)):
        deviceless("gen", half, flag, "-o", "whole.mtx")
        assert (read(deviceless, "whole.mtx") == band(3, lower, 4, 1j).toarray()).all()
    assert "stores both" in deviceless.error(
        "info", write(deviceless, "A.mtx", band(3, 1, 4, 2)), "--symmetric", code=3
    )


def test_jacobi_takes_a_remnant_of_rounding_for_zero(clspai):
    A = band(30, -1.5, 2, -0.5)
    A[15, 15] = 1e-17
    clspai("build", write(clspai, "A.mtx", A), "--method", "jacobi", "--check", "-o", "M.mtx")
    assert read(clspai, "M.mtx")[15, 15] == 1
    # The same entry, where it comes of the units, is inverted.
    units = sp.diags(np.where(np.arange(30) == 15, 1e-17, 1))
    clspai("build", write(clspai, "A.mtx", band(30, -1, 2, -1) @ units), "--method", "jacobi", "--check", "-o", "M.mtx")
    assert read(clspai, "M.mtx")[15, 15] == pytest.approx(5e16)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["1 1 1"], "has 1 rows"),
        (["1 1 1", "1 1 1"], "each row once"),
        (["1 1 1", "3 1 1"], "each row once"),
        (["1 0 1"], "positive"),
        (["1 1"], "positive"),
    ],
)
def test_a_damaged_scaling_in_a_saved_m_is_refused(deviceless, tmp_path, lines, cause):
    comments = "".join(f"% clspai scaling: {line}\n" for line in lines)
    (tmp_path / "M.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n{comments}2 2 1\n1 1 1\n")
    assert cause in deviceless.error("info", "M.mtx", code=3)


def test_a_singular_m_or_a_is_named(clspai):
    A = write(clspai, "A.mtx", sp.csr_matrix([[0.0, 1, 0], [1, 0, 1], [0, 1, 1]]))
    assert "M singular" in clspai("build", A, "--method", "isai").stderr
    A = write(clspai, "A.mtx", sp.csr_matrix([[1.0, 2], [2, 4]]))
    assert "rank deficient, so A may be singular" in clspai("build", A, "--check").stderr
