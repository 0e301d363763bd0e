# Provides the tools and libraries that tools/packages lists: Debian's where they can be had, and
# otherwise conda-forge's, in $build/conda. setup.sh sources this file.

# A prefix for commands, as in "${tools[@]}" cmake, that runs them in the conda environment if any.
tools=()
# A finished conda environment lists here what has been asked of it.
record_name=conda-meta/rfiscope-specs

is_debian_12() { grep -qs '^12' /etc/debian_version && grep -qsx 'ID=debian' /etc/os-release; }

installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# `sudo -v` tells without running a command, so that no refusal is reported to the administrator.
can_be_root() {
  local answer
  ((EUID == 0)) || answer=$(LC_ALL=C sudo -nv 2>&1) ||
    { [[ $answer == *'password is required'* ]] && { [[ -t 0 ]] || sudo -n true 2>/dev/null; }; }
}

# Installs what is missing of the named sets of Debian packages. Returns 1 if this is not
# Debian 12, or if the user cannot become root to install them.
use_debian() {
  local set package missing=() as_root=()
  is_debian_12 || return 1
  for set; do
    for package in $(sed 's/#.*//' "$root/tools/packages/$set.txt"); do
      installed "$package" || missing+=("$package")
    done
  done
  ((${#missing[@]} > 0)) || return 0
  can_be_root || return 1
  say "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "Debian's packages could not be installed; try again, or take conda-forge's with RFISCOPE_PACKAGES=conda."
}

# For what only Debian's packages can do.
need_debian() {
  tools=()
  use_debian "$@" || fail "This needs Debian 12, with the packages that tools/packages lists for: $*."
}

# A shell that is set up for conda may have it only as a function, and its path in a variable.
conda_program() {
  local name
  for name in micromamba "${MAMBA_EXE-}" mamba conda "${CONDA_EXE-}"; do
    [[ -z $name ]] || ! type -P "$name" || return 0
  done
  return 1
}

# use_conda PREFIX SET... keeps the environment at PREFIX in step with the named environment files.
use_conda() {
  local prefix=$1 set program action=create specs
  shift
  local record=$prefix/$record_name
  mapfile -t specs < <(for set; do
    sed -n '/^dependencies:/,$s/^ *- //p' "$root/tools/packages/conda/$set.yml"
  done)
  if [[ ! -f $record ]] || grep -qvxFf "$record" < <(printf '%s\n' "${specs[@]}"); then
    program=$(conda_program) || fail "$no_conda"
    [[ $prefix != *[[:space:]]* ]] || fail "conda's compilers cannot work in '$prefix'; move the checkout to a path without spaces."
    [[ -f $record ]] && action=install || rm -rf "$prefix"
    say "Installing conda-forge's packages into $prefix, with ${program##*/}; it takes a few gigabytes."
    "$program" "$action" --yes --prefix "$prefix" --override-channels --channel conda-forge \
      "${specs[@]}" >&2 || fail "${program##*/} could not install the packages; its message is above."
    printf '%s\n' "${specs[@]}" >>"$record"
  fi
  # The user's own environment or modules may have set these for other compilers and libraries.
  tools=(env -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS -u CPATH -u LIBRARY_PATH -u CUDA_HOME
    -u CUDAHOSTCXX -u NVCC_PREPEND_FLAGS -u HDF5_ROOT PATH="$prefix/bin:$PATH" CC=gcc CXX=g++
    CONDA_PREFIX="$prefix" CMAKE_PREFIX_PATH="$prefix" PKG_CONFIG_PATH="$prefix/lib/pkgconfig")
}

no_conda="Get micromamba (https://mamba.readthedocs.io), mamba or conda, none of which needs root, and run this again."

# Whether the user has installed another system's equivalents of our packages.
system_can_build() {
  local trial status=0
  trial=$(mktemp -d)
  cmake -S "$root" -B "$trial" -G Ninja -DRFISCOPE_CUDA=OFF &>/dev/null || status=$?
  rm -rf "$trial"
  return $status
}

# Provides the named sets of packages. A build stays with the kind that it began with, unless
# Debian's turn out to be out of reach. RFISCOPE_PACKAGES=conda asks for conda-forge's.
need_packages() {
  local prefix=$build/conda architectures was_conda=
  [[ ! -f $prefix/$record_name ]] || was_conda=yes
  if [[ ! $was_conda && ${RFISCOPE_PACKAGES-} != conda ]]; then
    use_debian "$@" && return
    ! is_debian_12 && [[ -f $build/build.ninja ]] && return
    ! conda_program >/dev/null && system_can_build && return
  fi
  architectures=$(gpu_architectures)
  # Cards before compute capability 7.0 are of no use.
  [[ ! ";$architectures" =~ \;([7-9][0-9]|[0-9]{3}|[a-z]) ]] || set -- "$@" cuda12
  use_conda "$prefix" "$@"
  if [[ ! $was_conda ]]; then
    [[ ! -f $build/CMakeCache.txt ]] || say "The build and its Python packages start afresh, with conda-forge's libraries."
    rm -rf "$build"/{CMakeCache.txt,CMakeFiles,build.ninja,venv}
    export CUDAARCHS=$architectures  # The old build may have remembered some.
  fi
}
