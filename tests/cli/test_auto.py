"""--method auto: the candidate that build takes, and those that solve tries."""

import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmread, mmwrite


def line(n, diagonal=2.0):
    return sparse.diags([-1.0, diagonal, -1.0], [-1, 0, 1], (n, n)).tocsr()


def shuffled(a):
    return a.tocsr()[np.random.default_rng(1).permutation(a.shape[0])]


@pytest.fixture
def system(tmp_path):
    """Writes A, and b = A x for a random x. Gives the arguments that solve it."""

    def write(a):
        b = a @ np.random.default_rng(2).standard_normal((a.shape[0], 1))
        mmwrite(tmp_path / "a.mtx", a, symmetry="general", precision=17)
        mmwrite(tmp_path / "b.mtx", b, precision=17)
        return "solve", "a.mtx", "--rhs", "b.mtx"

    return write


def residual_of(folder):
    a, b, x = (mmread(folder / f"{name}.mtx") for name in "abx")
    return np.linalg.norm(b - a @ x) / np.linalg.norm(b)


@pytest.mark.parametrize(
    ("a", "method"),
    [(line(40), "fsai"), (-line(40), "fsai"), (line(40, 0.5), "spai"), (shuffled(line(40)), "spai")],
    ids=["definite", "negative", "indefinite", "general"],
)
def test_build_takes_fsai_where_it_succeeds_and_else_spai(clspai, system, a, method):
    system(a)
    result = clspai.json("build", "a.mtx", "--method", "auto", "--repeat", 1, "--check")
    assert result["method"] == method and result["check"]["passed"]
    assert "--adaptive" in result["settings"]
    assert ("--scale match" in result["settings"]) == (method == "spai")


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("--power 2", "--method fsai --power 2 --max-entries 256"),
        ("--eps 0.01 --max-entries 5", "--method fsai --max-entries 5 --adaptive --eps 0.01 --step 3"),
        ("--scale match --side left --power 1", "--method spai --side left --power 1 --max-entries 256 --scale match"),
    ],
)
@pytest.mark.parametrize("command", ["build", "solve"])
def test_flags_that_are_given_stand(clspai, system, command, flags, settings):
    system(line(40))
    assert clspai.json(command, "a.mtx", "--method", "auto", *flags.split())["settings"] == settings


def test_fill_stays_within_20_where_rows_of_a_are_short(clspai, system):
    system(sparse.diags([1.0, -1.0], [0, 1], (300, 300)))
    flags = ["--method", "auto", "--eps", 0.01]
    assert 15 < clspai.json("build", "a.mtx", *flags)["fill"] <= 20
    assert clspai.json("build", "a.mtx", *flags, "--max-entries", 64)["fill"] > 20


@pytest.mark.parametrize(
    ("problem", "method"),
    [("grid7:24", "fsai"), ("grid7:36:0.3", "isai"), ("block81:4", "jacobi"), ("block81:4:0.3", "jacobi")],
)
def test_an_easy_system_takes_one_cheap_attempt(clspai, problem, method):
    result = clspai.json("solve", f"gen:{problem}")
    assert (result["method"], result["attempts"]) == (method, 1)
    assert "--adaptive" not in result["settings"]


HARD = {
    "definite": line(300),
    "negative": -line(300),
    "indefinite": line(200, 0.5),
    "zero diagonal": shuffled(line(300, 2.1)),
    "complex": shuffled(line(300, 2.1)) * (1 + 2j),
}


@pytest.mark.parametrize("name", HARD)
def test_auto_solves_a_hard_system_and_its_flags_repeat_that(clspai, system, tmp_path, name):
    mmwrite(tmp_path / "guess.mtx", np.ones((HARD[name].shape[0], 1)))
    arguments = [*system(HARD[name]), "--x0", "guess.mtx", "--max-iters", 60]
    result = clspai.json(*arguments, "-o", "x.mtx")
    assert result["attempts"] > 1 and result["iterations"] <= 60 and result["fill"] <= 20
    assert residual_of(tmp_path) <= 1e-8
    again = clspai.json(*arguments, *result["flags"].split(), "-o", "again.mtx")
    assert (again["attempts"], again["iterations"]) == (1, result["iterations"])
    assert np.array_equal(mmread(tmp_path / "x.mtx"), mmread(tmp_path / "again.mtx"))


def test_a_failure_describes_the_attempt_that_gave_x(clspai, system, tmp_path):
    arguments = [*system(shuffled(line(150))), "--max-iters", 2, "--solver", "bicgstab"]
    result = clspai.json(*arguments, "-o", "x.mtx", code=1)
    assert result["solver"] == "bicgstab" and result["attempts"] > 1
    assert residual_of(tmp_path) == pytest.approx(result["relative_residual"])
    again = clspai.json(*arguments, *result["flags"].split(), code=1)
    assert (again["relative_residual"], again["entries"]) == (result["relative_residual"], result["entries"])
    assert again["outcome"] == result["best_outcome"]


def test_the_text_of_a_failure_keeps_the_best_attempt_apart_from_the_last(clspai, system):
    arguments = [*system(shuffled(line(150))), "--max-iters", 2]
    result, done = clspai.json(*arguments, code=1), clspai(*arguments, code=1)
    lines = {text[:16].strip(): text[16:] for text in done.stdout.splitlines()}
    assert result["best_attempt"] < result["attempts"]
    assert lines["attempts"].endswith(f"the best, number {result['best_attempt']}")
    assert lines["outcome"] == f"NOT CONVERGED: {result['best_outcome']}"
    assert lines["last attempt"] == f"{result['outcome']} after 2 iterations"
    assert f"in the best of {result['attempts']} attempts" in done.stderr


def test_no_attempt_is_made_twice(clspai, system):
    flags = ["--eps", 0.3, "--max-entries", 4, "--solver", "gmres", "--restart", 5, "--max-iters", 2]
    assert clspai.json(*system(shuffled(line(100))), *flags, code=1)["attempts"] == 1


def test_a_structurally_singular_system_may_still_be_consistent(clspai, system, tmp_path):
    arguments = system(sparse.block_diag([shuffled(line(60, 4.0)), sparse.csr_matrix((1, 1))]))
    done = clspai(*arguments, "--max-iters", 20, "-o", "x.mtx")
    assert done.stderr.count("going on with --scale diag") == 1 and "try --method auto" not in done.stderr
    assert residual_of(tmp_path) <= 1e-8
    assert "structurally singular" in clspai.error(*arguments, "--scale", "match", code=3)


def test_single_precision_climbs_too(clspai, system, tmp_path):
    result = clspai.json(*system(shuffled(line(300, 3.0))), "--precision", "single", "--max-iters", 30, "-o", "x.mtx")
    assert result["attempts"] > 1 and "--precision single" in result["flags"]
    assert residual_of(tmp_path) <= 1e-4


def test_a_huge_x_that_fits_rounding_errors_is_no_solution(clspai, matrices, tmp_path):
    a = mmread(matrices / "zenios.mtx.gz")
    mmwrite(tmp_path / "a.mtx", a, precision=17)
    mmwrite(tmp_path / "b.mtx", a.tocsr() @ np.random.default_rng(1).standard_normal((a.shape[0], 1)), precision=17)
    clspai("solve", matrices / "zenios.mtx.gz", "--rhs", "b.mtx", "--max-iters", 1000, "-o", "x.mtx")
    assert residual_of(tmp_path) <= 1e-8
