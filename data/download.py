#!/usr/bin/env python3
"""Downloads a list of matrices from the SuiteSparse Matrix Collection, as archives that clspai reads as they are."""

import argparse
import gzip
import http.client
import re
import shutil
import sys
import urllib.request
import zlib
from pathlib import Path

COLLECTION = "https://sparse.tamu.edu/MM"
GROUP_AND_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
SECONDS_OF_SILENCE = 60


def read_list(path: Path) -> list[str]:
    names = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if name := line.partition("#")[0].strip():
            if not GROUP_AND_NAME.fullmatch(name):
                raise ValueError(f"{path}:{number}: expected GROUP/NAME, not {name!r}")
            names.append(name)
    return names


def verify(archive: Path) -> None:
    """Reading to the end checks gzip's own sum, which a web page or half a download fails."""
    with gzip.open(archive) as content:
        if not content.read(1):
            raise EOFError("the file is empty")
        while content.read(1 << 20):
            pass


def download(address: str, target: Path) -> None:
    """The file appears whole or not at all."""
    part = target.with_name(f".{target.name}.part")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with urllib.request.urlopen(address, timeout=SECONDS_OF_SILENCE) as response, part.open("wb") as file:
            shutil.copyfileobj(response, file)
        verify(part)
        part.replace(target)
    finally:
        part.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, help="a file with GROUP/NAME on each line, such as data/sets/classic.txt")
    parser.add_argument("folder", type=Path, help="receives GROUP/NAME.tar.gz; files that are there already are kept")
    parser.add_argument("--url", default=COLLECTION, help="the collection or a mirror of it (default: %(default)s)")
    arguments = parser.parse_args()
    try:
        names = read_list(arguments.list)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    failures = 0
    for number, name in enumerate(names, 1):
        target = arguments.folder / f"{name}.tar.gz"
        print(f"[{number}/{len(names)}] {name}{': there already' if target.exists() else ''}", flush=True)
        try:
            if not target.exists():
                download(f"{arguments.url.rstrip('/')}/{name}.tar.gz", target)
        except (OSError, EOFError, ValueError, zlib.error, http.client.HTTPException) as error:
            print(f"cannot download {name}: {error}", file=sys.stderr)
            failures += 1
    if failures:
        print(f"{failures} of {len(names)} failed; run this again to try those alone", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
