"""Hierarchies solve in few iterations, on the systems that they are for and on those that break other codes."""

import numpy as np
import pytest
import scipy.sparse as sp
from meshes import elastic, flow_blocks, line, network, patchwork, saddle, square, vortex

import clspai

pytestmark = pytest.mark.filterwarnings("ignore::clspai.Notice")


def random(n, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, n)


def solve(a, rtol=1e-6, **options):
    """For a b in the range of A, with smooth parts as well as rough ones. SciPy confirms the residual."""
    b = a @ (random(a.shape[0]) + 100 * np.sin(np.linspace(0, 2, a.shape[0]))).astype(a.dtype)
    x, result = clspai.solve(a, b, rtol=rtol, **{"method": "multilevel", "max_iters": 300} | options)
    assert result.converged
    assert np.linalg.norm((b - a @ x) / abs(b).max()) <= 1.01 * rtol * np.linalg.norm(b / abs(b).max())
    return result


def congruent(a, d):
    return (sp.diags(np.conj(d)) @ a @ sp.diags(d)).tocsr()


def with_held_rows(scale, keeps_columns):
    a = square(40, free=True)
    free = sp.diags((np.arange(1600) % 40 > 0) * 1.0)
    return (free @ a @ (sp.eye(1600) if keeps_columns else free) + scale * (sp.eye(1600) - free)).tocsr()


def with_hubs(n):
    """A grid, and three nodes that are tied to a half, a tenth and a fiftieth of it."""
    taps = [np.arange(k, n * n, step) for k, step in enumerate([2, 10, 50])]
    hubs = np.concatenate([np.full(len(t), n * n + k) for k, t in enumerate(taps)])
    wires = network(n * n + 3, hubs, np.concatenate(taps), 10 ** random(len(hubs)) / 100)
    return (sp.block_diag([square(n), sp.csr_matrix((3, 3))]) + wires).tocsr()


def expander(n):
    ends = np.random.default_rng(2).integers(0, n, (2, 5 * n))
    return network(n, *ends, np.ones(5 * n)) + 1e-6 * sp.eye(n)


PITFALLS = {
    "one row": lambda: sp.csr_matrix([[3.0]]),
    "a small diagonal": lambda: sp.diags(2 + random(50)).tocsr(),
    "a large diagonal": lambda: sp.diags(10 ** (9 * random(50000))).tocsr(),
    "a diagonal of both signs": lambda: sp.diags(random(5000)).tocsr(),
    "many small parts": lambda: sp.kron(sp.eye(2000), line(4), "csr"),
    "many small singular parts": lambda: sp.kron(sp.diags(2 + random(1000)), line(5, free=True), "csr"),
    "a few singular parts": lambda: sp.kron(sp.diags(2 + random(5)), square(20, free=True), "csr"),
    "no strong couplings": lambda: square(50) + 1000 * sp.eye(2500),
    "positive couplings": lambda: abs(square(50)),
    "a mass matrix": lambda: sp.kron(*[sp.diags([1.0, 4.0, 1.0], [-1, 0, 1], (50, 50))] * 2, "csr"),
    "couplings of random signs": lambda: congruent(square(50), np.sign(random(2500))),
    "negative definite": lambda: -square(50),
    "singular": lambda: square(50, free=True) / 3,
    "singular and negative": lambda: -square(50, free=True),
    "singular and small": lambda: square(8, free=True),
    "empty rows": lambda: with_held_rows(0, keeps_columns=False),
    "rows held by 1": lambda: with_held_rows(1, keeps_columns=False),
    "rows held by -1e-20": lambda: with_held_rows(-1e-20, keeps_columns=False),
    "rows held by 1, with their columns": lambda: with_held_rows(1, keeps_columns=True),
    "rows held by 1e200, with their columns": lambda: with_held_rows(1e200, keeps_columns=True),
    "a penalty of 1e30": lambda: square(40, free=True) + sp.diags(1e30 * (np.arange(1600) < 40)),
    "a penalty of 1e100": lambda: square(40, free=True) + sp.diags(1e100 * (np.arange(1600) < 40)),
    "tiny values": lambda: 1e-200 * square(40),
    "huge values": lambda: 1e200 * square(40),
    "a long line": lambda: line(20000),
    "ten decades of contrast": lambda: patchwork(64, 10),
    "anisotropy": lambda: sp.kronsum(line(50), 1e-5 * line(50), "csr"),
    "hubs": lambda: with_hubs(60),
    "a star": lambda: network(5000, np.zeros(4999, int), np.arange(1, 5000), 2 + random(4999)) + 1e-4 * sp.eye(5000),
    "a graph with no geometry": lambda: expander(5000),
    "convection": lambda: vortex(60),
}


