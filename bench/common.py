"""What the tables share: the model problems, running a program, reading a file, and printing rows as they finish."""

import inspect
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The side of the grid, by --size.
GRID_SIDES = {
    "full": {"grid7": 200, "grid27": 128, "ragged": 100, "block81": 32},
    "small": {"grid7": 40, "grid27": 16, "ragged": 16, "block81": 6},
    "tiny": {"grid7": 6, "grid27": 5, "ragged": 5, "block81": 3},
}


@dataclass(frozen=True)
class Settings:
    size: str
    rows: list[str]
    repeat: int
    check_rows: int
    peers: bool
    flags: list[str]

    def selects(self, name: str) -> bool:
        return not self.rows or any(re.search(pattern, name) for pattern in self.rows)

    def problem(self, kind: str, symmetric: bool, full_side: int | None = None) -> str:
        side = full_side if full_side and self.size == "full" else GRID_SIDES[self.size][kind]
        return f"gen:{kind}:{side}{'' if symmetric else ':0.3'}"

    def target_cells(self, seconds: float, must_reach: float, goal: float) -> list[str]:
        """The targets are in ms, and hold at full size only."""
        if self.size != "full":
            return ["", "", ""]
        reached = "goal" if 1e3 * seconds <= goal else "yes" if 1e3 * seconds <= must_reach else "NO"
        return [f"{must_reach:g}", f"{goal:g}", reached]


class ProgramError(Exception):
    pass


def run_json(command: list[str]) -> dict[str, Any]:
    """The object that a program prints. Exit code 1 is a verdict, which the object holds."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise ProgramError(f"{command[0]} is not on PATH") from None
    if done.returncode not in (0, 1) or not done.stdout:
        raise ProgramError(f"exit {done.returncode}: {done.stderr.strip()}")
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def run_ranks(ranks: int, command: list[str]) -> dict[str, Any]:
    """The same, of an MPI program."""
    # Open MPI reads these; other implementations ignore them.
    for name in ("OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe"):
        os.environ.setdefault(name, "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    return run_json(["mpirun", "-n", str(ranks), *command])


def mmread(path: str | Path) -> Any:
    """SciPy's reader. A recent one warns unless it is told which sparse type to give, and an old one cannot be told."""
    from scipy.io import mmread as read

    return read(path, spmatrix=False) if "spmatrix" in inspect.signature(read).parameters else read(path)


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:.3g}" if seconds < 0.1 else f"{1e3 * seconds:.0f}"


class Table:
    """A Markdown table. A column is a heading and a width, which is negative to align it on the left."""

    def __init__(self, columns: dict[str, int]) -> None:
        self.widths = list(columns.values())
        self.print_row(list(columns))
        self.print_row(["-" * -width if width < 0 else "-" * (width - 1) + ":" for width in self.widths])

    def print_row(self, cells: list[str]) -> None:
        cells = cells + [""] * (len(self.widths) - len(cells))
        pairs = zip(cells, self.widths, strict=True)
        print("|", " | ".join(cell.ljust(-width).rjust(width) for cell, width in pairs), "|", flush=True)
