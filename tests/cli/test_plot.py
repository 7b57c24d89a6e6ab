import base64
import struct
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest

SVG = "{http://www.w3.org/2000/svg}"


def decode(png):
    """The pixels as rows of RGBA, with every checksum verified."""
    assert png[:8] == b"\x89PNG\r\n\x1a\n"
    chunks, place = {}, 8
    while place < len(png):
        end = place + 8 + int.from_bytes(png[place : place + 4], "big")
        assert zlib.crc32(png[place + 4 : end]).to_bytes(4, "big") == png[end : end + 4]
        chunks[png[place + 4 : place + 8]] = png[place + 8 : end]
        place = end + 4
    assert list(chunks) == [b"IHDR", b"IDAT", b"IEND"]
    width, height = struct.unpack(">II", chunks[b"IHDR"][:8])
    lines = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, 1 + 4 * width)
    return lines[:, 1:].reshape(height, width, 4)


def matrices_in(path):
    """The last image is the key to the colours."""
    addresses = [image.get("href") for image in ElementTree.parse(path).iter(f"{SVG}image")]
    return [decode(base64.b64decode(address.partition(",")[2], validate=True)) for address in addresses[:-1]]


def write(path, rows, cols, entries):
    lines = "".join(f"{i} {j} {value}\n" for i, j, value in entries)
    path.write_text(f"%%MatrixMarket matrix coordinate real general\n{rows} {cols} {len(entries)}\n{lines}")


def test_a_small_matrix_has_a_pixel_for_each_entry(deviceless, tmp_path):
    write(tmp_path / "a.mtx", 2, 3, [(1, 1, 1.7e308), (1, 3, 0), (2, 2, -1.7e308), (2, 3, 1e305)])
    deviceless("info", "a.mtx", "--plot", "a.svg")
    (a,) = matrices_in(tmp_path / "a.svg")
    assert (a[..., 3] > 0).tolist() == [[True, False, True], [False, True, True]]
    assert tuple(a[0, 0]) == tuple(a[1, 1])
    assert len({tuple(a[0, 0]), tuple(a[0, 2]), tuple(a[1, 2])}) == 3


@pytest.mark.parametrize(("rows", "cols"), [(10**7, 1), (1, 10**7), (10**7, 10**7)])
def test_the_last_entry_of_a_huge_matrix_shows_in_a_small_picture(clspai, tmp_path, rows, cols):
    write(tmp_path / "a.mtx", rows, cols, [(rows, cols, 1)])
    clspai("info", "a.mtx", "--plot", "a.svg")
    (a,) = matrices_in(tmp_path / "a.svg")
    assert max(a.shape) == 384
    assert a[-1, -1, 3] == a[..., 3].sum() == 255


def test_a_matrix_with_no_entries_is_blank(clspai, tmp_path):
    write(tmp_path / "a.mtx", 3, 3, [])
    clspai("info", "a.mtx", "--plot", "a.svg")
    assert not matrices_in(tmp_path / "a.svg")[0].any()


def test_build_draws_the_factor_beside_a(clspai, tmp_path):
    clspai("build", "gen:grid7:4", "--method=fsai", "--plot", "g.svg")
    a, g = (image[..., 3] > 0 for image in matrices_in(tmp_path / "g.svg"))
    assert (g == np.tril(a)).all()
    assert "G: 64 x 64, 208 entries" in (tmp_path / "g.svg").read_text()


def residual_line(path):
    (line,) = [path for path in ElementTree.parse(path).iter(f"{SVG}path") if path.get("stroke-width")]
    return [tuple(map(float, point.split(","))) for point in line.get("d").split()[1:]]


def test_solve_draws_every_iteration_of_a_short_run(clspai, sample, tmp_path):
    iterations = clspai.json("solve", sample, "--method=jacobi", "--plot", "s.svg")["iterations"]
    points = residual_line(tmp_path / "s.svg")
    assert len(points) == iterations + 1
    assert points[-1][1] > points[0][1]


def test_a_long_run_that_fails_is_drawn_with_bounded_points(clspai, tmp_path):
    order = 400
    write(tmp_path / "a.mtx", order, order, [(i, i, (i / order) ** 2) for i in range(1, order + 1)])
    flags = "--method=none --solver=gmres --restart=2 --max-iters=3000 --plot=s.svg"
    assert clspai.json("solve", "a.mtx", *flags.split(), code=1)["iterations"] == 3000
    places = [x for x, _ in residual_line(tmp_path / "s.svg")]
    assert 256 < len(places) <= 1024
    assert places == sorted(places)


@pytest.mark.parametrize("command", ["info", "build --method=jacobi", "solve --method=jacobi"])
def test_a_png_has_dark_lettering_and_colour_on_white(clspai, sample, tmp_path, command):
    clspai(*command.split(), sample, "--plot", "p.PNG")
    red, _, blue, alpha = decode((tmp_path / "p.PNG").read_bytes()).transpose(2, 0, 1).astype(int)
    assert (alpha == 255).all()
    assert (red == 255).mean() > 0.5
    assert (red[:44] < 64).any()
    assert (abs(red - blue) > 64).any()


def test_a_plot_that_cannot_be_written_is_refused_first(deviceless):
    assert ".svg or .png" in deviceless.error("build", "missing.mtx", "--plot", "p.pdf", code=2)
    assert "both name" in deviceless.error("build", "missing.mtx", "--plot", "p.svg", "-o", "./p.svg", code=2)
    assert "cannot write" in deviceless.error("build", "missing.mtx", "--plot", "nowhere/p.svg", code=3)
