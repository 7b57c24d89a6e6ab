"""What the wheel holds, and what the manual says of it."""

import inspect
import json
import operator
import re
import subprocess
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest

import clspai

ROOT = Path(__file__).resolve().parents[2]


def run_command(*arguments):
    return subprocess.check_output([Path(sysconfig.get_path("scripts"), "clspai"), *arguments], text=True)


def test_the_wheel_is_typed_and_holds_no_other_build_products():
    names = {file.name for file in metadata.files("clspai") if not file.parts[0].endswith((".dist-info", ".libs"))}
    assert {name for name in names if not name.endswith((".py", ".pyc"))} == {"clspai", "libclspai.so", "py.typed"}


def test_the_command_and_the_package_agree():
    assert run_command("--version").split()[1] == clspai.__version__ == metadata.version("clspai")
    listed = json.loads(run_command("devices", "--json"))["devices"]
    assert [device | {"global_memory": 0} for device in clspai.devices()] == [
        device | {"global_memory": 0} for device in listed
    ]  # PoCL's figure follows the free memory


def test_both_build_and_check_m_for_a_real_matrix(matrices):
    path = matrices / "orsirr_2.mtx"
    printed = json.loads(run_command("build", path, "--check", "--json"))
    A = clspai.read(path)
    M = clspai.preconditioner(A, "spai")
    assert M.check(A) == printed["check"] | {key: printed[key] for key in ("residual", "settings")} | {"passed": True}
    assert M.stats.keys() == printed.keys() - {"check", "residual"}


def test_each_signature_is_that_of_the_header():
    def letter(declaration):
        kinds = {r"char \*": "s", r"\*|_handler|\bcl_": "p", "int64_t": "l", "double": "d", "void": "v", "": "i"}
        return next(letter for pattern, letter in kinds.items() if re.search(pattern, declaration))

    header = "".join((ROOT / "include" / name).read_text() for name in ("clspai.h", "clspai_opencl.h"))
    declared = {
        name: letter(result) + ":" + "".join(map(letter, arguments.split(","))).replace("v", "")
        for result, name, arguments in re.findall(r"^CLSPAI_API (.*?)clspai_(\w+)\(([^)]*)\)", header, re.MULTILINE)
    }
    assert {name: declared[name] for name in clspai._library.SIGNATURES} == clspai._library.SIGNATURES


RELEASED = {
    "preconditioner": "(A, method='auto', *, device=None, **options)",
    "load": "(source, *, device=None, **options)",
    "solve": "(A, b, x0=None, *, M=None, device=None, progress=None, **options)",
    "read": "(source)",
    "devices": "()",
    "Preconditioner.tocsr": "(self)",
    "Preconditioner.factor": "(self)",
    "Preconditioner.refresh": "(self, A)",
    "Preconditioner.check": "(self, A, rows=0)",
    "Preconditioner.save": "(self, path)",
}


def test_the_released_names_and_arguments_stay():
    for name, released in RELEASED.items():
        parameters = inspect.signature(operator.attrgetter(name)(clspai)).parameters.values()
        assert str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters])) == released
    errors = "Error ArgumentError InputError UnsuitableError FileError DeviceError OutOfMemoryError"
    assert {*errors.split(), "Notice", "CheckResult", "SolveResult"} <= set(clspai.__all__) & set(dir(clspai))


@pytest.mark.parametrize("page", ["python.md", "many-solves.md"])
def test_the_manuals_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    assert examples
    exec("".join(examples), {})
