# shellcheck shell=bash disable=SC2034
# What the project needs, by the names of Debian and Ubuntu, and how ./dev installs it.

# make is for a build by hand, since CMake does not turn to Ninja unasked.
build_packages=(gcc g++ libc6-dev cmake make ninja-build ocl-icd-opencl-dev pocl-opencl-icd libsuitesparse-dev
  libarchive-dev zlib1g-dev pkg-config libglib2.0-dev libjson-c-dev libcairo2-dev)
test_packages=(libcmocka-dev python3 python3-pytest python3-scipy)
archive_packages=(groff-base libeigen3-dev gfortran)
wheel_packages=(git python3-venv)
python_packages=(python3-pyopencl)
petsc_packages=(libpetsc-real-dev openmpi-bin)
lint_packages=(libeigen3-dev python3-venv)

# Each release of these has its own opinions, so the versions are fixed.
clang_version=14
python_linters=(ruff==0.17.8 mypy==2.5.0)
# scripts/wheel.sh edits a file of this auditwheel.
wheel_tools=(auditwheel==6.8.2 patchelf wheel)

has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Runs apt-get as root, on standard error.
apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 "$@")
  [ "$(id -u)" -eq 0 ] || command=(sudo "${command[@]}")
  "${command[@]}" </dev/null >&2
}

update_lists() {
  [ -z "${lists_are_fresh:-}" ] || return 0
  lists_are_fresh=yes
  apt_get update || say "some package lists could not be updated; going on with those at hand"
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
  update_lists
  apt_get install --no-install-recommends "${missing[@]}"
}

has_candidate() {
  [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) == *'Candidate: '[0-9]* ]]
}

is_offered() {
  has_apt && { has_candidate "$1" || { update_lists && has_candidate "$1"; }; }
}

# install_offered PACKAGE...: fails, and installs nothing, unless the system has them all.
install_offered() {
  local package
  for package; do
    is_installed "$package" || is_offered "$package" || return 1
  done
  install_packages "$@"
}

# obtain FOLDER PROGRAM CONDA_PACKAGE...: from the system's package of the program's name; else from conda-forge, as a
# link in FOLDER/bin, which must be on PATH.
obtain() {
  local home=$1/$2 conda
  ! command -v "$2" >/dev/null || return 0
  ! { install_offered "$2" && command -v "$2" >/dev/null; } || return 0
  if ! conda=$(type -P micromamba || type -P mamba || type -P conda); then
    say "this system does not package $2. With micromamba, mamba or conda on PATH, it comes from conda-forge"
    return 1
  fi
  say "installing from conda-forge, in $home: ${*:3}"
  rm -rf "$home" && mkdir -p "$1/bin" &&
    quietly "$conda" create --yes --quiet --prefix "$home" --override-channels --channel conda-forge "${@:3}" &&
    ln -sf "$home/bin/${2%-"$clang_version"}" "$1/bin/$2"
}

# install_clang [fuzzer]: sets $clang, of any version. On older systems libFuzzer comes with it.
install_clang() {
  local suffix=
  ! is_offered "clang-$clang_version" || suffix=-$clang_version
  install_packages "clang$suffix"
  [ "${1:-}" != fuzzer ] || install_offered "libclang-rt$suffix-dev" || true
  clang=$(type -P "clang$suffix" || type -P clang)
}

# install_python_linters FOLDER
install_python_linters() {
  [ "$(cat "$1/installed" 2>/dev/null)" != "${python_linters[*]}" ] || return 0
  say "installing with pip, in $1: ${python_linters[*]}"
  python3 -m venv --clear "$1"
  "$1/bin/pip" install --quiet "${python_linters[@]}"
  echo "${python_linters[*]}" >"$1/installed"
}
