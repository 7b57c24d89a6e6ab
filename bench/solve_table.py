"""Set-up plus solve of the model problems, against their targets and beside Jacobi and cuSPARSE."""

from dataclasses import dataclass
from typing import Any

from common import ProgramError, Settings, Table, milliseconds, run_json


@dataclass(frozen=True)
class Row:
    method: str
    solver: str
    kind: str
    must_reach: float  # ms on an H100, at full size
    goal: float

    @property
    def name(self) -> str:
        return f"{self.method}-{self.solver}-{self.kind}"


ROWS = [
    Row("fsai", "cg", "grid7", 420, 270),
    Row("fsai", "cg", "grid27", 115, 65),
    Row("isai", "bicgstab", "grid7", 520, 330),
    Row("isai", "bicgstab", "grid27", 115, 63),
]

COLUMNS = {
    "Row": -20,
    "Set-up": 6,
    "Total": 11,
    "Must reach": 10,
    "Goal": 4,
    "Reached": -7,
    "Step": 6,
    "GB/s": 5,
    "Jacobi": 11,
    "cuSPARSE Jacobi": 15,
    "cuSPARSE IC, ILU": 16,
}


def solve(row: Row, method: str, problem: str, settings: Settings) -> dict[str, Any]:
    flags = ["--method", method, "--solver", row.solver, "--rtol=1e-8", f"--repeat={settings.repeat}", *settings.flags]
    return run_json(["clspai", "solve", problem, "--json", *flags])


def total_seconds(result: dict[str, Any]) -> float:
    return float(result["seconds"]["setup"] + result["seconds"]["solve"])


def time_cell(seconds: float, result: dict[str, Any]) -> str:
    """The time and the iterations, starred if the true residual misses 1e-8."""
    residual = result["relative_residual"]
    return f"{milliseconds(seconds)} ({result['iterations']}){'' if residual is not None and residual <= 1e-8 else '*'}"


def bytes_per_iteration(result: dict[str, Any]) -> float:
    """Of the values of A and M, and of each vector once for each kernel that reads or writes it. Indices are left out.

    CG: one product with A and two with G, and 14 vectors. BiCGSTAB: two with A and two with M, and 25 vectors.
    """
    size = {"double": 8, "single": 4}
    a_products, vectors = (1, 14) if result["solver"] == "cg" else (2, 25)
    a_entries = result["entries"] / result["fill"]
    values = a_products * a_entries + vectors * result["rows"]
    return float(values * size[result["precision"]] + 2 * result["entries"] * size[result["apply_precision"]])


def iteration_cells(result: dict[str, Any]) -> list[str]:
    seconds = result["seconds"]["solve"] / max(result["iterations"], 1)
    return [milliseconds(seconds), f"{1e-9 * bytes_per_iteration(result) / seconds:.0f}"]


def cusparse_cells(row: Row, problem: str, settings: Settings, notes: list[str]) -> list[str]:
    if not settings.peers:
        return []
    try:
        result = run_json(["clspai-cusparse", problem, row.solver, str(max(settings.repeat, 1))])
    except ProgramError as error:
        notes.append(f"No cuSPARSE times: {error}")
        return []
    notes.append(f"cuSPARSE ran on {result['device']}, which copies {1e-12 * result['bandwidth']:.1f} TB/s")
    return [time_cell(result[name]["seconds"], result[name]) for name in ("jacobi", "incomplete")]


def print_table(settings: Settings) -> bool:
    """Whether every solve with an approximate inverse converged."""
    rows = [row for row in ROWS if settings.selects(row.name)]
    if not rows:
        return True
    print(f"\nSet-up plus solve in ms (iterations), median of {settings.repeat}. * misses the true residual of 1e-8.")
    print("Step is the solve's time over its iterations, and GB/s what a step moves in values and vectors.\n")
    table, sound = Table(COLUMNS), True
    notes: list[str] = []
    for row in rows:
        problem = settings.problem(row.kind, symmetric=row.solver == "cg")
        try:
            result, jacobi = solve(row, row.method, problem, settings), solve(row, "jacobi", problem, settings)
        except ProgramError as error:
            table.print_row([row.name, "FAILED"])
            notes.append(f"{row.name}: {error}")
            sound = False
            continue
        notes.append(f"Device: {result['device']}")
        seconds = total_seconds(result)
        cells = [row.name, milliseconds(result["seconds"]["setup"]), time_cell(seconds, result)]
        cells += [*settings.target_cells(seconds, row.must_reach, row.goal), *iteration_cells(result)]
        cells += [time_cell(total_seconds(jacobi), jacobi), *cusparse_cells(row, problem, settings, notes)]
        table.print_row(cells)
        sound = sound and result["converged"]
    print("", *dict.fromkeys(notes), sep="\n")
    return sound
