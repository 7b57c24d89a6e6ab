"""How a build's time grows with the matrix: each method on a stencil, an arrow, a graph with hubs and convection."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from common import ProgramError, Settings, Table, milliseconds, run_json

# Ten times the rows may take this many times as long.
MOST_GROWTH = 15
SMALLER_ROWS = {"full": 100_000, "small": 10_000, "tiny": 100}


def kronecker_sum(rows: int, diagonals: list[float]) -> Any:
    from scipy import sparse

    side = round(rows**0.5)
    line = sparse.diags(diagonals, [-1, 0, 1], (side, side))
    return sparse.kronsum(line, line)


def laplacian(rows: int, first: Any, second: Any) -> Any:
    """Of the graph with those edges, plus 0.1 I."""
    import numpy as np
    from scipy import sparse

    edges = sparse.csr_matrix(((first != second).astype(float), (first, second)), (rows, rows))
    edges = edges + edges.T
    return sparse.diags(np.asarray(edges.sum(1)).ravel() + 0.1) - edges


def arrow(rows: int) -> Any:
    import numpy as np

    return laplacian(rows, np.arange(rows), np.zeros(rows, int))


def hubs(rows: int) -> Any:
    """Three edges a row, each from a random node to node k with a chance that goes as k^-0.9."""
    import numpy as np

    random, chance = np.random.default_rng(1), np.arange(1, rows + 1) ** -0.9
    return laplacian(rows, random.integers(0, rows, 3 * rows), random.choice(rows, 3 * rows, p=chance / chance.sum()))


MATRICES: dict[str, Callable[[int], Any]] = {
    "stencil": lambda rows: kronecker_sum(rows, [-1.0, 2.0, -1.0]),
    "arrow": arrow,
    "hubs": hubs,
    "convection": lambda rows: kronecker_sum(rows, [-6.0, 2.0, 4.0]),
}

METHODS = {
    "spai": "--method spai",
    "isai": "--method isai",
    "fsai": "--method fsai",
    "spai-adaptive": "--method spai --adaptive",
    "fsai-adaptive": "--method fsai --adaptive",
    "isai-match": "--method isai --scale match",
}


@dataclass(frozen=True)
class Row:
    matrix: str
    method: str

    @property
    def name(self) -> str:
        return f"growth-{self.matrix}-{self.method}"


ROWS = [
    Row(matrix, method) for matrix in MATRICES for method in METHODS if matrix != "convection" or "fsai" not in method
]

COLUMNS = {"Row": -32, "Set-up": 7, "Tenfold": 7, "Ratio": 5, "Check": 7, "Tenfold ": 8, "Ratio ": 6, "Reached": -7}


def written(matrix: str, rows: int, folder: str) -> Path:
    from scipy.io import mmwrite

    path = Path(folder, f"{matrix}{rows}.mtx")
    if not path.exists():
        mmwrite(path, MATRICES[matrix](rows), symmetry="general")
    return path


def build(row: Row, path: Path, settings: Settings) -> dict[str, Any]:
    check = [f"--check={settings.check_rows}"] if settings.check_rows else []
    flags = [*METHODS[row.method].split(), "--repeat", str(settings.repeat), *check, *settings.flags]
    return run_json(["clspai", "build", str(path), "--json", *flags])


def print_table(settings: Settings) -> bool:
    """Whether every build succeeded and passed its check."""
    rows = [row for row in ROWS if settings.selects(row.name)]
    if not rows:
        return True
    sizes = SMALLER_ROWS[settings.size], 10 * SMALLER_ROWS[settings.size]
    print(f"Set-up, and the check with its residual, in ms for {sizes[0]} rows and for ten times as many.\n")
    table, notes = Table(COLUMNS), []
    with TemporaryDirectory() as folder:
        for row in rows:
            try:
                results = [build(row, written(row.matrix, size, folder), settings) for size in sizes]
            except ProgramError as error:
                table.print_row([row.name, "FAILED"])
                notes.append(f"{row.name}: {error}")
                continue
            cells, ratios = [row.name], []
            for step in ("setup", "check") if settings.check_rows else ("setup",):
                small, large = (result["seconds"][step] for result in results)
                ratios.append(large / small)
                cells += [milliseconds(small), milliseconds(large), f"{ratios[-1]:.1f}"]
            cells += [""] * (len(COLUMNS) - 1 - len(cells))
            table.print_row([*cells, "yes" if max(ratios) <= MOST_GROWTH else "NO"])
            checks = [result["check"] for result in results if "check" in result]
            notes += [f"{row.name}: {check['reason']}" for check in checks if not check["passed"]]
    print("", *notes, sep="\n")
    return not notes
