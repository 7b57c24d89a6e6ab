"""Whatever holds the numbers, M and its products are the same, and the caller's arrays stay as they were."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import clspai

DENSE = np.array([[4, 1, 0, 0], [2, 5, 1, 0], [0, 3, 6, 2], [0, 0, 1, 7]])
INVERSE = np.linalg.inv(DENSE)
DTYPES = ["?", "i1", "u1", "i4", "u8", "f4", "f8", "g", "c8", "c16", "G"]


def exact(matrix):
    return clspai.preconditioner(matrix, "spai", power=3)


def frozen_and_strided(array):
    view = np.repeat(array, 2)[::2]
    view.flags.writeable = False
    return view


@pytest.mark.parametrize("family", ["matrix", "array"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
def test_every_format_gives_the_inverse_in_its_own_family(layout, family):
    m = exact(getattr(sp, f"{layout}_{family}")(DENSE)).tocsr()
    assert type(m) is getattr(sp, f"csr_{family}")
    assert_allclose(m.toarray(), INVERSE)


@pytest.mark.parametrize("dense", [DENSE, DENSE.tolist(), DENSE.astype("f2"), np.asfortranarray(DENSE, ">f8")])
def test_a_dense_matrix_serves_too(dense):
    assert_allclose(exact(dense).tocsr().toarray(), INVERSE)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_of_matrix_gives_a_double_m(dtype):
    dense = DENSE.astype(dtype)
    M = exact(sp.csr_array(dense))
    assert M.dtype == (complex if dense.dtype.kind == "c" else float)
    assert_allclose(M @ dense, np.eye(4), atol=1e-12)


@pytest.mark.parametrize("dtype", [*DTYPES, "f2", ">f8"])
def test_every_type_of_vector_is_multiplied(dtype):
    x = frozen_and_strided(np.array([1, 0, 1, 1], dtype))
    assert_allclose(exact(DENSE) @ x, INVERSE @ [1, 0, 1, 1])


@pytest.mark.parametrize("types", [("i4", "i4"), ("i8", "i8"), ("i8", "i4")])
def test_unsorted_duplicated_strided_read_only_rows_are_taken_and_left_alone(types):
    given = np.array([0, 3, 4], types[0]), np.array([1, 0, 1, 1], types[1]), np.array([1.0, 2.0, 3.0, 5.0])
    A = sp.csr_array((2, 2))
    A.indptr, A.indices, A.data = map(frozen_and_strided, given)
    assert_allclose(exact(A).tocsr().toarray(), np.linalg.inv([[2, 4], [0, 5]]), atol=1e-15)
    for now, before in zip((A.indptr, A.indices, A.data), given, strict=True):
        assert_array_equal(now, before)


def test_duplicates_stay_in_the_callers_coo():
    A = sp.coo_array(([1.0, 2.0, 3.0], ([1, 0, 1], [1, 0, 1])))
    assert_allclose(exact(A) @ [2, 4], [1, 1])
    assert A.data.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("indptr", [0, 1], "lengths"),
        ("indptr", [0, 1, 900], "lengths"),
        ("indptr", [0, 900, 2], "must not decrease"),
        ("data", [1.0], "lengths"),
        ("indices", [0, 2], "out of range"),
        ("data", [1.0, np.nan], "NaN"),
    ],
)
def test_a_malformed_matrix_is_refused(field, value, message):
    A = sp.csr_array(np.eye(2))
    setattr(A, field, np.array(value))
    with pytest.raises(clspai.InputError, match=message):
        exact(A)


def test_what_has_no_numbers_is_a_type_error():
    for wrong in (None, "A.mtx", exact(DENSE), [["a"]]):
        with pytest.raises(TypeError, match="clspai"):
            exact(wrong)
