#!/usr/bin/env python3
"""Times `clspai solve` on ill-conditioned systems, beside hypre's BoomerAMG and PyAMG on the CPU, for b = 1.

With no PATH it generates its own. A file NAME.xyz beside NAME.mtx holds coordinates, and adds a row that uses them.
Flags that are not listed here, such as --method or --device, go to clspai. Exits with 1 unless SciPy confirms every
residual of clspai.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from common import ProgramError, Table, milliseconds, mmread, run_json, run_ranks
from scipy.io import mmwrite
from systems import GENERATORS

SIZES = {"full": 2_000_000, "small": 60_000, "tiny": 1_000}
COLUMNS = {"System": -16, "Rows": 8, "Entries": 9, "Method": -10, "Set-up": 7, "Solve": 7, "Total": 7, "Iterations": 10}
COLUMNS |= {"Residual": 8, "Memory": 6, "BoomerAMG": 13, "PyAMG": 13}


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    a: Any
    block: int = 1
    coordinates: Path | None = None

    @property
    def krylov(self) -> str:
        """For the peers."""
        return "cg" if abs(self.a - self.a.conj().T).max() <= 1e-12 * abs(self.a).max() else "bicgstab"

    def residual(self, x: Any) -> float:
        return float(np.linalg.norm(1 - self.a @ np.ravel(x)) / np.sqrt(self.a.shape[0]))


def cases_of(path: Path, a: Any) -> Iterator[Case]:
    coordinates = path.with_suffix(".xyz")
    block = a.shape[0] // len(np.loadtxt(coordinates)) if coordinates.exists() else 1
    yield Case(path.stem, path, a, block)
    if coordinates.exists():
        yield Case(f"{path.stem}+xyz", path, a, block, coordinates)


def generated(names: list[str], rows: int, folder: Path) -> Iterator[Case]:
    for name in names:
        a, coordinates = GENERATORS[name](rows)
        a = a.tocsr()
        a.eliminate_zeros()
        mmwrite(folder / f"{name}.mtx", a, precision=17, symmetry="general")
        if coordinates is not None:
            np.savetxt(folder / f"{name}.xyz", coordinates)
        yield from cases_of(folder / f"{name}.mtx", a)


def time_clspai(case: Case, flags: list[str], folder: Path) -> tuple[dict[str, Any], float]:
    """Its report, and the residual as SciPy finds it."""
    extra = ["--coordinates", str(case.coordinates)] if case.coordinates else []
    result = run_json(["clspai", "solve", str(case.path), "-o", str(folder / "x.mtx"), "--json", *extra, *flags])
    return result, case.residual(mmread(folder / "x.mtx"))


def clspai_cells(case: Case, result: dict[str, Any], residual: float) -> list[str]:
    setup, solve = result["seconds"]["setup"], result["seconds"]["solve"]
    bytes_of_a = (case.a.data.itemsize + 4) * case.a.nnz + 4 * (case.a.shape[0] + 1)
    iterations = result.get("total_iterations", result["iterations"])
    times = [milliseconds(seconds) for seconds in (setup, solve, setup + solve)]
    return [
        result["method"],
        *times,
        str(iterations),
        f"{residual:.1e}",
        f"{result['memory']['peak'] / bytes_of_a:.1f}",
    ]


def time_boomeramg(case: Case, rtol: float, repeat: int, notes: list[str]) -> str:
    """It takes no rigid body modes here."""
    if case.coordinates:
        return ""
    ranks = len(os.sched_getaffinity(0))
    peer = run_ranks(ranks, ["clspai-boomeramg", *map(str, (case.path, case.krylov, case.block, rtol, repeat))])
    notes.append(f"BoomerAMG: hypre {peer['version']} on {ranks} MPI ranks, the fastest of 4 settings")
    return f"{milliseconds(peer['setup'] + peer['solve'])} ({peer['iterations']})" if peer["converged"] else "fails"


def rigid_body_modes(points: Any) -> Any:
    axes, centred = np.eye(points.shape[1]), points - points.mean(axis=0)
    rotations = [np.outer(centred @ u, v) - np.outer(centred @ v, u) for u, v in combinations(axes, 2)]
    return np.column_stack([*(np.tile(axis, len(points)) for axis in axes), *map(np.ravel, rotations)])


def time_pyamg(case: Case, rtol: float, repeat: int, notes: list[str]) -> str:
    import pyamg

    def run(build: Any) -> tuple[float, int]:
        """Seconds, which are infinite if it fails, and iterations."""
        began, residuals = time.perf_counter(), list[float]()
        x = build().solve(np.ones(case.a.shape[0]), tol=rtol, maxiter=500, accel=krylov, residuals=residuals)
        seconds = time.perf_counter() - began
        return seconds if case.residual(x) <= 2 * rtol else np.inf, len(residuals) - 1

    krylov, blocked = case.krylov, case.a.tobsr((case.block, case.block)) if case.block > 1 else case.a
    modes = rigid_body_modes(np.loadtxt(case.coordinates)) if case.coordinates else None
    symmetry = "hermitian" if krylov == "cg" else "nonsymmetric"
    builds = [partial(pyamg.smoothed_aggregation_solver, blocked, B=modes, symmetry=symmetry)]
    builds += [partial(pyamg.ruge_stuben_solver, case.a)] * (case.block == 1)
    notes.append(f"PyAMG: {pyamg.__version__} on one core, the faster of Ruge-Stuben and smoothed aggregation")
    (first, iterations), build = min(((run(build), build) for build in builds), key=lambda pair: pair[0])
    if first == np.inf:
        return "fails"
    return f"{milliseconds(statistics.median(run(build)[0] for _ in range(repeat)))} ({iterations})"


def peer_cells(case: Case, rtol: float, repeat: int, notes: list[str]) -> Iterator[str]:
    """Neither peer takes a zero on the diagonal, as of a saddle point, and hypre's is real."""
    for name, measure in {"BoomerAMG": time_boomeramg, "PyAMG": time_pyamg}.items():
        try:
            suits = case.a.diagonal().all() and not np.iscomplexobj(case.a)
            yield measure(case, rtol, max(repeat, 1), notes) if suits else ""
        except (ProgramError, ImportError) as error:
            notes.append(f"No {name} times: {error}")
            yield ""


