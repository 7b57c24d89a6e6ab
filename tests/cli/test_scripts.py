"""The scripts that drive the program, on small cases."""

import os
import shutil
import sys

import pytest
from conftest import Program


@pytest.fixture
def python(clspai, tmp_path):
    program = Program(sys.executable, tmp_path)
    program.environment["PATH"] = f"{clspai.path.parent}{os.pathsep}{os.environ['PATH']}"
    return program


def test_real_matrices_pass_the_check(python, root, matrices):
    done = python(root / "scripts/check_matrices.py", matrices, "--jobs=1", "--only=^(494_bus.* fsai|west0479.*right)")
    assert done.stdout.endswith("3 passed, 0 failed, 0 skipped\n")


def test_a_bad_file_fails_the_run_over_a_folder(python, root, tmp_path):
    (tmp_path / "bad.mtx").write_text("not a matrix")
    done = python(root / "scripts/check_matrices.py", tmp_path, "--only=spai-left", code=1)
    assert "exit 3" in done.stdout
    assert done.stdout.endswith("0 passed, 1 failed, 0 skipped\n")


def test_benchmark_prints_the_rows_that_are_selected(python, root):
    done = python(root / "bench/run.py", "--table=setup", "--size=tiny", "--repeat=1", "--rows", "^(sp|fs)ai-grid7$")
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines() if "gen:" in line]
    assert [row[:2] for row in rows] == [["spai-grid7", "gen:grid7:6:0.3"], ["fsai-grid7", "gen:grid7:6"]]
    assert all(float(row[2]) > 0 and row[-1] == "passed" for row in rows)


def test_growth_benchmark_builds_and_checks_each_kind_of_matrix_at_two_sizes(python, root):
    done = python(root / "bench/run.py", "--size=tiny", "--repeat=1", "--check=5", "--rows", "^growth-.*-isai$")
    rows = [line.split("|")[1:-1] for line in done.stdout.splitlines() if "growth-" in line]
    assert [row[0].split("-")[1] for row in rows] == ["stencil", "arrow", "hubs", "convection"]
    assert all(float(row[3]) > 0 for row in rows)


def test_benchmark_fails_when_a_row_does(python, root):
    done = python(root / "bench/run.py", "--size=tiny", "--rows=^isai-grid7$", "--device=abacus", code=1)
    assert "FAILED" in done.stdout
    assert "abacus" in done.stdout


@pytest.mark.parametrize(
    ("file", "line", "fault"),
    [
        ("src/sparse/a.c", '#include "io/io.h"', "sparse may not include"),
        ("src/base/a.c", '#include "../io/io.h"', "base may not include"),
        ("src/cli/a.c", '#include "io/io.h"', "public headers only"),
        ("src/inverse/a.c", "clFinish(queue);", "only src/device"),
        ("src/api/a.c", "cs_di_free(x);", "only src/reference"),
        ("src/inverse/a.c", '#include "io/io.h" /* not clFinish() */', ""),
    ],
)
def test_layer_check_finds_what_points_the_wrong_way(python, root, tmp_path, file, line, fault):
    for name, text in {file: line, "src/io/io.h": ""}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "scripts").mkdir()
    script = shutil.copy(root / "scripts/check_layers.py", tmp_path / "scripts")
    assert fault in python(script, code=1 if fault else 0).stdout


@pytest.mark.parametrize("line", ["bench/run.py --size=tiny", "bench/files.py", "scripts/check_matrices.py ."])
def test_a_script_says_that_it_lacks_the_program(python, root, tmp_path, line):
    script, *arguments = line.split()
    python.environment["PATH"] = str(tmp_path)
    errors = python(root / script, *arguments, code=1 if "run" in script else 2).stderr
    assert "clspai" in errors.splitlines()[-1]
    assert "Traceback" not in errors
