# What ./run and .ci/run share. They set $root and $build. All talk goes to stderr, so that
# `./run info --json` can be piped.

say() { echo "run: $*" >&2; }

fail() { say "$*"; exit 1; }

source "$root/tools/packages.sh"

# Keeps a virtual environment in the build directory in step with a requirements file.
need_python() {
  local stamp=$build/venv/${1//\//_}
  cmp -s "$1" "$stamp" && return 0
  say "Installing the Python packages of ${1#"$root"/} into $build/venv"
  [[ -x $build/venv/bin/pip ]] || "${tools[@]}" python3 -m venv "$build/venv"
  "$build/venv/bin/pip" install -q -r "$1" >&2
  cp "$1" "$stamp"
}

# Prints the bytes of memory that the machine has, and each limit that this process's cgroups set.
memory_limits() {
  local group
  echo $(($(sed -n 's/^MemTotal: *\([0-9]*\).*/\1/p' /proc/meminfo) * 1024))
  for group in $(sed -n 's|^0::||p; s|^[0-9]*:memory:|/memory|p' /proc/self/cgroup); do
    while :; do
      grep -shx '[0-9]*' "/sys/fs/cgroup$group"/memory.{max,limit_in_bytes} || true
      [[ -n $group ]] || break
      group=${group%/*}
    done
  done
}

# A compiler takes up to 2 GB, and a login node may allow each user little of its memory.
compilers_at_once() {
  local jobs=$(($(memory_limits | sort -n | sed -n 1p) / 2048000000 + 1))
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < $(nproc) ? jobs : $(nproc)))}"
}

# Prints the compute capabilities to build GPU code for, such as "86-real;90-real": those of this
# machine's cards, of $CUDAARCHS and of the build so far. Each one costs a minute of compiling.
gpu_architectures() {
  {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sed -n 's/^\([0-9]*\)\.\([0-9]\)$/\1\2-real/p'
    echo "${CUDAARCHS-}"
    cached CMAKE_CUDA_ARCHITECTURES
  } | tr ';' '\n' | sed '/^$/d' | sort -u | paste -sd ';' || true
}

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt" 2>/dev/null || true; }

# cmake/cuda.cmake leaves the compiler in the cache only if it is fit.
has_cuda() { [[ -n $(cached CMAKE_CUDA_COMPILER) ]]; }

explain_missing_gpu() {
  local answer
  if [[ -e /proc/driver/nvidia/version ]] && ! answer=$(nvidia-smi --query-gpu=compute_cap --format=csv 2>&1); then
    say "Only the CPU back end is built, since NVIDIA's driver is too old or does not work (${answer%%$'\n'*})."
  else
    say "No NVIDIA GPU was found, so only the CPU back end is built. For another machine's card, set CUDAARCHS, such as CUDAARCHS=90."
  fi
}

configure() {
  local architectures nvcc_in_reach
  architectures=$(gpu_architectures)
  # If no nvcc was fit, the user may since have installed or loaded another.
  nvcc_in_reach=$(ls -Ll "$(type -P nvcc)" {"${CUDA_HOME-}",/usr/local/cuda}/bin/nvcc 2>/dev/null || true)
  if [[ -f $build/build.ninja && $architectures == "$(cached CMAKE_CUDA_ARCHITECTURES)" && $# == 0 ]]; then
    [[ -z $architectures || $nvcc_in_reach == "$(cat "$build/nvcc-seen" 2>/dev/null)" ]] || has_cuda && return
  fi
  say "Building in $build; the first time takes some minutes."
  "${tools[@]}" cmake -S "$root" -B "$build" -G Ninja --log-level=NOTICE \
    -DCMAKE_CUDA_ARCHITECTURES="$architectures" "$@" >&2
  echo "$nvcc_in_reach" >"$build/nvcc-seen"
  if [[ -z $architectures ]]; then
    explain_missing_gpu
  elif ((${#tools[@]} == 0)) && ! has_cuda; then
    say "If nvcc is the cause, 'RFISCOPE_PACKAGES=conda ./run' builds with conda-forge's CUDA."
  fi
}

# Succeeds if the given targets are up to date. A plain `ninja -n` never says so, because it stops
# at CMake's check for new source files. So the first command runs that check for real, and the
# second avoids it by naming build.ninja with its full path, which Ninja does not try to regenerate.
is_built() {
  "${tools[@]}" ninja -C "$build" build.ninja >/dev/null 2>&1 &&
    [[ $("${tools[@]}" ninja -C "$build" -f "$build/build.ninja" -n "$@") == *'no work to do'* ]]
}

compile() {
  configure
  is_built "$@" && return
  NINJA_STATUS='[%f of %t, %es] ' "${tools[@]}" ninja -C "$build" -j "$(compilers_at_once)" "$@" >&2
}
