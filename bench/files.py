#!/usr/bin/env python3
"""Times reading and writing Matrix Market files with the clspai on PATH, beside SciPy on the same cores.

clspai is timed as a whole process: `info` reads and describes, and `gen` generates and writes. SciPy is timed inside
Python, over mmread with tocsr and over mmwrite alone. Each time is the median of runs that take turns.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

from common import Table, milliseconds, mmread, run_json

COLUMNS = {"Task": -24, "Entries": 10, "clspai, ms": 10, "SciPy, ms": 10, "Speed-up": 8, "Peak / CSR": 10}


def scipy_version() -> str:
    import scipy

    return str(scipy.__version__)


def scipy_read(path: Path) -> float:
    start = time.perf_counter()
    mmread(path).tocsr()
    return time.perf_counter() - start


def scipy_write(source: Path, path: Path) -> float:
    from scipy.io import mmwrite

    matrix = mmread(source).tocsr()
    path.unlink(missing_ok=True)
    start = time.perf_counter()
    mmwrite(path, matrix, symmetry="general")
    return time.perf_counter() - start


def scipy_rewrite(source: Path, symmetric: Path, shuffled: Path) -> None:
    """A + A^T as the collection stores it, one triangle by columns; and A with its entries in random order."""
    from numpy.random import default_rng
    from scipy.io import mmwrite
    from scipy.sparse import coo_array

    matrix = mmread(source)
    mmwrite(symmetric, (matrix + matrix.T).tocsc(), symmetry="symmetric")
    order = default_rng(1).permutation(matrix.nnz)
    mmwrite(shuffled, coo_array((matrix.data[order], (matrix.row[order], matrix.col[order]))), symmetry="general")


def run_clspai(*arguments: str | Path) -> tuple[float, int]:
    """The seconds, and the peak resident bytes."""
    start = time.perf_counter()
    process = subprocess.Popen(["clspai", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(process.returncode)
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def clspai_write(problem: str, path: Path) -> tuple[float, int]:
    path.unlink(missing_ok=True)
    return run_clspai("gen", problem, "-o", path)


def compare(table: Table, scipy: Executor, problem: str, folder: Path, repeat: int) -> None:
    general, symmetric, shuffled, output = (folder / f"{name}.mtx" for name in ("a", "symmetric", "shuffled", "output"))
    clspai_write(problem, general)
    scipy.submit(scipy_rewrite, general, symmetric, shuffled).result()
    info = run_json(["clspai", "info", problem, "--json"])
    csr_bytes = 12 * info["entries"] + 4 * (info["rows"] + 1)
    files = {"by rows": general, "symmetric": symmetric, "shuffled": shuffled}
    tasks: dict[str, tuple[Callable[[], tuple[float, int]], Callable[[], float]]] = {
        f"read, {name}": (partial(run_clspai, "info", path), partial(scipy_read, path)) for name, path in files.items()
    }
    tasks["write"] = (partial(clspai_write, problem, output), partial(scipy_write, general, output))
    for name, (run_ours, run_theirs) in tasks.items():
        runs = [(*run_ours(), scipy.submit(run_theirs).result()) for _ in range(repeat)]
        ours, peak, theirs = (statistics.median(column) for column in zip(*runs, strict=True))
        times = [milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.2f}"]
        table.print_row([name, f"{info['entries']:,}", *times, f"{peak / csr_bytes:.2f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=["gen:grid27:34:0.3", "gen:grid27:73:0.3"], metavar="PROBLEM")
    parser.add_argument("--repeat", type=int, default=5, help="timed runs of a row (default 5)")
    arguments = parser.parse_args()
    if not shutil.which("clspai"):
        parser.error("clspai is not on PATH")
    # SciPy lives in another process, since a child's peak memory counts that of the parent it was forked from.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(max_workers=1) as scipy:
        print(f"SciPy {scipy.submit(scipy_version).result()}, {len(os.sched_getaffinity(0))} cores\n")
        table = Table(COLUMNS)
        for problem in arguments.problems:
            compare(table, scipy, problem, Path(folder), arguments.repeat)


if __name__ == "__main__":
    main()
