"""Other programs' files, from the command line to x. tests/io/test_tables.c has the kinds."""

import pytest
from numpy.testing import assert_allclose
from systems import read

TRIPLETS = "1 1 2\n2 1 1\n2 2 4\n3 3 5\n"
SYSTEM = "%%MatrixMarket matrix coordinate real general\n%%AMGX rhs\n3 3 4\n" + TRIPLETS + "3\n2\n9\n15\n"


@pytest.mark.parametrize(
    ("a", "b", "x", "notice"),
    [
        (SYSTEM, None, [1, 2, 3], "AMGX"),
        (SYSTEM, "0\n4.0\n2.0\n5.0\n", [2, 0, 1], "heading"),
        (TRIPLETS, "node,u,v\n1,2,4\n2,9,2\n3,15,5\n", [1, 2, 2, 0, 3, 1], "index"),
    ],
)
def test_a_solve_takes_them_as_meant_and_says_how(clspai, tmp_path, a, b, x, notice):
    (tmp_path / "A").write_text(a)
    (tmp_path / "b").write_text(b or "")
    done = clspai("solve", "A", *(["--rhs", "b"] if b else []), "--method", "jacobi", "-o", "x.mtx")
    assert notice in done.stderr
    assert_allclose(read(clspai, "x.mtx"), x, atol=1e-8)


def test_a_matrix_without_a_banner_is_not_overwritten(deviceless, tmp_path):
    (tmp_path / "A.txt").write_text(TRIPLETS)
    assert "would overwrite" in deviceless.error("bench", "--csv", "A.txt", "gen:grid7:2", code=2)
    assert (tmp_path / "A.txt").read_text() == TRIPLETS
