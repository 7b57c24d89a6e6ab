"""Arrays of PyOpenCL, PyTorch and CuPy. Each kind is left out where its library or its device is missing."""

import re
import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import clspai

pytestmark = pytest.mark.filterwarnings("ignore:Sparse", "ignore::DeprecationWarning", "ignore:.*compiler output")


class Opencl:
    def __init__(self):
        self.cl, self.arrays = pytest.importorskip("pyopencl"), pytest.importorskip("pyopencl.array")
        name = clspai.Solver(np.eye(1)).solve([1])[1].device
        (device, *_) = [d for platform in self.cl.get_platforms() for d in platform.get_devices() if d.name == name]
        self.queue = self.cl.CommandQueue(self.cl.Context([device]))

    def dense(self, values):
        return self.arrays.to_device(self.queue, values)

    def sparse(self, A):
        return self.dense(A.data), self.dense(A.indices), self.dense(A.indptr.astype(np.int64))

    def host(self, x):
        assert x.context == self.queue.context
        return x.get()


class Torch:
    def __init__(self, device):
        self.torch, self.device = pytest.importorskip("torch"), device
        if device == "cuda" and not self.torch.cuda.is_available():
            pytest.skip("no CUDA device")

    def dense(self, values):
        return self.torch.tensor(values, device=self.device)

    def sparse(self, A):
        return self.torch.sparse_csr_tensor(self.dense(A.indptr), self.dense(A.indices), self.dense(A.data), A.shape)

    def host(self, x):
        assert x.device.type == self.device
        return x.detach().cpu().numpy()


class Cupy:
    def __init__(self):
        self.dense = pytest.importorskip("cupy").asarray
        self.sparse = pytest.importorskip("cupyx.scipy.sparse").csr_matrix

    def host(self, x):
        return x.get()


KINDS = {"pyopencl": Opencl, "torch": lambda: Torch("cpu"), "torch-cuda": lambda: Torch("cuda"), "cupy": Cupy}


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return KINDS[request.param]()


@pytest.fixture(scope="module", params=["cpu", "cuda"])
def tensors(request):
    return Torch(request.param)


def random(*shape):
    return np.random.default_rng(1).standard_normal(shape)


@pytest.fixture(autouse=True)
def nothing_passes_through_the_host_unseen():
    with warnings.catch_warnings():
        warnings.simplefilter("error", clspai.Notice)
        yield


def test_x_comes_back_in_the_kind_of_b_whatever_its_strides(kind, A):
    solver, b = clspai.Solver(kind.sparse(A), method="spai", rtol=1e-10), random(64, 10)
    given = kind.dense(b)
    for part in (slice(None, 5), slice(1, None, 2), 3, slice(2, 3)):
        x, result = solver.solve(given[:, part])
        assert result.converged
        assert_allclose(A @ kind.host(x), b[:, part], atol=1e-8)
        assert solver.solve(given[:, part], x)[1].iterations == 0
    assert (kind.host(given) == b).all()
    assert_allclose(A @ solver.solve(b[:, 0])[0], b[:, 0], atol=1e-8)


def test_one_solve_takes_any_mixture_and_type(kind, A):
    b = random(64)
    assert_allclose(A @ kind.host(clspai.solve(A, kind.dense(b), np.ones(64))[0]), b, atol=1e-6)
    assert_allclose(A @ kind.host(clspai.solve(kind.sparse(A), kind.dense(1j * b))[0]), 1j * b, atol=1e-6)
    floats = A.astype("f4")
    assert_allclose(floats @ kind.host(clspai.solve(kind.sparse(floats), kind.dense(b))[0]), b, atol=1e-6)
    x = kind.host(clspai.solve(kind.sparse(floats), kind.dense(b.astype("f4")))[0])
    assert x.dtype == np.float32
    assert_allclose(A @ x, b, atol=1e-2)


def test_a_refresh_takes_new_values_and_refuses_another_pattern(kind, A):
    solver, b = clspai.Solver(kind.sparse(A)), random(64)
    for refreshed in (kind.sparse(3 * A), 3 * A):
        solver.refresh(refreshed)
        with pytest.raises(clspai.UnsuitableError, match="entries have moved"):
            solver.refresh(kind.sparse(A[np.roll(np.arange(64), 1)]))
        with pytest.raises(clspai.UnsuitableError, match="8 x 8"):
            solver.refresh(kind.sparse(A[:8, :8]))
        with pytest.raises(clspai.InputError, match="b has the shape"):
            solver.solve(kind.dense(b[:9]))
        assert_allclose(3 * A @ kind.host(solver.solve(kind.dense(b))[0]), b, atol=1e-6)


