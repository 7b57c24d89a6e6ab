"""info and gen, and what every command does about files. All of it works with no device."""

import gzip
import io
import os
import resource
import tarfile

import pytest
import scipy.io
import scipy.sparse.linalg

BANNER = "%%MatrixMarket matrix coordinate real general\n"
MODEL = "gen:grid7:8:0.3"


def test_info_reports_the_matrix_after_expansion_and_summing(deviceless):
    text = "%%MatrixMarket matrix coordinate real symmetric\n3 3 4\n1 1 1\n1 1 2\n2 1 2\n3 1 -2\n"
    expected = {"rows": 3, "cols": 3, "entries": 5, "frobenius": 5, "field": "real", "longest_row": 3}
    result = deviceless.json("info", "-", input=text)
    assert {key: result[key] for key in expected} == expected
    assert result["symmetric"] is True
    assert result["zero_diagonals"] == 2


def test_info_prints_aligned_text(deviceless):
    lines = deviceless("info", MODEL).stdout.splitlines()
    assert "size            512 x 512" in lines
    assert "entries         3,200" in lines
    assert "Frobenius norm  147.823457648" in lines


def test_a_norm_that_overflows_is_null_in_json(deviceless):
    assert deviceless.json("info", "-", input=BANNER + "1 2 2\n1 1 1.7e308\n1 2 1.7e308\n")["frobenius"] is None


@pytest.mark.parametrize("number", [0.1 + 0.2, 2.0**-1000, 2.0**70])
def test_json_numbers_read_back_exactly(deviceless, number):
    assert deviceless.json("info", "-", input=f"{BANNER}1 1 1\n1 1 {number!r}\n")["frobenius"] == number


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (b'a"b\\c\n\t\x01', 'a"b\\c\n\t\x01'),
        ("\u00e9\u20ac\U0001f600".encode(), "\u00e9\u20ac\U0001f600"),
        (b"latin\xe9", "latin\ufffd"),
        (b"cut\xe2\x82", "cut" + 2 * "\ufffd"),
        (b"overlong\xc0\xaf", "overlong" + 2 * "\ufffd"),
        (b"surrogate\xed\xa0\x80", "surrogate" + 3 * "\ufffd"),
        (b"past\xf4\x90\x80\x80\xf8\x90\x80\x80", "past" + 8 * "\ufffd"),
    ],
)
def test_any_file_name_gives_valid_json(deviceless, name, text):
    assert deviceless.json("gen", "gen:grid7:2", "-o", os.fsdecode(name))["output"] == text


def test_running_out_of_memory_exits_with_4(deviceless):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 28, 1 << 28))

    if b"libasan" in deviceless.path.read_bytes():
        pytest.skip("AddressSanitizer needs more address space")
    deviceless.environment["CLSPAI_THREADS"] = "1"
    command = ["info", "gen:grid27:76"]  # it fits once, and the plot takes a copy
    deviceless(*command, preexec_fn=limit_memory)
    assert "out of memory" in deviceless.error(*command, "--plot", "a.svg", code=4, preexec_fn=limit_memory)


def test_scipy_reads_what_gen_writes(deviceless, tmp_path):
    deviceless("gen", "gen:grid27:8:0.3", "-o", "A.mtx")
    a = scipy.io.mmread(tmp_path / "A.mtx")
    assert a.nnz == 10648
    assert scipy.sparse.linalg.norm(a) == pytest.approx(600.111597172, abs=1e-9)


def test_the_sample_is_a_model_problem(deviceless, sample):
    assert deviceless.json("info", sample) == deviceless.json("info", MODEL)


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1"])
def test_standard_output_holds_the_matrix_alone(deviceless, tmp_path, name):
    deviceless("gen", MODEL, "-o", "A.mtx")
    done = deviceless("gen", MODEL, "-o", name)
    assert done.stdout == (tmp_path / "A.mtx").read_text()
    assert "3,200 entries" in done.stderr


