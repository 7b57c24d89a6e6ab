"""data/download.py, against a server of the test's own."""

import io
import subprocess
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        self.end_headers()
        self.wfile.write(body or b"")


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.asked = {}, []
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def archive(sample):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as packed:
        packed.add(sample, "good/good.mtx")
    return content.getvalue()


@pytest.fixture
def download(root, server, tmp_path):
    def run(names, code=0):
        (tmp_path / "list.txt").write_text(names)
        address = f"http://127.0.0.1:{server.server_port}/MM/"
        command = [sys.executable, "-B", root / "data" / "download.py", "list.txt", "set", "--url", address]
        done = subprocess.run(command, cwd=tmp_path, env={"no_proxy": "*"}, capture_output=True, text=True, timeout=60)
        assert done.returncode == code, done.stderr
        return done.stderr

    return run


def files_in(folder):
    return [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]


def test_a_download_is_read_as_it_is_and_is_not_repeated(download, server, archive, clspai):
    server.files["/MM/Group/good.tar.gz"] = archive
    for _ in range(2):
        download("# a set\n\nGroup/good  # one matrix\r\n")
    assert server.asked == ["/MM/Group/good.tar.gz"]
    assert clspai.json("info", "set/Group/good.tar.gz")["entries"] == 3200


def test_a_failed_download_leaves_no_file_and_spares_the_others(download, server, archive, tmp_path):
    bodies = {"cut": archive[:-100], "page": b"<html>", "empty": b"", "missing": None, "good": archive}
    server.files = {f"/MM/Group/{name}.tar.gz": body for name, body in bodies.items()}
    assert "4 of 5 failed" in download("\n".join(f"Group/{name}" for name in bodies), code=1)
    assert files_in(tmp_path / "set") == ["Group/good.tar.gz"]


@pytest.mark.parametrize("line", ["good", "../good", "Group/good/more", "Group/two words"])
def test_a_malformed_list_is_refused_before_any_download(download, server, line):
    assert "list.txt:2: expected GROUP/NAME" in download(f"Group/good\n{line}\n", code=2)
    assert not server.asked


@pytest.mark.parametrize("name", ["classic", "large-definite", "large-nonsymmetric"])
def test_our_lists_are_well_formed(download, server, archive, root, name):
    text = (root / "data" / "sets" / f"{name}.txt").read_text()
    names = text.splitlines()[1:]
    server.files = {f"/MM/{name}.tar.gz": archive for name in names}
    download(text)
    assert len(server.asked) == len(names) >= 10
