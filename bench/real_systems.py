#!/usr/bin/env python3
"""Solves every matrix in a folder with `clspai solve`, for b = A x with a seeded random x, and verifies x with SciPy.

Flags that are not listed here, such as --method or --device, go to clspai. Exits with 1 if a run fails, or if SciPy
contradicts its residual. Error is the distance from that x, which the rounding of b has moved from the exact solution.
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path

from common import ProgramError, Table, mmread, run_json

COLUMNS = {
    "Matrix": -16,
    "Solved": -6,
    "Residual": 8,
    "Error": 7,
    "Estimate": 8,
    "Iterations": 10,
    "Attempts": 8,
    "Fill": 5,
    "Wall, s": 7,
    "CPU, s": 6,
    "Flags": -1,
}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def solve(path: Path, seed: int, flags: list[str], table: Table) -> bool:
    """Prints the row of one matrix, and says whether it was solved."""
    from numpy.linalg import norm
    from numpy.random import default_rng
    from scipy.io import mmwrite

    with tempfile.TemporaryDirectory() as folder:
        a_file, b_file, x_file = (f"{folder}/{name}.mtx" for name in "abx")
        run_json(["clspai", "gen", str(path), "-o", a_file, "--json"])  # SciPy reads no archives
        a = mmread(a_file).tocsr()
        wanted = default_rng(seed).standard_normal((a.shape[1], 1))
        b = a @ wanted
        mmwrite(b_file, b, precision=17, symmetry="general")
        began, spent = time.perf_counter(), cpu_seconds()
        result = run_json(["clspai", "solve", str(path), "--rhs", b_file, "-o", x_file, "--json", *flags])
        wall, cpu = time.perf_counter() - began, cpu_seconds() - spent
        x = mmread(x_file)
    residual, error = float(norm(b - a @ x) / norm(b)), norm(x - wanted) / (norm(x) or 1)
    solved: bool = result["converged"]
    if residual > 1.001 * result["relative_residual"] + 1e-15:
        raise ProgramError(f"clspai reports a residual of {result['relative_residual']:.2e}, SciPy {residual:.2e}")
    counts = [str(result["iterations"]), str(result["attempts"]), f"{result['fill']:.2f}"]
    chosen = result.get("flags", result["settings"])
    verdict = [path.name.split(".")[0], "yes" if solved else "no", f"{residual:.1e}", f"{error:.1e}"]
    verdict.append(f"{result['error_estimate']:.1e}" if "error_estimate" in result else "")
    table.print_row([*verdict, *counts, f"{wall:.1f}", f"{cpu:.1f}", chosen])
    return solved


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="matrices or folders; before any flag")
    parser.add_argument("--seed", type=int, default=1, help="of the random x (default 1)")
    arguments, flags = parser.parse_known_args()
    files = []
    for path in arguments.paths:
        files += sorted([*path.glob("*.mtx*"), *path.glob("*.tar.gz")]) if path.is_dir() else [path]
    table = Table(COLUMNS)
    solved = failures = 0
    for path in files:
        try:
            solved += solve(path, arguments.seed, flags, table)
        except ProgramError as error:
            failures += 1
            print(f"{path}: {error}", file=sys.stderr)
    print(f"\nSolved {solved} of {len(files)}.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
