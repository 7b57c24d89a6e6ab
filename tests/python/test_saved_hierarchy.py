import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

import clspai


def test_a_refreshed_hierarchy_is_checked_saved_and_loaded(tmp_path):
    A = clspai.read("gen:grid7:8")
    M = clspai.preconditioner(A, "multilevel")
    assert M.check(A).passed
    scale = sp.diags(np.linspace(1, 3, 512))
    B = (scale @ A @ scale).tocsr()
    assert "level0.A" in M.check(B).reason
    M.refresh(B)
    assert M.check(B).passed
    M.save(tmp_path / "M.zip")
    loaded, x = clspai.load(tmp_path / "M.zip"), np.cos(np.arange(512))
    assert loaded.stats["levels"] == M.stats["levels"]
    assert loaded.check(B, rows=20).passed
    assert_array_equal(loaded @ x, M @ x)
    assert_array_equal(loaded.H @ x, M.H @ x)
    with pytest.raises(clspai.ArgumentError, match="cannot be refreshed"):
        loaded.refresh(B)
    with pytest.raises(clspai.ArgumentError, match=r"must end in \.zip"):
        M.save(tmp_path / "M.mtx")
    with pytest.raises(clspai.UnsuitableError, match="no entries of its own"):
        clspai.read(tmp_path / "M.zip")