def print_table(cases: Iterator[Case], arguments: argparse.Namespace, flags: list[str], folder: Path) -> bool:
    print(f"Times in ms to a residual of {arguments.rtol:g}, median of {arguments.repeat}.", end=" ")
    print("Memory is the device's peak over the bytes of A.\nA peer has its total, and its iterations.\n")
    table, notes, sound = Table(COLUMNS), list[str](), True
    for case in cases:
        cells = [case.name, str(case.a.shape[0]), str(case.a.nnz)]
        try:
            result, residual = time_clspai(
                case, [f"--rtol={arguments.rtol}", f"--repeat={arguments.repeat}", *flags], folder
            )
            notes.insert(0, f"Device: {result['device']}")
            if not (result["converged"] and residual <= 1.001 * arguments.rtol):
                raise ProgramError(f"the outcome is {result['outcome']}, and SciPy finds a residual of {residual:.2e}")
            cells += clspai_cells(case, result, residual)
        except ProgramError as error:
            notes.append(f"{case.name}: {error}")
            cells, sound = [*cells, "FAILED", *[""] * 6], False
        table.print_row(
            [*cells, *(peer_cells(case, arguments.rtol, arguments.repeat, notes) if arguments.peers else [])]
        )
    print("", *dict.fromkeys(notes), sep="\n")
    return sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {', '.join(GENERATORS)}", allow_abbrev=False)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help=".mtx files or folders; before any flag")
    parser.add_argument("--rows", nargs="+", default=[""], metavar="REGEX", help="the systems whose name matches any")
    parser.add_argument("--size", choices=SIZES, default="small", help="of the generated systems (default small)")
    parser.add_argument("--rtol", type=float, default=1e-6, help="the relative residual to reach (default 1e-6)")
    parser.add_argument("--repeat", type=int, default=5, help="timed runs of a row (default 5)")
    parser.add_argument("--no-peers", dest="peers", action="store_false", help="skip the other libraries")
    arguments, flags = parser.parse_known_args()
    files = [file for path in arguments.paths for file in (sorted(path.glob("*.mtx")) if path.is_dir() else [path])]
    if missing := [str(file) for file in files if not file.is_file()]:
        parser.error(f"no such file: {', '.join(missing)}; join a flag for clspai to its value, as in --device=gpu")
    selects = re.compile("|".join(arguments.rows)).search
    files, names = [file for file in files if selects(file.stem)], list(filter(selects, GENERATORS))
    if not (files if arguments.paths else names):
        parser.error("there is no system to solve")
    with tempfile.TemporaryDirectory() as folder:
        given = (case for file in files for case in cases_of(file, mmread(file).tocsr()))
        cases = given if files else generated(names, SIZES[arguments.size], Path(folder))
        return 0 if print_table(cases, arguments, flags, Path(folder)) else 1


if __name__ == "__main__":
    sys.exit(main())
