"""A full disk, Ctrl-C and a cache gone bad leave no broken file, and leave an existing output as it was."""

import contextlib
import os
import pty
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

MODEL = "gen:grid7:14:0.3"
SOLVE = f"solve {MODEL} --method jacobi"

# Each writes more than 4096 bytes.
WRITERS = [f"gen {MODEL} -o", f"build {MODEL} -o", f"{SOLVE} -o", f"{SOLVE} --solver bicgstab --rtol 0 --history"]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("command", WRITERS)
def test_a_limit_on_file_size_exits_with_3(clspai, tmp_path, command):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    (tmp_path / "out").write_text("old")
    message = clspai.error(*command.split(), "out", code=3, preexec_fn=limit_file_size)
    assert "File too large" in message or "limit on file size" in message  # PoCL meets it before the output does
    assert contents(tmp_path) == {"out": "old"}


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk_exits_with_3(clspai, tmp_path, command):
    def on_small_disk(script, *arguments):
        """The disk has one page for the old file and one more, and exists for this script alone."""
        script = f'mount -t tmpfs -o size=8k none "$PWD" && cd "$PWD" && {script}'
        words = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *arguments]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    if resource.getpagesize() != 4096 or not shutil.which("unshare") or on_small_disk("true").returncode != 0:
        pytest.skip("cannot mount a small disk")
    done = on_small_disk('echo old >out; "$@" out; echo $?; ls -A; cat out', clspai.path, *command.split())
    assert "No space left" in done.stderr
    assert done.stdout.split() == ["3", "out", "old"]


@contextlib.contextmanager
def interrupted(clspai, command, **streams):
    """Starts the program, and presses Ctrl-C when the block ends."""

    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    words = [clspai.path, *command.split()]
    with subprocess.Popen(words, cwd=clspai.folder, preexec_fn=heed_interrupts, **streams) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT


def is_writing_in(process, folder):
    with contextlib.suppress(FileNotFoundError):
        return any(link.readlink().parent == folder for link in Path(f"/proc/{process.pid}/fd").iterdir())
    return False


# xz takes seconds over these.
@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="cannot see what a process writes")
@pytest.mark.parametrize("command", ["gen", "build --method jacobi", "solve --method jacobi --max-iters 0"])
def test_ctrl_c_while_writing_leaves_the_old_file(clspai, tmp_path, command):
    (tmp_path / "out.xz").write_text("old")
    with interrupted(clspai, f"{command} gen:grid7:100:0.3 -o out.xz") as process:
        while not is_writing_in(process, tmp_path):
            with contextlib.suppress(subprocess.TimeoutExpired):
                pytest.fail(f"it ended with {process.wait(0.005)}")
    assert contents(tmp_path) == {"out.xz": "old"}


def test_ctrl_c_while_solving_leaves_the_old_solution_and_history(clspai, tmp_path):
    old = {"x.mtx": "old x", "h.csv": "old history"}
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    reader, terminal = pty.openpty()
    command = "solve gen:grid7:64:0.3 --method jacobi --rtol 0 -o x.mtx --history h.csv"
    with os.fdopen(reader, "rb", buffering=0) as screen, interrupted(clspai, command, stderr=terminal):
        os.close(terminal)
        while b"iteration" not in screen.read(4096):
            pass
    assert contents(tmp_path) == old


def test_a_damaged_cache_is_mended_and_one_that_cannot_be_written_is_done_without(clspai, tmp_path):
    clspai.environment["CLSPAI_CACHE_DIR"] = str(tmp_path)
    clspai("devices", "--selftest")
    entries = sorted(tmp_path.iterdir())
    assert entries
    for entry in entries:
        os.truncate(entry, 100)
    clspai("devices", "--selftest")
    assert sorted(tmp_path.iterdir()) == entries and all(entry.stat().st_size > 100 for entry in entries)
    clspai.environment["CLSPAI_CACHE_DIR"] = str(entries[0] / "below a file")
    clspai("devices", "--selftest")
