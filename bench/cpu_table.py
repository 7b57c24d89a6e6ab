"""Static spai on the CPU device, beside hypre's ParaSails on the same cores and pattern."""

from dataclasses import dataclass

from common import GRID_SIDES, ProgramError, Settings, Table, milliseconds, run_json, run_ranks

# How many times as fast as ParaSails the set-up must be.
MUST_REACH = 2


@dataclass(frozen=True)
class Row:
    kind: str

    @property
    def name(self) -> str:
        return f"cpu-spai-{self.kind}"


ROWS = [Row("grid7"), Row("grid27")]
COLUMNS = {"Row": -16, "Problem": -18, "Set-up": 7, "ParaSails": 9, "Ratio": 5, "Reached": -7}


def peer_cells(problem: str, seconds: float, cores: int, settings: Settings, notes: list[str]) -> list[str]:
    try:
        peer = run_ranks(cores, ["clspai-parasails", problem, str(max(settings.repeat, 1))])
    except ProgramError as error:
        notes.append(f"No ParaSails times: {error}")
        return []
    notes.append(f"ParaSails: hypre {peer['version']} on {cores} MPI ranks")
    ratio = peer["seconds"] / seconds
    return [milliseconds(peer["seconds"]), f"{ratio:.1f}", "yes" if ratio >= MUST_REACH else "NO"]


def print_table(settings: Settings) -> bool:
    """Whether every build succeeded. A machine with no CPU device has no such table."""
    rows = [row for row in ROWS if settings.selects(row.name)]
    cpus = [device for device in run_json(["clspai", "devices", "--json"])["devices"] if device["type"] == "cpu"]
    if not rows or not cpus:
        return True
    print(f"\nSet-up on the CPU in ms, median of {settings.repeat}.\n")
    table, sound = Table(COLUMNS), True
    notes = [f"Device: {cpus[0]['name']}"]
    for row in rows:
        problem = f"gen:{row.kind}:{GRID_SIDES['tiny' if settings.size == 'tiny' else 'small'][row.kind]}:0.3"
        flags = ["--device", str(cpus[0]["index"]), "--repeat", str(settings.repeat)]
        try:
            seconds = run_json(["clspai", "build", problem, "--json", *flags])["seconds"]["setup"]
        except ProgramError as error:
            table.print_row([row.name, problem, "FAILED"])
            notes.append(f"{row.name}: {error}")
            sound = False
            continue
        peer = peer_cells(problem, seconds, cpus[0]["compute_units"], settings, notes) if settings.peers else []
        table.print_row([row.name, problem, milliseconds(seconds), *peer])
    print("", *dict.fromkeys(notes), sep="\n")
    return sound