@pytest.mark.parametrize("coarsen", ["split", "aggregate"])
@pytest.mark.parametrize("name", PITFALLS)
def test_what_breaks_other_codes_solves_in_few_iterations(name, coarsen):
    assert solve(PITFALLS[name](), 1e-8, coarsen=coarsen).iterations <= (25 if coarsen == "split" else 50)


@pytest.mark.parametrize("smoother", ["fsai", "spai", "isai", "jacobi"])
def test_every_smoother_serves(smoother):
    result = solve(patchwork(48, 3), smoother=smoother)
    assert (result.smoother, result.solver) == (smoother, "cg" if smoother in ("fsai", "jacobi") else "bicgstab")
    assert result.iterations <= 25


def test_the_flags_for_patterns_describe_the_smoother():
    plain, wide, adaptive = (
        solve(square(40), smoother="fsai", **flags) for flags in [{}, {"power": 2}, {"adaptive": True}]
    )
    assert plain.entries < min(wide.entries, adaptive.entries)
    assert max(wide.iterations, adaptive.iterations) <= plain.iterations


@pytest.mark.parametrize("dtype", [np.float32, np.complex64, np.complex128])
@pytest.mark.parametrize("coarsen", ["split", "aggregate"])
def test_every_type_serves(dtype, coarsen):
    a = (square(40) * (1 + 2j if np.dtype(dtype).kind == "c" else 1)).astype(dtype)
    assert solve(a, 1e-4, coarsen=coarsen).iterations <= 12


def test_a_complex_shift_and_arbitrary_phases_cost_few_iterations():
    phases = np.exp(4j * random(2500))
    assert solve(square(50) + 0.01j * sp.eye(2500)).iterations <= 10
    assert solve(congruent(square(50), phases)).iterations <= 15
    assert solve(congruent(square(50), phases), modes=phases.conj()[:, None]).iterations <= 15


@pytest.mark.parametrize("make", [lambda n: patchwork(n, 3), vortex, with_hubs, lambda n: saddle(*flow_blocks(n))])
def test_auto_takes_a_hierarchy_whose_iterations_stay_flat(make):
    small, large = (solve(make(n), method="auto", smoother="auto") for n in (64, 200))
    assert large.attempts == 1
    assert large.total_iterations <= min(30, 1.5 * small.total_iterations)
    assert solve(make(200), method="auto").levels == large.levels


def test_auto_takes_one_level_for_small_or_easy_systems():
    for a in (square(60), square(200) + sp.eye(40000), clspai.read("gen:ragged:24")):
        assert "levels" not in solve(a, method="auto")


def test_auto_falls_back_from_a_hierarchy_that_fails():
    a = square(30) - 3 * sp.eye(900) + sp.diags([0.5, -0.5], [-1, 1], (900, 900))
    result = solve(a, method="auto", coarsen="split", max_iters=2000)
    assert result.attempts > 1
    assert "levels" not in result
    assert result.total_iterations > result.iterations


@pytest.mark.parametrize("cells", [(48, 12), (18, 5, 5)])
def test_elasticity_finds_its_block_and_gains_from_coordinates_wherever_they_lie(cells):
    a, at = elastic(*cells)
    plain, near, far = (solve(a, **flags) for flags in [{}, {"coordinates": at}, {"coordinates": 1e-3 * at + 1e6}])
    assert (plain.block, plain.coarsen) == (len(cells), "split")
    assert far.iterations <= near.iterations + 1 <= min(21, plain.iterations)
    assert plain.iterations <= solve(a, coarsen="aggregate").iterations <= 40


