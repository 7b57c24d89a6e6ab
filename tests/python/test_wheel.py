"""The wheel needs a driver and nothing else."""

import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
IS_BUNDLED = "manylinux" in metadata.distribution("clspai").read_text("WHEEL")


def run_readme(folder, **environment):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    command = [sys.executable, "-c", example]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)


def test_the_readmes_example_runs(tmp_path):
    done = run_readme(tmp_path)
    assert done.returncode == 0 and done.stdout.startswith("True"), done.stderr


def test_with_no_driver_the_error_names_the_command_that_installs_one(tmp_path):
    error = run_readme(tmp_path, OCL_ICD_VENDORS=str(tmp_path)).stderr.splitlines()[-1]
    assert "DeviceError: no OpenCL device found" in error and re.search(r"`sudo [^`]*pocl[^`]*`", error)


@pytest.mark.skipif(not IS_BUNDLED, reason="this wheel uses the system's libraries")
def test_only_the_c_and_cxx_runtimes_come_from_the_system():
    files = [file.locate() for file in metadata.files("clspai") if file.name in ("clspai", "libclspai.so")]
    compiled = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
    assert len(compiled) == 2
    for path in compiled:
        needed = re.findall(r"(\S+?)\.so\S* => (\S+)", subprocess.check_output(["ldd", path], text=True))
        outside = {name for name, found in needed if "clspai.libs" not in found}
        assert "libc" in outside and outside <= {
            "libc",
            "libm",
            "libdl",
            "libpthread",
            "librt",
            "libstdc++",
            "libgcc_s",
        }


@pytest.mark.skipif(not IS_BUNDLED or not shutil.which("dpkg-query"), reason="no library came from a Debian package")
def test_each_bundled_library_has_its_licence():
    files = metadata.files("clspai")
    libraries = [re.sub(r"-[0-9a-f]{8}\.", ".", file.name) for file in files if file.parts[0] == "clspai.libs"]
    texts = {file.name: file.locate().read_bytes() for file in files if "licenses" in file.parts}
    assert libraries
    for library in libraries:
        assert b"copyright" in texts[f"{library}.txt"].lower()
    assert b"GNU LESSER GENERAL PUBLIC LICENSE" in texts["LGPL-2.1"]
