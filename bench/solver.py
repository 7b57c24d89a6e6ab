#!/usr/bin/env python3
"""Times a solver that stays: on OpenCL buffers by clspai-solver, and from Python with NumPy and, if it is there, CuPy.

MATRIX is a file or a model problem. The OPTIONs, as in `--method multilevel --rtol 1e-6`, go to the solver. The
package clspai must be installed, and clspai-solver be on PATH.
"""

import argparse
import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from common import ProgramError, Table, milliseconds, run_json

import clspai


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """After a run that warms up."""
    seconds = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds[1:])


def print_buffers(table: Table, found: dict[str, Any]) -> None:
    def row(name: str, key: str, base: str = "", unit: str = "") -> None:
        ratio = f"{found[key] / found[base]:.2f} {unit}" if base else ""
        table.print_row([name, milliseconds(found[key]), str(found.get(f"{key}_iterations", "")), ratio])

    row("A product with A, as CSR", "product")
    row("A solve with nothing to do", "idle", "product", "products")
    row("One right-hand side", "one")
    row("8 right-hand sides", "eight", "one", "times one")
    row(f"Set-up by {found['method']}", "setup")
    row("A refresh", "refresh", "setup", "of the set-up")


def print_cupy(table: Table, A: Any, options: dict[str, Any], repeats: int, on_buffers: float) -> None:
    cupy, sparse = importlib.import_module("cupy"), importlib.import_module("cupyx.scipy.sparse")
    solver, b = clspai.Solver(sparse.csr_matrix(A), **options), cupy.ones(A.shape[0])
    result = solver.solve(b)[1]
    began = time.perf_counter()
    solver.solve(b)
    second, later = time.perf_counter() - began, median_seconds(lambda: solver.solve(b), repeats)
    for name, seconds in ("CuPy: the second solve", second), ("CuPy: later solves", later):
        more = f"{1e3 * (seconds - on_buffers):+.2f} ms on buffers"
        table.print_row([name, milliseconds(seconds), str(result.iterations), more])


def print_numpy(table: Table, A: Any, options: dict[str, Any], repeats: int) -> None:
    solver, b = clspai.Solver(A, **options), np.ones(A.shape[0])
    x = solver.solve(b)[0]
    product, idle = median_seconds(lambda: A @ x, repeats), median_seconds(lambda: solver.solve(b, x), repeats)
    table.print_row(["SciPy's product", milliseconds(product)])
    iterations = str(solver.solve(b, x)[1].iterations)
    table.print_row(["NumPy: nothing to do", milliseconds(idle), iterations, f"{idle / product:.2f} of SciPy's"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, usage="%(prog)s MATRIX [--repeat N] [OPTION VALUE]...")
    parser.add_argument("matrix")
    parser.add_argument("--repeat", type=int, default=9, help="timed runs of a row (default 9, at most 99)")
    arguments, flags = parser.parse_known_args()
    flags = ["--rtol", "1e-6", *flags]
    found = run_json(["clspai-solver", arguments.matrix, str(arguments.repeat), *flags])
    options: dict[str, Any] = {name.lstrip("-"): value for name, value in zip(flags[::2], flags[1::2], strict=True)}
    table = Table({"Work": -28, "ms": 7, "Iterations": 10, "That is": -22})
    print_buffers(table, found)
    A = clspai.read(arguments.matrix)
    if importlib.util.find_spec("cupy"):
        print_cupy(table, A, options, arguments.repeat, found["one"])
    print_numpy(table, A, options, arguments.repeat)


if __name__ == "__main__":
    try:
        main()
    except ProgramError as error:
        sys.exit(str(error))
