"""Tests of the installed package."""

import os
from pathlib import Path

import pytest

import clspai


@pytest.fixture
def A():
    """Real and nonsymmetric."""
    return clspai.read("gen:grid7:4:0.3")


@pytest.fixture
def definite():
    return clspai.read("gen:grid7:4")


@pytest.fixture
def matrices():
    if not os.environ.get("CLSPAI_SHARED"):
        pytest.skip("CLSPAI_SHARED is not set")
    return Path(os.environ["CLSPAI_SHARED"]) / "matrices"
