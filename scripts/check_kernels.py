#!/usr/bin/env python3
"""Holds every kernel to strict OpenCL C 1.2, in variants that no test's driver sees.

Single precision is compiled for a 32-bit device with no extensions, where any double is an error.
The one argument, if given, names clang.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

KERNELS = Path(__file__).resolve().parent.parent / "kernels"
INCLUDE = re.compile(r'^#include "(.*)"$', re.MULTILINE)

STRICT = "-x cl -cl-std=CL1.2 -fsyntax-only -pedantic -Werror -Wno-keyword-macro"
DEVICES = [
    "-target spir -Xclang -cl-ext=-all -DSINGLE=1 -DSTORED_SINGLE=1 -DCOMPLEX=0 -DSERIAL=0",
    "-target spir -Xclang -cl-ext=-all -DSINGLE=1 -DSTORED_SINGLE=1 -DCOMPLEX=1 -DSERIAL=1",
    "-target spir64 -DSINGLE=0 -DSTORED_SINGLE=0 -DCOMPLEX=1 -DSERIAL=0",
    "-target spir64 -DSINGLE=0 -DSTORED_SINGLE=1 -DCOMPLEX=0 -DSERIAL=0 -DCOLUMNS=8",
]

# Values for what the host defines, by how a file's name begins.
DEFINES = {
    "": "NVIDIA=0 GROUP=64 THREADS=64",
    "linalg/": "STORED_COMPLEX=COMPLEX HEIGHT=64 DEPTH=2",
    "inverse/cap": "LANES=64",
    "inverse/row_products": "LANES=64",
    "inverse/fit/": "ORDER=16 SIDE=2 ROWS=1 LOOKS_UP=SINGLE SHARES=COMPLEX SHARES_A=SHARES",
    "inverse/fit/scratch": "LANES=64",
    "inverse/grow/": "LANES=64 IN_LOCAL=(!SERIAL)",
    "linalg/spgemm": "HELD=8",
    "linalg/scan": "ITEMS=8",
    "linalg/gather": "LONGEST_RANKED=128",
}


def expand(name: str, seen: set[str]) -> str:
    """As src/device/sources.c does: each file once."""
    if name in seen:
        return ""
    seen.add(name)
    text = (KERNELS / name).read_text()

    def include(found: re.Match[str]) -> str:
        line = text.count("\n", 0, found.end()) + 2
        return f'{expand(found[1], seen)}#line {line} "{name}"'

    return f'#line 1 "{name}"\n{INCLUDE.sub(include, text)}'


def programs() -> Iterator[tuple[str, str]]:
    """The files that no other includes; for each method, where they depend on it."""
    files = sorted(KERNELS.rglob("*.cl"))
    included = {name for path in files for name in INCLUDE.findall(path.read_text())}
    for name in sorted({str(path.relative_to(KERNELS)) for path in files} - included):
        text = expand(name, set())
        given = " ".join(defines for start, defines in DEFINES.items() if name.startswith(start))
        head = "".join(f"#define {define.replace('=', ' ')}\n" for define in given.split())
        for method in range(3 if re.search(r"\bMETHOD [=!]=", text) else 1):
            yield f"{name.replace(os.sep, '_')}.{method}", f"{head}#define METHOD {method}\n{text}"


def files_for(device: str, folder: Path) -> list[Path]:
    """The tensor kernels are for real doubles alone."""
    is_real_double = "-DSINGLE=0" in device.split() and "-DCOMPLEX=0" in device.split()
    return sorted(path for path in folder.iterdir() if is_real_double or "fit_tensor" not in path.name)


def main() -> int:
    clang = sys.argv[1] if len(sys.argv) > 1 else "clang"
    with TemporaryDirectory() as folder:
        for name, text in programs():
            Path(folder, name).write_text(text)
        codes = [
            subprocess.call([clang, *STRICT.split(), *device.split(), *files_for(device, Path(folder))])
            for device in DEVICES
        ]
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main())
