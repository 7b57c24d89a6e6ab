import pytest

KINDS = {
    "index": int,
    "name": str,
    "vendor": str,
    "type": str,
    "compute_units": int,
    "max_work_group_size": int,
    "max_work_item_sizes": list,
    "local_memory": int,
    "global_memory": int,
    "fp64": bool,
}


def test_json_lists_every_device_with_every_key(clspai):
    devices = clspai.json("devices")["devices"]
    assert devices
    for index, device in enumerate(devices):
        assert {key: type(device[key]) for key in KINDS} == KINDS
        assert device["index"] == index
        assert len(device["max_work_item_sizes"]) >= 3


def test_selftest_covers_every_device(clspai):
    result = clspai.json("devices", "--selftest")
    assert result["selftest"]["passed"] is True
    for device in result["devices"]:
        assert len(device["selftest"]) > 3
        assert set(device["selftest"].values()) == {True}


def test_selftest_keeps_to_the_device_that_is_named(clspai):
    result = clspai.json("devices", "--selftest", "--device", "0")
    assert result["device"] == result["devices"][0]["name"]
    assert result["selftest"]["passed"] is True


def test_text_gives_the_verdict(clspai):
    assert "self-test     passed" in clspai("devices", "--selftest").stdout


@pytest.mark.parametrize("command", ["devices", "devices --selftest --json", "build gen:grid7:3 -o M.mtx"])
def test_no_device_exits_with_4_and_names_cause_and_remedy(deviceless, tmp_path, command):
    message = deviceless.error(*command.split(), code=4)
    assert "no OpenCL" in message
    assert "pocl-opencl-icd" in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["build gen:grid7:3", "devices --selftest"])
def test_a_device_that_is_not_there_exits_with_4(clspai, command):
    assert "abacus" in clspai.error(*command.split(), "--device", "abacus", code=4)


def test_the_flag_comes_before_the_environment(clspai):
    clspai.environment["CLSPAI_DEVICE"] = "abacus"
    assert "abacus" in clspai.error("build", "gen:grid7:3", code=4)
    assert clspai.json("build", "gen:grid7:3", "--device=0")["rows"] == 27


def test_a_kernel_that_fails_to_build_exits_with_4_and_shows_the_log(clspai, tmp_path):
    clspai.environment["CLSPAI_CACHE_DIR"] = str(tmp_path / "cache")
    clspai.environment["POCL_EXTRA_BUILD_FLAGS"] = "-Dfor=no_such_builtin"
    assert "no_such_builtin" in clspai.error("build", "gen:grid7:3", "--device", "cpu", code=4)


def test_a_row_too_large_for_the_work_space_exits_with_4_and_names_the_flag(clspai):
    assert "--memory" in clspai.error("build", "gen:grid27:4", "--kernel", "scratch", "--memory", "1K", code=4)
