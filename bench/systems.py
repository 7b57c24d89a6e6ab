"""Ill-conditioned systems of the kinds that simulations bring, each of about a given number of rows."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.spatial import Delaunay, cKDTree

# A, and its nodes' coordinates where they give the rigid body modes.
System = tuple[Any, Any]


def lattice(shape: tuple[int, ...], jitter: float = 0) -> Any:
    """A row for each point, the last axis fastest. Only the inner points are moved."""
    points = np.indices(shape).reshape(len(shape), -1).T
    is_inner = (points > 0) & (points < np.array(shape) - 1)
    return points + is_inner * np.random.default_rng(1).uniform(-jitter, jitter, points.shape)


def kuhn_cells(shape: tuple[int, ...]) -> Any:
    """Each box of the lattice as one simplex for each order of the axes."""
    number = np.arange(math.prod(shape)).reshape(shape)
    strides = np.array(number.strides) // number.itemsize
    corners = number[(slice(-1),) * len(shape)].reshape(-1, 1)
    orders = itertools.permutations(range(len(shape)))
    return np.vstack([corners + np.cumsum([0, *strides[list(order)]]) for order in orders])


def random_field(points: Any, waves: float) -> Any:
    """Smooth, of variance 1, with about that many waves across the points."""
    generator, width = np.random.default_rng(2), np.ptp(points, axis=0).max()
    vectors = generator.normal(0, 2 * np.pi * waves / width, (8, points.shape[1]))
    return sum(np.cos(points @ vector + generator.uniform(0, 2 * np.pi)) for vector in vectors) / 2


def linear_elements(points: Any, cells: Any) -> tuple[Any, Any]:
    """The gradients of the hat functions, as [cell, corner, axis], and each cell's volume times its material's value:
    1 in the bulk and 1000 in the inclusions."""
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    gradients = np.linalg.inv(edges).transpose(0, 2, 1)
    material = np.where(random_field(points[cells].mean(axis=1), 2) > 0.5, 1e3, 1)
    weights = material * abs(np.linalg.det(edges)) / math.factorial(points.shape[1])
    return np.concatenate([-gradients.sum(axis=1, keepdims=True), gradients], axis=1), weights


def assemble(unknowns: Any, elements: Any, is_free: Any) -> Any:
    rows, columns = np.broadcast_arrays(unknowns[:, :, None], unknowns[:, None, :])
    a = sp.csr_matrix((elements.ravel(), (rows.ravel(), columns.ravel())))[is_free][:, is_free]
    return (a + a.T) / 2


def conduction(points: Any, cells: Any) -> System:
    gradients, weights = linear_elements(points, cells)
    return assemble(cells, np.einsum("c,cia,cja->cij", weights, gradients, gradients), points[:, 0] > 0), None


def triangles(rows: int) -> System:
    """Heat in the plane, on a Delaunay mesh, held along one edge."""
    points = lattice((round(rows**0.5),) * 2, 0.4)
    return conduction(points, Delaunay(points).simplices)


def tetrahedra(rows: int) -> System:
    """Heat in a cube, held on one face."""
    shape = (round(rows ** (1 / 3)),) * 3
    return conduction(lattice(shape, 0.15), kuhn_cells(shape))


def elasticity(rows: int) -> System:
    """A clamped bar of tetrahedra, with Poisson's ratio 0.3. Its rows are long, so it has a quarter as many."""
    side = max(3, round((rows / 48) ** (1 / 3)))
    shape = (4 * side, side, side)
    points, cells = lattice(shape, 0.15), kuhn_cells(shape)
    gradients, weights = linear_elements(points, cells)
    products = np.einsum("c,cia,cjb->ciajb", weights, gradients, gradients)
    elements = 1.5 * products + products.swapaxes(2, 4) + np.einsum("cidjd,ab->ciajb", products, np.eye(3))
    unknowns, is_free = (3 * cells[:, :, None] + np.arange(3)).reshape(-1, 12), points[:, 0] > 0
    return assemble(unknowns, elements, np.repeat(is_free, 3)), points[is_free]


def along(axis: int, matrix: Any, side: int) -> Any:
    """`matrix` applied along one axis of a cube of cells."""
    return sp.kron(sp.kron(sp.identity(side**axis), matrix), sp.identity(side ** (2 - axis)), "csr")


def differences(side: int) -> Any:
    """From the cells of a line to its inner faces."""
    return sp.diags([-1.0, 1.0], [0, 1], shape=(side - 1, side))


def layers(rows: int) -> System:
    """Darcy flow by finite volumes: log-normal permeability, 100 times as strong along one axis, and one open face."""
    side = round(rows ** (1 / 3))
    cells = lattice((side,) * 3)
    permeability = 10 ** random_field(cells, 3)
    a = sp.diags(permeability * (cells[:, 0] == 0))
    for axis, strength in enumerate([1, 1, 100]):
        gradient = along(axis, differences(side), side)
        a = a + gradient.T @ sp.diags(2 * strength / (abs(gradient) @ (1 / permeability))) @ gradient
    return a, None


def transport(rows: int) -> System:
    """Upwind convection round a helix, at a Peclet number of 1000, held on all faces."""
    side = round(rows ** (1 / 3))
    x, y, _ = (lattice((side,) * 3) / (side - 1) - 0.5).T
    a = sp.csr_matrix((side**3, side**3))
    for axis, speed in enumerate([-2 * y, 2 * x, np.full(side**3, 0.2)]):
        for sign in (-1, 1):
            upwind = along(axis, sp.identity(side) - sp.eye(side, k=-sign), side)
            a = a + sp.diags(side / 1000 + np.maximum(sign * speed, 0)) @ upwind
    return a, None


def network(rows: int) -> System:
    """Resistors over three decades: from each node to its 4 nearest, and from 20 hubs to up to 2% of the nodes."""
    generator = np.random.default_rng(3)
    points = lattice((round(rows**0.5),) * 2, 1.5)
    order = len(points)
    hubs = np.repeat(generator.integers(order, size=20), order // (50 * np.arange(1, 21)))
    first = np.concatenate([np.repeat(np.arange(order), 4), hubs])
    second = np.concatenate(
        [cKDTree(points).query(points, 5)[1][:, 1:].ravel(), generator.integers(order, size=len(hubs))]
    )
    links = sp.csr_matrix((10 ** generator.uniform(-3, 0, len(first)), (first, second)), shape=(order, order))
    links = links + links.T
    return sp.diags(np.ravel(links.sum(axis=1)) + 1e-7) - links, None


def stokes(rows: int) -> System:
    """Creeping flow on staggered cells, in a box with an open face across each axis."""
    side = round((rows / 4) ** (1 / 3))
    step = sp.identity(side) - sp.eye(side, k=-1)
    laplacian = sum(along(axis, step.T @ step, side) for axis in range(3))
    divergence = sp.hstack([along(axis, step, side) for axis in range(3)])
    return sp.bmat([[sp.block_diag([laplacian] * 3), divergence.T], [divergence, None]]), None


GENERATORS: dict[str, Callable[[int], System]] = {
    each.__name__: each for each in (triangles, tetrahedra, layers, transport, elasticity, network, stokes)
}
