import csv
import fcntl
import os
import pty
import select
import shutil
import signal
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
import scipy.io
import scipy.sparse as sp
from systems import error, read

GENERAL, DEFINITE = "gen:grid7:4:0.3", "gen:grid7:4"
BANNER = "%%MatrixMarket matrix coordinate real general\n"
QUICK = "--configs=jacobi"
ENDLESS = "jacobi --repeat 1000000"


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def children_of(process):
    listing = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    if not listing.exists():
        pytest.skip("this system does not list the children of a process")
    return [int(number) for number in listing.read_text().split()]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def values(self, tag, attribute):
        return [attributes[attribute] for name, attributes in self.tags if name == tag and attribute in attributes]


@pytest.fixture
def stalled(clspai, tmp_path):
    """A run that has one row, and whose worker is reading a pipe that stays silent."""
    os.mkfifo(tmp_path / "pipe.mtx")
    arguments = ["bench", GENERAL, "pipe.mtx", DEFINITE, QUICK, "--csv=r.csv"]
    with subprocess.Popen(
        [clspai.path, *arguments],
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            with (tmp_path / "pipe.mtx").open("wb") as process.pipe:
                yield process
        finally:
            process.kill()


def test_the_defaults_suit_each_matrix(clspai):
    report = clspai.json("bench", GENERAL, DEFINITE)
    rows = report["results"]
    assert [row["configuration"] for row in rows[:5]] == ["jacobi", "spai", "isai", "adaptive", "auto"]
    assert [row["configuration"] for row in rows[5:]] == ["jacobi", "spai", "isai", "fsai", "adaptive", "auto"]
    assert [row["settings"].split()[1] for row in rows if row["configuration"] == "adaptive"] == ["spai", "fsai"]
    assert all(row["converged"] and row["relative_residual"] <= 1e-8 for row in rows)
    assert (report["systems"], report["solved"]) == (2, 2)
    assert sum(score["fastest"] for score in report["configurations"]) >= 2


def test_the_defaults_add_the_hierarchy_that_suits_a_larger_matrix(clspai, tmp_path):
    laplacian = sp.diags([-1, 2, -1], [-1, 0, 1], shape=(600, 600))
    constraints = sp.diags([1, -1], [0, 1], shape=(600, 600), format="csr")[::6]
    scipy.io.mmwrite(tmp_path / "saddle.mtx", sp.bmat([[laplacian, constraints.T], [constraints, None]]))
    rows = clspai.json("bench", "gen:grid7:8", "saddle.mtx", "--max-iters=100", "--html=r.html")["results"]
    hierarchies = [row for row in rows if row["configuration"] in ("multilevel", "schur")]
    assert pick(hierarchies, "matrix", "configuration", "outcome") == [
        ("gen:grid7:8", "multilevel", "converged"),
        ("saddle.mtx", "schur", "converged"),
    ]
    assert {"multilevel", "schur"} <= set(Page(tmp_path / "r.html").texts)


def test_a_flag_for_hierarchies_leaves_the_one_level_defaults_out(clspai):
    rows = clspai.json("bench", "gen:grid7:8", "--smoother=jacobi")["results"]
    assert pick(rows, "configuration") == [("multilevel",), ("auto",)]
    assert rows[0]["converged"] and "--smoother jacobi" in rows[0]["settings"]


def test_a_row_agrees_with_solve_and_with_the_csv(clspai, sample, tmp_path):
    flags = ["--rtol=1e-5", "--solver=gmres"]
    (row,) = clspai.json("bench", sample, "--configs= spai  --power 2,", *flags, "--csv=r.csv")["results"]
    alone = clspai.json("solve", sample, "--method=spai", "--power=2", *flags)
    assert pick([row], "iterations", "settings", "solver") == pick([alone], "iterations", "settings", "solver")
    assert row["fill"] == pytest.approx(alone["fill"], rel=1e-5)
    assert row["seconds"]["total"] == pytest.approx(row["seconds"]["setup"] + row["seconds"]["solve"], rel=1e-4)
    assert row["curve"].split()[-1].startswith(f"{row['iterations']}:")
    saved = pick(rows_of(tmp_path / "r.csv"), "configuration", "rows", "entries", "iterations")
    assert saved == [("spai --power 2", "512", "3200", str(row["iterations"]))]


def test_adaptive_turns_to_spai_where_fsai_fails(clspai, tmp_path):
    (tmp_path / "a.mtx").write_text(BANNER + "2 2 4\n1 1 1\n1 2 3\n2 1 3\n2 2 1\n")
    rows = clspai.json("bench", "a.mtx", "--configs=fsai,adaptive")["results"]
    assert pick(rows, "outcome") == [("unsuitable",), ("converged",)]


def test_a_folder_gives_rows_for_its_matrices_and_notes_for_the_rest(clspai, sample, tmp_path):
    folder = tmp_path / "set"
    (folder / "deep").mkdir(parents=True)
    shutil.copy(sample, folder / "deep" / "good.MTX")
    (folder / "b.mtx").write_text(BANNER + "2 1 1\n1 1 1\n")
    (folder / "bad.mtx").write_text(BANNER + "2 2 1\n3 1 1\n")
    (folder / "notes.txt").touch()
    (folder / ".hidden.mtx").touch()
    (folder / "ring").symlink_to(folder)
    os.mkfifo(folder / "pipe.mtx")
    report = clspai.json("bench", "set/", "./set/bad.mtx", "missing.mtx", QUICK)
    assert pick(report["results"], "matrix", "outcome") == [
        ("set/bad.mtx", "bad input"),
        ("set/deep/good.MTX", "converged"),
        ("missing.mtx", "bad input"),
    ]
    assert "bad.mtx: line 3" in report["results"][0]["message"]
    assert [note["file"] for note in report["skipped"]] == ["set/b.mtx", "set/notes.txt", "set/pipe.mtx", "set/ring"]
    done = clspai("bench", "set", "set/b.mtx", QUICK)
    assert "set/b.mtx: unsuitable: the matrix is 2 x 1" in done.stdout
    assert done.stderr.count("clspai: skipped set/") == 3


def test_a_timeout_costs_one_row(clspai, tmp_path):
    os.mkfifo(tmp_path / "pipe.mtx")
    rows = clspai.json("bench", "pipe.mtx", GENERAL, f"--configs={ENDLESS},jacobi", "--timeout=2")["results"]
    assert pick(rows, "outcome", "rows") == [("timeout", None), ("timeout", 64), ("converged", 64)]


def test_a_crash_costs_one_row(stalled, tmp_path):
    (worker,) = children_of(stalled)
    os.kill(worker, signal.SIGKILL)
    assert stalled.wait(timeout=120) == 0
    rows = rows_of(tmp_path / "r.csv")
    assert pick(rows, "outcome") == [("converged",), ("crashed",), ("converged",)]
    assert "signal 9" in rows[1]["message"]


@pytest.mark.parametrize("cause", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_worker_and_resumes(stalled, clspai, tmp_path, cause):
    os.killpg(stalled.pid, cause)
    assert stalled.wait(timeout=60) == -cause
    watch = select.poll()
    watch.register(stalled.pipe, select.POLLERR)
    assert watch.poll(60_000), "the worker still holds the pipe"
    before = rows_of(tmp_path / "r.csv")
    clspai("bench", GENERAL, DEFINITE, QUICK, "--csv=r.csv", "--resume")
    after = rows_of(tmp_path / "r.csv")
    assert pick(after, "matrix") == [(GENERAL,), (DEFINITE,)]
    assert after[:1] == before


def test_a_csv_cut_anywhere_resumes(clspai, tmp_path):
    path, arguments = tmp_path / "r.csv", ["bench", GENERAL, "--configs=jacobi,none", "--csv=r.csv", "--resume"]
    clspai(*arguments)
    whole = path.read_bytes()
    header = whole.index(b"\n") + 1
    for length in [0, header - 1, header + 9, len(whole) - 1, len(whole)]:
        path.write_bytes(whole[:length])
        assert len(clspai.json(*arguments)["results"]) == 2
        assert path.read_bytes().startswith(whole[: whole.rfind(b"\n", 0, length) + 1])
        assert pick(rows_of(path), "configuration", "outcome") == [("jacobi", "converged"), ("none", "converged")]


def test_the_error_is_that_of_x_at_the_residual_that_was_named(clspai):
    rows = clspai.json("bench", GENERAL, "--configs=jacobi --rtol 1e-3,jacobi,none --max-iters 1")["results"]
    loose = clspai.json("solve", GENERAL, "--method=jacobi", "--rtol=1e-3", "-o", "x.mtx")
    clspai("solve", GENERAL, "--xtol=1e-13", "-o", "exact.mtx")
    assert rows[0]["iterations"] == loose["iterations"]
    assert rows[0]["error"] == pytest.approx(error(read(clspai, "x.mtx"), read(clspai, "exact.mtx")), rel=1e-4)
    assert 0 < rows[1]["error"] < 1e-7
    assert rows[2]["error"] is None


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_csv_without_errors_resumes(clspai, tmp_path, ending):
    path = tmp_path / "r.csv"
    clspai("bench", GENERAL, QUICK, "--csv=r.csv")
    old = "".join(line.rpartition(",")[0] + ending for line in path.read_text().splitlines()).encode()
    path.write_bytes(old)
    assert len(clspai.json("bench", GENERAL, DEFINITE, QUICK, "--csv=r.csv", "--resume")["results"]) == 2
    assert path.read_bytes().startswith(old)
    assert [list(row)[-1] for row in rows_of(path)] == ["curve", "curve"]


def test_a_refused_run_leaves_the_csv_as_it_was(clspai, deviceless, tmp_path):
    path, arguments = tmp_path / "r.csv", ["bench", GENERAL, QUICK, "--csv=r.csv"]
    clspai(*arguments, "--rtol=1e-3")
    ours = path.read_text()
    for text, flags, code, cause in [
        ("name,age\nAda,36\n", "--resume", 3, "no CSV of clspai bench"),
        ("no newline", "--resume", 3, "no CSV of clspai bench"),
        (ours + "a,b\n", "--resume --rtol=1e-3", 3, "r.csv: line 3"),
        (ours, "--resume", 2, "begun with --rtol=1e-3"),
        (ours, "", 4, "OpenCL"),
    ]:
        path.write_text(text)
        assert cause in deviceless.error(*arguments, *flags.split(), code=code)
        assert path.read_text() == text
    with path.open("a") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)
        assert "another run" in clspai.error(*arguments, code=3)


def test_no_output_replaces_a_matrix_of_a_folder(deviceless, tmp_path):
    (tmp_path / "a.mtx").write_text("an input, though it cannot be read")
    for flag in ["--csv", "--html"]:
        assert "overwrite the input" in deviceless.error("bench", ".", flag, "a.mtx", code=2)


def test_nothing_to_solve_is_bad_input(deviceless):
    assert "no square matrix" in deviceless.error("bench", ".", code=3)


def test_a_full_disk_ends_the_run(clspai):
    assert "cannot write /dev/full" in clspai.error("bench", GENERAL, QUICK, "--csv=/dev/full", code=3)


def test_the_csv_may_have_standard_output_to_itself(clspai):
    done = clspai("bench", GENERAL, "--method=jacobi", "--csv=-")
    assert pick(csv.DictReader(done.stdout.splitlines()), "configuration") == [("jacobi",)]
    assert "1 of 1 system solved" in done.stderr


def test_a_resumed_page_is_the_page_of_the_whole_run(clspai, tmp_path):
    arguments = ["bench", GENERAL, DEFINITE, "--configs=jacobi,spai", "--csv=r.csv"]
    clspai(*arguments, "--html=whole.html")
    clspai(*arguments, "--html=resumed.html", "--resume")
    assert (tmp_path / "resumed.html").read_text() == (tmp_path / "whole.html").read_text()
    page = Page(tmp_path / "resumed.html")
    assert page.values("img", "alt") == ["A", "M", "A", "M"]
    addresses = [value for _, named in page.tags for key, value in named.items() if key in {"src", "href"}]
    assert all(address.startswith(("#", "data:")) for address in addresses)


def test_m_is_drawn_on_a_pattern_from_a_file(clspai, sample, tmp_path):
    shutil.copy(sample, tmp_path / "p.mtx")
    clspai("bench", sample, "--configs=spai --pattern p.mtx", "--html=r.html")
    assert Page(tmp_path / "r.html").values("img", "alt") == ["A", "M"]


def test_odd_names_stay_text(clspai, tmp_path):
    plain = ["=1+1.mtx", "+1.mtx", "-1.mtx", "@a.mtx", " =1.mtx", "'a.mtx", 'a,"b";=1.mtx', "<b x='&amp;'>é.mtx"]
    escaped = {"\t=1\n.mtx": r"\x09=1\x0A.mtx", os.fsdecode(b"\xff.mtx"): r"\xFF.mtx", r"\xFF.mtx": r"\x5CxFF.mtx"}
    for name in [*plain, *escaped]:
        (tmp_path / name).write_text(BANNER + "1 1 1\n1 1 2\n")
    names = {*plain, *escaped.values()}
    for _ in range(2):
        rows = clspai.json("bench", ".", QUICK, "--csv=r.csv", "--html=r.html", "--resume")["results"]
        assert sorted(row["matrix"] for row in rows) == sorted(names)
    saved = rows_of(tmp_path / "r.csv")
    assert {row["matrix"].removeprefix("'") for row in saved} == names
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in saved for cell in row.values())
    page = Page(tmp_path / "r.html")
    assert names <= set(page.texts)
    assert names == set(page.values("a", "title"))


def test_only_a_terminal_shows_progress(clspai):
    assert "[1/1]" not in clspai("bench", GENERAL, QUICK).stderr
    terminal, device = pty.openpty()
    clspai("bench", GENERAL, QUICK, stderr=device)
    assert f"[1/1] {GENERAL}: reading" in os.read(terminal, 4096).decode()
    os.close(terminal)
    os.close(device)


def test_the_csv_does_not_take_the_place_of_a_closed_stream(clspai, tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "notes.txt").touch()
    clspai("bench", DEFINITE, "set", QUICK, "--csv", "r.csv", code=3, preexec_fn=lambda: os.closerange(1, 3))
    assert pick(rows_of(tmp_path / "r.csv"), "matrix", "outcome") == [(DEFINITE, "converged")]
