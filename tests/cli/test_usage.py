import re

import pytest

MODEL = "gen:grid7:3"
COMMANDS = ["devices", "info", "gen", "build", "check", "solve", "bench"]


def test_version_is_a_name_and_three_numbers(clspai):
    assert re.fullmatch(r"clspai \d+\.\d+\.\d+\n", clspai("--version").stdout)


@pytest.mark.parametrize("word", ["--help", "-h", "help"])
def test_overview_names_every_command(clspai, word):
    assert set(re.findall(r"^  (\w+) ", clspai(word).stdout, re.MULTILINE)) >= set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_manual_has_every_flag_that_help_lists(clspai, root, command):
    text = clspai(command, "--help").stdout
    assert text.startswith(f"Usage: clspai {command}")
    flags = set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", text, re.MULTILINE))
    assert "--json" in flags
    assert flags <= set(re.findall(r"--[a-z-]+", (root / "docs" / "cli.md").read_text(encoding="utf-8")))


def test_help_lists_only_the_flags_of_its_command(clspai):
    assert "--method spai|isai|fsai" in clspai("help", "build").stdout
    assert "--rtol" not in clspai("build", "-h").stdout
    assert "--method" not in clspai("info", "-h").stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "no command"),
        ("biuld", "did you mean build?"),
        ("device", "did you mean devices?"),
        ("frobnicate", "unknown command 'frobnicate'\n"),
        ("build A --mehtod spai", "did you mean --method?"),
        ("build A --max_entries=3", "did you mean --max-entries?"),
        ("build A --thresh 1", "did you mean --threshold?"),
        ("build A --js", "unknown flag '--js'"),
        ("build A --m=spai", "unknown flag '--m'"),
        ("build A -output M", "did you mean --output?"),
        ("build A -help", "did you mean --help?"),
        ("build A --thresh", "did you mean --threshold?"),
        ("build A -json", "did you mean --json?"),
        ("build A --" + "x" * 100, "unknown flag"),
        ("build A -x", "unknown flag '-x'"),
        ("build A --=1", "unknown flag"),
        ("build", "needs MATRIX"),
        ("check A", "needs MATRIX M.mtx"),
        ("build A --check 5", "--check=5"),
        ("info A B", "unexpected 'B'"),
        ("devices A", "unexpected 'A'"),
        ("gen A", "needs -o"),
        ("build A -o", "-o needs a value"),
        ("build A -o --json", "-o needs a value"),
        ("build A --method=", "--method needs a value"),
        ("build A --json=yes", "takes no value"),
        ("build A --method ilu", "spai|isai|fsai"),
        ("build A --power -1", "not '-1'"),
        ("build A --power 1.5", "whole number"),
        ("build A --memory 3X", "512M"),
        ("build A --memory 3iB", "512M"),
        ("build A --memory 3GBs", "512M"),
        ("solve A --precision single --apply-precision double", "cannot be met"),
        ("build A --threshold nan", "not 'nan'"),
        ("build A --check=", "--check= needs a value"),
        ("build A --check=0", "positive number"),
        ("build A --check=some", "not 'some'"),
        ("build A --rtol 1e-3", "build does not take --rtol"),
        ("build A --method isai --adaptive", "--adaptive goes with"),
        ("build A --eps 0.1", "add --adaptive"),
        ("solve A --method fsai --scale match", "symmetry"),
        ("solve A --adaptive --power 2", "both choose the pattern"),
        ("bench", "needs PATH..."),
        ("bench -", "needs a file"),
        ("check - -", "only one input can be -"),
        ("solve A --rhs - --x0 -", "only one input can be -"),
        ("solve A -o - --history /dev/stdout", "both name"),
        ("bench A --resume", "needs --csv"),
        ("bench A --timeout 0", "positive number"),
        ("bench A --timeout 1m", "not '1m'"),
        ("bench A --configs ,", "no configuration"),
        ("bench A --configs spai,ilu", "configuration 'ilu'"),
        ("bench A --configs=--json", "'--json' in --configs"),
        ("bench A --configs=--adapt", "did you mean --adaptive?"),
        ("bench A --configs spai --method isai", "give one of them"),
        ("bench A --configs adaptive --power 2", "both choose the pattern"),
        ("bench A --adaptive --power 2", "both choose the pattern"),
        ("bench A --csv r --html r", "both name"),
        ("info A --method spai", "info does not take --method"),
    ],
)
def test_wrong_usage_exits_with_2_before_any_file_or_device_is_touched(deviceless, line, cause):
    assert cause in deviceless.error(*line.split(), code=2)


@pytest.mark.parametrize("command", ["build", "solve"])
@pytest.mark.parametrize(("body", "cause"), [("2 3 1\n1 1 1\n", "2 x 3"), ("2 2 0\n", "no entries")])
def test_a_matrix_that_is_no_system_comes_before_a_missing_device(deviceless, tmp_path, command, body, cause):
    (tmp_path / "a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n" + body)
    assert cause in deviceless.error(command, "a.mtx", code=3)


def test_a_wrong_right_hand_side_comes_before_a_missing_device(deviceless, tmp_path):
    (tmp_path / "b.txt").write_text("1\n2\n")
    assert "has 2 values" in deviceless.error("solve", MODEL, "--rhs", "b.txt", code=3)
    assert "OpenCL" in deviceless.error("solve", MODEL, "--eps", "0.1", code=4)


def test_flags_stand_anywhere_in_either_form(clspai, tmp_path):
    clspai("gen", MODEL, "-o", "a")
    clspai("--output=b", "gen", MODEL)
    clspai("--output", "c", "gen", "--", MODEL)
    clspai("gen", "-o", "unused", MODEL, "-o", "d")
    clspai("gen", MODEL, "-o=e")
    assert sorted(path.name for path in tmp_path.iterdir()) == list("abcde")
    assert len({path.read_text() for path in tmp_path.iterdir()}) == 1


def test_two_dashes_make_the_rest_operands(clspai):
    clspai("gen", MODEL, "-o", "-a.mtx")
    assert "27 x 27" in clspai("info", "--", "-a.mtx").stdout
