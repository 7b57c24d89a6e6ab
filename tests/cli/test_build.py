"""build and check, with SciPy as the independent multiplier."""

import io

import numpy as np
import pytest
import scipy.io
import scipy.sparse

DEFINITE = "gen:grid7:5"
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def read(path):
    return scipy.io.mmread(path).toarray()


def write(path, matrix):
    scipy.io.mmwrite(path, scipy.sparse.coo_matrix(matrix), precision=17, symmetry="general")


def distance_from_identity(product):
    return np.linalg.norm(product - np.eye(len(product)))


def test_json_has_every_key_and_agrees_with_the_file(clspai, sample, tmp_path):
    result = clspai.json("build", sample, "-o", "M.mtx", "--check")
    expected = {"method": "spai", "side": "left", "rows": 512, "entries": 3200, "fill": 1}
    expected |= {"rows_capped": 0, "rows_fallback": 0, "rows_zero": 0, "rows_unconverged": 0}
    assert {key: result[key] for key in expected} == expected
    assert result["device"]
    assert sum(result["rows_by_kernel"].values()) == 512
    assert all(result["seconds"][key] > 0 for key in ["read", "compile", "upload", "setup", "download", "write"])
    assert result["check"]["passed"] is True
    assert result["check"]["rows"] == 512
    assert 0 <= result["check"]["worst"] <= 1
    assert result["residual"] == pytest.approx(distance_from_identity(read(tmp_path / "M.mtx") @ read(sample)))


def test_steps_that_no_flag_asks_for_are_left_out(clspai, sample):
    result = clspai.json("build", sample, "--repeat", "2")
    assert not {"check", "residual"} & set(result)
    assert result["seconds"]["download"] == result["seconds"]["write"] == 0
    assert result["seconds"]["setup"] > 0


@pytest.mark.parametrize("method", ["spai", "isai"])
def test_the_right_side_fits_a_m(clspai, sample, tmp_path, method):
    result = clspai.json("build", sample, "--method", method, "--side=right", "--residual", "-o", "M.mtx")
    a, m = read(sample), read(tmp_path / "M.mtx")
    error = a @ m - np.eye(512)
    assert "check" not in result
    assert result["residual"] == pytest.approx(np.linalg.norm(error))
    assert np.abs(a.T @ error if method == "spai" else error)[a != 0].max() < 1e-12


def test_fsai_writes_the_factor(clspai, tmp_path):
    clspai("gen", DEFINITE, "-o", "A.mtx")
    result = clspai.json("build", "A.mtx", "--method", "fsai", "--check", "-o", "G.mtx")
    a, g = read(tmp_path / "A.mtx"), read(tmp_path / "G.mtx")
    assert not np.triu(g, 1).any()
    assert np.diag(g @ a @ g.T) == pytest.approx(1)
    assert result["residual"] == pytest.approx(distance_from_identity(g @ a @ g.T))


@pytest.mark.parametrize(
    ("a", "power"),
    [([[1j]], 1), ([[0, 1.0], [1, 0]], 1), (np.diag([4.0] * 4) + np.diag([-1] * 3, 1) + np.diag([2] * 3, -1), 3)],
)
def test_a_full_pattern_gives_the_inverse_through_pipes(clspai, tmp_path, a, power):
    write(tmp_path / "A.mtx", a)
    done = clspai("build", "-", "-o", "-", "--power", power, "--check", input=(tmp_path / "A.mtx").read_text())
    assert read(io.BytesIO(done.stdout.encode())) == pytest.approx(np.linalg.inv(a), abs=1e-14)
    assert "passed" in done.stderr


def test_text_names_the_settings_and_the_verdict(clspai, sample):
    lines = clspai("build", sample, "--check=50").stdout.splitlines()
    facts = {line[:16].strip(): line[16:] for line in lines}
    assert facts["settings"].startswith("--method spai --side left")
    assert facts["M"] == "512 rows, 3,200 entries, fill 1"
    assert facts["residual"].endswith("||M A - I||_F")
    assert facts["check"].startswith("passed on 50 rows")


def test_warnings_go_to_standard_error(clspai, sample):
    done = clspai("build", sample, "--max-entries", "5")
    assert "--max-entries" in done.stderr
    assert "capped" in done.stdout


def test_a_given_pattern_is_kept_and_checked(clspai, deviceless, sample, tmp_path):
    pattern = np.eye(512) + np.eye(512, k=2)
    write(tmp_path / "P.mtx", pattern)
    clspai("build", sample, "--pattern", "P.mtx", "--check", "-o", "M.mtx")
    m = scipy.io.mmread(tmp_path / "M.mtx")
    assert sorted(zip(m.row, m.col, strict=True)) == sorted(zip(*pattern.nonzero(), strict=True))
    deviceless("check", sample, "M.mtx")