def test_coordinates_serve_as_meshers_and_finite_element_codes_give_them():
    a, at = elastic(48, 12)
    m = clspai.preconditioner(a, method="multilevel", coordinates=at)
    with_z = np.c_[at, np.zeros(len(at))]
    for table in (with_z, at.repeat(2, 0), with_z.repeat(2, 0)):
        same = clspai.preconditioner(a, method="multilevel", coordinates=table)
        assert np.array_equal(same @ random(a.shape[0]), m @ random(a.shape[0]))


@pytest.mark.parametrize("cells", [(48, 12), (18, 5, 5)])
def test_a_missing_or_stray_unknown_does_not_hide_the_block(cells):
    a, _ = elastic(*cells)
    whole = solve(a, coarsen="split").iterations
    for other in (a[1:, 1:], sp.block_diag([a, [[1.0]]], "csr")):
        assert solve(other).iterations <= whole + 3


@pytest.mark.parametrize("width", [46, 48, 49, 51])
def test_the_lines_of_stretched_bilinear_cells_are_no_block(width):
    long, wide = (sp.diags([1.0, 4.0, 1.0], [-1, 0, 1], (n, n)) for n in (50, width))
    result = solve((sp.kron(line(50), wide) + 1e-2 * sp.kron(long, line(width))).tocsr())
    assert result.block == 1
    assert result.iterations <= 25


def test_a_body_that_floats_is_solved():
    a, at = elastic(18, 5, 5, clamped=False)
    assert solve(a, coordinates=at).iterations <= 20


def test_an_aggregate_may_have_fewer_unknowns_than_modes():
    """Pairs of nodes beside a body have 6 unknowns, in which a rotation about their line is nothing."""
    body, at = elastic(12, 4, 4)
    a = sp.block_diag([body, sp.kron(sp.eye(20), sp.kron(line(2), np.eye(3) + 0.1))], "csr")
    assert solve(a, coordinates=np.r_[at, random(120).reshape(40, 3)]).iterations <= 20
    repeated = np.ones((2500, 12))
    repeated[:, 2:] += 0.1 * random(25000).reshape(2500, 10)
    assert solve(square(50), modes=repeated[:, :3]).iterations <= 25
    assert (
        solve(
            sp.block_diag([square(50)] + [line(2)] * 20), modes=np.r_[repeated[:, :4], random(160).reshape(40, 4)]
        ).iterations
        <= 25
    )


def shuffled(a):
    order = np.random.default_rng(3).permutation(a.shape[0])
    return a[order][:, order]


def triangle_mass(m, n):
    """Of linear triangles. Its couplings sum to its diagonal, as those of diffusion do."""
    steps = [sp.eye(m * n, k=k) for k in (1, n, n + 1)]
    return (6 * sp.eye(m * n) + sum(step + step.T for step in steps)).tocsr()


K, B = flow_blocks(30)
SADDLES = {
    "enclosed": lambda: saddle(K, B),
    "one pressure held": lambda: saddle(K, B[1:]),
    "shuffled": lambda: shuffled(saddle(K, B)),
    "negative": lambda: -saddle(K, B),
    "stabilised": lambda: saddle(K, B, -0.05 * square(30, free=True)),
    "regularised with the leading block's sign": lambda: saddle(K, B[1:], 1e-6 * sp.eye(899)),
    "the other sign for the divergence": lambda: sp.bmat([[K, B.T], [-B, None]], "csr"),
    "a small viscosity": lambda: saddle(1e-6 * K, B),
    "a mean of the pressure": lambda: saddle(
        saddle(K, B), sp.csr_matrix(np.r_[np.zeros(K.shape[0]), np.ones(900) / 900])
    ),
    "a mean that a singular block needs": lambda: saddle(square(50, free=True), sp.csr_matrix(np.ones(2500) / 2500)),
    "Darcy": lambda: saddle(sp.diags(2 + random(K.shape[0])), B),
    "Darcy in small units": lambda: saddle(sp.diags(1e-10 * (2 + random(K.shape[0]))), B),
    "Darcy with a consistent mass": lambda: saddle(triangle_mass(58, 30), B),
    "complex": lambda: saddle(K + 0.01j * sp.eye(K.shape[0]), B),
}


