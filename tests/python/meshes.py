"""Small systems of the kinds that hierarchies meet."""

import itertools

import numpy as np
import scipy.sparse as sp


def line(n, free=False):
    """Second differences, with both ends held or free."""
    a = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n, n)).tolil()
    if free:
        a[0, 0] = a[-1, -1] = 1
    return a.tocsr()


def square(n, free=False):
    return sp.kronsum(line(n, free), line(n, free), "csr")


def network(n, first, second, weights):
    w = sp.csr_matrix((weights, (first, second)), (n, n))
    return (sp.diags(np.ravel((w + w.T).sum(1))) - w - w.T).tocsr()


def patchwork(n, decades):
    """Diffusion whose conductivity jumps between 8 x 8 tiles, held along one side."""
    node = np.arange(n * n).reshape(n, n)
    first, second = np.r_[node[:-1].ravel(), node[:, :-1].ravel()], np.r_[node[1:].ravel(), node[:, 1:].ravel()]
    tiles = 10 ** np.random.default_rng(1).uniform(0, decades, (8, 8))
    return network(n * n, first, second, tiles[first // n * 8 // n, first % n * 8 // n])[n:, n:]


def vortex(n, diffusion=1e-3):
    """Upwind transport round the middle of a square."""
    x, y = (np.indices((n, n)).reshape(2, -1) + 1) / (n + 1)
    back, one = sp.diags([1.0, -1.0], [0, -1], (n, n)), sp.eye(n)
    a = diffusion * (n + 1) * square(n)
    for speed, step in [(y - 0.5, sp.kron(back, one)), (0.5 - x, sp.kron(one, back))]:
        a = a + sp.diags(np.maximum(speed, 0)) @ step + sp.diags(np.maximum(-speed, 0)) @ step.T
    return a.tocsr()


def elastic(*cells, clamped=True):
    """A bar of bilinear or trilinear cells, and its nodes' coordinates."""
    d, shape = len(cells), np.array(cells) + 1
    at, corners = np.indices(shape).reshape(d, -1).T, np.array(list(itertools.product((0, 1), repeat=d)))
    cell = 0
    for point in 0.5 + (corners - 0.5) / np.sqrt(3):
        hat = np.where(corners, point, 1 - point)
        g = (2 * corners - 1) * hat.prod(1, keepdims=True) / hat
        cell = (
            cell
            + np.multiply.outer(g, g)
            + np.einsum("aj,bi->aibj", g, g)
            + np.einsum("ak,bk,ij->aibj", g, g, np.eye(d))
        )
    nodes = np.ravel_multi_index((at[(at < cells).all(1)][:, None] + corners).T, shape).T
    unknowns = (nodes[:, :, None] * d + np.arange(d)).reshape(len(nodes), -1)
    size = unknowns.shape[1]
    a = sp.csr_matrix((np.tile(cell.ravel(), len(nodes)), (unknowns.repeat(size), np.tile(unknowns, size).ravel())))
    held = shape[1:].prod() * clamped
    return a[held * d :, held * d :], at[held:].astype(float)


def flow_blocks(n):
    """On staggered cells in a closed square: the velocities' Laplacian, and the divergence."""
    along = line(n) + sp.diags(np.r_[1.0, np.zeros(n - 2), 1.0])
    step, one = sp.diags([1.0, -1.0], [0, -1], (n, n - 1)), sp.eye(n)
    k = sp.block_diag([sp.kronsum(along, line(n - 1)), sp.kronsum(line(n - 1), along)])
    return k.tocsr(), sp.hstack([sp.kron(step, one), sp.kron(one, step)], "csr")


def saddle(k, b, c=None):
    return sp.bmat([[k, b.T], [b, c]], "csr")