def test_check_takes_the_saved_settings_and_flags_override_them(clspai, deviceless, sample):
    flags = ["--method", "isai", "--side", "right", "--kernel", "scratch"]
    built = clspai.json("build", sample, *flags, "--residual", "-o", "M.mtx")
    result = deviceless.json("check", sample, "M.mtx")
    assert result["check"]["passed"] is True
    assert result["residual"] == pytest.approx(built["residual"])
    assert all(result[key] == built[key] for key in ("method", "side", "precision", "settings"))
    text = deviceless("check", sample, "M.mtx", "--side=left", code=1).stdout
    assert built["settings"].replace("right", "left") in text and "||M A - I||_F" in text
    assert deviceless.json("check", sample, "M.mtx", *flags, "--check=7")["check"]["rows"] == 7
    for other in ["--side=left", "--method=spai", "--power=2"]:
        assert deviceless.json("check", sample, "M.mtx", other, code=1)["check"]["passed"] is False


def test_check_fails_for_one_entry_off_by_a_part_in_ten_thousand(clspai, deviceless, sample, tmp_path):
    clspai("build", sample, "-o", "M.mtx")
    m = read(tmp_path / "M.mtx")
    write(tmp_path / "bare.mtx", m)
    assert "passed" in deviceless("check", sample, "bare.mtx").stdout
    m[300, np.abs(m[300]).argmax()] *= 1.0001
    write(tmp_path / "off.mtx", m)
    assert "FAILED" in deviceless("check", sample, "off.mtx", code=1).stdout


def test_check_takes_whichever_of_two_tied_matchings_m_was_built_on(clspai, deviceless, tmp_path):
    ahead, behind = (scipy.sparse.csr_matrix(np.roll(np.eye(5), shift, 1)) for shift in (1, -1))
    write(tmp_path / "tied.mtx", ahead + behind)
    for name, lead in ("ahead", 1e-10), ("behind", -1e-10):
        write(tmp_path / "A.mtx", (1 + lead) * ahead + behind)
        clspai("build", "A.mtx", "--scale", "match", "-o", f"{name}.mtx")
        assert deviceless.json("check", "tied.mtx", f"{name}.mtx")["check"]["passed"]
    lines = (tmp_path / "behind.mtx").read_text().splitlines(keepends=True)
    (tmp_path / "bare.mtx").write_text("".join(line for line in lines if "clspai scaling" not in line))
    write(tmp_path / "A.mtx", (1 + 1e-10) * ahead + behind)
    assert "does not record its matching" in deviceless("check", "A.mtx", "bare.mtx", code=1).stderr


def test_check_names_the_rows_that_it_could_not_judge(deviceless, tmp_path):
    write(tmp_path / "A.mtx", [[1.0, 2], [3, 6]])
    write(tmp_path / "M.mtx", [[-2.8, 1], [3.4, -1]])
    assert "undecided       1 of" in deviceless("check", "A.mtx", "M.mtx", "--power=1", "--filter=0.1").stdout


def test_a_count_of_one_is_singular(clspai, sample, tmp_path):
    write(tmp_path / "one.mtx", [[2.0]])
    built = clspai("build", "one.mtx", "--check", "-o", "M.mtx").stdout
    assert "1 row, 1 entry," in built and "passed on 1 row;" in built
    assert "after 1 iteration\n" in clspai("solve", "one.mtx").stdout
    assert "M has 1 row," in clspai.error("solve", sample, "--precond", "M.mtx", code=3)
    assert "has 1 value," in clspai.error("solve", sample, "--rhs", "one.mtx", code=3)


@pytest.mark.parametrize("size", ["1024", "1024B", "1k", "1KB", "1kib", "0.0009765625MiB"])
def test_a_size_may_end_in_b_or_ib(clspai, size):
    flags = ["--kernel", "scratch", "--memory", size]
    assert "--memory allows 1024;" in clspai.error("build", "gen:grid27:3", *flags, code=4)


def test_check_refuses_an_m_of_another_size(deviceless, sample):
    assert "512" in deviceless.error("check", sample, DEFINITE, code=3)


@pytest.mark.parametrize(
    ("body", "method", "cause"),
    [
        ("1 2 1\n1 1 1\n", "spai", "square"),
        ("2 2 0\n", "spai", "no entries"),
        ("2 2 2\n1 1 1\n2 1 1\n", "fsai", "spai"),
    ],
)
def test_an_unsuitable_matrix_exits_with_3_and_leaves_the_old_output(clspai, tmp_path, body, method, cause):
    (tmp_path / "M.mtx").write_text("old")
    assert cause in clspai.error("build", "-", "--method", method, "-o", "M.mtx", code=3, input=BANNER + body)
    assert (tmp_path / "M.mtx").read_text() == "old"


def test_flags_that_contradict_exit_with_2(clspai, sample):
    assert "--power and --pattern" in clspai.error("build", sample, "--power", "2", "--pattern", sample, code=2)
