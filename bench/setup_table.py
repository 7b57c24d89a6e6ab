"""Set-up times of the model problems, against their targets and beside cuBLAS."""

from dataclasses import dataclass
from typing import Any

from common import ProgramError, Settings, Table, milliseconds, run_json


@dataclass(frozen=True)
class Row:
    method: str
    kind: str
    must_reach: float  # ms on an H100, at full size
    goal: float
    flags: str = ""
    full_side: int | None = None

    @property
    def name(self) -> str:
        variant = "-adaptive" if "--adaptive" in self.flags else "-scratch" if "scratch" in self.flags else ""
        return f"{self.method}-{self.kind}{variant}"


ROWS = [
    Row("spai", "grid7", 2.75, 1.2),
    Row("spai", "grid27", 21.3, 8),
    Row("spai", "ragged", 19.5, 8),
    Row("spai", "block81", 25, 8),
    Row("spai", "grid7", 40, 25, "--kernel scratch"),
    Row("isai", "grid7", 1.98, 1.2),
    Row("isai", "grid27", 13.1, 8),
    Row("fsai", "grid7", 2.97, 1.5),
    Row("fsai", "grid27", 4.62, 2),
    Row("fsai", "ragged", 3.96, 2),
    Row("fsai", "grid7", 140, 50, "--adaptive"),
    Row("fsai", "grid27", 58, 25, "--adaptive"),
    Row("spai", "grid7", 54, 25, "--adaptive --eps 0.2 --max-entries 32", full_side=128),
]

# The least-squares problem of an interior row: the points that two steps of the stencil reach, by those of one step.
INTERIOR_SHAPES = {"grid7": (25, 7), "grid27": (125, 27), "block81": (375, 81)}

COLUMNS = {
    "Row": -20,
    "Problem": -18,
    "Set-up": 7,
    "Must reach": 10,
    "Goal": 4,
    "Reached": -7,
    "cuBLAS": 6,
    "Peak MiB": 8,
    "Bound MiB": 9,
    "Check": -7,
}


def build(row: Row, problem: str, settings: Settings) -> dict[str, Any]:
    check = [f"--check={settings.check_rows}"] if settings.check_rows else []
    flags = ["--method", row.method, *row.flags.split(), "--repeat", str(settings.repeat), *check, *settings.flags]
    return run_json(["clspai", "build", problem, "--json", *flags])


def cublas_cell(row: Row, problems: int, settings: Settings, notes: list[str]) -> str:
    if not settings.peers or row.method != "spai" or row.flags or row.kind not in INTERIOR_SHAPES:
        return ""
    try:
        result = run_json(["clspai-cublas", *map(str, INTERIOR_SHAPES[row.kind]), str(problems)])
    except ProgramError as error:
        notes.append(f"No cuBLAS times: {error}")
        return ""
    notes.append(f"cuBLAS: cublasDgelsBatched alone, scaled from a batch of interior rows, on {result['device']}")
    return milliseconds(result["seconds"])


def print_table(settings: Settings) -> bool:
    """Whether every build succeeded, passed its check and kept to the bound on memory."""
    rows = [row for row in ROWS if settings.selects(row.name)]
    if not rows:
        return True
    print(f"Set-up in ms, median of {settings.repeat}. The bound on device memory is 3 (A + M) + work space.\n")
    table, sound = Table(COLUMNS), True
    notes: list[str] = []
    for row in rows:
        problem = settings.problem(row.kind, symmetric=row.method == "fsai", full_side=row.full_side)
        try:
            result = build(row, problem, settings)
        except ProgramError as error:
            table.print_row([row.name, problem, "FAILED"])
            notes.append(f"{row.name}: {error}")
            sound = False
            continue
        notes.append(f"Device: {result['device']}")
        seconds, memory = result["seconds"]["setup"], result["memory"]
        bound = 3 * (memory["matrix"] + memory["preconditioner"]) + memory["workspace"]
        if memory["peak"] > bound:
            notes.append(f"{row.name}: the peak of device memory is over its bound")
        check = "" if "check" not in result else "passed" if result["check"]["passed"] else "FAILED"
        if check == "FAILED":
            notes.append(f"{row.name}: {result['check']['reason']}")
        cells = [row.name, problem, milliseconds(seconds), *settings.target_cells(seconds, row.must_reach, row.goal)]
        cells.append(cublas_cell(row, result["rows"], settings, notes))
        table.print_row([*cells, f"{memory['peak'] / 2**20:.1f}", f"{bound / 2**20:.1f}", check])
        sound = sound and check != "FAILED" and memory["peak"] <= bound
    print("", *dict.fromkeys(notes), sep="\n")
    return sound