@pytest.mark.parametrize("command", ["info bad.mtx", "build bad.mtx", "gen bad.mtx -o A", f"check {MODEL} bad.mtx"])
def test_a_bad_file_exits_with_3_and_names_its_line(deviceless, tmp_path, command):
    assert "bad.mtx" in deviceless.error(*command.split(), code=3)
    (tmp_path / "bad.mtx").write_text(BANNER + "2 2 2\n1 1 1\n3 1 1\n")
    assert "bad.mtx: line 4" in deviceless.error(*command.split(), "--json", code=3)


@pytest.mark.parametrize(
    ("output", "cause"),
    [("no/M.mtx", "No such file"), ("no/", "No such file"), (".", "Is a directory"), ("file/M", "Not a directory")],
)
def test_an_unwritable_output_is_refused_before_the_input_is_read(deviceless, tmp_path, output, cause):
    (tmp_path / "file").touch()
    assert f"cannot write {output}: {cause}" in deviceless.error("build", "missing.mtx", "-o", output, code=3)


def test_the_output_never_replaces_the_input(deviceless, tmp_path):
    deviceless("gen", MODEL, "-o", "A.mtx")
    (tmp_path / "link").symlink_to("A.mtx")
    assert "overwrite the input" in deviceless.error("build", "A.mtx", "-o", "link", code=2)
    with (tmp_path / "A.mtx").open() as file:
        assert "overwrite the input" in deviceless.error("build", "-", "-o", "A.mtx", code=2, stdin=file)


def archive_of(*texts):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for number, text in enumerate(texts):
            member = tarfile.TarInfo(f"{number}.mtx")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    return packed.getvalue()


MATRIX = (BANNER + "2 2 2\n1 1 1\n2 2 1\n").encode()
VECTOR = b"%%MatrixMarket matrix array real general\n2 1\n1\n2\n"
MATRICES = {
    "plain": MATRIX,
    "titled": b"run 7\n" + MATRIX,
    "truncated": BANNER.encode(),
    "utf-16": MATRIX.decode().encode("utf-16"),
    "compressed": gzip.compress(MATRIX),
    "archived": archive_of(VECTOR, MATRIX),
}
OTHER_OUTPUTS = ["bench --csv", "bench --html", "solve --history", "solve --plot", "info --plot"]


@pytest.mark.parametrize(
    ("command", "old"),
    [pytest.param(command, VECTOR, id=f"{command}, vector") for command in OTHER_OUTPUTS]
    + [
        pytest.param(command, old, id=f"{command}, {name}")
        for command in [*OTHER_OUTPUTS, "solve -o"]
        for name, old in MATRICES.items()
    ],
)
def test_an_output_whose_name_was_forgotten_costs_no_matrix(deviceless, tmp_path, command, old):
    (tmp_path / "a.svg").write_bytes(old)
    assert "would overwrite a Matrix Market" in deviceless.error(*command.split(), "a.svg", MODEL, code=2)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.svg": old}


@pytest.mark.parametrize(
    ("command", "old"),
    [
        ("build -o", MATRIX),
        ("solve -o", VECTOR),
        ("solve -o", (BANNER + "2 1 1\n1 1 1\n").encode()),
        ("solve --history", b"attempt,iteration,relative_residual\n1,1,0.5\n"),
    ],
)
def test_an_output_may_replace_its_own_kind(deviceless, tmp_path, command, old):
    (tmp_path / "old").write_bytes(old)
    assert "OpenCL" in deviceless.error(*command.split(), "old", MODEL, code=4)


@pytest.mark.parametrize(("command", "cause"), [("build -", "only one input"), (f"bench {MODEL}", "needs a file")])
def test_a_pattern_leaves_nothing_on_standard_input(deviceless, command, cause):
    assert cause in deviceless.error(*command.split(), "--pattern", "-", code=2, input=BANNER + "1 1 1\n1 1 1\n")


@pytest.mark.parametrize("command", [f"info {MODEL}", f"info {MODEL} --json", f"gen {MODEL} -o -", "--help"])
def test_a_full_standard_output_is_an_error(deviceless, command):
    with open("/dev/full", "w") as full:
        assert "No space left" in deviceless.error(*command.split(), code=3, stdout=full)
