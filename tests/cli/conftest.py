"""End-to-end tests of the program that CLSPAI_PROGRAM names."""

import json
import os
import subprocess
from pathlib import Path

import pytest


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def refuse_repeated_keys(pairs):
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


class Program:
    def __init__(self, path, folder):
        self.path, self.folder, self.environment = path, folder, dict(os.environ)

    def __call__(self, *arguments, code=0, **streams):
        """Runs it in the test's folder, and asserts the exit code."""
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
            cwd=self.folder,
            env=self.environment,
            encoding="utf-8",
            timeout=600,
        )
        assert done.returncode == code, done.stderr
        return done

    def json(self, *arguments, **settings):
        output = self(*arguments, "--json", **settings).stdout
        return json.loads(output, parse_constant=refuse_constant, object_pairs_hook=refuse_repeated_keys)

    def error(self, *arguments, code, **settings):
        """The message of a run that fails and prints no result."""
        done = self(*arguments, code=code, **settings)
        assert not done.stdout
        assert done.stderr.count("clspai: error: ") == 1
        return done.stderr


@pytest.fixture
def clspai(tmp_path):
    return Program(Path(os.environ["CLSPAI_PROGRAM"]).resolve(), tmp_path)


@pytest.fixture
def deviceless(tmp_path, tmp_path_factory, clspai):
    """The program on a machine with no OpenCL driver."""
    program = Program(clspai.path, tmp_path)
    program.environment["OCL_ICD_VENDORS"] = str(tmp_path_factory.mktemp("vendors"))
    program.environment.pop("OCL_ICD_FILENAMES", None)
    return program


@pytest.fixture
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def sample(root):
    return root / "data" / "sample.mtx"


@pytest.fixture
def matrices():
    if not os.environ.get("CLSPAI_SHARED"):
        pytest.skip("CLSPAI_SHARED is not set")
    return Path(os.environ["CLSPAI_SHARED"]) / "matrices"
