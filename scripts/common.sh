# Set-up that the scripts share. They source this file.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "$*" >&2
  exit 2
}

# Installs those of the named Debian packages that are missing. With none missing it needs neither
# root nor the network.
install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If a step fails, install your system's $*" >&2
    return
  fi
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=300)
  # One broken source of somebody else's need not stop us; the install fails if it matters.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# What it takes to build ferryblas and to run it, on the CPU if there is no GPU.
install_basics() {
  install_packages g++ cmake ninja-build libcli11-dev ocl-icd-opencl-dev pocl-opencl-icd \
    libopenblas-dev python3-venv
}

# Test frameworks, references and peers; real programs; and the tools that make and use packages.
install_test_packages() {
  install_packages \
    catch2 python3-pytest python3-hypothesis python3-matplotlib oclgrind libclblast-dev \
    libblas3 libblas-dev libblas-test libblas64-3 liblapack3 liblapack-test \
    python3-numpy python3-scipy libgsl-dev r-base-core octave openmpi-bin hpcc scalapack-mpi-test \
    libpython3-dev mesa-opencl-icd clang lld mold ccache dpkg-dev file git pkg-config
}

# build FOLDER [CMAKE OPTION...]
build() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$@"
  cmake --build "$1" --parallel "$(nproc)"
}

# Lets the test of the wheel take its objects from the build that it tests.
use_compiler_cache() {
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=${CCACHE_DIR:-$root/build/ccache}
}

# conda_environment PACKAGE
# Prints the folder of an environment that holds this package of conda-forge's.
conda_environment() {
  local folder=$root/build/conda/$1
  if [[ ! -e $folder/complete ]]; then
    command -v micromamba >/dev/null || fail "This test needs micromamba, to install $1."
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$1" >&2 &&
      touch "$folder/complete" || return
  fi
  echo "$folder"
}

# python_environment NAME
# Prints the folder of a virtual environment that holds scripts/requirements/NAME.txt.
python_environment() {
  local folder=$root/build/python/$1 requirements=$root/scripts/requirements/$1.txt
  if ! cmp -s "$requirements" "$folder/requirements.txt"; then
    /usr/bin/python3 -m venv --clear "$folder" >&2 &&
      "$folder/bin/pip" install --quiet --no-compile --requirement "$requirements" >&2 &&
      cp "$requirements" "$folder/requirements.txt" || return
  fi
  echo "$folder"
}
