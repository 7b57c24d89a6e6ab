#!/usr/bin/env python3
"""Prints the benchmark tables, from the programs on PATH: clspai, and with CUDA clspai-cublas and clspai-cusparse.

Exits with 1 if a run fails, a check fails, a solve does not converge or memory passes its bound; a missed time is
only marked. Flags that are not listed here, such as --device, go to clspai.
"""

import argparse
import sys

import cpu_table
import growth_table
import setup_table
import solve_table
from common import GRID_SIDES, ProgramError, Settings, run_json

TABLES = {"setup": setup_table, "solve": solve_table, "cpu": cpu_table, "growth": growth_table}


def default_size() -> str:
    devices = run_json(["clspai", "devices", "--json"])["devices"]
    return "full" if any(device["type"].lower() == "gpu" for device in devices) else "small"


def main() -> int:
    names = [row.name for table in TABLES.values() for row in table.ROWS]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {', '.join(names)}", allow_abbrev=False)
    parser.add_argument("--table", choices=TABLES, help="one table (default: all)")
    parser.add_argument("--rows", nargs="+", default=[], metavar="REGEX", help="the rows whose name matches any")
    parser.add_argument("--size", choices=GRID_SIDES, help="of the problems (default: full with a GPU, else small)")
    parser.add_argument("--repeat", type=int, default=5, help="timed runs of a row (default 5)")
    parser.add_argument("--check", type=int, default=200, metavar="ROWS", help="rows of M to check (default 200)")
    parser.add_argument("--no-check", dest="check", action="store_const", const=0, help="skip the checks")
    parser.add_argument("--no-peers", dest="peers", action="store_false", help="skip the other libraries")
    arguments, flags = parser.parse_known_args()
    size = arguments.size or default_size()
    settings = Settings(size, arguments.rows, arguments.repeat, arguments.check, arguments.peers, flags)
    if not any(settings.selects(name) for name in names):
        parser.error(f"no row matches; the rows are {', '.join(names)}")
    verdicts = [table.print_table(settings) for name, table in TABLES.items() if arguments.table in (None, name)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ProgramError as error:
        sys.exit(str(error))