@pytest.mark.parametrize("name", SADDLES)
def test_saddle_points_solve_in_few_iterations(name):
    assert solve(SADDLES[name](), method="schur").iterations <= 40


def test_an_unknown_in_every_constraint_does_not_fill_the_complement():
    n = 5000
    a = saddle(sp.diags(2 + random(2 * n + 1)), sp.hstack([sp.eye(n), -0.5 * sp.eye(n, k=1), np.ones((n, 1))]))
    assert solve(a, 1e-10, method="schur").iterations <= 20
    assert clspai.preconditioner(a, method="schur").check(a).passed


def test_auto_waits_for_schur_while_the_residual_of_a_long_channel_stands_still():
    along, across = (sp.diags([1.0, -1.0], [0, -1], (n, n - 1)) for n in (300, 12))
    k = sp.block_diag([sp.kronsum(line(12), line(299)), sp.kronsum(line(11), line(300))])
    a = saddle(k, sp.hstack([sp.kron(along, sp.eye(12)), sp.kron(sp.eye(300), across)], "csr")[1:])
    _, result = clspai.solve(a, np.ones(a.shape[0]), rtol=1e-4)
    assert (result.converged, result.method, result.attempts) == (True, "schur", 1)


def test_auto_finds_a_regularised_saddle_point_whose_diagonal_is_positive():
    k, b = flow_blocks(60)
    result = solve(saddle(k, b[1:], 1e-6 * sp.eye(3599)), method="auto")
    assert (result.method, result.constraints, result.attempts) == ("schur", 3599, 1)


def test_auto_does_not_take_a_mass_matrix_for_diffusion():
    assert "levels" not in solve(triangle_mass(150, 150), method="auto")


def test_a_leading_block_with_nodes_is_split_unless_it_has_coordinates():
    k, at = elastic(24, 24)
    a = saddle(k, sp.kron(sp.eye(100), np.ones((1, 12))))
    plain, placed = (solve(a, method="schur", **flags) for flags in [{}, {"coordinates": at}])
    assert (plain.block, plain.coarsen, placed.coarsen) == (2, "split", "aggregate")


def test_schur_refuses_what_is_no_saddle_point():
    with pytest.raises(clspai.Error, match="no row has; use --method multilevel"):
        solve(square(5), method="schur")


@pytest.mark.parametrize(
    ("a", "options"),
    [(vortex(24) * (1 + 1j), {}), (vortex(24), {"coarsen": "aggregate"}), (SADDLES["complex"](), {"method": "schur"})],
)
def test_the_adjoint_and_the_transpose_are_those_of_the_cycle(a, options):
    m = clspai.preconditioner(a, **{"method": "multilevel"} | options)
    x, y = (random(a.shape[0], k) + 1j * random(a.shape[0], k + 2) for k in range(2))
    assert np.vdot(y, m @ x) == pytest.approx(np.vdot(m.H @ y, x), rel=1e-10)
    assert y @ (m @ x) == pytest.approx((m.T @ y) @ x, rel=1e-10)


@pytest.mark.parametrize("options", [{}, {"smoother": "fsai"}, {"coarsen": "aggregate"}])
def test_the_cycle_of_a_definite_matrix_is_hermitian_definite_and_has_the_same_bits_each_time(options):
    a = patchwork(36, 4)
    m, again = (clspai.preconditioner(a, method="multilevel", **options) for _ in range(2))
    dense = m @ np.eye(a.shape[0])
    assert abs(dense - dense.T).max() <= 1e-12 * abs(dense).max()
    assert np.linalg.eigvalsh(dense)[0] > 0
    assert np.array_equal(m @ random(a.shape[0]), again @ random(a.shape[0]))
