# `./run workflow conda`, `wheel` and `package`. Each builds a package, installs it outside the
# checkout, and makes it do the main job. ./run sources this file.

packaging=$root/tools/packaging

require_variant() {
  [[ $1 == @(cpu|cuda12|cuda13) ]] || fail "The variant is '$1'; expected cpu, cuda12 or cuda13."
}

# Takes the variants to build; with none, it builds all.
build_conda_packages() {
  local variant variants=("$@") out=$root/build-conda
  (($# > 0)) || variants=(cpu cuda12 cuda13)
  for variant in "${variants[@]}"; do require_variant "$variant"; done
  use_conda "$out/tools" recipe
  declare -A cuda_of=([cpu]=None [cuda12]=12.9 [cuda13]=13.0)
  for variant in "${variants[@]}"; do
    # rattler-build would keep an earlier package's size and checksum in the index.
    rm -f "$out"/channel/linux-*/{rfiscope-*-"$variant"_*,repodata*}
    # The override lets the recipe's tests install a CUDA variant on a machine without a GPU.
    CONDA_OVERRIDE_CUDA=13.0 CPU_COUNT=$(compilers_at_once) "$out/tools/bin/rattler-build" build \
      --recipe "$packaging/recipe.yaml" --variant "cuda_compiler_version=${cuda_of[$variant]}" \
      --channel conda-forge --output-dir "$out/channel"
  done
  say "To install: conda install --channel $out/channel --channel conda-forge rfiscope"
}

build_wheel() {
  local variant=${1-cuda12} sets=(build wheel) cuda=-DRFISCOPE_CUDA=OFF wheel trial
  require_variant "$variant"
  (($# <= 1)) || fail "A wheel is built in one variant at a time."
  local out=$root/build-wheel/$variant
  [[ $variant == cpu ]] || sets+=("$variant") cuda=-DRFISCOPE_REQUIRE_CUDA=ON
  # The override keeps conda from choosing libraries that need this machine's newer glibc.
  CONDA_OVERRIDE_GLIBC=2.28 use_conda "$out/conda" "${sets[@]}"
  unset CUDAARCHS  # A package is for every card.
  rm -rf "$out/plain" "$out"/*.whl
  CMAKE_BUILD_PARALLEL_LEVEL=$(compilers_at_once) "${tools[@]}" python -m pip wheel "$root" --verbose \
    --no-deps --no-build-isolation --wheel-dir "$out/plain" -C "build-dir=$out/build" -C "cmake.args=$cuda"
  "${tools[@]}" python "$packaging/carry_libraries.py" "$out"/plain/*.whl "$out"

  wheel=$(echo "$out"/*.whl)
  trial=$(mktemp -d)
  "$out/conda/bin/python" -m venv "$trial"
  "$trial/bin/pip" install --quiet "$wheel" h5py python-casacore
  (cd "$trial" && PATH=$trial/bin:$PATH bin/python "$packaging/try_installed.py" --variant "$variant")
  rm -rf "$trial"
  say "To install: pip install $wheel"
}

# The package is only unpacked for the trial, since installing it would change the machine.
build_debian_package() {
  local trial
  need_debian build test
  need_python "$root/tests/requirements.txt"
  rm -f "$root"/build-package/*.deb
  run_preset package
  trial=$(mktemp -d)
  dpkg-deb --extract "$root"/build-package/*.deb "$trial"
  PATH=$trial/usr/bin:$PATH PYTHONPATH=$trial/usr/lib/rfiscope \
    "$build/venv/bin/python" "$packaging/try_installed.py" --variant cpu --window
  rm -rf "$trial"
  say "To install: sudo apt install $(echo "$root"/build-package/*.deb)"
}
