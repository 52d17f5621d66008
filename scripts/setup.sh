# shellcheck shell=bash
# The set-up that scripts/demo, scripts/test and .ci/run share. Sourcing it moves to the repository's
# root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Debian 12 and Ubuntu 24.04 use the same names.
build_packages=(
  g++ cmake ninja-build
  # crosswarp-cc
  clang-19 libclang-19-dev libclang-common-19-dev llvm-19-dev lld-19 liblld-19-dev libpolly-19-dev
  libncurses-dev libzstd-dev zlib1g-dev libclc-19
  # The library, the command and the tests
  libcli11-dev libfmt-dev libxxhash-dev nlohmann-json3-dev doctest-dev
  # OpenCL, a device for it that every machine has, and the vendors' matrix products
  opencl-c-headers ocl-icd-libopencl1 pocl-opencl-icd libclblast-dev libopenblas-dev
  # crosswarp::mpi, which the build leaves out where these are absent
  libopenmpi-dev openmpi-bin
)

step() { printf '\n==> %s\n' "$*"; }

fail() {
  printf '%s: %s\n' "$0" "$*" >&2
  exit 1
}

is_installed() {
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# Installs those of the named packages that are missing. Needs root only if there are any.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    step "This system has no apt-get, so its own packages must provide: $*"
    return
  fi

  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      fail "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  step "Installing ${missing[*]}"
  # One unreachable package source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" ||
    fail "could not install the packages. Ubuntu has LLVM 19 in noble-updates/universe."
}

# Installs what the build needs, and builds a preset into build/PRESET.
build_preset() {
  install_missing "${build_packages[@]}"
  step "Building the $1 preset"
  cmake --preset "$1"
  cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
