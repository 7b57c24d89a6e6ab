"""Plots are sound files that name what they show, and whose size is bounded."""

import base64
from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"
PNG = b"\x89PNG\r\n\x1a\n"


def labels_of(path):
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


def pictures_in(path):
    addresses = [image.get("href") for image in ElementTree.parse(path).iter(f"{SVG}image")]
    return [base64.b64decode(address.partition(",")[2], validate=True) for address in addresses]


def write(path, rows, cols, entries):
    lines = "".join(f"{i} {j} {value}\n" for i, j, value in entries)
    path.write_text(f"%%MatrixMarket matrix coordinate real general\n{rows} {cols} {len(entries)}\n{lines}")


@pytest.mark.parametrize(
    ("rows", "cols", "values"),
    [(3, 3, []), (2, 3, [1.7e308, 0]), (10**7, 1, [1]), (1, 10**7, [1]), (10**7, 10**7, [1])],
)
def test_any_matrix_gives_a_small_picture(deviceless, tmp_path, rows, cols, values):
    write(tmp_path / "a.mtx", rows, cols, [(rows, cols - k, value) for k, value in enumerate(values)])
    deviceless("info", "a.mtx", "--plot", "a.svg")
    assert labels_of(tmp_path / "a.svg")[0].startswith(f"A: {rows:,} x {cols:,}")
    assert pictures_in(tmp_path / "a.svg")[0].startswith(PNG)
    assert (tmp_path / "a.svg").stat().st_size < 20_000


def test_build_draws_the_factor_beside_a(clspai, tmp_path):
    clspai("build", "gen:grid7:4", "--method=fsai", "--plot", "g.svg")
    assert labels_of(tmp_path / "g.svg")[:2] == ["A: 64 x 64, 352 entries", "G: 64 x 64, 208 entries"]
    a, g, *_ = pictures_in(tmp_path / "g.svg")
    assert a != g


def test_a_long_run_that_fails_gives_a_small_plot(clspai, tmp_path):
    order = 400
    write(tmp_path / "a.mtx", order, order, [(i, i, (i / order) ** 2) for i in range(1, order + 1)])
    flags = "--method=none --solver=gmres --restart=2 --max-iters=3000 --plot=s.svg"
    assert clspai.json("solve", "a.mtx", *flags.split(), code=1)["iterations"] == 3000
    assert {"iterations", "3000", "relative residual"} <= set(labels_of(tmp_path / "s.svg"))
    assert (tmp_path / "s.svg").stat().st_size < 20_000


@pytest.mark.parametrize("command", ["info", "solve --method=jacobi"])
def test_the_ending_of_the_name_chooses_png(clspai, sample, tmp_path, command):
    clspai(*command.split(), sample, "--plot", "p.PNG")
    assert (tmp_path / "p.PNG").read_bytes().startswith(PNG)


def test_a_plot_that_cannot_be_written_is_refused_first(deviceless):
    assert ".svg or .png" in deviceless.error("build", "missing.mtx", "--plot", "p.pdf", code=2)
    assert "both name" in deviceless.error("build", "missing.mtx", "--plot", "p.svg", "-o", "./p.svg", code=2)
    assert "cannot write" in deviceless.error("build", "missing.mtx", "--plot", "nowhere/p.svg", code=3)
