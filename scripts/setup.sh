# shellcheck shell=bash
# shellcheck disable=SC2034 # Some variables are for the scripts that source this one.
# The set-up that the scripts and .ci/run share. Sourcing it moves to the repository's root.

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
  # Packing, and the test of an installed copy
  dpkg-dev pkgconf
)
test_packages=(gdb)
sanitizer_packages=(libclang-rt-19-dev)
lint_packages=(clang-format-19 clang-tidy-19 git shellcheck)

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

is_sanitized() { [[ $1 =~ ^(asan|tsan|fuzz) ]]; }

# compile_preset PRESET [TARGET]
compile_preset() {
  local options=()
  # No sanitizer covers the compiler, so these presets take the release one.
  ! is_sanitized "$1" || options=("-DCROSSWARP_PREBUILT_CC=$PWD/build/release/bin/crosswarp-cc")
  step "Building ${2:+$2 in }the $1 preset"
  cmake --preset "$1" "${options[@]}"
  cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    ${2:+--target "$2"}
}

# Installs and builds what a preset needs, and then the preset, into build/PRESET.
build_preset() {
  install_missing "${build_packages[@]}"
  if is_sanitized "$1"; then
    install_missing "${sanitizer_packages[@]}"
    compile_preset release crosswarp-cc
  fi
  compile_preset "$1"
}
