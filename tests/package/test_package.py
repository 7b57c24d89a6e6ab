"""Packs the build that CLSPAI_BUILD names, and uses the unpacked archive as an outsider would."""

import math
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def run(*command, cwd=None, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    run("cpack", "-B", folder / "packed", cwd=os.environ["CLSPAI_BUILD"])
    (archive,) = folder.glob("packed/clspai-*.tar.gz")
    run("tar", "-xf", archive, cwd=folder)
    shutil.rmtree(folder / "packed")
    return folder / archive.name.removesuffix(".tar.gz")


@pytest.fixture
def libraries(prefix):
    return next(prefix.rglob("libclspai.a")).parent


@pytest.fixture
def project(tmp_path):
    """A folder with the user's files and A.mtx, which is a real matrix if there are any."""
    shared = os.environ.get("CLSPAI_SHARED")
    shutil.copy(Path(shared, "matrices", "orsirr_2.mtx") if shared else ROOT / "data/sample.mtx", tmp_path / "A.mtx")
    for name in ("CMakeLists.txt", "user.c"):
        shutil.copy(HERE / name, tmp_path)
    return tmp_path


def needed(program):
    return re.findall(r"NEEDED +(libclspai\S*)", run("objdump", "-p", program))


def test_a_c_project_finds_both_libraries_with_cmake(prefix, project):
    run("cmake", "-S", project, "-B", project / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", project / "build")
    for program, needs in (("shared", ["libclspai.so.0"]), ("static", [])):
        assert run(project / "build" / program, project / "A.mtx") == "passed\n"
        assert needed(project / "build" / program) == needs


@pytest.mark.parametrize("compiler", ["cc", "c++"])
@pytest.mark.parametrize("is_static", [False, True])
def test_pkg_config_gives_the_flags(libraries, project, compiler, is_static):
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * is_static, "clspai"]
    flags = run(*query, PKG_CONFIG_PATH=libraries / "pkgconfig")
    if is_static:
        flags = flags.replace("-lclspai", "-l:libclspai.a")
    run(compiler, "user.c", "-o", "user", *shlex.split(flags), cwd=project)
    assert run("./user", "A.mtx", cwd=project, LD_LIBRARY_PATH=libraries) == "passed\n"
    assert bool(needed(project / "user")) != is_static


@pytest.fixture(scope="module")
def bindings(prefix, tmp_path_factory):
    build, strict = tmp_path_factory.mktemp("bindings"), "-Wall -Wextra -Wpedantic -Werror"
    flags = {"CXXFLAGS": f"{strict} -Wshadow -std=c++11", "FFLAGS": f"{strict} -std=f2018 -fcheck=bounds,pointer"}
    run("cmake", "-S", HERE / "bindings", "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", **flags)
    run("cmake", "--build", build)
    return build


def test_the_eigen_header_keeps_its_promises(bindings):
    assert run(bindings / "eigen") == ""


def test_the_fortran_module_keeps_its_promises_and_stops_at_a_failure_without_stat(bindings):
    done = subprocess.run([bindings / "fortran"], capture_output=True, text=True, timeout=600)
    assert done.stdout == "passed\n", done.stderr
    assert done.returncode != 0 and "clspai: --method takes" in done.stderr


def run_opening_example(page, libraries, folder):
    script = re.search(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]
    (folder / "examples").symlink_to(ROOT / "examples")
    return run("sh", "-ec", script, cwd=folder, PKG_CONFIG_PATH=libraries / "pkgconfig")


def test_the_example_for_eigen_solves_both_ways(libraries, tmp_path):
    residuals = re.findall(r"residual (\S+)", run_opening_example("eigen.md", libraries, tmp_path))
    assert len(residuals) == 2 and max(map(float, residuals)) < 1.1e-8


def test_the_example_for_fortran_damps_the_lowest_mode_as_theory_has_it(libraries, tmp_path):
    peaks = re.findall(r"peak (\S+)", run_opening_example("fortran.md", libraries, tmp_path))
    eigenvalue = (202 * math.sin(math.pi / 202)) ** 2
    expected = math.sin(50 * math.pi / 101) / math.prod(1 + 2**step * 1e-3 * eigenvalue for step in range(5))
    assert len(peaks) == 5 and float(peaks[-1]) == pytest.approx(expected, abs=1e-7)


def test_the_program_works_when_copied_alone(prefix, project):
    shutil.copy(prefix / "bin" / "clspai", project)
    assert '"passed":true' in run("./clspai", "build", "A.mtx", "--check", "--json", cwd=project).replace(" ", "")


def test_no_installed_file_names_the_source_or_the_build(prefix):
    folders = b"|".join(re.escape(bytes(Path(folder).resolve())) for folder in (ROOT, os.environ["CLSPAI_BUILD"]))
    files = [path for path in prefix.rglob("*") if path.is_file()]
    assert [path for path in files if re.search(rb"(?<![\w.])(%b)/" % folders, path.read_bytes())] == []


@pytest.mark.parametrize(("library", "flag"), [("libclspai.so", "--dynamic"), ("libclspai.a", "--extern-only")])
def test_a_library_shows_the_public_functions_and_no_other_name(prefix, libraries, library, flag):
    headers = "".join(header.read_text() for header in prefix.glob("include/*.h"))
    shown = re.findall(r"^\w+ \w (\S+)$", run("nm", "--defined-only", flag, libraries / library), re.MULTILINE)
    assert sorted(shown) == sorted(re.findall(r"^CLSPAI_API [^(]*?(\w+)\(", headers, re.MULTILINE))


@pytest.mark.parametrize("language", ["cc -xc -std=c99", "cc -xc -std=c11", "c++ -xc++ -std=c++11"])
@pytest.mark.parametrize("header", ["clspai.h", "clspai_opencl.h"])
def test_a_header_compiles_alone(prefix, header, language):
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-DCL_TARGET_OPENCL_VERSION=120"]
    run(*language.split(), *strict, "-fsyntax-only", prefix / "include" / header)


def test_the_man_page_is_sound_and_has_every_flag_of_every_command(prefix):
    page = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/clspai.1"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert page.stderr == ""
    words = " ".join(page.stdout.split())
    commands = re.findall(r"^  ([a-z]+) ", run(prefix / "bin/clspai", "--help"), re.MULTILINE)
    assert "build" in commands
    for command in commands:
        for line in run(prefix / "bin/clspai", command, "--help").splitlines():
            assert " ".join(line.removeprefix("Usage:").removesuffix(":").split()) in words