def test_pyopencl_arrays_of_another_context_are_refused_or_pass_through_the_host(A):
    one, other, b = Opencl(), Opencl(), random(64)
    for solver in (clspai.Solver(one.sparse(A)), clspai.Solver(A, device=one.queue)):
        with pytest.raises(clspai.ArgumentError, match="b is on another device"):
            solver.solve(other.dense(b))
        with pytest.raises(clspai.ArgumentError, match="x0 is on another device"):
            solver.solve(one.dense(b), other.dense(b))
        assert solver.solve(one.dense(b))[1].converged
    with pytest.warns(clspai.Notice, match="b passes through the host"):
        assert_allclose(A @ one.host(clspai.Solver(A).solve(one.dense(b))[0]), b, atol=1e-6)


def test_a_tensor_on_another_device_is_refused(tensors, A):
    solver, b = clspai.Solver(tensors.sparse(A)), tensors.dense(random(64))
    with pytest.raises(clspai.ArgumentError, match="b is on another device"):
        solver.solve(b.to("meta" if tensors.device == "cpu" else "cpu"))
    assert solver.solve(b)[1].converged


# PyTorch cannot differentiate the making of a complex CSR tensor.
FORMS = [(form, factor) for form in ("arrays", "coo", "dense", "scipy") for factor in (0, 1, 1j)] + [("csr", 1)]


@pytest.mark.parametrize(("form", "factor"), FORMS)
def test_gradients_are_those_of_a_dense_solve(tensors, A, definite, form, factor):
    torch, A = tensors.torch, (definite + 0.5 * factor * A).tocsr()
    values, b = tensors.dense(A.data).requires_grad_(), tensors.dense(random(64, 5)).requires_grad_()
    starts, columns, places = tensors.dense(A.indptr), tensors.dense(A.indices), tensors.dense(np.array(A.nonzero()))
    dense = torch.zeros(A.shape, dtype=values.dtype, device=values.device).index_put(tuple(places.long()), values)
    matrix = {
        "arrays": lambda: (values, columns, starts),
        "csr": lambda: torch.sparse_csr_tensor(starts, columns, values, A.shape),
        "coo": lambda: torch.sparse_coo_tensor(places, values, A.shape),
        "dense": lambda: dense,
        "scipy": lambda: A,
    }[form]()
    inputs = [b] if form == "scipy" else [b, values]
    found, expected = (
        torch.autograd.grad((x - 1j * x.roll(1, 0)).abs().pow(3).sum(), inputs, retain_graph=True)
        for x in (clspai.solve(matrix, b, rtol=1e-12)[0], torch.linalg.solve(dense, b.to(dense.dtype)))
    )
    for one, other in zip(found, expected, strict=True):
        assert_allclose(tensors.host(one), tensors.host(other), rtol=1e-7, atol=1e-9)


def test_the_backward_pass_of_a_time_loop_uses_each_steps_own_matrix(tensors, A):
    torch, pattern = tensors.torch, (tensors.dense(A.indices), tensors.dense(A.indptr))
    values, places = tensors.dense(A.data).requires_grad_(), tuple(tensors.dense(np.array(A.nonzero())).long())
    solver, x = clspai.Solver((values, *pattern), rtol=1e-12), tensors.dense(random(64))
    y = x
    for step in range(3):
        scaled = values + step * values.abs().sqrt() * (places[0] == places[1])
        solver.refresh((scaled, *pattern))
        x = solver.solve(x)[0]
        y = torch.linalg.solve(x.new_zeros(A.shape).index_put(places, scaled), y)
    found, expected = (torch.autograd.grad(u.square().sum(), values, retain_graph=True)[0] for u in (x, y))
    assert_allclose(tensors.host(found), tensors.host(expected), rtol=1e-7, atol=1e-12)


@pytest.mark.parametrize("library", ["cupy", "pyopencl", "torch"])
def test_the_manuals_example_runs(library):
    pytest.importorskip(library)
    page = (Path(__file__).resolve().parents[2] / "docs" / "gpu-arrays.md").read_text("utf-8")
    [example] = [code for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if f"import {library}\n" in code]
    exec(example, {})
