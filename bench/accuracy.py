#!/usr/bin/env python3
"""Times the default solve, which checks x, beside one with --rtol 1e-8: on the model problems, or on your files.

A file NAME.xyz beside NAME.mtx holds coordinates. Flags that are not listed here, such as --method or --device, go to
clspai. Exits with 1 if a default solve does not converge; a ratio past its bound is only marked.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from common import GRID_SIDES, ProgramError, Table, milliseconds, run_json

MOST_FOR_CHECK, MOST_OVER_BASELINE = 2, 1.03
COLUMNS = {"System": -22, "Method": -10, "--rtol 1e-8": 13, "Default": 13, "Ratio": 7, "Estimate": 8}
COLUMNS |= {"Baseline": 13, "Over it": 7}


def solve(program: str, source: str, flags: list[str]) -> dict[str, Any]:
    return run_json([program, "solve", source, "--json", *flags])


def seconds_of(result: dict[str, Any]) -> float:
    return float(result["seconds"]["setup"] + result["seconds"]["solve"])


def time_cell(result: dict[str, Any]) -> str:
    iterations = result.get("total_iterations", result["iterations"])
    return f"{milliseconds(seconds_of(result))} ({iterations}){'' if result['converged'] else '*'}"


def ratio_cell(result: dict[str, Any], other: dict[str, Any], most: float) -> str:
    ratio = seconds_of(result) / seconds_of(other)
    return f"{ratio:.2f}{'' if ratio <= most else ' NO'}"


def print_row(table: Table, source: str, flags: list[str], baseline: str | None) -> bool:
    """Whether the default solve converged."""
    coordinates = Path(source).with_suffix(".xyz")
    flags = [*flags, f"--coordinates={coordinates}"] if coordinates.is_file() else flags
    plain, default = solve("clspai", source, ["--rtol=1e-8", *flags]), solve("clspai", source, flags)
    cells = [Path(source).name, default["method"], time_cell(plain), time_cell(default)]
    cells += [ratio_cell(default, plain, MOST_FOR_CHECK), f"{default.get('error_estimate', 0):.0e}"]
    if baseline:
        before = solve(baseline, source, ["--rtol=1e-8", *flags])
        cells += [time_cell(before), ratio_cell(plain, before, MOST_OVER_BASELINE)]
    table.print_row(cells)
    return bool(default["converged"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help=".mtx files or folders; before any flag")
    parser.add_argument("--size", choices=GRID_SIDES, default="small", help="of the model problems (default small)")
    parser.add_argument("--repeat", type=int, default=5, help="timed runs of a solve (default 5)")
    parser.add_argument("--baseline", metavar="PROGRAM", help="another build of clspai, to time with --rtol 1e-8 too")
    arguments, flags = parser.parse_known_args()
    files = [file for path in arguments.paths for file in (sorted(path.glob("*.mtx")) if path.is_dir() else [path])]
    models = [f"gen:{kind}:{side}{skew}" for kind, side in GRID_SIDES[arguments.size].items() for skew in ("", ":0.3")]
    print(f"Set-up plus solve in ms (iterations), for b = 1, median of {arguments.repeat}. * did not converge.\n")
    table, sound = Table(COLUMNS), True
    for source in map(str, files) if arguments.paths else models:
        try:
            sound &= print_row(table, source, [f"--repeat={arguments.repeat}", *flags], arguments.baseline)
        except ProgramError as error:
            sound = False
            print(f"{source}: {error}", file=sys.stderr)
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
