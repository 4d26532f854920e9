# shellcheck shell=bash disable=SC2034  # the scripts that source this file use the lists
# The Debian 12 packages that each job needs, and how they get installed.

BUILD_PACKAGES=(
  cmake ninja-build ccache clang-22 lld-22 llvm-22-dev libclang-22-dev opencl-c-headers opencl-clhpp-headers
  ocl-icd-opencl-dev libtbb-dev libsleef-dev libcli11-dev libfmt-dev nlohmann-json3-dev libxxhash-dev libzstd-dev
  zlib1g-dev libpng-dev patchelf spirv-headers
)
PACKAGING_PACKAGES=(dpkg-dev file)
BENCH_PACKAGES=(python3-numpy python3-pyopencl libclblast1 ffmpeg)
TEST_BUILD_PACKAGES=(libgtest-dev libgmock-dev libmpfr-dev llvm-22-tools spirv-tools)
TEST_RUN_PACKAGES=(
  libclang-rt-22-dev python3-pytest python3-mako clinfo piglit clblast-tests python3-opencv man-db g++ valgrind
  gdb lcov linux-perf
  "${PACKAGING_PACKAGES[@]}" "${BENCH_PACKAGES[@]}"
)
LINT_PACKAGES=(git clang-format-22 clang-tidy-22 libclang-rt-22-dev shellcheck mypy python3-numpy python3-pytest)

fail() {
  echo "dev: $*" >&2
  exit 1
}

is_debian_12() { grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release; }

# need_packages NAME...: installs the missing ones on Debian 12, and names them elsewhere.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "dev: cannot tell what is installed here. This needs the equivalents of Debian's packages: $*" >&2
    return
  fi

  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  is_debian_12 || fail "install these packages first: ${missing[*]}"

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes --option DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo here; as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  echo "dev: installing ${missing[*]}" >&2
  # One unreachable source fails the update, although the others may hold all that is missing.
  "${apt[@]}" update || true
  "${apt[@]}" install --no-install-recommends "${missing[@]}" || fail "could not install: ${missing[*]}"
}
