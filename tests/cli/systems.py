"""Small systems, and files of them."""

import json

import numpy as np
import scipy.io
import scipy.sparse as sp


def band(n, *values):
    """The tridiagonal matrix with these three values."""
    return sp.diags(values, [-1, 0, 1], (n, n), dtype=np.result_type(float, *values)).tolil()


def grid(n, ends=2.0):
    """The Laplacian of an n x n grid. With ends=1 no boundary is held."""
    line = band(n, -1, 2, -1)
    line[0, 0] = line[-1, -1] = ends
    return sp.kronsum(line, line).tolil()


def write(clspai, name, values):
    """Every stored entry, exactly, under a banner that claims no symmetry."""
    values = sp.coo_matrix(values) if sp.issparse(values) else np.reshape(values, (len(values), -1))
    scipy.io.mmwrite(clspai.folder / name, values, symmetry="general", precision=17)
    return name


def read(clspai, name):
    values = scipy.io.mmread(clspai.folder / name)
    return values.toarray() if sp.issparse(values) else values.ravel()


def solve(clspai, A, b, *flags, code=0):
    """x, the report and standard error."""
    files = write(clspai, "A.mtx", A), "--rhs", write(clspai, "b.mtx", b), "-o", "x.mtx"
    done = clspai("solve", *files, *flags, "--json", code=code)
    return read(clspai, "x.mtx"), json.loads(done.stdout), done.stderr


def error(x, exact):
    return np.linalg.norm(x - exact) / np.linalg.norm(x)
