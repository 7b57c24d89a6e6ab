import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

import clspai


def assert_products_match(M, tolerance=1e-12):
    m = M.tocsr().toarray()
    real = np.random.default_rng(1).standard_normal((len(m), 6))
    for block in (real, real[:, :3] + 1j * real[:, 3:]):
        for x in (block[:, 0], block[:, :1], block, block[:, :0]):
            for operator, matrix in ((M, m), (M.T, m.T), (M.H, m.conj().T), (M.T.H, m.conj())):
                assert (operator @ x).shape == x.shape
                assert_allclose(operator @ x, matrix @ x, atol=tolerance)
        assert_allclose(M.rmatvec(block[:, 0]), m.conj().T @ block[:, 0], atol=tolerance)
        assert_allclose(M.rmatmat(block), m.conj().T @ block, atol=tolerance)


def test_products_are_those_of_the_exported_matrix(A):
    assert_products_match(clspai.preconditioner(A, "spai"))
    assert_products_match(clspai.preconditioner(A + 0.5j * A.T, "spai"))


def test_a_single_m_keeps_the_vectors_precision(A):
    M = clspai.preconditioner(A, "spai", precision="single")
    assert M.dtype == M.tocsr().dtype == (M @ np.ones(64, "f4")).dtype == np.float32
    assert (M @ np.ones(64)).dtype == np.float64
    assert_products_match(M, 1e-5)


@pytest.mark.parametrize("sign", [1, -1])
def test_fsai_exports_m_and_its_factor(definite, sign):
    M = clspai.preconditioner(sign * definite, "fsai")
    G = M.factor().toarray()
    assert not np.triu(G, 1).any()
    assert_allclose(np.diag(G @ definite @ G.T), 1)
    assert_allclose(M.tocsr().toarray(), sign * G.T @ G, atol=1e-14)
    assert_products_match(M)


def test_the_default_method_follows_the_matrix(A, definite):
    assert clspai.preconditioner(definite).stats["method"] == "fsai"
    assert clspai.preconditioner(A).stats["method"] == "spai"


def test_options_and_stats_have_the_command_lines_names(A):
    M = clspai.preconditioner(A, "spai", adaptive=np.True_, eps=np.float32(0.25), max_entries=np.int64(9), step=None)
    stats = M.stats
    assert stats["settings"] == "--method spai --side left --max-entries 9 --adaptive --eps 0.25 --step 5"
    assert stats["fill"] == M.tocsr().nnz / A.nnz
    assert stats["rows"] == sum(stats["rows_by_kernel"].values()) == 64
    assert stats["seconds"]["setup"] > 0


def test_a_pattern_is_a_matrix_or_a_file(A, tmp_path):
    wide = clspai.preconditioner(A, "spai", power=2)
    wide.save(tmp_path / "M.mtx")
    zeros = wide.tocsr()
    zeros.data[:] = 0
    for pattern in (zeros, tmp_path / "M.mtx"):
        M = clspai.preconditioner(A, "spai", pattern=pattern)
        assert_allclose(M.tocsr().toarray(), wide.tocsr().toarray())
        assert M.check(A)


def test_a_refresh_fits_new_values_and_refuses_a_new_pattern(A):
    M = clspai.preconditioner(A, "spai")
    before = M.tocsr().toarray()
    M.refresh(2 * A.tocsc())
    with pytest.raises(clspai.UnsuitableError, match="pattern"):
        M.refresh(A @ A)
    assert_allclose(M.tocsr().toarray(), before / 2)


def test_the_check_passes_only_for_the_right_matrix(A):
    M = clspai.preconditioner(A, "spai")
    check = M.check(A)
    assert check.passed is True
    assert check.residual == pytest.approx(np.linalg.norm(M @ A.toarray() - np.eye(64)))
    assert (check.rows, M.check(A, rows=5).rows) == (64, 5)
    assert not M.check(1.001 * A)


def test_m_travels_by_file_and_not_by_pickle(definite, tmp_path):
    M = clspai.preconditioner(-definite, "fsai")
    M.save(tmp_path / "G.mtx.gz")
    assert_allclose(clspai.load(tmp_path / "G.mtx.gz").tocsr().toarray(), M.tocsr().toarray())
    with pytest.raises(TypeError, match="save"):
        pickle.dumps(M)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"colour": 1}, ValueError, "unknown option 'colour'"),
        ({"power": 1.5}, ValueError, "whole number"),
        ({"method": "spai\0"}, ValueError, "null character"),
        ({"method": "fsai"}, ValueError, "spai"),
        ({"pattern": "absent.mtx"}, OSError, "absent.mtx"),
        ({"device": "no such name"}, RuntimeError, "no such name"),
        ({"kernel": "scratch", "memory": 1}, MemoryError, "memory"),
    ],
)
def test_an_error_is_ours_and_a_builtin_with_the_librarys_message(A, options, kind, message):
    with pytest.raises(kind, match=message) as caught:
        clspai.preconditioner(A, **{"method": "spai", **options})
    assert isinstance(caught.value, clspai.Error)


@pytest.mark.parametrize("shape", [(2, 3), (3, 3)])
def test_a_matrix_with_no_inverse_is_unsuitable(shape):
    with pytest.raises(clspai.UnsuitableError):
        clspai.preconditioner(sp.csr_array(shape))


def test_a_notice_is_a_warning_at_the_callers_line(A):
    with pytest.warns(clspai.Notice, match="kept only the largest") as caught:
        clspai.preconditioner(A, "spai", max_entries=3)
    assert [warning.filename for warning in caught] == [__file__]


def test_none_keeps_the_default_method(A):
    assert clspai.preconditioner(A, None).stats["settings"] == clspai.preconditioner(A).stats["settings"]


def test_a_sample_larger_than_m_checks_every_row(A):
    assert clspai.preconditioner(A, "spai").check(A, rows=2**64 + 1).rows == A.shape[0]


@pytest.mark.filterwarnings("error")
def test_auto_blames_no_scaling_for_a_pattern_of_the_wrong_size(A):
    with pytest.raises(clspai.UnsuitableError, match="the pattern is 3 x 3"):
        clspai.preconditioner(A, pattern=np.eye(3))


def test_a_single_m_does_not_lower_the_precision_of_a_solve(A):
    M, b = clspai.preconditioner(A, "spai", precision="single"), np.ones(A.shape[0])
    assert clspai.solve(A, b, M=M, precision="single")[1].rtol == 1e-4
    x, result = clspai.solve(A, b, M=M)
    assert result.apply_precision == "single" and np.linalg.norm(b - A @ x) <= 1e-8 * np.linalg.norm(b)


def test_a_refreshed_m_is_checked_on_its_own_scaling(A, tmp_path):
    M = clspai.preconditioner(A)
    assert "--scale match" in M.stats["settings"]
    B = A.copy()
    B.data *= np.random.default_rng(1).uniform(0.5, 2, B.nnz)
    M.refresh(B)
    assert M.check(B)
    assert not M.check(A)
    M.save(tmp_path / "M.mtx.gz")
    assert clspai.load(tmp_path / "M.mtx.gz").check(B)
