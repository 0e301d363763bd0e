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

# A compiler takes up to 2 GB.
compilers_at_once() {
  local jobs=$(($(sed -n 's/^MemTotal: *\([0-9]*\).*/\1/p' /proc/meminfo) / 2000000 + 1))
  echo $((jobs < $(nproc) ? jobs : $(nproc)))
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

configure() {
  local architectures
  architectures=$(gpu_architectures)
  [[ -f $build/build.ninja && $architectures == "$(cached CMAKE_CUDA_ARCHITECTURES)" && $# == 0 ]] && return
  say "Building in $build; the first time takes some minutes."
  "${tools[@]}" cmake -S "$root" -B "$build" -G Ninja --log-level=NOTICE \
    -DCMAKE_CUDA_ARCHITECTURES="$architectures" "$@" >&2
  if [[ -z $architectures ]]; then
    say "No NVIDIA GPU was found, so only the CPU back end is built. For another machine's card, set CUDAARCHS, such as CUDAARCHS=90."
  elif [[ ! -d $build/conda && -z $(cached CUDAToolkit_BIN_DIR) ]]; then
    say "To use the GPU, run 'RFISCOPE_PACKAGES=conda ./run', which builds with conda-forge's CUDA."
  fi
}

compile() {
  configure
  "${tools[@]}" ninja -C "$build" -n "$@" | grep 'no work to do' >/dev/null && return
  NINJA_STATUS='[%f of %t, %es] ' "${tools[@]}" ninja -C "$build" -j "$(compilers_at_once)" "$@" >&2
}
