"""Threads, forks, the garbage collector and the end of the process."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

import clspai

OPENING = "import clspai, numpy\nA, b = clspai.read('gen:grid7:4:0.3'), numpy.ones(64)\n"


def run_python(code, **environment):
    command = [sys.executable, "-c", OPENING + code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done


def test_threads_share_a_preconditioner_and_build_their_own(A):
    shared, b = clspai.preconditioner(A, "spai"), np.ones(64)
    expected = shared @ b

    def work(scale):
        assert_allclose(clspai.preconditioner(scale * A, "spai") @ b, expected / scale)
        assert_allclose(shared @ (scale * b), scale * expected)
        with pytest.raises(ValueError, match=f"'wrong{scale}'"):
            clspai.preconditioner(A, f"wrong{scale}")
        assert clspai.solve(A, b, M=shared)[1].converged

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1, 25)))


def test_other_threads_run_during_a_call(tmp_path):
    """The library waits at the pipe until Python has written to it."""
    os.mkfifo(tmp_path / "pipe")
    code = f"""
import pathlib, threading
pipe = pathlib.Path({str(tmp_path / "pipe")!r})
threading.Timer(0.1, pipe.write_text, ["%%MatrixMarket matrix array real general\\n1 1\\n7"]).start()
print(clspai.read(pipe).toarray())
"""
    assert run_python(code).stdout == "[[7.]]\n"


def test_a_preconditioner_dropped_during_a_solve_is_freed_after_it(A):
    def held_bytes():
        return clspai.preconditioner(A, "spai").stats["memory"]["peak"]

    before = held_bytes()
    kept = [clspai.preconditioner(A, "spai") for _ in range(3)]
    assert held_bytes() > before
    clspai.solve(A, np.ones(64), method="spai", progress=lambda *_: kept.clear())
    assert held_bytes() <= before


def test_kernels_are_loaded_once(A):
    clspai.preconditioner(A, "spai")
    assert clspai.preconditioner(A, "spai").stats["seconds"]["compile"] == 0


def test_objects_serve_to_the_end_and_the_lack_of_a_gpu_is_said_once():
    done = run_python("""
import atexit, warnings
warnings.simplefilter("error")
atexit.register(lambda: print(len(M @ b)))
M = clspai.preconditioner(A, "spai")
M.cycle = [M, clspai.preconditioner(A, "spai").T]
""")
    assert done.stdout == "64\n"
    assert [line for line in done.stderr.splitlines() if "no GPU" not in line] == []
    assert done.stderr.count("no GPU") <= 1


def test_a_forked_child_gets_an_error_and_does_not_hang():
    done = run_python("""
import os
M = clspai.preconditioner(A, "spai")
if os.fork() == 0:
    try:
        M @ b
    except clspai.DeviceError as error:
        print(error, flush=True)
    del M
    os._exit(0)
assert os.wait()[1] == 0
""")
    assert "spawn" in done.stdout


def test_without_a_driver_files_are_read_and_the_remedy_is_named(tmp_path):
    code = "try: clspai.devices()\nexcept clspai.DeviceError as error: print(error)"
    assert "PoCL" in run_python(code, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="").stdout
