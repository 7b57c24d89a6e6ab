# shellcheck shell=bash disable=SC2034
# What the project needs, by the names of Debian and Ubuntu, and how ./dev installs it.

# make is for a build by hand, since CMake does not turn to Ninja unasked.
build_packages=(gcc g++ libc6-dev cmake make ninja-build ocl-icd-opencl-dev pocl-opencl-icd libsuitesparse-dev
  libarchive-dev zlib1g-dev pkg-config libglib2.0-dev libjson-c-dev libcairo2-dev)
test_packages=(libcmocka-dev oclgrind python3 python3-pytest python3-scipy)
archive_packages=(groff-base)
wheel_packages=(git python3-venv)
petsc_packages=(libpetsc-real-dev openmpi-bin)
lint_packages=(shellcheck python3-venv)

# Each release of these has its own opinions, so the versions are fixed.
clang_version=14
python_linters=(ruff==0.17.8 mypy==2.5.0)
# scripts/wheel.sh edits a file of this auditwheel.
wheel_tools=(auditwheel==6.8.2 patchelf)

has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Runs apt-get as root, on standard error.
apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 "$@")
  [ "$(id -u)" -eq 0 ] || command=(sudo "${command[@]}")
  "${command[@]}" </dev/null >&2
}

is_installed() {
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

install_packages() {
  local package missing=()
  if ! has_apt; then
    say "this is not Debian or Ubuntu. If the next step fails, install your system's counterparts of: $*"
    return
  fi
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" -ne 0 ] && ! command -v sudo >/dev/null; then
    say "there is no sudo. If the next step fails, have root run: apt-get install ${missing[*]}"
    return
  fi
  say "installing with apt-get: ${missing[*]}"
  apt_get update || say "some package lists could not be updated; going on with those at hand"
  apt_get install --no-install-recommends "${missing[@]}"
}

is_offered() {
  has_apt && apt-cache show "$1" >/dev/null 2>&1
}

# Selects clang's packages in the fixed version, where the system offers it.
clang_suffix() {
  if is_offered "clang-tidy-$clang_version"; then echo "-$clang_version"; fi
}

install_clang_tools() {
  install_packages "clang$(clang_suffix)" "clang-format$(clang_suffix)" "clang-tidy$(clang_suffix)"
}

# On older systems libFuzzer comes with clang itself.
install_fuzzer() {
  local packages=("clang$(clang_suffix)" "libclang-rt$(clang_suffix)-dev")
  is_offered "${packages[1]}" || unset 'packages[1]'
  install_packages "${packages[@]}"
}

# install_python_linters FOLDER
install_python_linters() {
  [ "$(cat "$1/installed" 2>/dev/null)" != "${python_linters[*]}" ] || return 0
  say "installing with pip, in $1: ${python_linters[*]}"
  python3 -m venv --clear "$1"
  "$1/bin/pip" install --quiet "${python_linters[@]}"
  echo "${python_linters[*]}" >"$1/installed"
}
