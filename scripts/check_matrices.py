#!/usr/bin/env python3
"""Runs `clspai build --check` on every matrix of a folder, for each method and side, and prints a line for each.

fsai runs on the matrices that the folder's index.tsv calls positive definite. Without that file it is tried on all, and
those that it refuses are skipped. Flags that are not listed here go to `clspai build`.
"""

import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

CONFIGURATIONS = {
    "spai-left": ["--method", "spai", "--side", "left"],
    "spai-right": ["--method", "spai", "--side", "right"],
    "isai-left": ["--method", "isai", "--side", "left"],
    "isai-right": ["--method", "isai", "--side", "right"],
    "fsai": ["--method", "fsai"],
}
MATRIX_NAME = re.compile(r"\.(mtx|gz|tgz|bz2|xz|zst|zip)$")
NOT_FINITE = re.compile(rb"^[^%\n]*(nan|inf)", re.IGNORECASE | re.MULTILINE)
EXIT_UNSUITABLE = 3


@dataclass(frozen=True)
class Case:
    matrix: Path
    configuration: str
    may_be_refused: bool


def list_cases(folder: Path, only: str) -> list[Case]:
    definite = {}
    if (folder / "index.tsv").is_file():
        with (folder / "index.tsv").open(encoding="utf-8") as index:
            definite = {row["file"]: row["positive_definite"] == "yes" for row in csv.DictReader(index, delimiter="\t")}
    return [
        Case(matrix, configuration, configuration == "fsai" and matrix.name not in definite)
        for matrix in sorted(folder.iterdir())
        for configuration in CONFIGURATIONS
        if MATRIX_NAME.search(matrix.name)
        and (configuration != "fsai" or definite.get(matrix.name, True))
        and re.search(only, f"{matrix.name} {configuration}")
    ]


def build(command: list[str], settings: argparse.Namespace) -> subprocess.CompletedProcess[str]:
    """Checks every row, or a sample where that is asked for or takes too long."""

    def attempt(check: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*command, check], capture_output=True, text=True, timeout=settings.timeout, check=False)

    try:
        return attempt(f"--check={settings.rows}" if settings.rows else "--check")
    except subprocess.TimeoutExpired:
        if settings.rows:
            raise
        return attempt("--check=100")


def judge(case: Case, settings: argparse.Namespace, flags: list[str]) -> tuple[str, str]:
    """The verdict, and the facts behind it."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "M.mtx"
        command = [settings.clspai, "build", str(case.matrix), "--json", "-o", str(output)]
        try:
            done = build(command + CONFIGURATIONS[case.configuration] + flags, settings)
        except subprocess.TimeoutExpired:
            return "failed", f"no result within {settings.timeout:g} s"
        last_words = " ".join(done.stderr.strip().splitlines()[-1:])
        if done.returncode == EXIT_UNSUITABLE and case.may_be_refused:
            return "skipped", last_words
        if done.returncode not in (0, 1) or not done.stdout:
            return "failed", f"exit {done.returncode}: {last_words}"
        if NOT_FINITE.search(output.read_bytes()):
            return "failed", "M holds a value that is not finite"
    result = json.loads(done.stdout)
    check = result["check"]
    worst = float("inf") if check["worst"] is None else check["worst"]
    counts = "".join(f"  {kind} {n}" for kind in ("capped", "fallback", "zero") if (n := result[f"rows_{kind}"]))
    facts = (
        f"rows {check['rows']}/{result['rows']}  worst {worst:.1e}  set-up {1e3 * result['seconds']['setup']:.1f} ms"
    )
    if done.returncode == 0 and check["passed"]:
        return "passed", facts + counts
    return "failed", f"{facts}{counts}  {check.get('reason', last_words)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clspai", default="clspai", help="the program (default: the one on PATH)")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8), help="builds at a time")
    parser.add_argument("--only", default="", metavar="REGEX", help="cases whose 'FILE METHOD-SIDE' matches")
    parser.add_argument("--rows", type=int, default=0, help="check a sample of this many rows, the longest included")
    parser.add_argument("--timeout", type=float, default=120, help="seconds before a full check gives way to a sample")
    settings, flags = parser.parse_known_args()
    if not shutil.which(settings.clspai):
        parser.error(f"cannot find the program {settings.clspai}; name it with --clspai")
    cases = list_cases(settings.folder, settings.only) if settings.folder.is_dir() else []
    if not cases:
        parser.error(f"no matrix to run in {settings.folder}")

    def run(case: Case) -> tuple[str, str]:
        start = time.monotonic()
        verdict, facts = judge(case, settings, flags)
        seconds = time.monotonic() - start
        return verdict, f"{verdict:7} {case.matrix.name:24} {case.configuration:10} {seconds:6.1f} s  {facts}"

    verdicts: Counter[str] = Counter()
    with ThreadPoolExecutor(settings.jobs) as pool:
        for future in as_completed([pool.submit(run, case) for case in cases]):
            verdict, line = future.result()
            verdicts[verdict] += 1
            print(line, flush=True)
    print(f"{verdicts['passed']} passed, {verdicts['failed']} failed, {verdicts['skipped']} skipped")
    return 1 if verdicts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
