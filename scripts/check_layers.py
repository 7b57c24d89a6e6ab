#!/usr/bin/env python3
"""Checks that includes point one way, and that OpenCL and CXSparse are each called from one folder."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A layer includes itself and those of a lower rank.
LAYERS = ["base", "sparse", "io", "options", "device", "linalg", "inverse", "multilevel", "solver", "reference", "api"]
RANKS = {layer: rank for rank, layer in enumerate(LAYERS)}
CLIENTS = ["src/cli", "bindings", "examples", "bench"]
SOLE_CALLERS = {
    "device": ("OpenCL", re.compile(r"\bcl[A-Z]\w+\s*\(")),
    "reference": ("CXSparse", re.compile(r"\bcs_\w+\s*\(|[<\"/]cs\.h[>\"]")),
}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


def layer_of(path: Path) -> str | None:
    """None for a file outside the library's sources."""
    folders = path.relative_to(ROOT).parts
    return folders[1] if folders[0] == "src" and not is_client(path) else None


def is_client(path: Path) -> bool:
    return any(path.is_relative_to(ROOT / client) for client in CLIENTS)


def included_file(path: Path, line: str) -> Path | None:
    """The file under src/ that this line includes."""
    if match := INCLUDE.match(line):
        for folder in (path.parent, ROOT / "src"):
            target = (folder / match[1]).resolve()
            if target.is_file() and target.is_relative_to(ROOT / "src"):
                return target
    return None


def faults_in_line(path: Path, line: str) -> Iterator[str]:
    layer, target = layer_of(path), included_file(path, line)
    target_layer = layer_of(target) if target else None
    if layer is None:
        if target_layer:
            yield f"includes src/{target_layer}, but may use the public headers only"
        return
    if target and target_layer != layer and RANKS.get(target_layer or "", len(RANKS)) >= RANKS[layer]:
        yield f"{layer} may not include {target.relative_to(ROOT)}"
    for owner, (library, call) in SOLE_CALLERS.items():
        if layer != owner and call.search(line):
            yield f"only src/{owner} may call {library}"


def faults_in_file(path: Path) -> Iterator[str]:
    name, layer = path.relative_to(ROOT), layer_of(path)
    if layer is not None and layer not in RANKS:
        yield f"{name}: its folder has no rank in {Path(__file__).name}"
        return
    code = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), path.read_text(encoding="utf-8"))
    for number, line in enumerate(code.splitlines(), 1):
        for fault in faults_in_line(path, line):
            yield f"{name}:{number}: {fault}"


def main() -> int:
    paths = {path for folder in ["src", *CLIENTS] for path in (ROOT / folder).rglob("*")}
    sources = sorted(path for path in paths if path.suffix in {".c", ".h", ".cpp", ".cu"})
    faults = [fault for path in sources for fault in faults_in_file(path)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
