# shellcheck shell=bash disable=SC2154
# ./dev test package and ./dev test python: clspai as its users install it.

# The system's Python sees the system's SciPy.
system_python=$(PATH=/usr/bin:$PATH command -v python3 || echo /usr/bin/python3)

run_pytest() {
  "$1" -B -m pytest -q -p no:cacheprovider "$2"
}

use_archive() {
  build_for_tests plain && CLSPAI_BUILD=$work/plain run_pytest "$system_python" tests/package
}

test_package() {
  install_packages "${archive_packages[@]}"
  step "the installed C library" use_archive
}

# Builds from the git URL of a copy of the working tree, which is gone by the time that the wheel is used.
build_wheel() (
  local copy=$work/python/source
  rm -rf "$work/python" && mkdir -p "$copy" &&
    tar -c --exclude=./.git --exclude=./build --exclude='./build-*' --exclude=./dist . | tar -x --no-same-owner -C "$copy" &&
    cd "$copy" && git init --quiet && git add . &&
    git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit --quiet -m Copy &&
    "$system_python" -m venv ../tools &&
    quietly ../tools/bin/pip wheel --no-cache-dir --no-deps --wheel-dir .. "git+file://$copy" &&
    rm -rf "$copy"
)

# use_wheel FOLDER [VENV_FLAGS]: installs the wheel that is there in a fresh environment, and tests it there.
use_wheel() {
  local environment=$1/environment
  "$system_python" -m venv "${@:2}" "$environment" &&
    quietly "$environment/bin/pip" install --no-compile "$1"/clspai-*.whl pytest &&
    run_pytest "$environment/bin/python" tests/python
}

test_python() {
  install_packages "${wheel_packages[@]}" "${python_packages[@]}"
  step "the wheel, from a git URL" build_wheel
  step "Python with the system's SciPy" use_wheel "$work/python" --system-site-packages
  step "the wheel with its libraries" bundle_wheel "$work"/python/clspai-*.whl "$work/python/bundled" \
    "$work/python/tools"
  step "Python with the latest SciPy" use_wheel "$work/python/bundled"
}
